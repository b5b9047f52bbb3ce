"""Makes a scene ready for the window. This is the slow part of opening one, and needs no window."""

from collections.abc import Callable

from sandbox.edit.making import empty_scene
from sandbox.interrupt import aside, disposable
from sandbox.scene.presentation import USUAL_OVERLAYS
from sandbox.session.file import Recording, open_source
from sandbox.session.session import Session
from sandbox.ui.gallery import NEW
from sandbox.ui.screen import Screen
from sandbox.world.build import Build, Setup


def new_session(source: str) -> Session:
    recording = Recording(Setup(empty_scene(source, NEW[source]))) if source in NEW else open_source(source)
    with disposable():
        return Session(Build(recording.setup), recording)


def make_screen(make_session: Callable[[], Session], with_panel: bool) -> Screen:
    with aside():
        session = make_session()
        session.notices()
        return Screen(session, {*USUAL_OVERLAYS, *["plots"] * with_panel}, interactive=True)
