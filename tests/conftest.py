import shutil

import pytest
from desktop import Desktop
from hypothesis import HealthCheck, Phase, settings

from sandbox.language import ENGLISH, use_language

use_language(ENGLISH)  # here and in child processes, whatever the machine's locale

settings.register_profile(
    "quick",
    max_examples=12,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Keeps the videos and sessions that tests make out of the user's folders."""
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "user-dirs.dirs").write_text(
        f'XDG_VIDEOS_DIR="{tmp_path / "videos"}"\nXDG_DOCUMENTS_DIR="{tmp_path / "documents"}"\n'
    )
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def desktop(own_folders):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    opened = Desktop()
    yield opened
    for process in filter(None, (opened.program, opened.server)):
        process.terminate()
        process.communicate()
