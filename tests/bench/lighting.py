"""Times environment lighting against the plain frame, and measures it against Monte Carlo.

Plain is MuJoCo's look at one sample a pixel, with shadows and no mirror.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import arguments
import mujoco
import numpy as np
from clblast import product_call
from markdown_table import print_header, print_row
from scenes import BENCHMARK_SCENES

import mjcl
from mjcl import brdf

sys.path.append(str(Path(__file__).parents[1] / "python"))
import light_oracle as oracle
import light_scenes as lit

ENV_COUNT = 256
BRUSHED = brdf.AshikhminShirley(0.5, 10, 100)
# Kautz, Sloan and Snyder's Buddha of 50,000 vertices, with an Ashikhmin-Shirley BRDF.
PUBLISHED = {"free": "3.2", "fixed_light": "16", "fixed_view": "127"}


def make(options: argparse.Namespace, model: mujoco.MjModel, **more: object) -> mjcl.BatchRenderer:
    plain = {"samples": 1, "reflections": False, "device": options.device, "lanes": options.lanes}
    return mjcl.BatchRenderer(model, **plain, **more)


def seconds(calls: list[Callable[[], object]], options: argparse.Namespace) -> np.ndarray:
    """The calls take turns, so that a change in the machine's load falls on all of them."""
    clock = time.process_time if options.cpu_time else time.perf_counter

    def timed(call: Callable[[], object]) -> float:
        began = clock()
        call()
        return clock() - began

    rounds = [[timed(call) for call in calls] for _ in range(1 + options.repeats)]
    return np.median(rounds[1:], axis=0)


def time_batches(options: argparse.Namespace) -> None:
    """Each environment has its own light, which is turned before every render."""
    print_header("Scene", "Plain, frames/s", "Diffuse", "Phong on everything", "GGX on everything")
    rng = np.random.default_rng(0)
    lights = rng.normal(0, 0.1, (ENV_COUNT, 25, 3)) + 2 * np.eye(25)[:, :1]
    quats = rng.normal(size=(ENV_COUNT, 4))

    def turn_and_render(renderer: mjcl.BatchRenderer, qpos: np.ndarray) -> None:
        renderer.rotate_environment(np.negative(quats, out=quats))
        renderer.render(qpos=qpos)

    for scene in (s for s in BENCHMARK_SCENES if s.name in options.scenes):
        model = scene.load()
        qpos = model.qpos0 + rng.uniform(-0.2, 0.2, (ENV_COUNT, model.nq))
        view = {"cameras": [scene.camera], "width": scene.size_px, "height": scene.size_px}
        calls = [partial(make(options, model, **view).render, qpos=qpos)]
        for finish in (brdf.Lambert(), brdf.Phong(), brdf.GGX(0.0, 0.4)):
            renderer = make(options, model, shader="sh", **view)
            renderer.set_environment(lights, kind="coefficients")
            for material in (None, *range(model.nmat)):
                renderer.set_brdf(material, finish)
            calls.append(partial(turn_and_render, renderer, qpos))
        plain, *others = seconds(calls, options)
        cells = (f"{ENV_COUNT / each:,.0f} ({each / plain:.2f}x)" for each in others)
        print_row(scene.name, f"{ENV_COUNT / plain:,.0f}", *cells)


def knot_model(along: int = 625, around: int = 80) -> mujoco.MjModel:
    """A ribbed trefoil that fills the picture, and a camera on a mocap body."""
    t, a = np.meshgrid(*(np.arange(n) * 2 * np.pi / n for n in (along, around)), indexing="ij")
    ring = 2 + np.cos(3 * t)
    middle = np.stack([ring * np.cos(2 * t), ring * np.sin(2 * t), np.sin(3 * t)], -1)
    ahead = oracle.unit(np.roll(middle, -1, 0) - np.roll(middle, 1, 0))
    side = oracle.unit(np.cross(ahead, [0, 0, 1]))
    out = np.cos(a)[..., None] * side + np.sin(a)[..., None] * np.cross(ahead, side)
    points = middle + (0.7 + 0.04 * np.cos(5 * a + 20 * t))[..., None] * out
    here = np.arange(along * around).reshape(along, around)
    beside, after = np.roll(here, -1, 1), np.roll(here, -1, 0)
    faces = np.stack([here, beside, after, beside, np.roll(beside, -1, 0), after], -1)
    vertex, face = (" ".join(map(str, array.ravel())) for array in (points.round(5), faces))
    return mujoco.MjModel.from_xml_string(f"""
      <mujoco>
        <asset>
          <mesh name="knot" vertex="{vertex}" face="{face}" smoothnormal="true"/>
          <material name="knot" rgba="0.9 0.6 0.4 1"/>
        </asset>
        <worldbody>
          <body mocap="true"><camera pos="0 -6 8" xyaxes="1 0 0 0 0.8 0.6" fovy="42"/></body>
          <geom name="knot" type="mesh" mesh="knot" material="knot" contype="0" conaffinity="0"/>
        </worldbody>
      </mujoco>""")


