import os
import subprocess
import sys

import catalogues
import pytest

from sandbox import language
from sandbox.document.load import read_scene, shipped_summaries
from sandbox.errors import SceneError
from sandbox.resources import shipped_scenes
from sandbox.session.story import read_story
from sandbox.world.build import Build, Setup

SETTINGS = (language.CHOICE, "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


@pytest.fixture
def japanese():
    language.use_language("ja")
    yield
    language.use_language("en")


def sandbox(*arguments, **settings):
    environment = {name: value for name, value in os.environ.items() if name not in SETTINGS} | settings
    command = [sys.executable, "-m", "sandbox", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


def test_catalogues_have_no_stale_entry_and_keep_every_field():
    wanted = {(entry.context, entry.id) for entry in catalogues.template()}
    for name in language.languages()[1:]:
        entries = [entry for entry in catalogues.read(language.CATALOGUES / f"{name}.po") if entry.id]
        assert [entry.id for entry in entries if (entry.context, entry.id) not in wanted] == [], "run make languages"
        for entry in filter(lambda entry: entry.string, entries):
            assert set(catalogues.FIELD.findall(entry.string)) == set(catalogues.FIELD.findall(entry.id))


@pytest.mark.parametrize(
    ("name", "found"),
    [("ja", "ja"), ("ja_JP.UTF-8", "ja"), ("JA-jp", "ja"), ("Japanese_Japan.932", "ja"), ("en_GB", "en"), ("xx", None)],
)
def test_a_locale_names_its_language(name, found):
    assert language.matching(name) == found


def test_the_option_stands_before_or_after_the_command_and_wins_over_the_system():
    assert "付属のシーンを一覧" in sandbox("--language", "ja", "list", "--help").stdout
    assert "付属のシーンを一覧" in sandbox("--help", LANG="ja_JP.UTF-8").stdout
    assert "List the shipped" in sandbox("list", "--language", "en", "--help", LANG="ja_JP.UTF-8").stdout
    refused = sandbox("list", "--language", "xx")
    assert (refused.returncode, refused.stderr) == (2, "sandbox: there is no language 'xx'; choose from en, ja\n")


def test_messages_are_translated_and_the_rest_stays_english(japanese):
    with pytest.raises(SceneError, match="'atwod' はファイルでも付属のシーンでもありません。'atwood' のことですか"):
        read_scene("atwod")
    assert language.tr("not in any {what}", what="catalogue") == "not in any catalogue"


def test_only_shipped_scenes_are_translated(japanese, tmp_path):
    copy = tmp_path / "atwood.toml"
    copy.write_bytes(shipped_scenes()["atwood"].read_bytes())
    assert read_scene("atwood").title == shipped_summaries()["atwood"].title == "アトウッドの器械"
    assert read_scene(copy).title == "Atwood's machine"
    assert read_scene("atwood").shown("Height") == "Height"  # typed by the user, though another scene has it
    build = Build(Setup(read_scene("atwood")))
    assert "左の質量" in [slider.label for slider in build.sliders]
    assert read_story(build).notes[0].text[0] == "加速度 "
