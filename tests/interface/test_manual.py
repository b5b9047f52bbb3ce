"""The manual's examples run."""

import re
from pathlib import Path

import pytest
from support import scene

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, (language, code) in enumerate(re.findall(r"```(python|toml)\n(.*?)```", page.read_text("utf-8"), re.S))
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_example(language, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if language == "toml":
        assert scene(code).run(duration=1)["t"][-1] == 1
    else:
        exec(code, names := {})
        assert {"result", "sim"} & names.keys()
