"""An X server of the caller's own, with real key and mouse events and a readable screen."""

import os
import struct
import subprocess
import time

import numpy as np

PATIENCE_S = 120


def wait_for(condition, what, meanwhile=lambda: None):
    """Returns the first result of `condition` that is true. `what` may be a function too."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(what() if callable(what) else what)
        meanwhile()
        time.sleep(0.05)
    return result


class Desktop:
    """It has no window manager, so a window lies at the top left and keys go under the pointer."""

    def __init__(self, folder, width=1280, height=720):
        reader, writer = os.pipe()
        screen = ["-screen", "0", f"{width}x{height}x24", "-fbdir", str(folder), "-nocursor"]
        self._server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset", *screen],
            pass_fds=[writer],
            stderr=subprocess.DEVNULL,
        )
        os.close(writer)
        with os.fdopen(reader) as pipe:
            number = pipe.readline().strip()
        assert number, "Xvfb did not start"
        self.display = f":{number}"
        dump = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")
        header = struct.unpack(">20I", bytes(dump[:80]))
        start = header[0] + 12 * header[19]  # the header, and then the colour map
        self.pixels = dump[start : start + 4 * width * height].reshape(height, width, 4)[..., 2::-1]

    def close(self):
        self._server.terminate()
        self._server.wait()

    def xdotool(self, *words):
        """Returns its output, which is empty if it fails."""
        environment = {**os.environ, "DISPLAY": self.display}
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=environment, capture_output=True, text=True
        ).stdout.strip()

    def window(self, run_name):
        """The id of the viewer of a run, or ""."""
        return self.xdotool("search", "--onlyvisible", "--name", f"^{run_name}: ")

    def screen(self):
        return np.array(self.pixels)
