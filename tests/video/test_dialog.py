from support import decode
from user import User


def test_the_dialog_previews_a_preset_and_exports_it(studio, desktop, tmp_path, monkeypatch):
    studio.still(0)  # a window must still open after an export in the same process
    monkeypatch.setenv("DISPLAY", desktop.name)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    user = User(monkeypatch.setattr)
    try:
        user.open("rod-pendulum")
        user.press("e")
        user.click("Slides")
        assert (desktop.look().min(axis=2) == 255).sum() > 50_000  # the preview, on white
        user.click("Phone")
        assert (desktop.look().min(axis=2) == 255).sum() < 2000
        dialog = user.window.exporter
        dialog.path, dialog.span = str(tmp_path / "clip.mp4"), (0.0, 0.0)
        user.click("Export")
        user.until(lambda: not dialog.job)
    finally:
        user.window.close()
    assert [frame.shape for frame in decode(tmp_path / "clip.mp4")] == [(1920, 1080, 3)]
