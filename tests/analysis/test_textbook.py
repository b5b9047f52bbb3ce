"""The equations of textbook systems, in symbols, as their contacts and ropes really start."""

import pytest
from support import SPACE, WEIGHTLESS, bar, shipped
from textbook import FLOOR, SLOPE, SMALL, accelerations, cart, loaded, quietly, rails, reactions, says, sheet_of, texts

import sandbox
from sandbox.analysis.symbolic import derivation
from sandbox.analysis.symbolic.limits import NoEquationsError
from sandbox.analysis.symbolic.typeset import typeset
from sandbox.resources import shipped_scenes

BLOCK = {"name": "b", "mass": "m", "size": [0.4, 0.2], "position": ["0.1*sin(a)", "0.1*cos(a)"], "angle": "-a"}
BALL = {"name": "b", "mass": "m", "radius": "R", "position": ["R*sin(a)", "R*cos(a)"], "friction": "mu"}


@pytest.mark.parametrize(
    ("speed", "expected"), [(0, "g*(sin(a) - mu*cos(a))"), (-1, "g*(sin(a) + mu*cos(a))")], ids=["down", "up"]
)
def test_a_block_slides_on_a_slope(speed, expected):
    block = BLOCK | {"friction": "mu", "velocity": [f"{speed}*cos(a)", f"{-speed}*sin(a)"]}
    sheet = sheet_of(params={"a": 0.5, "mu": 0.2, "m": 1}, wall=SLOPE, box=block)
    assert says(sheet, accelerations(sheet)[0], expected)
    assert says(sheet, reactions(sheet)["N"], "m*g*cos(a)")
    assert {"N > 0", "ṡ < 0" if speed else "ṡ > 0"} <= set(texts(sheet.conditions))


def test_a_block_that_sticks_has_forces_but_no_motion():
    sheet = sheet_of(params={"a": 0.3, "mu": 0.6, "m": 2}, wall=SLOPE, box=BLOCK | {"friction": "mu"})
    assert (sheet.coordinates, sheet.motion) == ([], [])
    assert says(sheet, reactions(sheet)["f"], "-m*g*sin(a)")
    assert "tan(a) < μ" in texts(sheet.conditions)


@pytest.mark.parametrize(("radius", "mass"), [(0.1, 1), (2e-6, 1e-12), (300, 1e9)])
def test_a_ball_rolls_down_a_slope(radius, mass):
    sheet = sheet_of(params={"a": 0.3, "m": mass, "R": radius, "mu": 1}, wall=SLOPE, ball=BALL)
    assert says(sheet, accelerations(sheet)[0], "5*g*sin(a)/7")
    assert says(sheet, reactions(sheet)["f"], "-2*m*g*sin(a)/7")
    assert texts(sheet.conditions) == ["N > 0", "tan(a) < 7·μ/2"]


def test_with_too_little_friction_it_slips():
    sheet = sheet_of(params={"a": 0.6, "m": 1, "R": 0.1, "mu": 0.1}, wall=SLOPE, ball=BALL)
    travel, turning = accelerations(sheet)
    assert says(sheet, travel, "g*(sin(a) - mu*cos(a))")
    assert says(sheet, turning, "-5*mu*g*cos(a)/(2*R)")


def test_the_ladder():
    ladder = bar("ladder", ["r + L*cos(a)", "r"], ["r", "r + L*sin(a)"], mass="m", radius="r", friction=0)
    walls = [FLOOR, {"name": "wall", "position": [0, 0], "normal": [1, 0]}]
    tables = {"params": {"L": 2, "m": 3, "a": 1.1, "r": 0.01}, "wall": walls, "bar": ladder}
    sheet = sheet_of(**tables)
    assert says(sheet, accelerations(sheet)[0], "-3*g*cos(q1)/(2*L)")
    assert says(sheet, reactions(sheet)["N_wall"], "m*L*cos(q1)*v1**2/2 - 3*m*g*sin(q1)*cos(q1)/4")
    with pytest.raises(sandbox.SceneError, match="no linear model"):
        loaded(**tables).modes()


def test_the_wedge():
    wedge = {"name": "wedge", "mass": "M", "vertices": [[0, 0], ["L*cos(a)", 0], [0, "L*sin(a)"]], "friction": 0}
    block = BLOCK | {"position": ["L*cos(a)/3 + 0.1*sin(a)", "2*L*sin(a)/3 + 0.1*cos(a)"]}
    sheet = sheet_of(params={"M": 3, "m": 1, "a": 0.5, "L": 2}, wall=FLOOR, polygon=wedge, box=block)
    slide, recoil = accelerations(sheet)
    assert says(sheet, recoil, "-m*g*sin(a)*cos(a)/(M + m*sin(a)**2)")
    assert says(sheet, slide, "(M + m)*g*sin(a)/(M + m*sin(a)**2)")
    assert says(sheet, reactions(sheet)["N_b"], "M*m*g*cos(a)/(M + m*sin(a)**2)")


