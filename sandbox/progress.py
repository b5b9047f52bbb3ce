"""Progress bars on standard error, for long work and for compilation. They show only in a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from sandbox.language import tr

QUIET_SECONDS = 0.4  # work that ends sooner shows no bar


@cache
def console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress_bar(label: str, quiet: float = QUIET_SECONDS) -> Iterator[Callable[[float | None], None]]:
    """Yields a function that takes the fraction done, or None where that is not known."""
    began, bar = monotonic(), None

    def report(fraction: float | None) -> None:
        nonlocal bar
        if bar is None and monotonic() - began >= quiet and console().is_terminal:
            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TaskProgressColumn(),
                TimeElapsedColumn(),
            )
            bar = Progress(*columns, console=console(), transient=True, redirect_stdout=False)
            bar.add_task(label, total=None if fraction is None else 1)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=fraction)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()


@contextmanager
def compilation_bar() -> Iterator[None]:
    with progress_bar(tr("Compiling the solver (first use only)"), quiet=0.0) as report:
        report(None)
        yield
