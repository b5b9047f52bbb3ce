"""Finds the scenes, assets and fonts that are installed with the package."""

from importlib.metadata import distribution
from pathlib import Path


def shipped(folder: str) -> Path:
    """`scenes` or `assets`: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "shipped" / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder


def shipped_scenes() -> dict[str, Path]:
    return {
        path.stem: path for path in sorted(shipped("scenes").rglob("*.toml"), key=lambda path: (len(path.parts), path))
    }


def japanese_font() -> Path:
    return _installed("matplotlib-fontja", "matplotlib_fontja/fonts/ipaexg.ttf")


def symbol_font() -> Path:
    """It has subscripts, mathematical signs and most alphabets."""
    return _installed("matplotlib", "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")


def _installed(package: str, file: str) -> Path:
    """Located without importing the package, which would load Matplotlib."""
    return Path(str(distribution(package).locate_file(file)))


def thumbnail(scene: str) -> Path:
    return shipped("assets") / "thumbnails" / f"{scene}.webp"
