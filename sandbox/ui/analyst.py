"""Analysis in another process, for a window that draws only when it has reason to."""

from sandbox.analysis.background import Background


class Analyst(Background):
    @property
    def is_busy(self) -> bool:
        """Whether an answer is still to be fetched with `latest`."""
        return self._job is not None
