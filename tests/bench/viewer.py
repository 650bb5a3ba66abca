"""What publishing and a viewer cost a run, and how fast the humanoid orbits. It needs Xvfb."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from markdown_table import print_header, print_row
from scenes import rollout, scenes_named

import mjcl

sys.path.append(str(Path(__file__).parents[1] / "python"))
from desktop import Desktop, wait_for


def rate(renderer, qpos, seconds):
    """Frames per second."""
    frames = renderer.render(qpos=qpos)
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        renderer.render(qpos=qpos, out=frames)
        count += len(qpos)
    return count / elapsed


def compare(title, plain, published, qpos, turns, seconds, viewer_pid=None):
    """They take turns, so that a drift in the machine's speed hits both alike."""
    without = with_it = 0
    for _ in range(turns):
        if viewer_pid:
            os.kill(viewer_pid, signal.SIGSTOP)
        try:
            without += rate(plain, qpos, seconds) / turns
        finally:
            if viewer_pid:
                os.kill(viewer_pid, signal.SIGCONT)
        with_it += rate(published, qpos, seconds) / turns
    print_row(title, f"{without:,.0f}", f"{with_it:,.0f}", f"{100 * (1 - with_it / without):.1f}%")


def orbit_rate(desktop, seconds):
    """Counts the pictures that reach the screen while the mouse moves 125 times a second."""
    moves = ["mousemove_relative", "--", "{}", "0", "sleep", "0.008"]
    script = ["mousemove", "300", "300", "mousedown", "1"]
    for step in range(int(125 * seconds)):
        script += [word.format(-3 if step // 200 % 2 else 3) for word in moves]
    environment = os.environ | {"DISPLAY": desktop.display}
    count, last, start = 0, b"", time.perf_counter()
    with subprocess.Popen(["xdotool", *script, "mouseup", "1"], env=environment) as mouse:
        while mouse.poll() is None:
            row = desktop.pixels[500].tobytes()
            count, last = count + (row != last), row
            time.sleep(0.004)
    return count / (time.perf_counter() - start)


def measure(desktop, env_count, seconds):
    (scene,) = scenes_named(["humanoid"])
    model = scene.load()
    qpos = rollout(model, env_count).qpos
    plain, published = (mjcl.BatchRenderer(model, cameras=scene.camera) for _ in range(2))
    with mjcl.viewer.publish(published) as viewer:
        published.render(qpos=qpos)
        print_header(f"Humanoid, {env_count} at 84x84", "Frames/s alone", "Frames/s", "Cost")
        compare("Publishing, no viewer", plain, published, qpos, 100, seconds / 200)

        mjcl.viewer.launch(published)
        window = wait_for(lambda: desktop.window(viewer.name), "no window")
        pid = int(desktop.xdotool("getwindowpid", window))
        for title, keys, words in [
            ("A viewer on the mosaic", ["Home"], "environments 0"),
            ("A viewer on one environment", ["Return"], "environment 0"),
        ]:
            desktop.xdotool("mousemove", 2, 2, "key", *keys)
            wait_for(lambda words=words: words in desktop.xdotool("getwindowname", window), words)
            compare(title, plain, published, qpos, 4, seconds / 8, pid)

        print_header("Orbiting at 1280x720", "Frames/s on screen")
        orbit_rate(desktop, 1)
        print_row("Humanoid", f"{orbit_rate(desktop, seconds / 3):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=16, help="for each row")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        desktop = Desktop(Path(folder))
        os.environ["DISPLAY"] = desktop.display
        try:
            measure(desktop, arguments.envs, arguments.seconds)
        finally:
            desktop.close()


if __name__ == "__main__":
    main()
