"""Work on another thread, which the window can look in on, and stop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Condition, Thread
from time import monotonic, perf_counter

from sandbox.interrupt import on_aside, on_checkpoint


class _Stopped(BaseException):
    """Not an Exception, so that nothing on the way takes it for a fault."""


class Job:
    """What the work changes is its own until it is over, except while it is borrowed. See `interrupt.aside`."""

    def __init__(self, work: Callable[[], object]) -> None:
        self.error: BaseException | None = None
        self.stopped = False
        self.lent_seconds = 0.0  # that the work has stood waiting to be given back
        self._began, self._state = monotonic(), Condition()
        self._done = self._lent = False
        self._asides: list[bool] = []  # whether each is showable, the outermost first
        Thread(target=self._do, args=(work,), daemon=True).start()  # a daemon, so that quitting need not wait

    @property
    def age(self) -> float:
        return monotonic() - self._began

    def wait(self, seconds: float) -> bool:
        """Returns whether it is over: ended, or stopped where it can change nothing more."""
        with self._state:
            return self._state.wait_for(lambda: self._done or (self.stopped and bool(self._asides)), seconds)

    def wait_to_borrow(self, seconds: float) -> None:
        """Or until it has ended."""
        with self._state:
            self._state.wait_for(lambda: self._done or self._asides[:1] == [True], seconds)

    def borrow(self) -> bool:
        """If the work is within a solver, it stays there until `give_back`."""
        with self._state:
            self._lent = self._asides[:1] == [True] and not self.stopped
            return self._lent

    def give_back(self) -> None:
        with self._state:
            self._lent = False
            self._state.notify_all()

    def stop(self) -> None:
        with self._state:
            self.stopped = True
        self.give_back()

    def _do(self, work: Callable[[], object]) -> None:
        on_checkpoint.set(self._check)
        on_aside.set(self._aside)
        try:
            work()
        except _Stopped:
            pass
        except BaseException as error:
            self.error = error
        with self._state:
            self._done = True
            self._state.notify_all()

    def _check(self) -> None:
        if self.stopped:
            raise _Stopped

    @contextmanager
    def _aside(self, showable: bool) -> Iterator[None]:
        with self._state:
            self._check()
            self._asides.append(showable)
            self._state.notify_all()
        try:
            yield
        finally:
            with self._state:
                began = perf_counter()
                self._state.wait_for(lambda: not self._lent)
                self.lent_seconds += perf_counter() - began
                self._check()  # once stopped it counts as aside for good
                self._asides.pop()
