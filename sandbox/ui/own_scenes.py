"""The user's own scenes, as the gallery lists them: each file that has been opened or saved, with its last picture."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from sandbox.document.load import Summary, read_source, read_tables
from sandbox.errors import SceneError
from sandbox.language import phrase, tr
from sandbox.scene.fields import fold_keys
from sandbox.scene.file import UNTITLED
from sandbox.session.archive import data_folder

SIZE = (480, 270)
MOST_LISTED = 48
TOPIC = phrase("Your scenes")


def _picture_of(path: Path) -> Path:
    """The picture says whose it is, so there is no list for two windows to fight over."""
    return data_folder() / "scenes" / f"{hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]}.png"


def remember(path: Path, picture: Image.Image) -> None:
    with suppress(OSError, UnicodeError):
        (info := PngInfo()).add_itxt("scene", str(path.resolve()))
        _picture_of(path).parent.mkdir(parents=True, exist_ok=True)
        ImageOps.fit(picture, SIZE).save(_picture_of(path), pnginfo=info, compress_level=1)


def forget(path: Path) -> None:
    with suppress(OSError):
        _picture_of(path).unlink()


def own_scenes() -> dict[str, tuple[Summary, Path]]:
    """By path, the latest first, each with its picture. A file that has gone or is broken is left out."""
    found = []
    for picture in (data_folder() / "scenes").glob("*.png"):
        with suppress(OSError, KeyError, SceneError), Image.open(picture) as image:
            source, path = read_source(str(image.info["scene"]))
            keys = fold_keys(read_tables(source))
            title, description = (" ".join(str(keys.get(key, "")).split()) for key in ("title", "description"))
            title = path.stem if title in ("", UNTITLED) else title
            found.append(
                (
                    picture.stat().st_mtime,
                    str(path),
                    Summary(title, description or str(path), str(path), tr(TOPIC)),
                    picture,
                )
            )
    return {path: (summary, picture) for _, path, summary, picture in sorted(found, reverse=True)[:MOST_LISTED]}
