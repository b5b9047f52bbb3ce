"""How far `auto`, untuned, ends from a closed form."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import ellipj, ellipk

import sandbox
from benchmarks.timing import Row, scene_from

HEADING = "| Problem | Error |\n|---|---|"
G = 9.81
FREE = "world = { gravity = [0, 0] }\n"
STIFF = (
    FREE
    + 'ball = { name = "b", position = [1.1, 0] }\nspring = { between = [[0, 0], "b"], length = 1, stiffness = 1e8 }'
)
PULSE = (
    FREE + 'ball = { name = "b", position = [0, 0] }\nforce = { on = "b", value = ["1e7*exp(-(1e7*(t - 1))^2)", 0] }'
)
GROUND = "wall = { position = [0, 0], normal = [0, 1] }\n"
DROP = GROUND + 'ball = { name = "b", position = [0, 1.1], radius = 0.1, restitution = 0.9 }'
BOWL = GROUND + 'ball = { name = "b", position = [0, 0.1], radius = 0.1, velocity = [7, 0], friction = 0.2 }'


def rows() -> Iterator[Row]:
    pendulum, modulus = sandbox.load("rod-pendulum"), math.sqrt(0.5)
    run, rate = pendulum.run("auto", 10), math.sqrt(G * 1.5 / 1.25)
    exact = 2 * np.arcsin(modulus * ellipj(ellipk(0.5) - rate * run["t"], 0.5)[0])
    yield "The rod pendulum for 10 s, against Jacobi's functions", f"{np.abs(run['theta'] - exact).max():.0e} rad"
    drift = np.abs(pendulum.run("auto", 3600, every=1)["energy.error"]).max() / (1.5 * G)
    yield "The rod pendulum for an hour", f"{drift:.0e} of the swing's energy"
    yield "A spring of 1e8 N/m for 10 s", _miss(STIFF, 10, "b.x", 1 + 0.1 * math.cos(1e5))
    yield "A smooth kick of 0.1 µs, a second later", _miss(PULSE, 2, "b.x", math.sqrt(math.pi))
    fall = math.sqrt(2 / G)  # the top of the twentieth bounce comes after this, 19 whole flights and a half
    top = fall * (1 + 2 * sum(0.9**bounce for bounce in range(1, 20)) + 0.9**20)
    yield "A ball after twenty bounces", _miss(DROP, top, "b.y", 0.1 + 0.9**40)
    sliding = 2 / (0.2 * G)  # from 7 m/s to 5 m/s, at which it rolls
    yield "A ball that slides and then rolls, for 5 s", _miss(BOWL, 5, "b.x", 6 * sliding + 5 * (5 - sliding))


def _miss(scene: str, seconds: float, quantity: str, exact: float) -> str:
    return f"{abs(scene_from(scene).run('auto', seconds, every=seconds)[quantity][-1] - exact):.0e} m"
