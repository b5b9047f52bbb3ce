import numpy as np
import pytest
import sympy
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation
from support import SMOOTH, SPACE, bar, build, shipped
from sympy import cos, sin
from textbook import SMALL

import sandbox
from sandbox.analysis.symbolic.derivation import derive
from sandbox.analysis.symbolic.typeset import typeset
from sandbox.physics.frames import bare_frames
from sandbox.physics.state import TIME, copy_state

BUILT = {
    "bead on a turning bar": {
        "world": SMOOTH,
        "bar": bar("arm", [0, 0], [1.2, 0.5]),
        "ball": {"name": "bead", "position": [0.96, 0.4], "drag": 0.2},
        "hinge": {"joins": "arm", "at": [0, 0], "stiffness": 3, "damping": 0.1},
        "rail": {"joins": ["arm", "bead"], "direction": [12, 5]},
        "spring": {"between": [[0, 0], "bead"], "tension": "9*stretch^3 + rate"},
        "torque": {"on": "arm", "value": "sin(t) - arm.spin"},
    },
    "plate on two springs": {
        "world": SMOOTH,
        "params": {"a": 0.3, "M": 2},
        "box": {"name": "板", "position": [0, 0], "size": [1, 0.2], "angle": "a", "mass": "M"},
        "spring": {"repeat": 2, "between": [["i - 0.5", 1], {"body": "板", "at": ["0.8*i - 0.4", 0]}], "stiffness": 20},
        "force": {"on": {"body": "板", "at": [0.2, 0.1]}, "value": ["1 if t < 9 else 0", "-板.vy"]},
    },
    "slider and crank": {
        "world": SMOOTH,
        "bar": bar("crank", [0, 0], [0.3, 0.4]),
        "box": {"name": "piston", "position": [1.5, 0], "size": [0.2, 0.2]},
        "hinge": {"joins": "crank", "at": [0, 0]},
        "rail": {"joins": "piston", "direction": [-1, 0]},
        "rod": {"between": [{"body": "crank", "at": [0.3, 0.4]}, "piston"]},
    },
    "cart on a wedge, with a pendulum": {
        "world": SMOOTH,
        "box": [{"name": name, "position": [0, y], "size": [1, 1]} for name, y in (("wedge", 0), ("cart", 1))],
        "ball": {"name": "bob", "position": [0.6, 0.2]},
        "rail": [{"joins": "wedge", "direction": [1, 0]}, {"joins": ["wedge", "cart"], "direction": [4, -3]}],
        "rod": {"between": ["cart", "bob"]},
    },
    "Furuta's pendulum": {
        "world": SPACE,
        "bar": [bar("arm", [0, 0, 0], [1, 0, 0]), bar("pole", [1, 0, 0], [1, 0.6, 0])],
        "hinge": [
            {"joins": "arm", "at": [0, 0, 0], "axis": [0, 1, 0], "stiffness": 2},
            {"joins": ["arm", "pole"], "at": [1, 0, 0], "axis": [1, 0, 0], "damping": 0.1},
        ],
    },
}


def named(sheet, names):
    known = {
        symbol.name: symbol
        for equation in (*sheet.motion, *sheet.balances)
        for symbol in equation.residual.free_symbols
    }
    return [known[name] for name in names.split()]


def same(equation, expected):
    return sympy.simplify(equation.residual - expected) == 0


def test_the_rod_pendulum_has_its_textbook_equations():
    sheet = sandbox.load("rod-pendulum").equations()
    ((angle, rate, acceleration),), (m1, m2, h1, h2, g, f1, f2) = (
        sheet.coordinates,
        named(sheet, "m1 m2 h1 h2 g f_bob1 f_bob2"),
    )
    inertia, moment = m1 * h1**2 + m2 * h2**2, m1 * h1 + m2 * h2
    assert sympy.simplify(sheet.lagrangian - inertia * rate**2 / 2 - moment * g * cos(angle)) == 0
    assert same(sheet.motion[0], acceleration + moment / inertia * g * sin(angle))
    balances = {equation.label: equation for equation in sheet.balances}
    assert same(balances["bob1, across rod"], m1 * h1 * acceleration + m1 * g * sin(angle) - f1)
    assert same(balances["bob2, across rod"], m2 * h2 * acceleration + m2 * g * sin(angle) - f2)
    assert same(balances["rod, moments about pivot"], f1 * h1 + f2 * h2)
    assert "θ̈ = −g·(m₁·h₁ + m₂·h₂)·sin(θ)/(m₁·h₁² + m₂·h₂²)" in sheet.text()


def test_the_oscillators_have_theirs():
    sheet = sandbox.load("coupled-oscillators").equations()
    (x1, v1, a1), (x2, v2, a2) = sheet.coordinates
    m1, m2, c1, c2, k1, k2, size, w, t = named(sheet, "m1 m2 c1 c2 k1 k2 F w t")
    assert same(sheet.motion[0], m1 * a1 + (c1 + c2) * v1 + (k1 + k2) * x1 - c2 * v2 - k2 * x2 - size * sin(w * t))
    assert same(sheet.motion[1], m2 * a2 + c2 * v2 + k2 * x2 - c2 * v1 - k2 * x1)
    assert [len(equation.right) for equation in sheet.balances if equation.label.endswith("along x")] == [5, 2]


