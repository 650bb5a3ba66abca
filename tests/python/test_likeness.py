"""The benchmark's scenes, against mujoco.Renderer run live."""

import functools
import statistics
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))

from likeness import Comparison
from scenes import BENCHMARK_SCENES

# The mean absolute difference of rgb, in levels of 255.
MAX_ERROR = {
    "cartpole": 4.0,
    "cheetah": 4.0,
    "humanoid": 4.0,
    "ant": 4.0,
    "primitives": 4.0,
    "fetch": 4.0,
    "aloha_pot": 4.0,
}
MAX_MEAN_ERROR = 2.0

each_scene = pytest.mark.parametrize("scene", BENCHMARK_SCENES, ids=lambda scene: scene.name)

# MuJoCo's pictures are slow to draw, and the same for both lane widths.
comparison_of = functools.cache(Comparison)


@functools.cache
def color_error(scene, lanes):
    return comparison_of(scene).color(lanes).error


@each_scene
def test_objects_and_depth_match(scene, lanes):
    geometry = comparison_of(scene).geometry(lanes)
    assert geometry.same_object_share >= 0.99
    assert geometry.same_depth_share >= 0.99


@each_scene
def test_color_matches(scene, lanes):
    assert color_error(scene, lanes) <= MAX_ERROR[scene.name]


def test_color_matches_closely_on_average(lanes):
    errors = [color_error(scene, lanes) for scene in BENCHMARK_SCENES]
    assert statistics.mean(errors) <= MAX_MEAN_ERROR