def time_mesh(options: argparse.Namespace) -> None:
    """One frame a call. What a mode does not hold fixed moves before each."""
    model, steps = knot_model(), count()
    size = {"width": 256, "height": 256}
    plain, renderer = make(options, model, **size), make(options, model, shader="sh", **size)
    renderer.set_environment(lit.SMOOTH_MAP)
    renderer.set_brdf("knot", BRUSHED)

    def draw(by: mjcl.BatchRenderer, mode: str) -> None:
        quat = [1, 0, 0, 0.01 * next(steps) % 1]
        if by is renderer:
            by.rotate_environment(None if mode == "fixed_light" else quat)
        by.render(qpos=np.zeros((1, 0)), mocap_quat=[[[1, 0, 0, 0] if "view" in mode else quat]])

    def row(name: str, mode: str, published: str = "") -> None:
        base, own = seconds([partial(draw, by, mode) for by in (plain, renderer)], options)
        print_row(name, f"{1 / base:,.0f}", f"{1 / own:,.0f}", f"{own / base:.2f}x", published)

    print_header("50,000 vertices, 256x256", "Plain, frames/s", "Frames/s", "Cost", "Published")
    row("no transfer", "free")
    renderer.bake_transfer("knot", directions=16)  # builds the programs
    bake_s = {}
    for kind in ("diffuse", "glossy"):
        began = time.perf_counter()
        renderer.bake_transfer("knot", kind, directions=options.directions, progress=False)
        bake_s[kind] = time.perf_counter() - began
    for mode, published in PUBLISHED.items():
        renderer.set_transfer_mode("knot", mode)
        row(f"glossy transfer, {mode.replace('_', ' ')}", mode, published)
    print_header(f"Its shadowed bake, {options.directions} directions", "Seconds")
    for kind, elapsed_s in bake_s.items():
        print_row(kind, f"{elapsed_s:.1f}")


def time_products(options: argparse.Namespace) -> None:
    products = {
        "projecting 1,024 cubes of 6x16x16": (3 * 1024, 1536, 25),
        "an anisotropic BRDF's table": (3 * 1089, 1225, 100),
        "baking 5,000 diffuse vectors": (5000, 1024, 25),
        "baking 5,000 matrices: visibility": (5000, 1024, 81),
        "baking 5,000 matrices: triples": (5000, 81, 625),
        "50,000 vectors times 32 lights": (50_000, 25, 96),
        "5,000 matrices times 32 lights": (125_000, 25, 96),
    }
    print_header("Product", "Rows x depth x columns", "CLBlast, ms", "NumPy, ms", "Cost")
    rng = np.random.default_rng(0)
    with make(options, mujoco.MjModel.from_xml_string("<mujoco/>")) as renderer:
        for name, (rows, depth, columns) in products.items():
            shapes = (rows, depth), (depth, columns), (rows, columns)
            a, b, c = (rng.random(shape, np.float32) for shape in shapes)
            # Not in turns, since NumPy's threads spin for a while after each call.
            time.sleep(0.2)
            with product_call(renderer.opencl, a, b, c) as call:
                (ours,) = seconds([call], options)
            (theirs,) = seconds([partial(np.matmul, a, b, out=c)], options)
            times = (f"{1000 * each:.1f}" for each in (ours, theirs))
            print_row(name, f"{rows} x {depth} x {columns}", *times, f"{ours / theirs:.1f}x")


def measure_errors(options: argparse.Namespace) -> None:
    finishes = {
        "Lambert": (brdf.Lambert(), oracle.lambert(lit.ALBEDO)),
        "Phong": (brdf.Phong(0.4, 8), oracle.phong(lit.ALBEDO, 0.4, 8)),
        "Ashikhmin-Shirley": (BRUSHED, oracle.ashikhmin_shirley(lit.ALBEDO, 0.5, 10, 100)),
        "GGX": (brdf.GGX(), oracle.ggx(lit.ALBEDO, 1, 0.62)),
    }
    print_header("RMS from Monte Carlo", "Sphere", "Bowl, shadowed", "Bowl, 2 bounces")
    device = {"device": options.device, "lanes": options.lanes}
    sphere, bowl = (
        lit.make_renderer(lit.make_model(body), everything=True, **device)
        for body in (lit.SPHERE, lit.BOWL)
    )
    for name, (given, function) in finishes.items():
        for renderer in (sphere, bowl):
            renderer.set_environment(lit.SMOOTH_MAP)
            renderer.set_brdf("own", given)
        mask, normals, views = lit.on_sphere(sphere.model)
        expected = oracle.reflected(function, normals[::3], views[::3], oracle.smooth_light, 64)
        misses = [oracle.relative_rms(lit.picture(sphere)[mask][::3], expected)]
        mask, points, views = lit.on_sphere(bowl.model, inside=True)
        # The brush is along the geom's x, which MuJoCo has turned with the mesh.
        brush = bowls_x_axis(bowl.model)
        for light, bounces in (("shadowed", None), ("interreflected", 2)):
            kind = "diffuse" if name == "Lambert" else "glossy"
            bowl.bake_transfer("bowl", kind, light, bounces=bounces, progress=False)
            expected = oracle.in_bowl(function, points[::11], views[::11], bounces or 0, 128, brush)
            misses.append(oracle.relative_rms(lit.picture(bowl)[mask][::11], expected))
        print_row(name, *(f"{miss:.2%}" for miss in misses))


def bowls_x_axis(model: mujoco.MjModel) -> np.ndarray:
    axis = np.zeros(3)
    mujoco.mju_rotVecQuat(axis, np.eye(3)[0], model.geom("bowl").quat)
    return axis


PARTS = {
    "batches": time_batches,
    "mesh": time_mesh,
    "products": time_products,
    "errors": measure_errors,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    names = [scene.name for scene in BENCHMARK_SCENES]
    parser.add_argument(
        "--scenes", nargs="+", choices=names, default=["cartpole", "cheetah", "humanoid", "ant"]
    )
    parser.add_argument("--directions", type=int, default=1024, help="of the mesh's bakes")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--cpu-time", action="store_true", help="in place of the wall's")
    arguments.add_device(parser)
    arguments.add_lanes(parser)
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
