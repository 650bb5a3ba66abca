"""Times marched solids and noise textures against what they stand in for, and compares shapes.

Plain is one sample a pixel with shadows and no mirror. Default is the model's own look.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import arguments
import mujoco
import numpy as np
from markdown_table import print_header, print_row
from scenes import BENCHMARK_SCENES

import mjcl

LOOKS = {"plain": {"samples": 1, "reflections": False}, "default": {}}
ENV_COUNT = 128
SPHERE = 'type="sphere" size="0.3"'
BOX = 'type="box" size="0.32 0.32 0.32"'
SHAPES = {
    "sphere": ("0.3", "sdf_sphere(p, 0.3f)"),
    "box": ("0.2 0.25 0.3", "sdf_box(p, (float3)(0.2f, 0.25f, 0.3f))"),
    "capsule": ("0.15 0.15", "sdf_capsule(p, 0.15f, 0.15f)"),
}
ANY_SHAPE = "".join(
    f"if (params[0] == {index}) return {text};" for index, (_, text) in enumerate(SHAPES.values())
)
OTHER_FILLINGS = {
    "blended solids": (
        mjcl.BatchRenderer.set_sdf,
        "return sdf_smooth_union(sdf_torus(p, 0.22f, 0.06f), sdf_capsule(p, 0.1f, 0.2f), 0.1f);",
    ),
    "sphere from a 64³ grid": (
        mjcl.BatchRenderer.set_sdf,
        np.linalg.norm(np.mgrid[(slice(-0.32, 0.32, 64j),) * 3], axis=0) - 0.3,
    ),
    "terrain": (mjcl.BatchRenderer.set_terrain, "return 0.2f * sdf_fractal_noise(2 * p, 0, 4);"),
    "smoke": (
        mjcl.BatchRenderer.set_volume,
        "return 40 * (0.25f - sdf_length(p) + 0.15f * sdf_fractal_noise(5 * p, 0, 4));",
    ),
}


def ball_model(shape: str, distance_m: float) -> mujoco.MjModel:
    """The camera follows the ball, so that no environment can copy another's pixels."""
    return mujoco.MjModel.from_xml_string(f"""
      <mujoco>
        <asset>
          <texture type="skybox" builtin="gradient" rgb1=".3 .5 .7" width="64" height="64"/>
          <texture name="grid" type="2d" builtin="checker" width="256" height="256"/>
          <material name="floor" texture="grid" texrepeat="4 4" reflectance="0.2"/>
        </asset>
        <worldbody>
          <light pos="1 -1 3" dir="-1 1 -3" directional="true"/>
          <geom type="plane" size="5 5 0.5" material="floor"/>
          <body pos="0 0 0.5">
            <freejoint/>
            <geom name="ball" {shape} rgba="0.9 0.4 0.2 1"/>
            <camera mode="trackcom" pos="0 {-distance_m} {distance_m / 3}" xyaxes="1 0 0 0 1 3"/>
          </body>
        </worldbody>
      </mujoco>""")


def render_call(renderer: mjcl.BatchRenderer) -> Callable[[], object]:
    model = renderer.model
    qpos = model.qpos0 + np.random.default_rng(0).uniform(-0.1, 0.1, (ENV_COUNT, model.nq))
    return partial(renderer.render, qpos=qpos)


def frames_per_s(renderers: list[mjcl.BatchRenderer], options: argparse.Namespace) -> list[float]:
    """The renderers take turns, so that a change in the machine's load falls on all of them."""
    clock = time.process_time if options.cpu_time else time.perf_counter

    def timed(call: Callable[[], object]) -> float:
        began = clock()
        call()
        return clock() - began

    calls = [render_call(renderer) for renderer in renderers]
    rounds = [[timed(call) for call in calls] for _ in range(1 + options.repeats)]
    for renderer in renderers:
        renderer.close()
    return list(ENV_COUNT / np.median(rounds[1:], axis=0))


