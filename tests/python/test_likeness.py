"""The benchmark's scenes and further real models, against mujoco.Renderer run live."""

import functools
import statistics
import sys
from pathlib import Path

import mujoco
import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))

from likeness import Comparison
from scenes import BENCHMARK_SCENES, FURTHER_SCENES

# The mean absolute difference of rgb, in levels of 255.
MAX_ERROR = {
    "cartpole": 1.4,
    "cheetah": 0.7,
    "humanoid": 1.0,
    "ant": 1.3,
    "primitives": 2.1,
    "fetch": 0.7,
    "aloha_pot": 2.0,
    "acrobot": 0.4,
    "ball_in_cup": 0.6,
    "dog": 1.3,
    "finger": 0.6,
    "fish": 0.4,
    "humanoid_cmu": 0.9,
    "manipulator": 0.6,
    "quadruped": 0.9,
    "reacher": 0.6,
    "stacker": 0.5,
    "walker": 0.6,
    "jaco_arm": 0.3,
    "gym_half_cheetah": 0.9,
    "gym_hopper": 0.8,
    "gym_humanoid": 0.8,
    "gym_pusher": 0.5,
    "gym_swimmer": 0.9,
    "shadow_hand": 0.4,
    "adroit_door": 1.6,
    "adroit_hammer": 1.8,
    "kitchen": 2.6,
    "height_field": 0.2,
    "flex_floppy": 0.9,
    "flex_rope": 0.8,
    "flex_mixed": 1.1,
    "tendon_finger": 0.3,
    "tendon_sites": 0.6,
    "slider_crank": 0.3,
    "sdf_nut_bolt": 1.1,
    "sdf_cow": 1.0,
    "sky_checker": 0.4,
    "sky_gradient": 0.4,
    "mug": 1.2,
    "warp_humanoid": 0.9,
    "mujoco_testdata": 0.7,
}
MAX_MEAN_ERROR = 2.0

# MuJoCo 3.3.0 crashes on the first three, and 3.17 does not know an attribute of the last.
NEEDS_RELEASE = {"flex_rope": 337, "flex_mixed": 337, "sdf_cow": 337, "tendon_finger": 4002000}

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


@pytest.mark.filterwarnings("ignore:a tendon with capstan friction:mjcl.RenderWarning")
@pytest.mark.parametrize("scene", FURTHER_SCENES, ids=lambda scene: scene.name)
def test_color_matches_on_further_models(scene):
    if mujoco.mj_version() < NEEDS_RELEASE.get(scene.name, 0):
        pytest.skip("this MuJoCo cannot run the model")
    assert Comparison(scene).color(16).error <= MAX_ERROR[scene.name]
