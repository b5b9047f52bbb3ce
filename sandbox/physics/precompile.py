"""On the first start, a second process compiles what the first will need last. They meet in the cache."""

import atexit
import os
import subprocess
import sys
from functools import cache
from typing import Any

from sandbox.physics import preparation, pymunk_bridge
from sandbox.physics.cache import CACHE_FOLDER
from sandbox.physics.compiler import address_of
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


def _entries(need: str) -> list[Any]:
    return [observe, pymunk_bridge.prepare, pymunk_bridge.adopt, preparation.nudge]


if __name__ == "__main__":
    for each in _entries(sys.argv[1]):
        address_of(each)
