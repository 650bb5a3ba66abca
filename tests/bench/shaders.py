"""Times shaders beside the plain frame, and compares the rasteriser with the ray caster.

Plain is MuJoCo's look with one sample a pixel, with shadows and without the mirror.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import arguments
from markdown_table import print_header, print_row
from scenes import Scene, rollout, scenes_named

import mjcl

# As a user would write it, with OpenCL's own functions. It has shadows, as the plain frame does.
CUSTOM_PHONG = mjcl.Shader(
    fragment="""
    shader_light light = scene->light;
    float3 l = to_light(&light, in->position);
    float3 v = normalize(scene->eye - in->position);
    float incidence = dot(in->normal, l);
    float highlight = pow(fmax(dot(2 * incidence * in->normal - l, v), 0.0f), in->exponent);
    float3 direct = light.diffuse * fmax(incidence, 0.0f) + light.specular * highlight;
    out->color = in->color * in->texel * (uniforms->ambient + (in->is_shadowed ? 0 : direct));
    """,
    uniforms={"ambient": 0.3},
)
RIPPLE = mjcl.Shader(vertex="out->position.x += 0.01f * sin(20 * in->position.z);")
SHADERS = {
    "plain": "mujoco",
    "custom Phong": CUSTOM_PHONG,
    "phong_reflection_shadow": "phong_reflection_shadow",
    "gouraud": "gouraud",
    "moving vertices, rasterised": RIPPLE,
    "moving vertices, by rays": replace(RIPPLE, visibility="rays"),
}


def make_renderer(
    scene: Scene, shader: str | mjcl.Shader, options: argparse.Namespace, **settings: object
) -> mjcl.BatchRenderer:
    return mjcl.BatchRenderer(
        scene.load(),
        cameras=[scene.camera],
        samples=1,
        reflections=False,
        shader=shader,
        device=options.device,
        lanes=options.lanes,
        **{"width": scene.size_px, "height": scene.size_px} | settings,
    )


def median_seconds(call: Callable[[], object], clock: Callable[[], float]) -> float:
    call()
    seconds: list[float] = []
    while len(seconds) < 3 or sum(seconds) < 0.5:
        began = clock()
        call()
        seconds.append(clock() - began)
    return statistics.median(seconds)


def time_shaders(scene: Scene, options: argparse.Namespace) -> None:
    model = scene.load()
    xpos, xquat = rollout(model, options.envs).gather(model, "xpos", "xquat")
    clock = time.process_time if options.cpu_time else time.perf_counter
    print_header(f"{scene.name}, {scene.size_px}x{scene.size_px}", "Frames/s", "Times plain")
    seconds = {}
    for name in ("plain", *options.shaders):
        with make_renderer(scene, SHADERS[name], options) as renderer:
            render = partial(renderer.render, xpos=xpos, xquat=xquat)
            seconds[name] = median_seconds(partial(render, out=render()), clock)
        rate, cost = options.envs / seconds[name], seconds[name] / seconds["plain"]
        print_row(name, f"{rate:,.0f}", f"{cost:.1f}")


def agreement(scene: Scene, options: argparse.Namespace) -> float:
    """The share of pixels with the same object, and with depths within 0.01%."""
    qpos = rollout(scene.load(), 8).qpos
    frames = []
    for visibility in ("raster", "rays"):
        shader = replace(RIPPLE, visibility=visibility)
        settings = {"width": 256, "height": 256, "outputs": ("depth", "segmentation")}
        with make_renderer(scene, shader, options, **settings) as renderer:
            frames.append(renderer.render(qpos=qpos))
    raster, rays = frames
    is_same = (raster.segmentation == rays.segmentation).all(axis=-1)
    return (is_same & (abs(raster.depth - rays.depth) <= 1e-4 * rays.depth)).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_scenes(parser, ("ant", "humanoid", "fetch"))
    arguments.add_device(parser)
    arguments.add_lanes(parser)
    parser.add_argument("--envs", type=int, default=256)
    others = list(SHADERS)[1:]
    parser.add_argument("--shaders", nargs="+", choices=others, default=others, metavar="NAME")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--no-agreement", action="store_true")
    options = parser.parse_args()

    scenes = scenes_named(options.scenes)
    for scene in scenes:
        time_shaders(scene, options)
    if not options.no_agreement:
        print_header("256x256", "Pixels on which rasteriser and ray caster agree")
        for scene in scenes:
            print_row(scene.name, f"{agreement(scene, options):.3%}")


if __name__ == "__main__":
    main()
