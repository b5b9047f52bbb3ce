"""Analysis in another process, so that the window never waits for it."""

import warnings
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from sandbox.analysis.symbolic.inked import Typeset
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.world.build import Build, Setup

IDLE_SECONDS = 600  # after which the worker ends by itself, even if the window was killed


class Background:
    """Works on one question at a time. Those that come and go meanwhile, as from a slider, are skipped."""

    def __init__(self) -> None:
        self._executor: Any = None
        self._job: Future[Any] | None = None
        self._asked: tuple[Any, ...] = ()
        self._answer: Any = None

    def latest(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The last answer that has come, which may be to an earlier question; or the words of its error."""
        if self._job and self._job.done():
            error = self._job.exception()
            self._answer = (
                self._job.result()
                if error is None
                else str(error)
                if isinstance(error, SceneError)
                else tr("The analysis failed: {error!r}", error=error)
            )
            self._job = None
        if self._job is None and arguments != self._asked:
            from loky import ProcessPoolExecutor  # unlike the standard one, it does not run the user's script again

            self._executor = self._executor or ProcessPoolExecutor(
                1, timeout=IDLE_SECONDS, env={"OPENBLAS_NUM_THREADS": "1"}
            )
            warnings.filterwarnings("ignore", "A worker stopped", module="loky")
            try:
                self._job, self._asked = self._executor.submit(function, *arguments), arguments
            except RuntimeError:  # its process has died
                self._executor = None
        return self._answer

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)


def findings_of(setup: Setup, source: str | None, output: str | None) -> Any:
    from sandbox.analysis.linear.study import Study

    return Study(Build(setup)).findings(source, output)


def equations_of(setup: Setup, width: float, density: float) -> Typeset:
    from sandbox.analysis.symbolic.derivation import derive
    from sandbox.analysis.symbolic.typeset import typeset

    return typeset(derive(Build(setup)).sheet, width, density)
