"""Each kind of body, joint and drive against its closed form."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation
from support import SMOOTH, SPACE, WEIGHTLESS, G, bar, scene, vectors, worst

BOTH = [("auto", 1e-8), ("pymunk@0.0002", 5e-3)]


@pytest.mark.parametrize("solver", ["auto", "blanes-moan6", "kahan-li8"])
def test_a_tumbling_box_follows_eulers_equations_and_keeps_its_angular_momentum(solver):
    size, spin = np.array([0.2, 0.5, 0.9]), np.array([0.05, 6, 0.05])
    inertia = (np.sum(size**2) - size**2) / 12
    result = scene(
        world={**SPACE, "gravity": [0, 0, 0]}, box={"name": "b", "position": [0, 0, 0], "size": size, "spin": spin}
    ).run(solver, every=0.1)

    def euler(_, state):
        own, orientation = state[:3], state[3:].reshape(3, 3)
        return [*np.cross(inertia * own, own) / inertia, *np.cross(orientation, own).ravel()]

    exact = solve_ivp(euler, (0, 10), [*spin, *np.eye(3).ravel()], "DOP853", result["t"], rtol=1e-13, atol=1e-13).y.T
    turns, ours = exact[:, 3:].reshape(-1, 3, 3), vectors(result, "b.w")
    assert exact[:, 1].min() < -5  # it does flip
    assert worst(ours - np.einsum("nij,nj->ni", turns, exact[:, :3])) < 1e-6
    assert worst(np.einsum("nij,j,nkj,nk->ni", turns, inertia, turns, ours) - inertia * spin) < 1e-7


@pytest.mark.parametrize("solver", ["auto", "kahan-li8"])
def test_a_heavy_top_precesses_steadily(solver):
    """Started at the slow root of (I⊥·cos θ)·Ω² − I∥·ω·Ω + m·g·d = 0, it neither nods nor changes rate."""
    tilt, reach, axial, across, spin = 0.6, 0.3, 0.02, 0.012, 80.0
    rate = np.roots([(across + reach**2) * np.cos(tilt), -axial * spin, G * reach]).min()
    axis, up = np.array([np.sin(tilt), np.cos(tilt), 0]), np.array([0, 1, 0])
    top = {
        "name": "top",
        "position": reach * axis,
        "angle": [0, 0, -tilt],
        "inertia": [across, axial, across],
        "spin": rate * up + (spin - rate * np.cos(tilt)) * axis,
        "velocity": np.cross(rate * up, reach * axis),
    }
    result = scene(world=SPACE, ball=top, hinge={"joins": ["top"], "at": [0, 0, 0]}).run(solver)
    assert (
        worst(vectors(result, "top.") - Rotation.from_rotvec(np.outer(rate * result["t"], up)).apply(reach * axis))
        < 1e-7
    )


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
@pytest.mark.parametrize(
    ("table", "body", "inertia"),
    [
        ("ball", {"position": [0, 0], "radius": 0.5}, 0.4 * 2 * 0.25),
        ("box", {"position": [0, 0], "size": [1, 2]}, 2 * 5 / 12),
        ("bar", {"from": [-1, 0], "to": [1, 1]}, 2 * 5 / 12),
        ("polygon", {"vertices": [[0, 0], [0, 3], [4, 0]]}, 2 * 25 / 18),
        ("ball", {"position": [0, 0], "inertia": 7}, 7),
    ],
)
def test_a_torque_turns_each_shape_by_its_inertia(table, body, inertia, solver, tolerance):
    result = scene(world=WEIGHTLESS, **{table: {"name": "b", "mass": 2, **body}}, torque={"on": "b", "value": 3}).run(
        solver, duration=2
    )
    assert result["b.angle"][-1] - result["b.angle"][0] == pytest.approx(6 / inertia, rel=tolerance)
    assert result["energy.input"][-1] == pytest.approx(18 / inertia, rel=tolerance)


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_sprung_and_damped_hinge(solver, tolerance):
    result = scene(
        world=WEIGHTLESS,
        bar=bar("b", [0, 0], [1, 0], spin=20, velocity=[0, 10]),
        hinge={"joins": ["b"], "at": [0, 0], "stiffness": 2, "damping": 0.2},
    ).run(solver, duration=3)
    rate, times = np.sqrt(6 - 0.09), result["t"]
    assert worst(result["b.angle"] - 20 / rate * np.exp(-0.3 * times) * np.sin(rate * times)) < 30 * tolerance


def test_a_sprung_hinge_about_a_skew_axis_in_3d():
    axis = np.array([1, 2, 2]) / 3
    result = scene(
        world=SPACE,
        ball={"name": "b", "position": [0, 0, 0], "radius": 1, "spin": 8 * axis, "angle": [0.3, 0.1, 1]},
        hinge={"name": "h", "joins": ["b"], "at": [0, 0, 0], "axis": [1, 2, 2], "stiffness": 1.6},
    ).run(duration=3)
    assert worst(vectors(result, "b.w") - np.outer(8 * np.cos(2 * result["t"]), axis)) < 1e-8
    assert worst(result["h.b.fy"] - G) < 1e-9


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_block_slides_down_a_rail(solver, tolerance):
    result = scene(
        box={"name": "b", "position": [0, 0], "size": [1, 1]}, rail={"name": "r", "joins": ["b"], "direction": [4, -3]}
    ).run(solver, duration=2)
    assert result["b.speed"][-1] == pytest.approx(2 * 0.6 * G, rel=tolerance)
    assert result["hypot(r.b.fx, r.b.fy)"][-1] == pytest.approx(0.8 * G, rel=tolerance)
    assert worst(result["b.angle"]) < tolerance


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_bead_is_flung_along_a_spinning_rail(solver, tolerance):
    result = scene(
        world=WEIGHTLESS,
        bar=bar("arm", [-1, 0], [1, 0], inertia=1e12, spin=2),
        ball={"name": "bead", "position": [0.1, 0], "velocity": [0, 0.2], "spin": 2},
        hinge={"joins": ["arm"], "at": [0, 0]},
        rail={"joins": ["arm", "bead"], "direction": [1, 0]},
    ).run(solver, duration=1)
    assert worst(result["hypot(bead.x, bead.y)"] - 0.1 * np.cosh(2 * result["t"])) < tolerance


def test_two_welded_halves_swing_as_one_bar_in_3d():
    def tip(bars, **joints):
        result = scene(
            world=SPACE, bar=bars, hinge={"joins": ["a"], "at": [0, 0, 0], "axis": [0.2, 0.3, 1]}, **joints
        ).run(duration=3)
        return vectors(result, "a.")

    whole = tip([bar("a", [0, 0, 0], [2, 0, 0], mass=2, radius=0.05)])
    halves = [bar(name, [x, 0, 0], [x + 1, 0, 0], radius=0.05) for x, name in enumerate("ab")]
    assert worst(whole - 2 * tip(halves, weld={"joins": ["a", "b"]})) < 1e-8


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_drag_brings_a_falling_ball_to_terminal_speed(solver, tolerance):
    result = scene(ball={"name": "b", "position": [0, 0], "mass": 2, "drag": 4}).run(solver, duration=3)
    assert worst(result["b.vy"] + G / 2 * (1 - np.exp(-2 * result["t"]))) < tolerance
    assert abs(result["energy.error"][-1]) < tolerance * result["energy.lost"][-1]


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_directed_spring_is_linear_and_its_ends_may_pass(solver, tolerance):
    result = scene(
        world=WEIGHTLESS,
        ball={"name": "b", "position": [0.1, 0.5], "velocity": [-3, 0]},
        spring={"name": "s", "between": [[0, 0], "b"], "direction": [2, 0], "stiffness": 9},
    ).run(solver, duration=3)
    assert worst(result["s.length"] - 0.1 + np.sin(3 * result["t"])) < tolerance
    assert worst(result["b.y"] - 0.5) == 0


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
@pytest.mark.parametrize(
    ("tension", "energy"),
    [("4*stretch + 30*stretch^3 + 0.3*rate*abs(rate)", 2 * 0.25 + 7.5 * 0.0625), ("20*max(stretch - 0.2, 0)", 0.9)],
)
def test_a_nonlinear_spring_stores_and_loses_what_its_law_says(tension, energy, solver, tolerance):
    result = scene(
        world=WEIGHTLESS,
        ball={"name": "b", "position": [3.5, 0]},
        spring={"between": [[0, 0], "b"], "length": 3, "tension": tension},
    ).run(solver, duration=2)
    assert result["energy.potential"][0] == pytest.approx(energy, rel=1e-11)
    assert worst(result["energy.error"]) < tolerance
    assert (result["energy.lost"][-1] > 0.1) == ("rate" in tension)


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_feedback_can_stand_in_for_a_spring_and_a_damper(solver, tolerance):
    ball = {"name": "b", "position": [1, 0], "velocity": [1, 0]}
    driven = scene(
        world=WEIGHTLESS,
        ball=ball,
        probe={"name": "e", "value": "1 - b.x"},
        force={"on": "b", "value": ["9*e - b.vx", 0]},
    )
    sprung = scene(world=WEIGHTLESS, ball=ball, spring={"between": [[0, 0], "b"], "stiffness": 9, "damping": 1})
    assert worst(driven.run(solver, duration=2)["b.x"] - sprung.run(duration=2)["b.x"]) < tolerance


def test_redundant_rods_share_a_load_evenly():
    result = scene(
        world=SMOOTH,
        ball={"name": "b", "position": [0, -1]},
        rod=[{"name": name, "between": [[0, 0], "b"]} for name in ("r1", "r2")],
    ).run(duration=1)
    assert [result["r1.tension"][-1], result["r2.tension"][-1]] == pytest.approx([G / 2, G / 2], rel=1e-5)


@pytest.mark.parametrize("solver", ["auto", "suzuki4", "rk4"])
def test_a_planar_loop_in_3d_is_redundant_and_moves_as_in_2d(solver):
    def crank_height(dimensions):
        a, b, c, d = (point[:dimensions] for point in ([0, 0, 0], [0.3, 0.4, 0], [1.3, 1.1, 0], [1.5, 0, 0]))
        axis = {"axis": [0, 0, 1]} if dimensions == 3 else {}
        pins = zip((["p"], ["p", "q"], ["q", "r"], ["r"]), (a, b, c, d), strict=True)
        return scene(
            world={"dimensions": dimensions, **SMOOTH},
            bar=[bar("p", a, b), bar("q", b, c), bar("r", c, d)],
            hinge=[{"joins": joins, "at": at, **axis} for joins, at in pins],
        ).run(solver if dimensions == 3 else "reference", duration=5)["p.y"]

    assert worst(crank_height(3) - crank_height(2)) < (1e-8 if solver == "auto" else 1e-4)


@pytest.mark.parametrize("solver", ["auto", "kahan-li8"])
def test_bricards_overconstrained_linkage_moves_and_keeps_its_energy(solver):
    """Five bars and six hinges along the edges of a cube: one freedom where counting gives none."""
    points = [[0, 0, 1], [1, 0, 1], [1, -1, 1], [1, -1, 0], [0, -1, 0], [0, 0, 0]]
    axes = [[0, 1, 0], [0, 0, 1], [1, 0, 0]] * 2
    joins = [["b0"], *([f"b{i}", f"b{i + 1}"] for i in range(4)), ["b4"]]
    result = scene(
        world=SPACE,
        bar=[bar(f"b{i}", points[i], points[i + 1]) for i in range(5)],
        hinge=[{"joins": pair, "at": at, "axis": axis} for pair, at, axis in zip(joins, points, axes, strict=True)],
    ).run(solver)
    assert result["energy.kinetic"].max() > 1
    assert worst(result["energy.error"]) < 1e-7


@pytest.mark.parametrize("solver", ["auto", "verlet", "rk4"])
def test_a_parallelogram_may_start_flat(solver):
    result = scene(
        world=SMOOTH,
        bar=[
            bar("p", [0, 0], [1, 0], spin=-1, velocity=[0, -0.5]),
            bar("q", [1, 0], [3, 0], velocity=[0, -1]),
            bar("r", [2, 0], [3, 0], spin=-1, velocity=[0, -0.5]),
        ],
        hinge=[
            {"joins": joins, "at": [x, 0]} for joins, x in ((["p"], 0), (["p", "q"], 1), (["q", "r"], 3), (["r"], 2))
        ],
    ).run(solver, duration=4)
    assert worst(result["q.angle"]) < 1e-6
    assert np.ptp(result["p.angle"]) > np.pi  # through the other flat position too
    assert worst(result["energy.error"]) < (1e-6 if solver == "auto" else 1e-2)
