"""Loads an entry from the cache without importing the rest of Numba's compiler, which takes a third of a second."""

from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys


class _Cache(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def keep_on_disk(dispatcher: Any) -> None:
    dispatcher._cache = _Cache(dispatcher.py_func)
