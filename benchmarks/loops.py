"""The live loop, driven from Python."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import mujoco

import sandbox
from benchmarks.springs import pymunk_ring, pymunk_time
from benchmarks.timing import Row, best_of, ratio

DT, STEPS = 1 / 240, 2400
GAINS = {"cart.x": 70.7, "cart.vx": 37.8, "phi": -105.5, "pole.spin": -20.9}
CART_POLE = f"""<mujoco><option timestep="{DT}" gravity="0 -9.8 0" integrator="RK4"><flag contact="disable"/></option>
<worldbody><body><joint name="track" type="slide" axis="1 0 0" damping="0.1"/><geom size="0.1" mass="0.5"/>
<body><joint axis="0 0 1"/><geom type="cylinder" size="0.014" fromto="0 0 0 0 0.6 0" mass="0.2"/>
</body></body></worldbody><actuator><motor joint="track"/></actuator></mujoco>"""


def rows() -> Iterator[Row]:
    ring, (space, _) = sandbox.load("ten-ball-ring").start(["symplectic-euler"], 0.01), pymunk_ring()
    space.iterations, ours = 1, best_of(partial(ring.advance, 500)) / 50_000
    yield ratio(
        "The ring through `sim.advance`, one `symplectic-euler` step", ours, "pymunk", pymunk_time(space, 0.01, 50_000)
    )

    data = mujoco.MjData(model := mujoco.MjModel.from_xml_string(CART_POLE))
    simulation, data.qpos[1] = sandbox.load("cart-pole").start(["auto"]), 0.17

    def step_and_read() -> None:
        simulation.advance(DT)
        simulation.value("cart.x")

    def theirs_and_read() -> None:
        mujoco.mj_step(model, data)
        float(data.qpos[0])

    yield ratio(
        "One step and one reading from a Python loop", _each(step_and_read), "MuJoCo RK4", _each(theirs_and_read)
    )

    def balance(now: Mapping[str, float]) -> dict[str, float]:
        return {"push": sum(gain * now[name] for name, gain in GAINS.items())}

    def theirs_controlled() -> None:
        (x, phi), (vx, spin) = data.qpos.tolist(), data.qvel.tolist()
        data.ctrl[0] = balance({"cart.x": x, "cart.vx": vx, "phi": phi, "pole.spin": spin})["push"]
        mujoco.mj_step(model, data)

    mujoco.mj_resetData(model, data)
    controlled, data.qpos[1] = sandbox.load("cart-pole", gain=0).start(["auto"]), 0.17
    controlled.control(balance, every=DT)
    ours = best_of(partial(controlled.advance, STEPS * DT), 3) / STEPS
    yield ratio("One step under a Python controller", ours, "MuJoCo RK4", _each(theirs_controlled))


def _each(step: Callable[[], None]) -> float:
    return best_of(lambda: [step() for _ in range(STEPS)], 3) / STEPS
