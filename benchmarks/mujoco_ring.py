"""The ring in MuJoCo. As a script it goes through MuJoCo's renderer, with a floor and shadows, into our encoder."""

import sys
from pathlib import Path

import mujoco
import numpy as np

from sandbox.record.video import Video

ANGLES, MASSES = np.arange(10) * np.pi / 5, 0.2 * np.arange(1, 11)
PLACES = 20 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
SIZE = 1280, 720
LOOKS = """<visual><global offwidth="1280" offheight="720"/><quality shadowsize="1024"/></visual>
<worldbody><light pos="0 0 90" dir="0.2 0.2 -1" directional="true"/><geom type="plane" size="90 90 1" pos="0 0 -4"/>
<geom type="cylinder" size="4 10" pos="0 0 6" rgba="0.8 0.5 0.3 1"/></worldbody>"""


def mujoco_ring(looks: str = "") -> mujoco.MjModel:
    slides = '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/>'
    balls = "".join(
        f'<body pos="{x} {y} 0">{slides}<geom size="4" mass="{mass}"/><site name="b{n}"/></body>'
        for n, ((x, y), mass) in enumerate(zip(PLACES, MASSES, strict=True))
    )
    springs = "".join(
        f'<spatial stiffness="10" springlength="30" width="0.5"><site site="pole"/><site site="b{n}"/></spatial>'
        for n in range(10)
    )
    option = '<option timestep="0.01" gravity="0 0 0"><flag constraint="disable" sensor="disable"/></option>'
    return mujoco.MjModel.from_xml_string(
        f'<mujoco>{option}{looks}<worldbody><site name="pole"/>{balls}</worldbody><tendon>{springs}</tendon></mujoco>'
    )


if __name__ == "__main__":
    data, camera = mujoco.MjData(model := mujoco_ring(LOOKS)), mujoco.MjvCamera()
    camera.distance, camera.elevation, model.opt.timestep = 110, -39, 1 / 90
    video, pixels = Video(Path(sys.argv[1]), SIZE, 30), np.full((720, 1280, 4), 255, np.uint8)
    with mujoco.Renderer(model, 720, 1280) as renderer:
        for _ in range(300):
            mujoco.mj_step(model, data, 3)
            renderer.update_scene(data, camera)
            pixels[::-1, :, :3] = renderer.render()
            video.add(pixels.tobytes(), SIZE)
    video.finish()
