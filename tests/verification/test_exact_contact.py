"""Contact, ropes and motors where a fixed step would go wrong, each against its closed form."""

import math

import numpy as np
import pytest
from pytest import approx
from support import G, bar, scene, worst

import sandbox

FLOOR = {"name": "floor", "position": [0, 0], "normal": [0, 1]}
GROUND = {"name": "floor", "position": [0, 0, 0], "normal": [0, 1, 0]}
NO_GRAVITY = {"gravity": [0, 0]}
SOLID = {"dimensions": 3}
pytestmark = pytest.mark.filterwarnings("error:.*is approximate")


def closes(result, scale=1.0):
    return worst(result["energy.error"]) < 1e-7 * scale and np.diff(result["energy.lost"]).min() > -1e-9 * scale


def block(name="b", x=0, **keys):
    return {"name": name, "position": [x, 0.05], "size": [0.4, 0.1], **keys}


@pytest.mark.parametrize("radius", [0.001, 0.1, 1000])
def test_a_ball_leaves_a_dome_of_any_size(radius):
    pace = (G * radius) ** 0.5
    balls = [
        {"position": [0, 0], "radius": 0.98 * radius, "fixed": True},
        {"name": "b", "position": [0, radius], "radius": 0.02 * radius, "velocity": [0.1 * pace, 0], "friction": 0},
    ]
    result = scene(ball=balls).run(duration=5 * radius / pace, every=radius / pace)
    assert result["b.vx"][-1] == approx(pace * (2.01 / 3) ** 1.5, rel=1e-6)
    assert worst(result["energy.lost"]) < 1e-9 * pace**2


def test_a_bar_as_short_as_a_coin_lies_flat():
    result = scene(world=SOLID, wall=GROUND, bar=bar("b", [0, 0.2, 0], [0, 0.21, 0], radius=0.1)).run(times=[2])
    assert result["b.y"][0] == approx(0.005, abs=1e-7)


@pytest.mark.parametrize("speed", [1, 400])
def test_a_gas_keeps_its_energy_and_enskogs_rate_at_any_speed(speed):
    heading = "2.4*(10*i + j)^2"
    discs = {
        "repeat": [10, 10],
        "radius": 0.01,
        "restitution": 1,
        "friction": 0,
        "position": ["i/10 - 0.45", "j/10 - 0.45"],
    }
    walls = {"repeat": 4, "position": ["cos(i*pi/2)/2", "sin(i*pi/2)/2"], "normal": ["-cos(i*pi/2)", "-sin(i*pi/2)"]}
    gas = scene(
        world=NO_GRAVITY, wall=walls, ball=discs | {"velocity": [f"{speed}*cos({heading})", f"{speed}*sin({heading})"]}
    )
    result = gas.run(times=[10 / speed])
    density, packing, thermal = 100 / 0.98**2, math.pi * 0.01 / 0.98**2, speed / 2**0.5
    contact = (1 - 7 * packing / 16) / (1 - packing) ** 2
    mutual = 99 * math.pi**0.5 * density * 0.02 * contact * thermal
    on_walls = 4 * 0.98 * density * (1 + 2 * packing * contact) * thermal / (2 * math.pi) ** 0.5
    assert result["energy.kinetic"][0] == approx(50 * speed**2, rel=1e-9)
    assert result["impacts"][0] == approx((mutual + on_walls) * 10 / speed, rel=0.06)


@pytest.mark.parametrize(("dimensions", "friction", "overlap"), [(2, 0, 0), (2, 0.05, 0.3), (3, 0, 0.3), (3, 0.05, 0)])
def test_a_block_crosses_the_joins_of_level_tiles(dimensions, friction, overlap):
    tiles = {"repeat": 5, "position": ["i", -0.25, 0], "size": [1 + overlap, 0.5, 1], "fixed": True}
    slider = {
        "name": "b",
        "position": [0, 0.1, 0],
        "size": [0.4, 0.2, 0.3],
        "velocity": [2, 0, 0],
        "friction": friction,
    }
    boxes = [{k: v[:dimensions] if isinstance(v, list) else v for k, v in each.items()} for each in (tiles, slider)]
    result = scene(world={"dimensions": dimensions}, box=boxes).run(times=[2])
    assert result["b.x"][0] == approx(4 - 2 * friction * G, abs=1e-6)
    assert result["impacts"][0] == 0


