"""Embree's visibility rate on the mesh scenes, beside mjcl's for depth alone.

Both cast one ray a pixel on every core. Embree is a yardstick, and has every advantage: each
state's triangles are in one high-quality tree that was built beforehand, and a core draws the same
state many times running. mjcl's time runs from new poses to depth, through Python.
"""

import argparse
import ctypes
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import arguments
import numpy as np
from benchmark import CORE_COUNT
from markdown_table import print_header, print_row
from native import load_module, pointer
from scenes import Scene, scenes_named
from workload import Workload, seconds_of, time_in_turns, with_options

import mjcl

STATE_COUNT, REPEATS = 4 * CORE_COUNT, 32


def pinhole(cameras: mjcl.Calibration, env: int) -> np.ndarray:
    """As embree_caster.c has it."""
    rotation, shift = np.hsplit(cameras.extrinsics[env, 0], [3])
    right, down, corner = (rotation.T @ np.linalg.inv(cameras.intrinsics[env, 0])).T
    origin = -rotation.T @ shift[:, 0]
    return np.r_[origin, corner, right, down, cameras.near[env], cameras.far[env]].astype("f4")


def compare(embree: ctypes.CDLL, scene: Scene, options: argparse.Namespace) -> None:
    side = scene.size_px
    few = Workload(scene, STATE_COUNT, side, side, options.device)
    with few.cleanup:
        renderer, poses = few.renderer(outputs="depth"), next(few.poses())
        frames, meshes = renderer.render(**poses), renderer.world_meshes(**poses)
        cameras = [pinhole(renderer.calibration(frames), env) for env in range(STATE_COUNT)]
    trees = []

    def build(vertices: np.ndarray) -> None:
        mesh = (pointer(vertices), len(vertices), pointer(meshes.faces), len(meshes.faces))
        trees.append(ctypes.c_void_p(embree.caster_build(*mesh)))

    build_s = np.median([seconds_of(partial(build, vertices)) for vertices in meshes.vertices])
    depth = np.empty((STATE_COUNT, side, side), np.float32)

    def draw(env: int) -> None:
        embree.caster_depth(trees[env], pointer(cameras[env]), side, REPEATS, pointer(depth[env]))

    work = Workload(scene, STATE_COUNT * REPEATS, side, side, options.device)
    with ThreadPoolExecutor(CORE_COUNT) as pool:
        trials = [
            (work, with_options(outputs="depth")),
            (work, lambda _: lambda: list(pool.map(draw, range(STATE_COUNT)))),
        ]
        mjcl_s, embree_s = time_in_turns(trials, options.seconds)
    for tree in trees:
        embree.caster_release(tree)
    print_row(
        scene.name,
        f"{len(meshes.faces):,}",
        *(f"{work.pixel_count / seconds / 1e6:,.1f}" for seconds in (mjcl_s, embree_s)),
        f"{embree_s / mjcl_s:.2f}",
        f"{1e3 * build_s:,.0f}",
        f"{np.isclose(depth, frames.depth[:, 0], rtol=0.01).mean():.1%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_scenes(parser, ("fetch", "aloha_pot", "panda"))
    arguments.add_seconds(parser, 2)
    arguments.add_device(parser)
    options = parser.parse_args()

    embree = load_module("embree_caster", "caster_build")
    if not (packet_width := embree.caster_start()):
        raise RuntimeError("Embree does not start")
    print(f"Embree 3 on {CORE_COUNT} cores, in packets of {packet_width} rays")
    print_header(
        *("Scene", "Triangles", "mjcl, Mrays/s", "Embree, Mrays/s", "Ratio"),
        *("Embree's untimed build, ms a state", "Depth within 1%"),
    )
    for scene in scenes_named(options.scenes):
        compare(embree, scene, options)


if __name__ == "__main__":
    main()
