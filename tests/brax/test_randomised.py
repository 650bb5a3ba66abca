"""Brax's own domain randomisation shows in the pixels."""

import copy

import jax
import numpy as np
from brax import envs
from brax.envs.wrappers import training
from numpy.testing import assert_array_equal

import mjcl

COUNT = 3
OPTIONS = {"width": 40, "height": 40, "samples": 1}


def test_each_environment_shows_its_own_system():
    env = envs.get_environment("inverted_pendulum", backend="spring")
    model = env.sys.mj_model
    rgba = np.float32(np.random.default_rng(0).uniform((0, 0, 0, 1), 1, (COUNT, model.ngeom, 4)))

    def randomise(sys):
        axes = jax.tree.map(lambda _: None, sys).tree_replace({"geom_rgba": 0})
        return sys.tree_replace({"geom_rgba": jax.numpy.asarray(rgba)}), axes

    wrapped = mjcl.brax.PixelObservation(training.wrap(env, randomization_fn=randomise), **OPTIONS)
    state = jax.jit(wrapped.reset)(jax.random.split(jax.random.key(0), COUNT))

    pixels = np.asarray(state.obs["pixels/view_0"])
    assert (pixels[0] != pixels[1]).any()
    for index in range(COUNT):
        own = copy.copy(model)
        own.geom_rgba[:] = rgba[index]
        with mjcl.BatchRenderer(own, **OPTIONS) as renderer:
            expected = mjcl.brax.render(renderer, state.pipeline_state).rgb[index, 0]
        assert_array_equal(pixels[index], expected)
