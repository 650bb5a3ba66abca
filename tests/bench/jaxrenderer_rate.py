"""Times shadowed Phong frames of Gymnasium's Ant beside jaxrenderer, on the same cores."""

import statistics
import sys
import timeit
from pathlib import Path

import mujoco
import numpy as np
from markdown_table import print_header, print_row
from scenes import SCENE_SETS

import mjcl

sys.path.append(str(Path(__file__).parents[1] / "jaxrenderer"))
from ask_peer import ask_peer

SHADER = "phong_reflection_shadow"
FOVY, CLIP = 45.0, (0.01, 1000.0)


def walk(model: mujoco.MjModel, count: int) -> list[mujoco.MjData]:
    random = np.random.default_rng(0)
    datas = [mujoco.MjData(model) for _ in range(count)]
    for data in datas:
        for _ in range(40):
            data.ctrl = random.uniform(-1, 1, model.nu)
            mujoco.mj_step(model, data)
    return datas


def time_peer(model: mujoco.MjModel, datas: list, size: tuple[int, int]) -> dict:
    """Every geom but the floor is a capsule, or a sphere, which is one of no length."""
    transforms = np.tile(np.eye(4), (len(datas), model.ngeom - 1, 1, 1))
    transforms[..., :3, :3] = [data.geom_xmat[1:].reshape(-1, 3, 3) for data in datas]
    transforms[..., :3, 3] = [data.geom_xpos[1:] for data in datas]
    eyes = np.array([data.cam_xpos[0] for data in datas])
    targets = eyes - 3 * np.array([data.cam_xmat[0, 2::3] for data in datas])
    view = {"eyes": eyes, "targets": targets, "size": size, "fovy": FOVY, "clip": CLIP}
    capsules = model.geom_size[1:, :2]
    return view | ask_peer("capsules", capsules=capsules, transforms=transforms, **view)


def report(case: str, frame_count: int, peer: dict, render: object) -> None:
    seconds = statistics.median(timeit.repeat(render, number=1, repeat=31)[1:])
    rates = frame_count / seconds, frame_count / float(peer["seconds"])
    print_row(case, f"{rates[0]:,.1f}", f"{rates[1]:.3g}", f"{rates[0] / rates[1]:,.0f}")


def main() -> None:
    model = SCENE_SETS["ant"][0].load()
    datas = walk(model, 30)
    print_header("Case", "mjcl, frames/s", "jaxrenderer, frames/s", "Ratio")
    with mjcl.BatchRenderer(model, cameras=0, samples=1, shader=SHADER) as renderer:
        peer = time_peer(model, datas, (84, 84))
        report("30 Ants, 84x84", len(datas), peer, lambda: renderer.render(datas))

    peer = time_peer(model, datas[:1], (1920, 1080))
    faces = np.arange(len(peer["vertices"])).reshape(-1, 3)
    scene = mjcl.Scene(background=1)
    scene.add_mesh(peer["vertices"], faces, normals=peer["normals"], color=0.8)
    scene.add_camera(peer["eyes"][0], peer["targets"][0], fovy=FOVY)
    with mjcl.BatchRenderer(scene, width=1920, height=1080, shader=SHADER) as renderer:
        report(f"{len(faces):,} triangles, 1920x1080", 1, peer, renderer.render)


if __name__ == "__main__":
    main()
