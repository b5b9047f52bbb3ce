"""Many bodies: the heap's approximate path, and the gas's exact one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import G, bar, build, vectors, worst

from sandbox.api import Scene
from sandbox.physics.state import IMPACTS, view_state
from sandbox.solvers import event_driven
from sandbox.solvers.lineup import make_solver
from sandbox.world.overlaps import near_points

FLOOR = {"name": "floor", "position": [0, 0], "normal": [0, 1]}
# Enough touching boxes to make any scene a heap, well out of its way.
BYSTANDERS = {"repeat": [10, 8], "position": ["-50 + 0.3*i", "0.1 + 0.2*j"], "size": [0.2, 0.2]}

pytestmark = pytest.mark.filterwarnings("ignore:pymunk cannot", "ignore:.*approximate")


def beside_a_heap(duration, box=(), wall=FLOOR, **tables):
    made = build(wall=wall, box=[BYSTANDERS, *box], **tables)
    (solver := make_solver(made, "auto")).advance(np.array([0.01]))
    assert solver.is_approximate
    return Scene(made).run(duration=duration, every=1 / 60)


def test_balls_fly_bounce_and_roll_as_they_should():
    balls = [
        {"name": "thrown", "position": [20, 1], "velocity": [1, 12]},
        {"name": "dropped", "position": [30, 1.1], "restitution": 0.8},
        {"name": "sliding", "position": [0, 0.1], "velocity": [7, 0], "friction": 0.3},
        {"name": "rolling", "position": [-9, 0.1], "velocity": [2, 0], "spin": -20, "rolling_friction": 0.05},
    ]
    result = beside_a_heap(2, ball=balls)
    t = result["t"]
    assert worst(result["thrown.y"] - (1 + 12 * t - G * t**2 / 2)) < 1e-3
    assert result["dropped.y"][t > 0.5].max() == pytest.approx(0.1 + 0.64, abs=0.01)
    assert [result["sliding.vx"][-1], result["rolling.vx"][-1]] == pytest.approx([5, 2 - 0.1 * G / 1.4], rel=1e-3)
    assert result["floor.sliding.fy"][-1] == pytest.approx(G, rel=1e-3)
    assert np.diff(result["energy.lost"]).min() >= 0
    assert worst(result["energy.error"]) < 0.05 * result["energy.lost"][-1]


def test_static_friction_holds_a_block_until_a_rising_push_wakes_it():
    block = {"name": "b", "position": [0, 0.1], "size": [0.8, 0.2], "friction": 0.2, "static_friction": 0.6}
    result = beside_a_heap(3, [block], force={"on": "b", "value": [f"{0.3 * G}*t", 0]})
    assert worst(result["b.x"][result["t"] < 1.9]) < 1e-3
    assert result["b.vx"][-1] == pytest.approx(G * (0.15 * (9 - 4) - 0.2), rel=0.03)


def test_belts_and_motors_are_input_and_a_rope_keeps_its_swing():
    result = beside_a_heap(
        3,
        [
            {"position": [0, 2], "size": [20, 0.2], "fixed": True, "belt": [2, 0]},
            {"name": "parcel", "position": [-5, 2.2], "size": [0.4, 0.2]},
        ],
        ball=[{"name": "wheel", "position": [0, 5], "inertia": 2}, {"name": "bob", "position": [21, 5]}],
        hinge={"joins": ["wheel"], "at": [0, 5], "speed": -3, "max_torque": 4},
        rope={"name": "r", "between": [[20, 5], "bob"]},
    )
    assert [result[name][-1] for name in ("parcel.vx", "wheel.spin", "energy.input")] == pytest.approx(
        [2, -3, 4 + 9], 1e-3
    )
    assert result["r.tension"].max() == pytest.approx(3 * G, rel=0.01)
    assert result["bob.y"][result["t"] > 2].max() == pytest.approx(5, abs=0.01)


def test_a_hinge_stops_at_its_limit_and_a_stiff_spring_keeps_its_energy():
    result = beside_a_heap(
        1,
        bar=bar("b", [0, 3], [1, 3]),
        hinge={"joins": ["b"], "at": [0, 3], "limits": [-0.5, 0.2]},
        ball=[{"name": name, "position": [x, 9]} for name, x in (("left", 5), ("right", 6))],
        spring={"name": "s", "between": ["left", "right"], "stiffness": 1e7, "length": 1.001},
    )
    assert result["b.y"].min() == pytest.approx(3 - np.sin(0.5) / 2, abs=1e-4)
    assert worst(result["s.stretch"]) == pytest.approx(1e-3, rel=0.05)


@pytest.mark.parametrize("mass", [30, 1e6])
@pytest.mark.parametrize("height", [0.3, 1.0])
def test_a_heavy_box_does_not_sink_through_a_light_one(mass, height):
    light = {"name": "light", "position": [0, 0.1], "size": [0.4, 0.2], "restitution": 0}
    result = beside_a_heap(2, [light, light | {"name": "heavy", "position": [0.02, height], "mass": mass}])
    assert result["heavy.y"].min() > 0.27
    assert result["heavy.y"][result["t"] > 0.5].max() < 0.32
    assert result["light.heavy.fy"][-1] == pytest.approx(mass * G, rel=0.01)


@settings(max_examples=4)
@given(speed=st.floats(10, 1e4), angle=st.floats(0, 1.5))
def test_nothing_tunnels_through_a_thin_plate(speed, angle):
    shot = {"name": "shot", "position": [0, 9], "size": [0.02, 0.02], "angle": angle, "velocity": [speed, 0]}
    result = beside_a_heap(
        8 / speed,
        [{"position": [5, 9], "size": [0.01, 16], "fixed": True}, shot],
        ball=[{"name": "bullet", "position": [0, 12], "radius": 0.01, "velocity": [speed, 0]}],
    )
    assert max(result["shot.x"].max(), result["bullet.x"].max()) < 5


def pour(dimensions, scale=1.0):
    """Balls, boxes and bars. Gravity is scaled with them, so that the motion is alike."""
    repeat, sides = [12, 8] if dimensions == 2 else [4, 6, 4], range(0, dimensions, 2)
    width = 0.25 * repeat[0] + 0.1

    def places(height):
        return [f"{scale}*({each})" for each in ("0.15 + 0.25*i + 0.03*random()", f"{height} + 0.5*j", "0.15 + 0.25*k")]

    walls = [{"position": [0] * dimensions, "normal": np.eye(dimensions)[axis]} for axis in range(dimensions)]
    walls += [{"position": [width * scale] * dimensions, "normal": -np.eye(dimensions)[axis]} for axis in sides]
    return build(
        world={"dimensions": dimensions, "gravity": -G * scale * np.eye(dimensions)[1]},
        wall=walls,
        ball={
            "repeat": [*repeat[:1], repeat[1] + 1, *repeat[2:]],
            "position": places(0.2)[:dimensions],
            "radius": 0.1 * scale,
        },
        box={"repeat": repeat, "position": places(0.45)[:dimensions], "size": [0.17 * scale] * dimensions},
    )


@pytest.mark.parametrize(("dimensions", "scale"), [(2, 1e-3), (2, 1e3), (3, 1)])
def test_a_poured_heap_settles_with_little_overlap_and_a_true_account(dimensions, scale):
    made = pour(dimensions, scale)
    last = view_state(made.model, make_solver(made, "auto").advance(np.array([3.0])).states[0])
    assert near_points(made.model, last).gap.min() > -(3e-3 if dimensions == 2 else 5e-3) * scale
    result = Scene(made).run(duration=3, every=0.1)
    assert result["energy.kinetic"][-1] < 1e-3 * result["energy.lost"][-1]
    assert worst(result["energy.error"]) < 0.03 * result["energy.lost"][-1]
    assert np.diff(result["energy.lost"]).min() >= 0


def gas(speed, side=10, dimensions=2, gravity=0, **keys):
    """In a box of 1 m."""
    number = f"((i*{side} + j)*{side}{' + k' * (dimensions == 3)})"
    ways = [f"cos(2.4*{number}^2)", f"sin(2.4*{number}^2)", "0"]
    walls = [{"position": sign * axis / 2, "normal": -sign * axis} for axis in np.eye(dimensions) for sign in (1, -1)]
    balls = {
        "repeat": [side] * dimensions,
        "radius": 0.01 if dimensions == 2 else 0.05,
        "position": [f"({index} + 0.5)/{side} - 0.5" for index in "ijk"[:dimensions]],
        "velocity": [f"{speed}*{way}" for way in ways[:dimensions]],
        "restitution": 1,
        "friction": 0,
    }
    peg = {
        "position": [0] * dimensions,
        "radius": 0.02,
        "fixed": True,
        "restitution": 1,
        "friction": keys.get("friction", 0),
    }
    world = {"dimensions": dimensions, "gravity": -gravity * np.eye(dimensions)[1]}
    return build(world=world, wall=walls, ball=[balls | keys, *[peg] * bool(gravity)])


@pytest.mark.parametrize(("speed", "side"), [(0.01, 10), (400, 10), (1e5, 30)])
def test_an_elastic_gas_keeps_its_energy_and_collides_at_enskogs_rate(speed, side):
    radius, count, duration = 0.1 / side, side**2, 4000 / side**2 / speed
    result = Scene(gas(speed, side, radius=radius)).run(duration=duration, every=duration / 4)
    assert worst(result["energy.kinetic"] / (count * speed**2 / 2) - 1) < 1e-11
    width, thermal, packing = 1 - 2 * radius, speed / 2**0.5, np.pi * 0.01
    density, contact = count / width**2, (1 - 7 * packing / 16) / (1 - packing) ** 2
    pairs = count * np.sqrt(np.pi) * density * 2 * radius * contact * thermal
    walls = 4 * width * density * (1 + 2 * packing * contact) * thermal / np.sqrt(2 * np.pi)
    assert np.diff(result["impacts"])[1:].mean() / (duration / 4) == pytest.approx(pairs + walls, rel=0.04)


@pytest.mark.parametrize(
    "keys",
    [{}, {"gravity": 3, "restitution": 0.9, "friction": 0.2}, {"side": 4, "dimensions": 3, "friction": 0.4}],
    ids=["elastic", "rough with a peg", "3D"],
)
def test_the_queue_of_impacts_agrees_with_the_general_path(keys, monkeypatch):
    """Rows between the steps' ends too. The run is short, as each impact magnifies rounding."""
    made, times = gas(1, **keys), np.linspace(0, 0.3, 8)
    queued = (solver := make_solver(made, "auto")).advance(times).states
    monkeypatch.setattr(event_driven, "is_gas", lambda _: False)
    general = make_solver(made, "auto").advance(times).states
    ours, theirs = (view_state(made.model, states[-1]) for states in (queued, general))
    assert not solver.is_approximate
    assert ours.ledger[IMPACTS] == theirs.ledger[IMPACTS] > 20
    for own, other in zip(queued, general, strict=True):
        assert worst(view_state(made.model, own).integrated - view_state(made.model, other).integrated) < 1e-5


