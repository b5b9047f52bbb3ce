"""The colours of panels and overlays, dark or light."""

from dataclasses import dataclass

from imgui_bundle import imgui, implot

Color = tuple[float, ...]
_CLEAR = (0.0, 0.0, 0.0, 0.0)


@dataclass
class Theme:
    light: bool = False
    text: Color = (0.91, 0.93, 0.96, 1.0)
    muted: Color = (0.62, 0.67, 0.75, 1.0)
    accent: Color = (0.29, 0.58, 0.96, 1.0)
    good: Color = (0.49, 0.86, 0.55, 1.0)
    warning: Color = (1.0, 0.78, 0.3, 1.0)
    alarm: Color = (0.96, 0.3, 0.28, 1.0)
    panel: tuple[float, float, float, float] = (0.09, 0.105, 0.14, 1.0)
    card: Color = (0.06, 0.07, 0.1, 0.74)
    well: Color = (0.15, 0.175, 0.23, 1.0)
    lit: Color = (0.21, 0.25, 0.33, 1.0)
    chosen: Color = (0.19, 0.36, 0.6, 1.0)

    def ink(self, color: Color) -> Color:
        """A colour that was chosen for a dark ground, made to read on this one."""
        if not self.light:
            return color
        low, high = min(color[:3]), max(color[:3])
        return (
            self.text
            if high - low < 0.1
            else tuple(0.72 * (part - 0.8 * low) / (high - 0.8 * low) for part in color[:3])
        )


THEMES = {
    "dark": Theme(),
    "light": Theme(
        light=True,
        text=(0.1, 0.12, 0.16, 1.0),
        muted=(0.36, 0.4, 0.47, 1.0),
        accent=(0.13, 0.42, 0.85, 1.0),
        good=(0.08, 0.5, 0.2, 1.0),
        warning=(0.62, 0.36, 0.0, 1.0),
        alarm=(0.8, 0.12, 0.1, 1.0),
        panel=(0.975, 0.98, 0.99, 1.0),
        card=(1.0, 1.0, 1.0, 0.84),
        well=(0.89, 0.905, 0.935, 1.0),
        lit=(0.81, 0.84, 0.9, 1.0),
        chosen=(0.68, 0.8, 0.98, 1.0),
    ),
}
theme = Theme()  # the one in use, changed in place


def use_theme(name: str) -> None:
    vars(theme).update(vars(THEMES[name]))
    style, color = imgui.get_style(), imgui.Col_
    style.window_border_size = 0
    style.window_rounding, style.frame_rounding, style.grab_rounding, style.popup_rounding = 8, 5, 4, 6
    style.window_padding, style.frame_padding = imgui.ImVec2(12, 10), imgui.ImVec2(8, 3)
    style.item_spacing, style.separator_text_padding = imgui.ImVec2(8, 5), imgui.ImVec2(0, 4)
    style.scrollbar_size, style.grab_min_size, style.separator_text_border_size = 10, 10, 1
    for value, slots in (
        (theme.text, [color.text, color.input_text_cursor]),
        (theme.muted, [color.text_disabled]),
        (theme.card, [color.window_bg]),
        (theme.panel, [color.popup_bg]),
        (theme.well, [color.frame_bg, color.button, color.checkbox_selected_bg]),
        (theme.lit, [color.frame_bg_hovered, color.frame_bg_active, color.button_hovered, color.header_hovered]),
        (theme.lit, [color.separator, color.border, color.scrollbar_grab]),
        (theme.chosen, [color.header, color.header_active, color.button_active]),
        (theme.accent, [color.check_mark, color.plot_histogram]),
        ((*theme.accent[:3], 0.55), [color.slider_grab, color.slider_grab_active]),
        (_CLEAR, [color.scrollbar_bg, color.nav_cursor]),
    ):
        for slot in slots:
            style.set_color_(slot, list(value))

    plot, part = implot.get_style(), implot.Col_
    plot.plot_padding, plot.label_padding, plot.plot_border_size = imgui.ImVec2(6, 4), imgui.ImVec2(4, 2), 0
    plot.plot_min_size, plot.minor_alpha = imgui.ImVec2(20, 20), 0
    for piece in (part.frame_bg, part.plot_bg, part.axis_tick, part.axis_bg_hovered, part.axis_bg_active):
        plot.set_color_(piece, _CLEAR)
    plot.set_color_(part.axis_text, list(theme.muted))
    plot.set_color_(part.axis_grid, [*theme.text[:3], 0.1])
