"""The Solvers tab: which run, at what step, how wrong each is and what it costs."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.commands import ChooseSolvers
from sandbox.solvers.lineup import PYMUNK, methods, split
from sandbox.ui.key_rows import KeyRows
from sandbox.ui.lab import Lab
from sandbox.ui.overlay import standing
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, dot, figure, label, note, text, text_size, tip

MOST_SOLVERS = 12


def draw_solvers(lab: Lab) -> None:
    loop, build = lab.loop, lab.loop.build
    names = [lane.name for lane in loop.lanes]
    for index, runner in enumerate(lab.screen.runners[: len(names)]):
        lane, (method, dt), others = runner.lane, split(build, runner.label), names[:index] + names[index + 1 :]
        imgui.push_id(lane.name)
        imgui.set_cursor_pos_y((top := imgui.get_cursor_pos_y()) + 3)
        dot(runner.tint, filled=runner.leads)
        text(method)
        tip(tr(lane.description))
        imgui.set_cursor_pos((136, top))
        imgui.set_next_item_width(-86)
        if (step := lab.fields.entry(f"step of {lane.name}", lane.name.partition("@")[2], f"{dt:.3g} s")) is not None:
            renamed = f"{method}@{step.strip()}".removesuffix("@")
            lab.submit(ChooseSolvers((*names[:index], renamed, *names[index + 1 :])))
        tip(tr("Its step in seconds, such as 0.01 or 1/60"))
        for icon, words, allowed, choice in (
            (
                icons.ICON_FA_ARROW_UP,
                tr("Draw this one solid, and measure the others from it"),
                index > 0,
                [lane.name, *others],
            ),
            (icons.ICON_FA_XMARK, tr("Remove"), bool(others), others),
        ):
            imgui.same_line(spacing=4)
            imgui.begin_disabled(not allowed)
            if imgui.button(icon, (38, 0)):
                lab.submit(ChooseSolvers(tuple(choice)))
            imgui.end_disabled()
            tip(words)
        imgui.pop_id()
        with text_size(SMALL):
            text(*standing(runner, lab.screen.session))
            if lane.is_current:
                error = build.read(lane.latest, "energy.error")[0]
                text(tr("energy error {error} J", error=figure(error, 2)), theme.muted)
                imgui.same_line(172)
                text(tr("cost {cost} ms a second", cost=figure(1000.0 * lane.cost, 2)), theme.muted)
        imgui.separator()
    if len(names) < MOST_SOLVERS:
        _draw_adder(lab, names)
    note(tr("A new solver starts from the solid one, as it is now. To measure true errors, put the reference first."))
    if any(split(build, name)[0] == PYMUNK for name in names):
        imgui.separator_text(tr("pymunk's settings"))
        KeyRows().draw(lab, ("pymunk",))


def _draw_adder(lab: Lab, names: list[str]) -> None:
    build = lab.loop.build
    summaries = {name: tr(method.summary) for name, method in methods(build).items()}
    summaries |= {PYMUNK: tr("The 2D game engine, with its own bodies and joints.")} if build.model.planar else {}
    imgui.set_next_item_width(-1)
    if imgui.begin_combo("##add", tr("Add a solver"), imgui.ComboFlags_.height_largest):
        for method, summary in summaries.items():
            if imgui.selectable(label(method), False)[0]:
                steps = (f"{method}@{build.dt / 2**halvings:.3g}" for halvings in range(1, MOST_SOLVERS + 1))
                lab.submit(ChooseSolvers((*names, next(name for name in (method, *steps) if name not in names))))
            tip(summary)
        imgui.end_combo()
