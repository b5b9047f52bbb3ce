"""`make pictures`: redraws the manual's pictures and the gallery's thumbnails with the product itself.

Given names of scenes, it redraws only their thumbnails.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import sandbox
from sandbox.resources import shipped_scenes, thumbnail

DOCS = Path(__file__).parent
PICTURES = {
    "forces.png": "record rod-pendulum --duration 4.6 --show plots --body bob1 -o",
    "incline.png": "record incline --duration 1.4 --show plots,slope,axes --hide notes -o",
    "carts.png": "record coupled-oscillators --set c1=6 --set c2=6 --duration 2.45 "
    "--show plots,inertia --body cart1 -o",
    "comparison.png": "compare integrator-race --plot",
    "period-doubling.png": "sweep driven-pendulum --vary drive=1.06:1.087:400 --at period "
    "--duration 400 --from 250 --measure omega --plot",
    "resonance.png": "sweep coupled-oscillators --vary w=1:20:200 --measure max(abs(x1)) "
    "--duration 60 --from 50 --set F=1 --plot",
}
MOMENTS = {
    "ten-ball-ring": 9.33,
    "rod-pendulum": 4.6,
    "cart-pole": 0.06,
    "wrecking-ball": 1.1,
    "rolling-race": 1.2,
    "newtons-cradle": 0.05,
    "ring-explainer": 1.5,
    "pendulum-explainer": 2.2,
    **dict.fromkeys(("atwood", "block-and-tackle", "incline", "yo-yo", "kapitza", "two-carts"), 0.9),
    **dict.fromkeys(("ballistic-pendulum", "brachistochrone", "cam", "loop-the-loop"), 0.45),
    "galileos-peg": 0.9,
    "rocket": 1.8,
    "projectile": 2.7,
    "rutherford": 2.9,
    "crossed-fields": 12,
    "integrator-race": 9,
}


def draw_thumbnail(name: str, folder: Path) -> None:
    scene = sandbox.load(name)
    simulation = scene.start(None if name == "integrator-race" else ["auto"])
    simulation.advance(MOMENTS.get(name, 3.4))
    simulation.record(folder / "frame.png", size=(1024, 576), hide="title,clock,legend,notes")
    Image.open(folder / "frame.png").resize((512, 288), Image.Resampling.LANCZOS).save(thumbnail(name), quality=85)


def draw_clip(folder: Path) -> None:
    """For the README. As animated WebP it is far smaller than a GIF."""
    run("record ring-explainer --from 6 --to 8.67 --size 1280x720 --fps 25 -o", folder / "clip%03d.png")
    first, *rest = (
        Image.open(path).resize((720, 405), Image.Resampling.LANCZOS) for path in sorted(folder.glob("clip*"))
    )
    first.save(DOCS / "ring.webp", save_all=True, append_images=rest, duration=40, quality=45, kmax=0)


def run(command: str, output: Path) -> None:
    subprocess.run([sys.executable, "-m", "sandbox", *command.split(), output], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for scene_name in sys.argv[1:] or shipped_scenes():
            draw_thumbnail(scene_name, Path(scratch))
        if sys.argv[1:]:
            sys.exit()
        draw_clip(Path(scratch))
    for picture, command in PICTURES.items():
        run(command, DOCS / picture)
