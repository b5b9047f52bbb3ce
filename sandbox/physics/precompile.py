"""On the first start, other processes compile what the first will need last. They meet in the cache."""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial

from sandbox.physics.cache import CACHE_FOLDER
from sandbox.physics.compiler import argument_types, direct
from sandbox.physics.internals.linking import compile_kernel
from sandbox.physics.model import Model

MOST_WORKERS = 3  # more would mostly compile the same kernels side by side


def start_precompiling(model: Model) -> None:
    _start("contact" if model.one_sided else "smooth")


@cache
def _start(need: str) -> None:
    try:
        (CACHE_FOLDER / f"precompiled-{need}").touch(exist_ok=False)
        workers = min((os.cpu_count() or 1) - 1, MOST_WORKERS)
        quiet, environment = subprocess.DEVNULL, os.environ | {"NUMBA_CACHE_DIR": str(CACHE_FOLDER.parent)}
        for worker in range(workers):
            command = [sys.executable, "-P", "-m", __name__, need, str(worker), str(workers)]
            atexit.register(subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment).kill)
    except OSError:  # it has been done, or cannot be; this process compiles whatever is missing
        pass


def jobs(need: str) -> list[Callable[[], object]]:
    """In the order that they are needed. The first process is busy meanwhile with the flow, or with exact contact."""
    from sandbox.physics import preparation, pymunk_bridge
    from sandbox.physics.collision.detection import find_points_now
    from sandbox.physics.collision.manifold import find_manifold
    from sandbox.physics.contact.reactions import add_reactions
    from sandbox.physics.contact.search import cut
    from sandbox.physics.heap.step import run_heap
    from sandbox.physics.observe import observe
    from sandbox.physics.pymunk_touches import adopt_touches
    from sandbox.physics.steppers.adaptive import Adaptive
    from sandbox.physics.steppers.driver import advance
    from sandbox.physics.steppers.flow import advance_flow
    from sandbox.physics.steppers.runge_kutta import RungeKutta

    job = partial(partial, direct)
    readings = [job(observe), job(pymunk_bridge.prepare), job(pymunk_bridge.adopt)]
    if need == "smooth":
        return [*readings, job(preparation.nudge), job(advance, method=RungeKutta)]  # the camera's preview runs rk4
    return [
        job(advance_flow, method=Adaptive),
        partial(compile_kernel, cut, argument_types(cut), False),
        job(add_reactions),
        job(find_manifold),
        *readings,
        job(adopt_touches),
        job(preparation.obey_joints),
        job(find_points_now),
        job(run_heap),
    ]


if __name__ == "__main__":
    for each in jobs(sys.argv[1])[int(sys.argv[2]) :: int(sys.argv[3])]:
        each()
