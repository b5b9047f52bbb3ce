"""A virtual screen with a mouse and a keyboard."""

import os
import subprocess
import sys
import time

import numpy as np
from PIL import ImageGrab


class Desktop:
    """A screen the size of the window, so that their coordinates agree."""

    def __init__(self):
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.name = f":{int(self.server.stdout.readline())}"
        self.environment = os.environ | {"DISPLAY": self.name, "SDL_VIDEODRIVER": "x11"}
        self.program = None

    def launch(self, *arguments):
        self.program = subprocess.Popen(
            [sys.executable, "-m", "sandbox", *map(str, arguments)],
            env=self.environment | {"PATH": ""},  # so that it finds no system dialogs, whatever this machine has
            stderr=subprocess.PIPE,
            text=True,
        )

    def do(self, script):
        subprocess.run(["xdotool", *script.split()], env=self.environment, check=True)

    def click(self, x, y):
        self.do(f"mousemove {x} {y} sleep 0.25 mousedown 1 sleep 0.05 mouseup 1 sleep 0.4")

    def drag(self, start, end):
        self.do("mousemove {} {} sleep 0.25 mousedown 1 sleep 0.25".format(*start))
        self.do("mousemove {} {} sleep 0.3 mouseup 1 sleep 0.4".format(*end))

    def look(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.name))

    def wait_for(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition(screen := self.look()):
            assert self.program.poll() is None, self.program.stderr.read()
            assert time.monotonic() < deadline, "the window never showed what was expected"
            time.sleep(0.05)
        return screen

    def quit(self):
        self.do("key ctrl+q")
        messages = self.program.communicate(timeout=60)[1]
        assert self.program.returncode == 0, messages
        return messages