def test_atwoods_machine_with_a_massive_pulley():
    sheet = sheet_of(
        params={"m1": 2, "m2": 1, "M": 0.5, "R": 0.2},
        cylinder={"name": "wheel", "position": [0, 0], "radius": "R", "mass": "M"},
        hinge={"joins": "wheel", "at": [0, 0]},
        ball=[{"name": "a", "mass": "m1", "position": ["-R", -1]}, {"name": "b", "mass": "m2", "position": ["R", -2]}],
        rope={"name": "rope", "between": ["a", {"over": "wheel"}, "b"]},
    )
    assert says(sheet, accelerations(sheet)[0], "(m2 - m1)*g/(m1 + m2 + M/2)")
    assert says(sheet, reactions(sheet)["T1_rope"], "m1*g*(2*m2 + M/2)/(m1 + m2 + M/2)")


def test_kapitzas_pendulum():
    sheet = sheet_of(
        params={"L": 0.5, "A": 0.02, "w": 200},
        ball={"name": "bob", "position": ["L*sin(0.2)", "A - L*cos(0.2)"]},
        rod={"between": [[0, "A*cos(w*t)"], "bob"]},
    )
    assert says(sheet, accelerations(sheet)[0], "-(g - A*w**2*cos(w*t))*sin(q1)/L")


@pytest.mark.parametrize(
    "hoop",
    [
        {"track": {"path": ["R*sin(s)", "-R*cos(s)", 0], "range": ["-pi", "pi"], "beads": "b", "body": "hub"}},
        {"hinge": {"joins": ["hub", "b"], "at": [0, 0, 0], "axis": [0, 0, 1]}},
        {"constraint": [{"holds": "b.x^2 + b.y^2 + b.z^2 == R^2"}, {"holds": "b.x*sin(W*t) + b.z*cos(W*t) == 0"}]},
    ],
    ids=["track", "hinge", "constraints"],
)
def test_a_bead_on_a_turning_hoop(hoop):
    bead = {"name": "b", "inertia": 0, "position": ["R*sin(a)", "-R*cos(a)", 0]}
    hub = {"name": "hub", "position": [0, 0, 0], "fixed": True, "angle": [0, "W*t", 0]}
    sheet = sheet_of(params={"R": 0.5, "W": 6, "a": 0.4}, world=SPACE, ball=[hub, bead], **hoop)
    assert says(sheet, accelerations(sheet)[0], "sin(q1)*(W**2*cos(q1) - g/R)")


def test_a_rope_pulls_but_does_not_push():
    def on_rope(position):
        return sheet_of(params={"L": 1}, ball={"position": position}, rope={"between": [[0, 0], "ball1"]})

    above, level = on_rope([0, "L"]), on_rope(["L", 0])
    assert texts(above.motion) == ["ẍ = 0", "ÿ + g = 0"]
    assert above.notices == ["This holds until rope1 pulls taut."]
    assert says(level, reactions(level)["T_rope1"], "L*v1**2 + g*cos(q1)")


def test_a_block_rides_a_cart():
    boxes = [cart("cart", 0, size=[1, 0.2]), cart("b", 0, position=[0, 0.2])]
    scene = loaded(box=boxes, rail=rails("cart"), spring={"between": [[-2, 0], "cart"], "stiffness": 10})
    assert texts(quietly(scene.equations).motion) == ["ẍ = −5·x"]
    assert quietly(scene.modes).modes[0].frequency == pytest.approx(5**0.5)


def test_a_motor_is_substituted():
    sheet = sheet_of(
        params={"M": 10, "m": 0.1, "e": 0.1, "w": 12, "k": 1000, "c": 20},
        world=WEIGHTLESS,
        box=cart("machine", 0, mass="M"),
        ball={"name": "u", "mass": "m", "position": ["e", 0]},
        rail={"joins": "machine", "direction": [0, 1]},
        hinge={"joins": ["machine", "u"], "at": [0, 0], "speed": "w"},
        spring={"between": [[0, -1], "machine"], "stiffness": "k", "damping": "c", "direction": [0, 1]},
    )
    assert says(sheet, accelerations(sheet)[0], "(m*e*w**2*sin(w*t) - c*v1 - k*q1)/(M + m)")


