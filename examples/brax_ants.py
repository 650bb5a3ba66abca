"""Steps 30 Brax Ants with random actions and renders each step at 84x84, all in one jax.jit.

Usage: brax_ants.py [OUT.png], which shows the last step of every Ant.
"""

import sys
import time

import jax
import numpy as np
from brax import envs
from PIL import Image

import mjcl

ROWS, COLUMNS = 5, 6
ANT_COUNT = ROWS * COLUMNS
STEP_COUNT = 90

env = envs.get_environment("ant", backend="spring")
renderer = mjcl.BatchRenderer(env.sys.mj_model, width=84, height=84, cameras="track")


def step_and_render(state, action):
    state = env.step(state, action)
    return state, mjcl.brax.render(renderer, state.pipeline_state).rgb[0]


@jax.jit
@jax.vmap
def film(key):
    """Written for one Ant. Under vmap, each step renders all of them in one call."""
    reset_key, action_key = jax.random.split(key)
    actions = jax.random.uniform(action_key, (STEP_COUNT, env.action_size), minval=-1, maxval=1)
    return jax.lax.scan(step_and_render, env.reset(reset_key), actions)[1]


keys = jax.random.split(jax.random.key(0), ANT_COUNT)
film(keys).block_until_ready()  # compiles
began = time.perf_counter()
films = np.asarray(film(keys))
rate = ANT_COUNT * STEP_COUNT / (time.perf_counter() - began)
print(f"{films.shape}: {rate:,.0f} frames a second, physics included")

grid = films[:, -1].reshape(ROWS, COLUMNS, *films.shape[2:])
Image.fromarray(np.vstack([np.hstack(row) for row in grid])).save(
    sys.argv[1] if len(sys.argv) > 1 else "ants.png"
)
