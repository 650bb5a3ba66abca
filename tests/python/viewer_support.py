"""A model for the viewer's tests, and a viewer's window as a user sees and works it."""

import os
import uuid
from pathlib import Path

import numpy as np
from PIL import Image

from desktop import wait_for
from support import make_model

TOP_BAR, BOTTOM_BAR = 42, 38


def make_scene():
    """Has a mesh, a texture, a hidden geom and a second camera, all of which a viewer must get."""
    return make_model(
        """
        <light pos="1 -1 3" dir="-0.4 0.4 -1" directional="true"/>
        <camera name="side" pos="0.1 -2.5 1.6" xyaxes="1 0 0 0 1 2.5"/>
        <camera name="top" pos="0 0 4" fovy="60"/>
        <geom name="floor" type="plane" size="3 3 0.1" material="tiles"/>
        <geom name="hidden" type="mesh" mesh="wedge" pos="0.9 0 0" group="3" rgba="1 0 1 1"/>
        <geom name="rock" type="mesh" mesh="rock" pos="-0.9 0 0" group="1"/>
        <body name="trunk" pos="0 0 0.6">
          <freejoint/> <geom name="belly" size="0.3" rgba="1 0 0 1"/>
        </body>""",
        """
        <asset>
          <texture name="tiles" type="2d" builtin="checker" width="8" height="8"
                   rgb1="0.3 0.4 0.5" rgb2="0.6 0.7 0.6"/>
          <material name="tiles" texture="tiles" texrepeat="3 3"/>
          <mesh name="rock" vertex="0 0 0  0.5 0 0  0 0.5 0  0 0 0.6"/>
          <mesh name="wedge" vertex="0 0 0  0.4 0 0  0 0.4 0  0.4 0 0.7"/>
        </asset>""",
    )


def new_name():
    """Other tests, and the user's own runs, may be publishing at the same time."""
    return f"test-{uuid.uuid4().hex[:8]}"


def shared_file(name):
    return Path(f"/dev/shm/mjcl-{os.getuid()}-{name}")


def find(screen, picture, zoom):
    """The middle (x, y) of an exact copy of the enlarged picture, or None."""
    picture = picture.repeat(zoom, 0).repeat(zoom, 1)
    height, width = picture.shape[:2]
    haystack, needle = screen.tobytes(), picture[height // 2].tobytes()
    at = -1
    while (at := haystack.find(needle, at + 1)) >= 0:
        y, x = divmod(at // 3, screen.shape[1])
        if np.array_equal(screen[y - height // 2 :, x:][:height, :width], picture):
            return x + width // 2, y
    return None


class Window:
    """`meanwhile` keeps the run going during each wait. The viewer saves into `folder`."""

    def __init__(self, desktop, name, folder, meanwhile=lambda: None):
        self.desktop, self.folder, self.meanwhile = desktop, folder, meanwhile
        self.id = self.wait(lambda: desktop.window(name), "a window")
        self.size = (1280, 720)
        self.park()

    def wait(self, condition, what):
        def failure():
            Image.fromarray(self.desktop.screen()).save(self.folder / "failure.png")
            return f"waited in vain for {what}; the screen is in {self.folder}"

        return wait_for(condition, failure, self.meanwhile)

    def do(self, *words):
        self.desktop.xdotool(*words)

    def press(self, *keys):
        self.do("key", *keys)

    def park(self):
        """Puts the pointer where it is in the window, and over nothing."""
        self.do("mousemove", 2, 2)

    def resize(self, width, height):
        self.do("windowsize", self.id, width, height)
        self.size = (width, height)

    def title(self):
        return self.desktop.xdotool("getwindowname", self.id)

    def wait_for_title(self, words):
        return self.wait(lambda: words in (title := self.title()) and title, f"{words!r}")

    def view(self):
        return self.desktop.screen()[TOP_BAR : self.size[1] - BOTTOM_BAR, : self.size[0]]

    def wait_for_tile(self, picture, zoom):
        return self.wait(lambda: find(self.desktop.screen(), picture, zoom), "an observation")

    def wait_for_view(self, expected):
        """A camera's numbers round otherwise in the viewer, which moves a few edge pixels."""

        def matches():
            return (np.abs(self.view().astype(int) - expected).max(-1) > 2).mean() < 5e-4

        self.wait(matches, "the expected view")

    def screenshot(self):
        self.press("p")
        (path,) = self.wait(lambda: list(self.folder.glob("mjcl-*.png")), "a screenshot")
        with Image.open(path) as image:
            image.load()
        path.unlink()
        return image

    def wait_for_words(self, *words):
        """Returns all the lines on screen, which a screenshot has as its description."""

        def lines():
            text = self.screenshot().text["Description"]
            return all(word in text for word in words) and text.splitlines()

        return self.wait(lines, words)

    def pid(self):
        return int(self.desktop.xdotool("getwindowpid", self.id))