def print_pair(name: str, look: str, rates: list[float]) -> None:
    print_row(name, look, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.2f}x")


def time_spheres(make: Callable[..., mjcl.BatchRenderer], options: argparse.Namespace) -> None:
    print_header("Sphere, 84x84", "Look", "Analytic, frames/s", "Marched, frames/s", "Cost")
    for name, distance_m in {"a third of the width": 2.1, "the whole width": 0.75}.items():
        for look, settings in LOOKS.items():
            pair = [make(ball_model(shape, distance_m), **settings) for shape in (SPHERE, BOX)]
            pair[1].set_sdf("ball", "return sdf_sphere(p, 0.3f);")
            print_pair(name, look, frames_per_s(pair, options))


def time_noise(make: Callable[..., mjcl.BatchRenderer], options: argparse.Namespace) -> None:
    print_header("Scene", "Look", "Textured, frames/s", "Noise on every material", "Cost")
    models = {"sphere": ball_model(SPHERE, 2.1)}
    models |= {
        s.name: s.load() for s in BENCHMARK_SCENES if s.name in ("cheetah", "humanoid", "ant")
    }
    for name, model in models.items():
        # Octaves that have faded out cost nothing, so the largest scale is the worst case.
        for (look, settings), scale_m in product(LOOKS.items(), (0.1, 100)):
            pair = [make(model, cameras=[0], **settings) for _ in range(2)]
            for material in range(model.nmat):
                pair[1].set_noise(material, seed=np.arange(ENV_COUNT), scale=scale_m)
            print_pair(f"{name}, scale {scale_m} m", look, frames_per_s(pair, options))


def compare_shapes(make: Callable[..., mjcl.BatchRenderer], _: argparse.Namespace) -> None:
    def draw(shape: str, source: str | None = None, **options: object) -> mjcl.Frames:
        model = ball_model(shape, 1.2)
        outputs = ("rgb", "depth", "normal", "segmentation")
        with make(model, outputs=outputs, samples=1, lighting="pixel") as renderer:
            renderer.set_sdf("ball", source, **options)
            return renderer.render(qpos=[[0, 0, 0.5, 0.9, 0.3, 0.2, 0.1]])

    print_header("Marched", "Depth, of its size", "Normals", "Pixels that differ by over 2 levels")
    for index, (name, (size, _)) in enumerate(SHAPES.items()):
        exact = draw(f'type="{name}" size="{size}"')
        marched = draw(BOX, ANY_SHAPE, params=[index])
        both = (exact.segmentation[..., 0] == 1) & (marched.segmentation[..., 0] == 1)
        depth_share = np.abs(exact.depth - marched.depth)[both].max() / float(size.split()[0])
        chord = np.linalg.norm(exact.normal - marched.normal, axis=-1)[both].max()
        differs = np.abs(exact.rgb.astype(int) - marched.rgb).max(axis=-1) > 2
        print_row(
            name,
            f"{depth_share:.4%}",
            f"{np.degrees(2 * np.arcsin(chord / 2)):.2f}°",
            f"{differs.sum()} of {differs.size:,}",
        )


def time_others(make: Callable[..., mjcl.BatchRenderer], options: argparse.Namespace) -> None:
    print_header("A third of the width, plain", "Frames/s")
    for name, (fill, source) in OTHER_FILLINGS.items():
        renderer = make(ball_model(BOX, 2.1), **LOOKS["plain"])
        fill(renderer, "ball", source)
        print_row(name, f"{frames_per_s([renderer], options)[0]:,.0f}")


def main() -> None:
    tables = {
        "shapes": compare_shapes,
        "spheres": time_spheres,
        "noise": time_noise,
        "others": time_others,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_device(parser)
    arguments.add_lanes(parser)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--repeats", type=int, default=15, help="of each batch")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()
    make = partial(mjcl.BatchRenderer, device=options.device, lanes=options.lanes)
    for name in options.tables:
        tables[name](make, options)


if __name__ == "__main__":
    main()
