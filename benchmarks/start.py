"""Starting up. Needs a display."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, best_of, duration, python


def rows() -> Iterator[Row]:
    for label, scene in (("without contact", "ten-ball-ring"), ("with contact", "coupled-oscillators")):
        with TemporaryDirectory() as folder:
            command, places = (
                ("-m", "sandbox", "play", scene, "--duration", 0.01),
                {"NUMBA_CACHE_DIR": folder, "XDG_DATA_HOME": folder},
            )
            first, later = (best_of(lambda c=command, p=places: python(*c, **p), repeats) for repeats in (1, 2))
        yield (
            f"Open the window, draw and close, {label}",
            f"{duration(later)}; the first time ever, {duration(first)}",
            "",
            "",
            "",
        )
