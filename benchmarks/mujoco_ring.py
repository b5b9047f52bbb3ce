"""The ring through MuJoCo's renderer, with a floor and shadows, into our own encoder."""

import sys
from pathlib import Path

import mujoco
import numpy as np

from benchmarks.springs import mujoco_ring
from sandbox.record.video import Video

SIZE = 1280, 720
LOOKS = """<visual><global offwidth="1280" offheight="720"/><quality shadowsize="1024"/></visual>
<worldbody><light pos="0 0 90" dir="0.2 0.2 -1" directional="true"/><geom type="plane" size="90 90 1" pos="0 0 -4"/>
<geom type="cylinder" size="4 10" pos="0 0 6" rgba="0.8 0.5 0.3 1"/></worldbody>"""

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
