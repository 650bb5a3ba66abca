"""Times mjcl.gym.PixelObservation against the state-only loop and AddRenderObservation.

All step a SyncVectorEnv under random actions. The cost of pixels is the time that they add to the
state-only loop, whose steps take turns with theirs so that changes in the machine's speed cancel.
AddRenderObservation draws one environment at a time, so a few environments give its rate.
Without a display, set MUJOCO_GL to osmesa or egl.
"""

import argparse
import time
from collections.abc import Callable

import arguments
import gymnasium
import mujoco
import numpy as np
from markdown_table import print_header, print_row

import mjcl

TASKS = ("Hopper-v5", "HalfCheetah-v5", "Walker2d-v5", "Ant-v5", "Humanoid-v5")
PLAIN = {"samples": 1, "reflections": False}


def mean_seconds(calls: list[Callable[[], object]], seconds: float) -> np.ndarray:
    """Of each call. They take turns, after one turn that is not counted."""
    turns = []
    while len(turns) < 3 or np.sum(turns[1:]) < seconds:
        turns.append([])
        for call in calls:
            began = time.perf_counter()
            call()
            turns[-1].append(time.perf_counter() - began)
    return np.mean(turns[1:], axis=0)


def steps_per_s(loops: list[gymnasium.vector.VectorEnv], seconds: float) -> np.ndarray:
    for envs in loops:
        envs.reset(seed=0)
        envs.action_space.seed(0)
    calls = [lambda envs=envs: envs.step(envs.action_space.sample()) for envs in loops]
    rates = loops[0].num_envs / mean_seconds(calls, seconds)
    for envs in loops:
        envs.close()
    return rates


def report(task: str, options: argparse.Namespace) -> None:
    size = {"width": options.size, "height": options.size}

    def states() -> gymnasium.vector.VectorEnv:
        return gymnasium.make_vec(task, options.envs, "sync")

    def pixels(**look: object) -> gymnasium.vector.VectorEnv:
        return mjcl.gym.PixelObservation(states(), **size, **look, device=options.device)

    state, plain, default = steps_per_s([states(), pixels(**PLAIN), pixels()], options.seconds)
    wrappers = [gymnasium.wrappers.AddRenderObservation]
    own = gymnasium.make_vec(
        task, options.reference_envs, "sync", None, wrappers, render_mode="rgb_array", **size
    )
    (reference,) = steps_per_s([own], options.seconds / 2)
    print_row(
        task,
        *(f"{rate:,.0f}" for rate in (state, plain, default, reference)),
        *(f"{rate / reference:.0f}x" for rate in (plain, default)),
        f"{state / plain - 1:.0%}",
    )


def report_selection(options: argparse.Namespace) -> None:
    model = gymnasium.make(TASKS[0]).unwrapped.model
    qpos = model.qpos0 + np.random.default_rng(0).uniform(-0.3, 0.3, (64, model.nq))
    size = {"width": options.size, "height": options.size}
    with mjcl.BatchRenderer(model, **size, device=options.device) as renderer:
        calls = [
            lambda envs=envs: renderer.render(qpos=qpos, envs=envs) for envs in (None, [3, 17])
        ]
        whole_s, two_s = mean_seconds(calls, options.seconds / 2)
    print(f"\nEnvironments 3 and 17 of 64 take {two_s / whole_s:.0%} of the time of them all.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--envs", type=int, default=64)
    parser.add_argument("--reference-envs", type=int, default=4, help="for AddRenderObservation")
    parser.add_argument("--size", type=int, default=84)
    parser.add_argument("--seconds", type=float, default=4, help="for each task")
    arguments.add_device(parser)
    options = parser.parse_args()

    # The tasks' deprecated attributes are not ours to mend, and MuJoCo would start a log file.
    mujoco.set_mju_user_warning(lambda message: None)
    print_header(
        "Environment steps per second",
        "State only",
        "Plain",
        "Default",
        "AddRenderObservation",
        "Plain, ratio",
        "Default, ratio",
        "Plain pixels' cost, of state only",
    )
    for task in options.tasks:
        report(task, options)
    report_selection(options)


if __name__ == "__main__":
    main()
