import numpy as np
import pytest

from sandbox.ui.sketch import Sketch

VIEW = {"mode": "2d", "center": [2, 0], "height": 4.5}


def test_strobe_images_stand_where_the_ball_was(studio):
    frame = studio.still(3.5, tables={"view": VIEW | {"strobe": 1}})
    lit = np.flatnonzero(frame[45, :, 1] - frame[45, :, 0] > 30)
    images = np.split(lit[lit < 104], np.flatnonzero(np.diff(lit[lit < 104]) > 1) + 1)
    assert [(image.mean() + 0.5 - 80) / 20 + 2 for image in images] == pytest.approx([0, 1, 2, 3], abs=0.1)


def test_every_diagram_is_filmed_and_no_label_lies_on_another(studio, monkeypatch):
    written, label = {}, Sketch.label

    def noting(sketch, words, *rest):
        if label(sketch, words, *rest):
            written[words] = sketch.taken[-1]

    monkeypatch.setattr(Sketch, "label", noting)
    view = VIEW | {"photogates": [[[0.25, -2], [0.25, 2]]], "rulers": [[[0, 0], "ball"]]}
    show = "forces,velocity,components,axes,names,center,zero,strobe,stopwatch,tension"
    studio.still(0.5, tables={"view": view, "world": {"gravity": [0, -4]}}, show=show, size=(640, 360))
    assert written.keys() == {
        *("weight 4 N", "v = 2.24 m/s", "vx = 1 m/s", "vy = 2 m/s", "x (m)", "y (m)", "ball", "centre of mass"),
        *("zero of height", "0.7071 m", "gate 1: ball, 1.414 m/s at 0.250 s"),
    }
    low, high = np.split(np.array(list(written.values())), 2, axis=1)
    assert ((low[:, None] < high) & (high[:, None] > low)).all(axis=2).sum() == len(written)
