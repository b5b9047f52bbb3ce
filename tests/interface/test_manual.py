"""The manual's examples run, page by page, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from support import command, scene

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pages
def test_examples_run(page, tmp_path, monkeypatch, desktop):
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S):
        if language == "toml":
            assert scene(code).run(duration=1)["t"][-1] == 1
            if name := re.match(r"# (\S+\.toml)", code):
                Path(name[1]).write_text(code, "utf-8")
        elif language == "python":
            exec(code, {})
        else:
            for line in re.findall(r'^sandbox (\w(?:"[^"\n]*"|[^>\n])*)', code, re.M):
                brief = ["--duration", "1.2"] if line.startswith("play") else []
                done = command(*shlex.split(line, comments=True), *brief, env=desktop.environment)
                assert done.returncode == 0, done.stderr


@pages
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