@pytest.mark.parametrize("name", [*SMALL, *BUILT])
def test_the_equations_give_the_solvers_accelerations_at_random_states(name):
    scene = build(**BUILT[name]) if name in BUILT else shipped(name)
    derivation, random, model = derive(scene), np.random.default_rng(1), scene.model
    sheet, kinematics = derivation.sheet, derivation.kinematics
    places, rates, accelerations = map(list, zip(*sheet.coordinates, strict=True))
    constants = {
        derivation.names.get(s, s): v
        for s, v in kinematics.reader.values.items()
        if s not in derivation.names and s.name != "t"
    }
    lengths = {equation.left[0]: equation.right[0] for equation in sheet.lengths}

    def numeric(expressions, *more):
        matrix = sympy.Matrix(expressions).xreplace(derivation.names).xreplace(lengths).xreplace(constants)
        extra = {s: 0.7 if s.name == "t" else pid_output for s in matrix.free_symbols if s.name in ("t", "u_pid")}
        return sympy.lambdify([places, rates, *more], matrix.xreplace(extra), cse=True)

    pid_output, gaps = sympy.Symbol("output"), [equation.residual for equation in sheet.constraints]
    start = {
        derivation.names[each.symbols[0]]: float(kinematics.reader.values[each.symbols[0]])
        for each in kinematics.coordinates
    }
    q, v = (
        np.array([start[place] for place in places]) + random.uniform(-0.2, 0.2, len(places)),
        random.normal(size=len(places)),
    )

    def rate_of(expression):
        return sum(expression.diff(a) * b for a, b in zip(places + rates, rates + accelerations, strict=True))

    if gaps:
        closing = numeric(gaps)
        q = least_squares(lambda at: closing(at, v).ravel(), q, xtol=1e-15, ftol=1e-15, gtol=1e-15).x
        joints = numeric(sympy.Matrix(gaps).jacobian(places))(q, v)
        v -= np.linalg.pinv(joints) @ joints @ v

    state, bodies = copy_state(model, scene.start), scene.world.moving.tolist()
    state.ledger[TIME], state.motion[:] = 0.7, 0
    for body in bodies:
        position, attitude, rotor = kinematics.positions[body], kinematics.attitudes[body], model.bodies.rotor[body]
        parts = [*position, *kinematics.rate(position), *attitude.spin, attitude.angle, *attitude.orientation]
        values = numeric(parts)(q, v).ravel().astype(float)
        state.position[body], state.motion[body] = values[:3], values[3:6]
        if rotor >= 0:
            orientation = Rotation.from_matrix(values[10:].reshape(3, 3)).as_quat(scalar_first=True)
            state.motion[len(state.position) + rotor], state.orientation[rotor] = values[6:9], [*orientation, values[9]]
    frames, names = bare_frames(state.values[None]), scene.world.names_in(scene.world.bodies[bodies])
    solver = scene.read(frames, *(f"{body}.a{axis}" for body in names for axis in "xyz"))
    output = scene.read(frames, "pid.output")[0] if scene.world.controllers else 0

    def solved(equations):
        residuals = sympy.Matrix(
            [equation.residual for equation in equations] + [rate_of(rate_of(gap)) for gap in gaps]
        )
        unknown = accelerations + sorted(residuals.free_symbols & (sheet.legend.keys() - set(places)), key=str)
        function = numeric(residuals, unknown, pid_output)
        at_zero, *columns = (
            function(q, v, each, output).ravel() for each in np.eye(len(unknown) + 1, len(unknown), -1)
        )
        found = np.linalg.lstsq(np.transpose(columns) - at_zero[:, None], -at_zero, rcond=1e-10)[0]
        assert function(q, v, found, output) == pytest.approx(0, abs=1e-7)
        return found[: len(places)]

    motion = numeric(
        [part for body in bodies for part in kinematics.rate(kinematics.rate(kinematics.positions[body]))],
        accelerations,
    )
    assert motion(q, v, found := solved(sheet.motion)).ravel() == pytest.approx(solver, abs=1e-7 * np.abs(solver).max())
    if model.planar:  # Newton's laws, body by body, say the same
        assert solved(sheet.balances) == pytest.approx(found, abs=1e-7 * np.abs(found).max())


def test_equations_are_typeset_within_the_width():
    sheet = typeset(derive(build(**BUILT["plate on two springs"])).sheet, 600, 1)
    inks = [ink for _, equations in sheet.sections for _, _, ink in equations]
    assert all(ink.any() and ink.shape[1] < 900 for ink in inks)
    assert r"\ddot{\theta}" in sheet.latex


def test_a_large_scene_says_so():
    with pytest.raises(sandbox.SceneError, match="too large for symbols: it has 254 moving bodies"):
        sandbox.load("cloth").equations()
