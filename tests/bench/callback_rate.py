"""Compares the render callback's rate with that of a direct render, with the physics taken out.

Two sets of environments take the same steps. One has no plugin and is rendered directly; the other
is attached. The callback is charged with all the time by which its set's steps take longer: the
hook in every step, the copies of the poses, and the delivery. Twins step one right after the other,
so that changes in the machine's speed cancel, and each period gives one ratio.
"""

import argparse
import importlib.util
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import arguments
import mujoco
import numpy as np
from markdown_table import print_header, print_row
from scenes import Scene, rollout, scenes_named

import mjcl

NEEDED_SHARE = 0.85
_WARM_UP_PERIODS = 2


@dataclass(frozen=True)
class Period:
    physics_s: float
    direct_s: float
    callback_s: float


class Twins:
    def __init__(self, scene: Scene, env_count: int) -> None:
        self.plain_model = scene.load()
        package = Path(importlib.util.find_spec(scene.package).origin).parent
        spec = mujoco.MjSpec.from_file(str(package / scene.path))
        self.hooked_model = mjcl.add_hook(spec).compile()
        self.plain = [mujoco.MjData(self.plain_model) for _ in range(env_count)]
        self.hooked = [mujoco.MjData(self.hooked_model) for _ in range(env_count)]
        states = rollout(self.plain_model, env_count)
        for env in range(env_count):
            states.pose(self.plain_model, self.plain[env], env)
            states.pose(self.hooked_model, self.hooked[env], env)

    def step(self, steps: int) -> tuple[float, float]:
        """The seconds that the plain and the attached set take."""
        sets = ((self.plain_model, self.plain), (self.hooked_model, self.hooked))
        seconds = [0.0, 0.0]
        for env in range(len(self.plain)):
            # The second of two equal steps is the faster, so they take turns to be first.
            for which in (env % 2, 1 - env % 2):
                model, datas = sets[which]
                began = time.perf_counter()
                mujoco.mj_step(model, datas[env], steps)
                seconds[which] += time.perf_counter() - began
        return seconds[0], seconds[1]


def measure(scene: Scene, options: argparse.Namespace) -> list[Period]:
    twins = Twins(scene, options.envs)
    batches: list[mjcl.Frames] = []
    periods = []
    with mjcl.BatchRenderer(
        twins.plain_model,
        width=scene.size_px,
        height=scene.size_px,
        cameras=scene.camera,
        device=options.device,
    ) as renderer:
        print(f"{scene.name} on {renderer.device.name}", file=sys.stderr)
        renderer.attach(twins.hooked, batches.append, options.every)
        for _ in range(_WARM_UP_PERIODS + options.periods):
            physics_s, attached_s = twins.step(options.every)
            began = time.perf_counter()
            direct = renderer.render(twins.plain)
            periods.append(Period(physics_s, time.perf_counter() - began, attached_s - physics_s))
            if not np.array_equal(batches.pop().rgb, direct.rgb) or batches:
                raise RuntimeError("the callback did not deliver the direct render's frames once")
            del direct
    return periods[_WARM_UP_PERIODS:]


def report(scene: Scene, env_count: int, periods: list[Period]) -> float:
    """Prints a row of medians, and returns the callback's share of the direct rate."""
    low, share, high = np.percentile([p.direct_s / p.callback_s for p in periods], (25, 50, 75))
    print_row(
        scene.name,
        f"{1e3 * np.median([p.physics_s for p in periods]):.1f}",
        f"{env_count / np.median([p.direct_s for p in periods]):,.0f}",
        f"{env_count / np.median([p.callback_s for p in periods]):,.0f}",
        f"{share:.0%}",
        f"{low:.0%} to {high:.0%}",
    )
    return float(share)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_scenes(parser, ["cartpole", "cheetah", "ant"])
    parser.add_argument("--envs", type=int, default=1024)
    parser.add_argument("--every", type=int, default=4, help="steps in a period")
    parser.add_argument("--periods", type=int, default=30)
    arguments.add_device(parser)
    options = parser.parse_args()

    results = {scene: measure(scene, options) for scene in scenes_named(options.scenes)}
    print_header(
        "Scene",
        "Physics, ms/period",
        "Direct, frames/s",
        "Callback, frames/s",
        "Share",
        "Quartiles",
    )
    shares = [report(scene, options.envs, periods) for scene, periods in results.items()]
    if min(shares) < NEEDED_SHARE:
        sys.exit(f"the callback is below {NEEDED_SHARE:.0%} of the direct rate")


if __name__ == "__main__":
    main()
