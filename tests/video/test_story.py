"""Notes, shots and frames of reference, as they come out in pictures."""

import numpy as np
import pytest
from support import build

from sandbox.edit.editor import Editor
from sandbox.edit.storytelling import add_note, move_note, retell
from sandbox.errors import SceneError
from sandbox.session.session import Session
from sandbox.session.story import read_story

LARGE = {"size": (480, 270)}
ORBIT = {  # circular, with a period of π s, while the pair drifts at 1 m/s
    "world": {"gravitation": 1, "collisions": False},
    "run": {"duration": 16, "solvers": "auto"},
    "ball": [
        {"name": "ball", "mass": 1, "radius": 0.1, "position": [0.75, 0], "velocity": [1, 1.5], "color": "lime"},
        {"name": "sun", "mass": 3, "radius": 0.1, "position": [-0.25, 0], "velocity": [1, -0.5], "color": "red"},
    ],
}


def test_a_caption_fades_in_and_is_gone_by_its_end(studio):
    frames = studio.film(end=2, fps=20, tables={"note": {"text": "MMMM MMMM", "from": 0.5, "to": 1.5}}, **LARGE)
    brightness = frames[:, 230:, :, 0].sum(axis=(1, 2))
    shown = brightness / brightness.max()
    assert shown[:10].max() < 0.02 and shown[15:25].min() > 0.9 and shown[30:].max() < 0.02
    assert 0.2 < shown[11] < 0.8 and 0.2 < shown[27] < 0.8


def test_a_readout_is_the_value_at_that_moment_and_other_braces_are_text(studio):
    def picture(text):
        return studio.still(1.2342, {"note": {"text": text}}, size=(640, 360))

    live = picture("{ball.x:.3e} {{m}} {-1e-9*t:.1f} {a b} %s ##")
    assert np.array_equal(live, picture("1.234e+00 {{m}} 0.0 {a b} %s ##"))
    assert not np.array_equal(live, picture("1.234e+00 {{m}} 0.0 {a b} %s"))


def test_a_label_goes_along_with_its_body(studio):
    frames = studio.film(end=3, fps=1, tables={"note": {"text": "MMM", "on": "ball"}}, **LARGE)
    words = [np.nonzero(studio.white(frame) & (np.arange(270) < 112)[:, None])[1].mean() for frame in frames]
    assert np.diff(words) == pytest.approx([60, 60], abs=2)


def test_formulas_are_typeset_and_a_bad_one_is_refused_at_its_line(studio):
    def ink(**note):
        rows, columns = np.nonzero(studio.white(studio.still(0, {"note": note}, size=(640, 360))[270:]))
        return np.ptp(columns), np.ptp(rows)

    width, height = ink(math=r"\frac{a}{b}")
    assert height > 1.5 * width
    width, height = ink(equations="motion")  # ẍ = 0 over ÿ = 0
    assert 25 < width < 60 and 20 < height < 60
    with pytest.raises(SceneError, match=r"test\.toml.*math.*cannot be typeset"):
        studio.film("bad.mp4", tables={"note": {"math": r"\frac{"}})
    assert not list(studio.folder.glob("bad*"))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"note": {"text": "{ball.sped}"}}, "speed"),
        ({"note": {"text": "{t:>9999999}"}}, "not a format"),
        ({"note": {"text": "a", "on": "bal"}}, "no body 'bal'.*ball"),
        ({"note": {"text": "a", "from": 2, "to": 1}}, "before 'from'"),
        ({"note": {"from": 2}}, "needs 'text'"),
        ({"note": {"text": "a", "from": "2 m"}}, "from"),
        ({"shot": {"speed": 0}}, "greater than 0"),
        ({"shot": {"show": "force"}}, "forces"),
        ({"view": {"turning": True}}, "needs a 'frame'"),
    ],
)
def test_mistakes_are_named(tables, message):
    with pytest.raises(SceneError, match=message):
        read_story(build(ball={"name": "ball", "position": [0, 0]}, **tables))


def test_a_shot_eases_in_and_then_follows(studio):
    frames = studio.film(end=3, tables={"shot": {"from": 0.5, "follow": "ball", "zoom": 3}})
    radii = np.sqrt([studio.green(frame).sum() / np.pi for frame in frames])
    assert radii[[5, 10, 15, 29]] == pytest.approx([6, 6 * 3**0.5, 18, 18], rel=0.07)
    assert np.array([studio.centre(frame) for frame in frames[15:]]) == pytest.approx(np.tile([80, 45], (15, 1)), abs=1)


def test_an_orbit_has_a_circular_trail_about_its_centre_of_mass(studio):
    view = {"mode": "2d", "frame": "system", "center": [0, 0], "height": 2, "show": "paths"}
    picture = studio.still(4, ORBIT | {"view": view}, size=(400, 400))
    rows, columns = np.nonzero(picture[..., 1] - picture[..., 0] > 15)
    assert np.median(np.hypot(rows - 199.5, columns - 199.5)) == pytest.approx(150, abs=2)
    assert np.ptp(rows) > 280 and np.ptp(columns) > 280


def test_in_a_frame_that_turns_with_it_an_orbit_stands_still(studio):
    view = {"mode": "2d", "frame": "system", "turning": True, "center": [0, 0], "height": 2, "show": "velocity"}
    frames = studio.film(end=2, fps=2, tables=ORBIT | {"view": view}, size=(200, 200))
    assert np.array([studio.centre(frame) for frame in frames]) == pytest.approx(np.tile([175, 100], (4, 1)), abs=1)
    assert (frames[..., 2] - frames[..., 0]).max() < 60  # no arrows, which are turquoise


def test_a_note_added_in_the_past_keeps_the_take():
    session = Session(build(ball={"name": "ball", "position": [0, 0]}))
    editor = Editor(session)
    session.run(720)
    session.scrub(1.0)
    then = session.loop.time
    note = read_story(retell(editor, lambda draft, world: add_note(draft, world, 1.0, "ball"))).notes[0]
    moved = read_story(retell(editor, lambda draft, world: move_note(draft, world, note, 1.5, 4.0))).notes[0]
    assert (note.start, note.end, moved.start, moved.end, moved.on) == (1, 4, 1.5, 4, "ball")
    assert (session.end, session.loop.time) == (3, then)