def test_a_box_bears_a_million_times_its_mass():
    boxes = [{"name": "b", "position": [0, 0.25, 0]}, {"mass": 1e6, "position": [0.05, 0.75, 0]}]
    result = scene(world=SOLID, wall=GROUND, box=[each | {"size": [0.5] * 3} for each in boxes]).run(
        duration=5, every=1
    )
    assert worst(result["b.y"] - 0.25) < 1e-9
    assert result["floor.b.normal"] == approx(G * (1e6 + 1))


@pytest.mark.parametrize("count", [1, 100, 1000])
def test_balls_that_never_meet_bounce_as_one_does(count):
    balls = {
        "repeat": count,
        "name": "b{i}",
        "position": ["0.1*i", "0.52 + 1e-4*i"],
        "radius": 0.02,
        "restitution": 0.8,
    }
    result = scene(wall=FLOOR, ball=balls).run(times=[0.6])
    assert result[f"b0.energy/{G} - 0.02"][0] == approx(0.32, abs=1e-8)


@pytest.mark.parametrize(("start", "width"), [(0.31, 1e-4), (0.5, 1e-9)])
def test_a_short_blow_is_never_missed(start, width):
    blow = {"on": "b", "direction": [1, 0], "value": f"step(t - {start})*step({start} + {width} - t)/{width}"}
    result = scene(world=NO_GRAVITY, ball={"name": "b", "position": [0, 0]}, force=blow).run(times=[1])
    assert result["b.vx"][0] == approx(1, rel=1e-6)


def test_friction_typed_with_sign_stops_and_stays():
    ball, drag = {"name": "b", "position": [1, 0], "velocity": [1, 0]}, {"on": "b", "value": ["-5*sign(b.vx)", 0]}
    assert scene(world=NO_GRAVITY, ball=ball, force=drag).run(times=[1, 100])["b.x"] == approx(1.1, abs=1e-8)


@pytest.mark.parametrize("speed", [10, 314])
def test_an_ideal_motor_keeps_its_angle(speed):
    result = scene(
        world=NO_GRAVITY,
        bar=[bar("crank", [0, 0], [0.05, 0]), bar("link", [0.05, 0], [0.2, 0])],
        box={"name": "piston", "position": [0.2, 0], "size": [0.04, 0.04]},
        hinge=[
            {"joins": "crank", "at": [0, 0], "speed": speed},
            {"joins": ["crank", "link"], "at": [0.05, 0]},
            {"joins": ["link", "piston"], "at": [0.2, 0]},
        ],
        rail={"joins": "piston", "direction": [1, 0]},
    ).run(duration=2, every=0.1)
    angle = speed * result["t"]
    assert result["crank.angle"] == approx(angle, abs=1e-8)
    assert result["piston.x"] == approx(0.05 * np.cos(angle) + np.sqrt(0.15**2 - (0.05 * np.sin(angle)) ** 2), abs=1e-8)
    assert worst(result["energy.lost"]) == 0
    assert worst(result["energy.error"]) < 1e-6 * result["energy.kinetic"].max()


@pytest.mark.parametrize("times", [(0.2, 0.5), (0.2013, 0.2023)])
def test_pressing_a_box_onto_the_floor_moves_nothing(times):
    press = {"on": "b", "direction": [0, -1], "value": "1000*step(t - {})*step({} - t)".format(*times)}
    result = scene(wall=FLOOR, box=block(), force=press).run(duration=1)
    assert worst(result["b.y"] - 0.05) < 1e-10
    assert worst(result["energy.input"]) < 1e-8


