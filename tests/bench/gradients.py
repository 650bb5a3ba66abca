"""What a backward pass for the camera costs beside the forward pass, and how right it is.

Usage: python tests/bench/gradients.py [--scenes ...] [--cpu-time]
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arguments
import numpy as np
from markdown_table import print_header, print_row
from scenes import Scene, rollout, scenes_named

import mjcl

sys.path.append(str(Path(__file__).parents[1] / "python"))

CAMERA = ("view_pos", "view_quat", "view_focal", "view_principal", "view_distortion")
OUTPUT_SETS = (("coverage",), ("depth",), ("color",), ("color", "depth", "coverage"))


def least_time(clock: Callable[[], float], work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def cost(scene: Scene, outputs: tuple[str, ...], options: argparse.Namespace) -> str:
    model = scene.load()
    count = max(4, options.pixels // scene.size_px**2)
    xpos, xquat = rollout(model, count).gather(model, "xpos", "xquat")
    clock = time.process_time if options.cpu_time else time.perf_counter
    with mjcl.BatchRenderer(
        model,
        width=scene.size_px,
        height=scene.size_px,
        cameras=scene.camera,
        outputs=outputs,
        samples=options.samples,
        device=options.device,
        lanes=options.lanes,
    ) as renderer:
        frames = renderer.render(xpos=xpos, xquat=xquat)
        rng = np.random.default_rng(0)
        given = {name: rng.random(getattr(frames, name).shape, np.float32) for name in outputs}
        forward, backward = (
            least_time(clock, work, options.repeats)
            for work in (
                lambda: renderer.render(xpos=xpos, xquat=xquat),
                lambda: renderer.backward(frames, wrt=CAMERA, **given),
            )
        )
    return f"{backward / forward:.2f} ({1e6 * backward / count:.0f} / {1e6 * forward / count:.0f})"


def print_errors() -> None:
    """In the scene of the tests."""
    from gradient_support import cosine, relative_error
    from test_gradients import GEOMETRY, SHADING, SMOOTH_STEP, STEPS, directions, probe

    def compare(name: str, output: str, smooth: bool) -> tuple[Any, Any]:
        p, step = (probe(), SMOOTH_STEP) if smooth else (probe(16), 0.02)
        return p.compare(name, output, step * STEPS[name], directions(p, name), smooth=smooth)

    smooth = [(name, "color") for name in GEOMETRY | SHADING] + [(n, "depth") for n in GEOMETRY]
    edges = [(name, output) for name in GEOMETRY for output in ("color", "coverage")]
    edges = [case for case in edges if case[0] != "cam_fovy"]
    error = max((relative_error(*compare(*case, True)), case) for case in smooth)
    least = min((cosine(*compare(*case, False)), case) for case in edges)
    print_header("Against central differences", "Worst", "For")
    print_row("Error where smooth", f"{error[0]:.2%}", ", ".join(error[1]))
    print_row("Cosine across silhouettes", f"{least[0]:.3f}", ", ".join(least[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_scenes(parser, ("humanoid", "ant", "fetch", "aloha_pot"))
    arguments.add_device(parser)
    arguments.add_lanes(parser)
    parser.add_argument("--samples", type=int, help="per pixel (default: the model's)")
    parser.add_argument("--pixels", type=int, default=500_000, help="in a batch")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()

    print("Backward passes for the camera, in forward passes (microseconds a frame for each).")
    print_header("Scene", *(" + ".join(outputs) for outputs in OUTPUT_SETS))
    for scene in scenes_named(options.scenes):
        print_row(scene.name, *(cost(scene, outputs, options) for outputs in OUTPUT_SETS))
    print_errors()


if __name__ == "__main__":
    main()
