"""Times mjcl.brax.render inside jax.jit on Brax's Ant, at 84x84.

Run it with `./run brax tests/bench/jax_rate.py`.
Plain is one sample a pixel with shadows and no mirror. Default is the model's own look.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import arguments
import jax
import numpy as np
from brax import envs
from markdown_table import print_header, print_row

import mjcl

LOOKS = {"plain": {"samples": 1, "reflections": False}, "default": {}}
LARGE_BATCH = 1024
# The task for which jaxrenderer publishes its rate, on an A100.
ANT_COUNT, STEP_COUNT, JAXRENDERER_FRAMES_PER_S = 30, 90, 513


def median_seconds(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    """The calls take turns, so that a change in the machine's load falls on all of them."""

    def timed(call: Callable[[], object]) -> float:
        began = time.perf_counter()
        jax.block_until_ready(call())
        return time.perf_counter() - began

    rounds = [[timed(call) for call in calls] for _ in range(1 + repeats)]
    return [statistics.median(seconds) for seconds in zip(*rounds[1:], strict=True)]


def rollout(env: envs.Env, observe: Callable, key: jax.Array) -> object:
    """What `observe` makes of each pipeline state of one Ant that acts at random."""

    def step(state: envs.State, action: jax.Array) -> tuple[envs.State, object]:
        state = env.step(state, action)
        return state, observe(state.pipeline_state)

    reset_key, action_key = jax.random.split(key)
    actions = jax.random.uniform(action_key, (STEP_COUNT, env.action_size), minval=-1, maxval=1)
    return jax.lax.scan(step, env.reset(reset_key), actions)[1]


def compare_with_direct(renderers: dict, trajectories: object, repeats: int) -> None:
    states = jax.tree.map(lambda a: np.concatenate(a)[:LARGE_BATCH], trajectories)
    xpos = np.insert(states.x.pos, 0, [0, 0, 0], axis=1)
    xquat = np.insert(states.x.rot, 0, [1, 0, 0, 0], axis=1)
    states = jax.device_put(states)
    print_header(f"{LARGE_BATCH:,} Ants", "Direct, frames/s", "jit and vmap, frames/s", "Ratio")
    for look, renderer in renderers.items():
        direct = partial(renderer.render, xpos=xpos, xquat=xquat)
        jitted = partial(jax.jit(jax.vmap(partial(mjcl.brax.render, renderer))), states)
        np.testing.assert_array_equal(jitted().rgb, direct().rgb)
        rates = [LARGE_BATCH / s for s in median_seconds([direct, jitted], repeats)]
        print_row(look, *(f"{rate:,.0f}" for rate in rates), f"{rates[1] / rates[0]:.0%}")


def time_ants(renderers: dict, env: envs.Env, trajectories: object, keys: jax.Array) -> None:
    print_header(
        f"{ANT_COUNT} Ants, {STEP_COUNT} steps",
        "Rendering, frames/s",
        "With physics, frames/s",
        "jaxrenderer on an A100, published",
    )
    for look, renderer in renderers.items():
        render = partial(mjcl.brax.render, renderer)
        replay = jax.jit(jax.vmap(partial(jax.lax.map, render)))
        simulate = jax.jit(jax.vmap(partial(rollout, env, render)))
        seconds = median_seconds([partial(replay, trajectories), partial(simulate, keys)], 3)
        rates = (*(ANT_COUNT * STEP_COUNT / s for s in seconds), JAXRENDERER_FRAMES_PER_S)
        print_row(look, *(f"{rate:,.0f}" for rate in rates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_device(parser)
    parser.add_argument("--repeats", type=int, default=20, help="of each large batch")
    options = parser.parse_args()

    env = envs.get_environment("ant", backend="spring")
    renderers = {
        look: mjcl.BatchRenderer(env.sys.mj_model, device=options.device, **settings)
        for look, settings in LOOKS.items()
    }
    print(f"mjcl on {renderers['plain'].device.name}; JAX on {jax.default_backend()}")
    keys = jax.random.split(jax.random.key(0), ANT_COUNT)
    trajectories = jax.jit(jax.vmap(partial(rollout, env, lambda state: state)))(keys)
    compare_with_direct(renderers, trajectories, options.repeats)
    time_ants(renderers, env, trajectories, keys)


if __name__ == "__main__":
    main()
