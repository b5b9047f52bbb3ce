"""The Solvers tab: which run, at what step, how wrong each is and what it costs."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.language import tr
from sandbox.session.commands import ChooseSolvers
from sandbox.solvers.lineup import PYMUNK, methods, split
from sandbox.ui.context import ToolContext
from sandbox.ui.key_rows import KeyRows
from sandbox.ui.overlay import standing
from sandbox.ui.theme import theme
from sandbox.ui.widgets import SMALL, dot, draw_text, figure, label, note, text_size, tip

MOST_SOLVERS = 12


def draw_solvers(context: ToolContext) -> None:
    loop, build = context.loop, context.loop.build
    names = [each.name for each in loop.solver_runs]
    for index, shown_run in enumerate(context.screen.shown_runs[: len(names)]):
        solver_run, (method, dt), others = (
            shown_run.solver_run,
            split(build, shown_run.label),
            names[:index] + names[index + 1 :],
        )
        imgui.push_id(solver_run.name)
        imgui.set_cursor_pos_y((top := imgui.get_cursor_pos_y()) + 3)
        dot(shown_run.tint, filled=shown_run.leads)
        draw_text(method)
        tip(tr(solver_run.description))
        imgui.set_cursor_pos((136, top))
        imgui.set_next_item_width(-86)
        if (
            step := context.fields.entry(f"step of {solver_run.name}", solver_run.name.partition("@")[2], f"{dt:.3g} s")
        ) is not None:
            renamed = f"{method}@{step.strip()}".removesuffix("@")
            context.submit(ChooseSolvers((*names[:index], renamed, *names[index + 1 :])))
        tip(tr("Its step in seconds, such as 0.01 or 1/60"))
        for icon, text, allowed, choice in (
            (
                icons.ICON_FA_ARROW_UP,
                tr("Draw this one solid, and measure the others from it"),
                index > 0,
                [solver_run.name, *others],
            ),
            (icons.ICON_FA_XMARK, tr("Remove"), bool(others), others),
        ):
            imgui.same_line(spacing=4)
            imgui.begin_disabled(not allowed)
            if imgui.button(icon, (38, 0)):
                context.submit(ChooseSolvers(tuple(choice)))
            imgui.end_disabled()
            tip(text)
        imgui.pop_id()
        with text_size(SMALL):
            draw_text(*standing(shown_run, context.screen.session))
            if solver_run.is_current:
                error = build.read(solver_run.latest, "energy.error")[0]
                draw_text(tr("energy error {error} J", error=figure(error, 2)), theme.muted)
                imgui.same_line(172)
                draw_text(tr("cost {cost} ms a second", cost=figure(1000.0 * solver_run.cost, 2)), theme.muted)
        imgui.separator()
    if len(names) < MOST_SOLVERS:
        _draw_adder(context, names)
    note(tr("A new solver starts from the solid one, as it is now. To measure true errors, put the reference first."))
    if any(split(build, name)[0] == PYMUNK for name in names):
        imgui.separator_text(tr("pymunk's settings"))
        KeyRows().draw(context, ("pymunk",))


def _draw_adder(context: ToolContext, names: list[str]) -> None:
    build = context.loop.build
    summaries = {name: tr(method.summary) for name, method in methods(build).items()}
    summaries |= {PYMUNK: tr("The 2D game engine, with its own bodies and joints.")} if build.model.planar else {}
    imgui.set_next_item_width(-1)
    if imgui.begin_combo("##add", tr("Add a solver"), imgui.ComboFlags_.height_largest):
        for method, summary in summaries.items():
            if imgui.selectable(label(method), False)[0]:
                steps = (f"{method}@{build.dt / 2**halvings:.3g}" for halvings in range(1, MOST_SOLVERS + 1))
                context.submit(ChooseSolvers((*names, next(name for name in (method, *steps) if name not in names))))
            tip(summary)
        imgui.end_combo()
