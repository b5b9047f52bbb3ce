"""A stopwatch on the scene's own time: it stands still in a pause, and goes back with the timeline."""

from dataclasses import replace

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.commands import Aids
from sandbox.ui.overlay import clock_time
from sandbox.ui.theme import theme
from sandbox.ui.viewer import Viewer
from sandbox.ui.widgets import SMALL, draw_text, text_size

MOST_LAPS = 4
BUTTON, WIDTH = (52.0, 0.0), 164.0


def reading(aids: Aids, played: float) -> float:
    clicks = np.minimum([*aids.clicks, *[played] * (len(aids.clicks) % 2)], played)
    return float(clicks[1::2].sum() - clicks[::2].sum())


def draw_stopwatch(viewer: Viewer, lag: float) -> None:
    loop, aids = viewer.loop, viewer.aids
    played = loop.take.played + viewer.time(lag)
    clicks, laps = (tuple(time for time in times if time <= played) for times in (aids.clicks, aids.laps))
    with text_size(26):
        draw_text(f"{icons.ICON_FA_STOPWATCH} {clock_time(reading(aids, played), loop, 3)}")
    with text_size(SMALL):
        readings = [0.0, *(reading(aids, lap) for lap in laps)]
        for number, lap in list(enumerate(np.diff(readings).tolist(), 1))[-MOST_LAPS:]:
            draw_text(tr("lap {number}: {time}", number=number, time=clock_time(lap, loop, 3)), theme.muted)
        if not viewer.interactive:
            imgui.dummy((WIDTH, 0))
            return
        if imgui.button(tr("Stop") + "###watch" if len(clicks) % 2 else tr("Start") + "###watch", BUTTON):
            viewer.aids = replace(aids, clicks=(*clicks, played), laps=laps)
        imgui.same_line(spacing=4)
        if imgui.button(tr("Lap"), BUTTON) and len(clicks) % 2:
            viewer.aids = replace(aids, clicks=clicks, laps=(*laps, played))
        imgui.same_line(spacing=4)
        if imgui.button(tr("Reset"), BUTTON):
            viewer.aids = replace(aids, clicks=(), laps=())
