"""Times new colours, lights and cameras for every environment at every step.

Plain is one sample a pixel with shadows and no mirror. Default is the model's own look.
Drawing the random numbers is not timed; `set_fields` and the render are.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from itertools import cycle

import arguments
import mujoco
import numpy as np
from markdown_table import print_header, print_row
from scenes import Scene, rollout, scenes_named

import mjcl

LOOKS = {"plain": {"samples": 1, "reflections": False}, "default": {}}
COLORS = ("geom_rgba", "site_rgba", "mat_rgba")
# The most by which each element moves.
SPREADS = {
    **dict.fromkeys(COLORS, 0.2),
    "light_pos": 0.2,
    "light_dir": 0.1,
    "light_diffuse": 0.1,
    "light_ambient": 0.05,
    "light_specular": 0.05,
    "cam_pos": 0.05,
    "cam_quat": 0.01,
    "cam_fovy": 2.0,
}


def random_fields(model: mujoco.MjModel, count: int, seed: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    fields = {}
    for name, spread in SPREADS.items():
        own = getattr(model, name)
        change = random.uniform(-spread, spread, (count, *own.shape))
        if name in COLORS:
            change[..., 3] = 0
            # MuJoCo's default colour lets the material's show, with its alpha.
            change[:, (own == (0.5, 0.5, 0.5, 1)).all(axis=-1)] = 0
        fields[name] = (own + change).astype(own.dtype)
    return fields


def median_seconds(calls: list[Callable[[], object]], seconds: float, clock) -> list[float]:
    """The calls take turns, so that a change in the machine's load falls on all of them."""
    for call in calls:
        call()
    rounds = []
    while len(rounds) < 3 or sum(map(sum, rounds)) < seconds:
        times = [clock()]
        for call in calls:
            call()
            times.append(clock())
        rounds.append(np.diff(times))
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def time_scene(scene: Scene, look: str, options: argparse.Namespace) -> None:
    model = scene.load()
    states = rollout(model, options.envs)
    draws = cycle([random_fields(model, options.envs, seed) for seed in range(2)])
    size = {"width": scene.size_px, "height": scene.size_px}
    alike, once, always = (
        mjcl.BatchRenderer(
            model, cameras=mjcl.Camera(scene.camera), device=options.device, **size, **LOOKS[look]
        )
        for _ in range(3)
    )
    once.set_fields(**next(draws))

    def render(renderer: mjcl.BatchRenderer) -> mjcl.Frames:
        return renderer.render(qpos=states.qpos, mocap_pos=states.mocap_pos)

    def randomise() -> mjcl.Frames:
        always.set_fields(**next(draws))
        return render(always)

    clock = time.process_time if options.cpu_time else time.perf_counter
    calls = [lambda: render(alike), lambda: render(once), randomise]
    seconds = median_seconds(calls, options.seconds, clock)
    print_row(
        f"{scene.name}, {look}",
        *(f"{options.envs / each:,.0f}" for each in seconds),
        *(f"{seconds[2] / each - 1:+.0%}" for each in seconds[:2]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_scenes(parser, ("cartpole", "cheetah", "humanoid", "ant", "fetch"))
    arguments.add_device(parser)
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=3, help="for each row")
    parser.add_argument("--cpu-time", action="store_true", help="in place of the wall clock")
    options = parser.parse_args()

    print_header(
        f"{options.envs} environments, frames/s",
        "No fields",
        "Set once",
        "Set at each step",
        "Cost over no fields",
        "Cost over set once",
    )
    for scene in scenes_named(options.scenes):
        for look in LOOKS:
            time_scene(scene, look, options)


if __name__ == "__main__":
    main()