def test_the_floor_and_not_a_rail_bears_the_weight():
    result = scene(wall=FLOOR, box=block(velocity=[1, 0]), rail={"joins": "b", "direction": [1, 0]}).run(times=[2])
    assert result["b.x"][0] == approx(1 / G, abs=1e-7)


@pytest.mark.parametrize("restitution", [0.5, 0.899, 0.901, 0.99])
def test_a_rebound_off_a_resting_ball_has_no_jump(restitution):
    balls = [{"position": [0, 0.1], "restitution": restitution}, {"name": "b", "position": [0, 1.3], "restitution": 1}]
    result = scene(wall=FLOOR, ball=balls).run(times=[0.6])
    assert result[f"b.energy/{G} - 0.3"][0] == approx(restitution**2, abs=1e-6)


def test_a_chain_of_ropes_never_stretches_under_a_heavy_end():
    place = ["0.25*i*sin(0.5)", "-0.25*i*cos(0.5)"]
    balls = {
        "repeat": 21,
        "name": "b{i}",
        "position": place,
        "radius": 0.01,
        "mass": "300 if i == 20 else 0.1",
        "fixed": "i == 0",
    }
    result = scene(ball=balls, rope={"repeat": 20, "between": ["b{i}", "b{i+1}"]}).run(duration=1.5, every=0.1)
    assert 4.99 < result["hypot(b20.x, b20.y)"].min() <= result["hypot(b20.x, b20.y)"].max() < 5 + 1e-8
    assert closes(result, 300 * G * 5)


def test_a_whirled_ball_keeps_its_speed():
    ball = {"name": "b", "position": [0.1, 0], "velocity": [0, 30], "radius": 0.01}
    result = scene(world=NO_GRAVITY, ball=ball, rope={"name": "r", "between": [[0, 0], "b"]}).run(times=[10])
    assert (result["b.x"][0], result["b.y"][0]) == approx((0.1 * math.cos(3000), 0.1 * math.sin(3000)), abs=1e-7)
    assert result["r.tension"][0] == approx(9000)


@pytest.mark.parametrize("speed", [1e-4, 0.01, 100])
def test_gliders_rebound_alike_at_any_speed(speed):
    gliders = [block("a", -0.4 - speed / 2, velocity=[speed, 0]), block()]
    result = scene(wall=FLOOR | {"friction": 0}, box=gliders).run(times=[1])
    assert result["b.vx - a.vx"][0] == approx(speed / 2)


def test_a_stiff_spring_bounces_on_its_stop_for_ever():
    result = scene(
        world=NO_GRAVITY,
        wall={"position": [-0.01, 0], "normal": [1, 0]},
        ball={"name": "b", "position": [0.01, 0], "radius": 0.01, "mass": 0.01, "restitution": 1, "friction": 0},
        spring={"between": [[0.2, 0], "b"], "length": 0.2, "stiffness": 1e4},
    ).run(duration=0.1, every=1e-3)
    assert result["b.x"] == approx(0.01 * abs(np.cos(1000 * result["t"])), abs=1e-8)
    assert result["impacts"][-1] == 32


@pytest.mark.parametrize("spin", [3.5, 20])
def test_a_ball_circles_on_a_turntable_at_two_sevenths_of_its_rate(spin):
    result = scene(
        world=SOLID,
        box={"name": "table", "position": [0, -0.05, 0], "size": [4, 0.1, 4], "mass": 10, "friction": 1},
        hinge={"joins": "table", "at": [0, -0.05, 0], "axis": [0, 1, 0], "speed": spin},
        ball={
            "name": "b",
            "position": [0.1, 0.02, 0],
            "radius": 0.02,
            "velocity": [0, 0, -spin / 35],
            "spin": [25 / 7 * spin, 0, 0],
        },
    ).run(duration=10, every=1)
    assert result["b.x"] == approx(0.1 * np.cos(2 / 7 * spin * result["t"]), abs=1e-6)
    assert result["b.z"] == approx(-0.1 * np.sin(2 / 7 * spin * result["t"]), abs=1e-6)