def test_a_force_may_read_a_free_bodys_spin():
    ball = {"name": "b", "position": [0, 0], "velocity": [10, 10], "spin": 100}
    sheet = sheet_of(params={"S": 0.004}, ball=ball, force={"on": "b", "value": ["-S*b.spin*b.vy", "S*b.spin*b.vx"]})
    assert says(sheet, accelerations(sheet)[0], "-S*v3*v2")


def test_a_free_body_has_eulers_equations():
    box = {"name": "b", "size": [5, 3, 1], "position": [0, 0, 0], "inertia": ["I1", "I2", "I3"], "spin": [0.01, 5, 0]}
    sheet = sheet_of(params={"I1": 1, "I2": 2, "I3": 2.5}, world={"gravity": [0, 0, 0], "dimensions": 3}, box=box)
    (about_x,) = (each for each in sheet.balances if each.label.endswith("own x"))
    assert says(sheet, about_x.residual, "I1*omegadot_x - (I2 - I3)*omega_y*omega_z")


def test_general_laws_enter_the_equations():
    sheet = sheet_of(
        params={"c": 1.5, "k": 2, "b": 0.1},
        ball={"name": "p", "position": [1, "c"]},
        constraint={"holds": "p.y == c*p.x^2"},
        potential={"on": "p*", "value": "k*self.x^4"},
        force={"on": "p*", "value": ["-b*self.vx", 0], "resists": True},
    )
    assert says(sheet, accelerations(sheet)[0], "-(4*c**2*q1*v1**2 + 2*c*g*q1 + 4*k*q1**3 + b*v1)/(1 + 4*c**2*q1**2)")


def test_a_knife_edge_is_a_constraint_on_velocities():
    sleigh = cart("b", 0, velocity=[1, 0], spin=1)
    sheet = sheet_of(world=WEIGHTLESS, box=sleigh, constraint={"holds": "b.vy*cos(b.angle) == b.vx*sin(b.angle)"})
    assert says(sheet, sheet.constraints[0].residual, "v2*cos(q3) - v1*sin(q3)")
    assert all(ink.any() for _, equations in typeset(sheet, 600, 1).sections for *_, ink in equations)


def test_what_waits_to_be_added_is_left_out():
    balls = [{"name": "a", "position": [0, -1]}, {"name": "late", "position": [2, 0], "active": False}]
    springs = [{"between": [[0, 0], "a"], "stiffness": 4, "active": active, "length": 0} for active in (True, False)]
    scene = loaded(ball=balls, spring=springs)
    assert texts(quietly(scene.equations).motion) == ["ẍ + 4·x = 0", "ÿ + 4·y + g = 0"]
    assert [mode.frequency for mode in quietly(scene.modes).modes] == pytest.approx([2, 2])


def test_equations_that_the_solver_contradicts_are_refused(monkeypatch):
    class Mistaken(derivation.Lagrange):
        def __init__(self, reduction):
            super().__init__(reduction)
            self.motion[0].right.append(reduction.kinematics.coordinates[0].symbols[1] / 1000)  # 0 at the start

    monkeypatch.setattr(derivation, "Lagrange", Mistaken)
    with pytest.raises(sandbox.SceneError, match="does not give the solver's accelerations near the start"):
        sandbox.load("rod-pendulum").equations()


def test_notices_reach_python_and_notebooks():
    scene = loaded(ball={"position": [0, -1]}, rope={"between": [[0, 0], "ball1"], "length": 2})
    with pytest.warns(UserWarning, match="rope1 pulls taut"):
        sheet = scene.equations()
    assert all("rope1 pulls taut" in words for words in (str(sheet), sheet.latex(), sheet._repr_markdown_()))
    with pytest.warns(UserWarning, match="rope1 lets go"):
        loaded(ball={"position": [0, -1]}, rope={"between": [[0, 0], "ball1"]}).modes()


@pytest.mark.parametrize("name", sorted(set(shipped_scenes()) - set(SMALL)))
def test_a_shipped_scene_is_confirmed_or_refused_for_a_reason_in_the_manual(name):
    try:
        sheet = derivation.derive(shipped(name)).sheet
    except NoEquationsError as refusal:
        reasons = "too large for symbols", "no short formula", "curves that have no formula", "changes"
        assert any(reason in str(refusal) for reason in reasons)
    else:
        assert len(sheet.motion) == len(sheet.coordinates)
        assert sheet.balances
