"""How the breadth benchmark sets up each feature."""

import copy
from functools import partial
from itertools import cycle

import arms
import numpy as np
from distance_fields import BOX, OTHER_FILLINGS, SPHERE, ball_model, render_call
from randomisation import random_fields
from shaders import SHADERS
from workload import Call, SetUp, Workload, default_look, with_options

import mjcl

_OUTPUTS = ("rgb", "color", "depth", "segmentation", "normal", "coverage")
_BUILT_IN_SHADERS = ("depth", "gouraud_texture", "phong", "phong_darboux", "phong_reflection")


def transparency(work: Workload) -> Call:
    model = copy.copy(work.model)
    model.geom_rgba[model.body_weldid[model.geom_bodyid] > 0, 3] *= 0.5
    return work.render_call(work.renderer(model))


def randomisation(work: Workload) -> Call:
    renderer = work.renderer(cameras=mjcl.Camera(work.scene.camera))
    draws = cycle([random_fields(work.model, work.env_count, seed) for seed in range(2)])
    render = work.render_call(renderer)
    return lambda: (renderer.set_fields(**next(draws)), render())


def _lit_by_harmonics(work: Workload) -> mjcl.BatchRenderer:
    renderer = work.renderer(shader="sh")
    renderer.set_environment(np.random.default_rng(0).uniform(0, 2, (16, 32, 3)))
    return renderer


def glossy_harmonics(work: Workload) -> Call:
    renderer = _lit_by_harmonics(work)
    renderer.set_brdf(None, mjcl.brdf.Phong(exponent=32))
    return work.render_call(renderer)


def noise_textures(work: Workload) -> Call:
    renderer = work.renderer()
    for material in range(work.model.nmat):
        renderer.set_noise(material, seed=np.arange(work.env_count), scale=0.1)
    return work.render_call(renderer)


def backward(work: Workload, wrt: tuple[str, ...]) -> Call:
    renderer = work.renderer(outputs=("color",))
    frames = renderer.render(**next(work.poses()))
    slopes = np.random.default_rng(0).standard_normal(frames.color.shape, np.float32)
    return partial(renderer.backward, frames, color=slopes, wrt=wrt)


def world_meshes(work: Workload) -> Call:
    renderer, poses = work.renderer(), work.poses()
    return lambda: renderer.world_meshes(**next(poses))


def sphere(work: Workload) -> Call:
    return render_call(work.renderer(ball_model(SPHERE, 2.1), cameras=[0]))


def _filled_box(work: Workload, name: str) -> Call:
    renderer = work.renderer(ball_model(BOX, 2.1), cameras=[0])
    fill, source = OTHER_FILLINGS[name]
    fill(renderer, "ball", source)
    return render_call(renderer)


def calibration(work: Workload) -> Call:
    """A whole fit of the Panda's camera, from as many masks as there are environments."""
    arm, random = arms.ARMS["panda"], np.random.default_rng(0)
    model = arm.load()
    views = {"qpos": arm.poses(model, work.env_count, random)}
    renderer = work.renderer(model, cameras=arms.CAMERA, outputs="coverage", foreground=arm.base)
    views["masks"] = renderer.render(**views).coverage[:, 0]
    camera = model.camera(arms.CAMERA)
    step = arms.random_step(random, 0.1, 10)
    camera.pos, camera.quat = arms.displace(camera.pos, camera.quat, step)
    options = {"foreground": arm.base, "device": work.device}
    return partial(mjcl.calibrate, model, arms.CAMERA, **views, **options)


CORE_FEATURES: dict[str, SetUp] = {
    **{f"only {name}": with_options(outputs=name) for name in _OUTPUTS[1:]},
    "default look": default_look,
    "transparency": transparency,
    "randomisation": randomisation,
    "spherical harmonics": lambda work: work.render_call(_lit_by_harmonics(work)),
    "backward, cameras": partial(backward, wrt=("cam_pos", "cam_quat")),
    "world meshes": world_meshes,
    **{
        f"shader {name}": with_options(shader=SHADERS[name])
        for name in ("custom Phong", "moving vertices, rasterised")
    },
}

# Most of these build kernels of their own, which takes far longer than timing them.
FURTHER_FEATURES: dict[str, SetUp] = {
    "every output": with_options(outputs=_OUTPUTS),
    **{f"{count} samples": with_options(samples=count) for count in (4, 16)},
    "mirror": with_options(reflections=True),
    "pixel lighting": with_options(lighting="pixel"),
    "glossy harmonics": glossy_harmonics,
    "noise textures": noise_textures,
    "backward, poses and colours": partial(backward, wrt=("xpos", "xquat", "geom_rgba")),
    **{f"shader {name}": with_options(shader=name) for name in _BUILT_IN_SHADERS},
    **{
        f"shader {name}": with_options(shader=shader)
        for name, shader in SHADERS.items()
        if name != "plain" and f"shader {name}" not in CORE_FEATURES
    },
}

FILLINGS: dict[str, SetUp] = {
    f"distance field: {name}": partial(_filled_box, name=name) for name in OTHER_FILLINGS
}
