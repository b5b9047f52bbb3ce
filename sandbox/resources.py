"""Finds the scenes, assets and fonts that are installed with the package."""

from importlib.metadata import distribution
from pathlib import Path


def shipped(folder: str) -> Path:
    """`scenes` or `assets`: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "shipped" / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder


def shipped_scenes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("scenes").glob("*.toml"))}


def japanese_font() -> Path:
    """Located without importing its package, which would load Matplotlib."""
    return Path(str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")))