def slide(floor, box, text="", solver="auto", **tables):
    """The pair's friction, from how a block slows."""
    tables |= {"wall": FLOOR | floor, "box": block(velocity=[5, 0], **box)}
    return (5 - scene(text, **tables).run(solver, times=[0.25])["b.vx"][0]) / (0.25 * G)


@pytest.mark.parametrize(("solver", "error"), [("auto", 1e-8), ("pymunk", 0.02)])
def test_what_is_stated_is_what_applies(solver, error):
    low, high = {"friction": 0.3}, {"friction": 0.8}
    found = [slide(*pair, solver=solver) for pair in ((low, {}), ({}, high), (low, high), ({}, {}))]
    assert found == approx([0.3, 0.8, 0.3, 0.5], abs=error)
    assert slide(low, high, solver=solver, world={"combine": "product"}) == approx(0.24, abs=error)
    assert slide(low, high, solver=solver, contact={"between": ["floor", "b*"], "friction": 0.1}) == approx(
        0.1, abs=error
    )


def test_format_1_keeps_the_product_through_a_save(tmp_path):
    assert slide({"friction": 0.3}, {}, "format = 1\n") == approx(0.15)
    scene("format = 1\n", wall=FLOOR | {"friction": 0.3}, box=block(velocity=[5, 0])).save(tmp_path / "old.toml")
    assert sandbox.load(tmp_path / "old.toml").run(times=[1])["b.vx"][0] == approx(5 - 0.15 * G)


def test_static_friction_holds_until_a_rising_push_breaks_it():
    floor = FLOOR | {"friction": 0.3, "static_friction": 0.6}
    result = scene(wall=floor, box=block(), force={"on": "b", "value": [f"{G}*t", 0]}).run(times=[0.5, 1])
    assert result["b.vx"] == approx([0, G * (0.32 - 0.3 * 0.4)], abs=1e-7)
    assert result["floor.b.friction"] == approx([0.5 * G, 0.3 * G])


def test_rolling_friction_stops_a_wheel():
    wheel = {"name": "b", "position": [0, 0.1], "velocity": [1, 0], "spin": -10, "rolling_friction": 0.05}
    result = scene(wall=FLOOR, cylinder=wheel).run(duration=5, every=1)
    assert result["b.x"][-1] == approx(1.5 / (2 * 0.05 * G), abs=1e-6)
    assert closes(result)


@pytest.mark.parametrize(("solver", "error"), [("auto", 1e-7), ("pymunk", 0.05)])
def test_a_belt_does_twice_the_work_that_a_parcel_gains(solver, error):
    result = scene(wall=FLOOR | {"belt": [2, 0]}, box=block()).run(solver, times=[1])
    found = [result[name][0] for name in ("b.vx", "energy.input", "energy.lost")]
    assert found == approx([2, 4, 2], abs=error)


def test_a_pair_can_stick_or_pass():
    balls = [{"name": "a", "position": [-1, 0.1], "velocity": [1, 0]}, {"name": "b", "position": [0, 0]}]
    stuck, passed = (
        scene(
            world=NO_GRAVITY,
            ball=[each | {"inertia": 0.004} for each in balls],
            contact={"between": ["a", "b"], **keys},
        ).run(times=[3])
        for keys in ({"stick": True}, {"collide": False})
    )
    assert [stuck["a.spin"][0], stuck["b.spin"][0]] == approx([-0.05 / (0.008 + 0.02)] * 2, rel=1e-6)
    assert stuck["hypot(a.x - b.x, a.y - b.y)"][0] == approx(0.2)
    assert passed["a.x"][0] == approx(2)


def test_a_ball_rests_in_the_notch_of_a_concave_polygon():
    notch = {"vertices": [[-1, -1], [1, -1], [1, 1], [0, 0], [-1, 1]], "fixed": True}
    result = scene(polygon=notch, ball={"name": "b", "position": [0, 1]}).run(times=[5])
    assert result["b.y"][0] == approx(0.1 * 2**0.5, abs=1e-7)