def test_a_dragged_ball_stirs_a_gas_and_its_work_is_input():
    simulation = Scene(gas(3, 16, name="b{i}_{j}")).start(["auto"])
    simulation.grab("b8_8")
    for frame in range(60):
        simulation.move_hand([0.7 * np.sin(frame / 10), 0.1])  # into a wall, too
        simulation.advance(1 / 60)
    assert simulation.value("energy.input") != 0
    assert abs(simulation.value("energy.error")) < 1e-9 * simulation.value("energy.kinetic")
    assert not simulation._loop.leader.solver.is_approximate
    assert worst(vectors(simulation.result(), "b8_8.", "x")) <= 0.49 + 1e-9


def shower():
    drops = {"repeat": [12, 8], "position": ["-50 + 0.25*i + 0.03*random()", "2 + 0.25*j"], "mass": "1 + 99*(i == j)"}
    return build(wall=FLOOR, box=BYSTANDERS, ball=drops)


@pytest.mark.parametrize("make", [shower, lambda: gas(5, 16, gravity=G, friction=0.01)], ids=["heap", "gas"])
def test_results_depend_on_neither_rows_nor_room_nor_a_snapshot(make, monkeypatch):
    made = make()
    whole = make_solver(made, "auto").advance(np.array([1.5])).states
    monkeypatch.setattr(event_driven, "usual_room", lambda _: 16)
    solver = make_solver(made, "auto")
    for time in np.arange(1, 16) / 10:
        solver.advance(np.array([time - 0.0123]))
        snapshot, solver = solver.snapshot(), make_solver(made, "auto")
        solver.restore(snapshot)
    assert np.array_equal(solver.advance(np.array([1.5])).states, whole, equal_nan=True)


def test_a_sleeping_stack_still_bears_its_weight_and_wakes_to_a_blow():
    stack = {"repeat": 3, "name": "b{i}", "position": [0, "0.1 + 0.2*i"], "size": [0.2, 0.2]}
    result = beside_a_heap(3, [stack], ball={"position": [-4, 0.1], "velocity": [2, 0], "friction": 0, "mass": 20})
    assert [result["b2.speed"][100], result["floor.b0.fy"][100]] == [0, pytest.approx(3 * G, rel=1e-3)]
    assert result["b0.x"][-1] > 0.5
    assert result["b2.y"][-1] < 0.45
