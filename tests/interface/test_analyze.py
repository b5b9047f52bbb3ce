import json
import re

import pytest
from support import command, toml

import sandbox


def test_json_has_the_fixed_keys():
    found = json.loads(command("analyze", "coupled-oscillators", "--input", "f1", "--output", "x2", "--json").stdout)
    assert found["transfer"] == {"num": [0.5, 100], "den": [1, 1.5, 300.25, 100, 10000]}
    assert (found["K"], found["stable"], len(found["poles"])) == ([[200, -100], [-100, 100]], True, 4)
    assert found["modes"][0]["damping_ratio"] == pytest.approx(0.0025 * found["modes"][0]["frequency"])


def test_a_large_scene_says_so_and_still_gets_its_numbers():
    done = command("analyze", "cloth", "--set", "n=6")
    assert "too large for symbols" in done.stderr
    assert "Stable: every pole" in done.stdout


def test_the_report_is_one_page_on_which_words_stay_words(tmp_path):
    words = "<script>alert(1)</script> $x^{$ {{ 7*7 }}"
    tables = {"ball": {"name": "おもり", "position": [0, -1]}, "plot": {"title": words, "y": "おもり.y"}}
    tables |= {
        "spring": {"between": [[0, 0], "おもり"], "stiffness": 9},
        "force": {"on": "おもり", "value": [0, "sin(t)"]},
    }
    (tmp_path / "a.toml").write_text(toml(title=words, description=words, **tables), encoding="utf-8")
    done = command("analyze", tmp_path / "a.toml", "-o", tmp_path / "report.html")
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    sources = re.findall(r'(?:src|href)="(.{5})', page)
    assert set(sources) == {"data:"}
    assert len(sources) >= 8
    assert "<script" not in page
    assert all(part in page for part in ("{{ 7*7 }}", "Forces on おもり", "Equations of motion", "Never settles"))


def test_a_result_shows_as_a_video_in_a_notebook():
    assert sandbox.load("rod-pendulum").run(duration=0.2)._repr_html_().startswith("<video")
