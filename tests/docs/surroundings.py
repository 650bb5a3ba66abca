"""What the manual's Python snippets take for granted, page by page."""

import shutil
from pathlib import Path

import cv2
import mujoco
import numpy as np

import mjcl

ROOT = Path(__file__).parents[2]


def surroundings(page):
    """The names that a page starts with. Its files go into the current folder."""
    shutil.copy(Path(__file__).with_name("robot.xml"), "robot.xml")
    model = mujoco.MjModel.from_xml_path("robot.xml")
    count = 64 if page == "randomisation" else 2
    datas = [mujoco.MjData(model) for _ in range(count)]
    for data in datas:
        mujoco.mj_forward(model, data)
    renderer = mjcl.BatchRenderer(model)
    names = {"mjcl": mjcl, "mujoco": mujoco, "np": np, "model": model, "N": count}
    names |= {"datas": datas, "data": datas[0], "r": renderer, "renderer": renderer}
    names["q"] = np.zeros((count, model.nq))
    own = globals().get(page.lower().replace("-", "_"))
    return names | (own(names) if own else {})


def readme(_):
    Path("examples").symlink_to(ROOT / "examples")
    return {}


def rendering(names):
    return {
        "p": [data.xpos for data in names["datas"]],
        "w": [data.xquat for data in names["datas"]],
    }


def cameras(_):
    matrix = [[500, 0, 320], [0, 500, 240], [0, 0, 1]]
    return {"camera_from_hand": np.eye(4)[:3], "K": matrix, "coefficients": [0.1, 0, 0, 0, 0]}


def calibration(_):
    model = mujoco.MjModel.from_xml_path(str(ROOT / "examples" / "arm.xml"))
    q = np.random.default_rng(0).uniform(-0.6, 0.6, (6, model.nq))
    options = {"width": 320, "height": 240, "cameras": "front", "samples": 1}
    with mjcl.BatchRenderer(model, outputs=("rgb", "coverage"), **options) as renderer:
        return {"model": model, "q": q, "masks": renderer.render(qpos=q).coverage[:, 0]}


def gradients(names):
    import jax
    import torch

    model = names["model"]
    color = torch.full((2, model.nlight, 3), 0.5, requires_grad=True)
    pos = np.tile(model.cam_pos, (2, 1, 1))
    return {"jax": jax, "masks": 0, "pos": pos, "color": color, "loss": lambda x: x.sum()}


def lighting(_):
    cv2.imwrite("room.hdr", np.ones((8, 16, 3), np.float32))
    return {"quats": [[1, 0, 0, 0], [0, 0, 0, 1]]}


def randomisation(names):
    import jax
    from mujoco import mjx

    model = mujoco.MjModel.from_xml_path("robot.xml")
    model.geom_contype = model.geom_conaffinity = 0
    colors = np.tile(model.geom_rgba, (64, 1, 1))
    batched = mjx.put_model(model).tree_replace({"geom_rgba": colors})
    return {"jax": jax, "new_rgba": colors[:2], "batched_model": batched}


def training(names):
    import gymnasium
    import mujoco.rollout
    from dm_control import suite
    from mujoco.batch import Batch

    model = names["model"]
    size = mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS)
    rolling = {"nbatch": 2, "initial_state": np.zeros((2, size)), "control": np.zeros((2, 3, 0))}
    frames = names["r"].render(names["datas"])
    return rolling | {
        "gymnasium": gymnasium,
        "suite": suite,
        "batch": Batch(model, 2, 1),
        "frames": frames,
    }


def viewer(_):
    return {"mean_return": 1.0}


def distance_fields(_):
    return {"radii": [[0.05], [0.1]]}
