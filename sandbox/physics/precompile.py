"""On the first start, a second process compiles what the first will need last. They meet in the cache."""

import atexit
import os
import subprocess
import sys
from functools import cache
from typing import Any

from sandbox.physics import preparation, pymunk_bridge
from sandbox.physics.cache import CACHE_FOLDER
from sandbox.physics.compiler import address_of, argument_types
from sandbox.physics.internals.linking import compile_fragment
from sandbox.physics.model import Model
from sandbox.physics.observe import observe


def start_precompiling(model: Model) -> None:
    _start("contact" if model.one_sided else "smooth")


@cache
def _start(need: str) -> None:
    try:
        (CACHE_FOLDER / f"precompiled-{need}").touch(exist_ok=False)
        if (os.cpu_count() or 1) > 1:
            quiet, environment = subprocess.DEVNULL, os.environ | {"NUMBA_CACHE_DIR": str(CACHE_FOLDER.parent)}
            command = [sys.executable, "-P", "-m", __name__, need]
            atexit.register(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment).kill)
    except OSError:  # it has been done, or cannot be; this process compiles whatever is missing
        pass


def _compile(need: str) -> None:
    """With contact, the first process is busy with the rest of the exact stepper meanwhile."""
    later: list[Any] = [observe, pymunk_bridge.prepare, pymunk_bridge.adopt, preparation.nudge]
    if need == "contact":
        from sandbox.physics.contact.search import cut
        from sandbox.physics.heap.step import run_heap
        from sandbox.physics.pymunk_touches import adopt_touches
        from sandbox.physics.steppers.adaptive import Adaptive
        from sandbox.physics.steppers.flow import advance_flow

        compile_fragment(cut, argument_types(cut), False)
        flow: Any = advance_flow
        flow.compile(argument_types(flow.py_func, method=Adaptive))
        later += [adopt_touches, run_heap]
    for each in later:
        address_of(each)


if __name__ == "__main__":
    _compile(sys.argv[1])
