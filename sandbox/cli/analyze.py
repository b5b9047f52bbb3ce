"""`sandbox analyze`: equations and the linear model, as text, LaTeX, JSON or a page."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.analysis.linear.study import Findings, NoLinearModelError, Study
from sandbox.analysis.linear.summary import as_json, sections
from sandbox.analysis.symbolic.limits import NoEquationsError, check_size
from sandbox.cli.output import tell
from sandbox.errors import RunError
from sandbox.files import check_suffix, check_writable
from sandbox.language import tr
from sandbox.progress import console
from sandbox.world.build import Build, Setup

if TYPE_CHECKING:
    from sandbox.analysis.symbolic.sheet import Sheet


def analyze(setup: Setup, source: str | None, output: str | None, form: str, page: Path | None) -> None:
    """`form` is what to print: "text", "latex" or "json"."""
    if page:
        check_suffix(page, (".html", ".htm"))
        check_writable(page, [setup.file.source.label])
    build, notices = Build(setup), list[str]()

    def notice(*words: str) -> None:
        tell(new := [each for each in words if each not in notices])
        notices.extend(new)

    sheet = found = None
    if form != "json" or page:
        try:
            notice(*(sheet := _equations(build)).notices)
        except NoEquationsError as error:
            if form == "latex":
                raise
            notice(str(error))
    if form != "latex" or page:
        try:
            found = Study(build).findings(source, output, guess=form != "json")
            notice(*found.notices)
        except NoLinearModelError as error:
            if form == "json" or source or output or not (sheet or page):
                raise RunError(str(error)) from None
            notice(str(error))
    if form != "text" or not page:
        print(_written(form, sheet, found))
    if page:
        from sandbox.record.report import write_report

        write_report(page, build, sheet, found, notices)
        console().print(tr("Wrote {path}", path=page.resolve()))


def _equations(build: Build) -> "Sheet":
    check_size(build)
    from sandbox.analysis.symbolic.derivation import derive  # SymPy is slow to import

    return derive(build).sheet


def _written(form: str, sheet: "Sheet | None", found: Findings | None) -> str:
    if form == "json" and found:
        return json.dumps(as_json(found), ensure_ascii=False)
    if form == "latex" and sheet:
        return sheet.latex()
    linear = ["\n  ".join([title, *lines]) for title, lines in sections(found).items()] if found else []
    return "\n\n".join([sheet.text(), *linear] if sheet else linear)
