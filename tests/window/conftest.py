import pytest


@pytest.fixture
def user(desktop, tmp_path, monkeypatch):
    from user import User

    monkeypatch.setenv("DISPLAY", desktop.name)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    monkeypatch.setattr("sandbox.app.file_dialogs._LINUX_HELPERS", ())  # whatever this machine has
    monkeypatch.chdir(tmp_path)
    opened = User(monkeypatch.setattr)
    opened.window.display.window.size = 720, 420
    yield opened
    opened.window.close()
