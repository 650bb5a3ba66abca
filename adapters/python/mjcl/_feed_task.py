"""Finds the simulation inside an environment, and the view that its own `render` would give."""

from dataclasses import dataclass, field
from typing import Any

import mujoco
import numpy as np


@dataclass(frozen=True)
class Task:
    """What the renderer's process needs to know of an environment. It can be pickled."""

    model: mujoco.MjModel
    steps_per_s: float | None = None
    camera_id: int = -1
    free_camera: dict[str, Any] | None = None  # Gymnasium's default_camera_config
    visual_flags: dict[int, bool] = field(default_factory=dict)

    def camera(self) -> int | mujoco.MjvCamera:
        if self.camera_id >= 0 or self.free_camera is None:
            return self.camera_id
        # Gymnasium aims at the geoms as they are at its first render. That depends on the seed,
        # and a policy needs the same view in every run.
        data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, data)
        camera = mujoco.MjvCamera()
        camera.lookat = np.median(data.geom_xpos, axis=0)
        camera.distance = self.model.stat.extent
        for name, value in self.free_camera.items():
            setattr(camera, name, value)
        camera.type = mujoco.mjtCamera.mjCAMERA_FREE
        return camera

    def scene_option(self) -> mujoco.MjvOption | None:
        if not self.visual_flags:
            return None
        option = mujoco.MjvOption()
        for flag, value in self.visual_flags.items():
            option.flags[flag] = value
        return option


def find_simulation(env: Any) -> tuple[mujoco.MjModel, mujoco.MjData]:
    core = getattr(env, "unwrapped", env)
    holder = getattr(core, "physics", core)  # dm_control's, with `ptr` in each
    model, data = (getattr(holder, name, None) for name in ("model", "data"))
    model, data = getattr(model, "ptr", model), getattr(data, "ptr", data)
    if not isinstance(model, mujoco.MjModel) or not isinstance(data, mujoco.MjData):
        raise TypeError(
            f"the environment is a {type(core).__name__}; it must be a MuJoCo task, with an "
            "MjModel in `model` and an MjData in `data`, or with dm_control's `physics`"
        )
    return model, data


def describe_task(env: Any) -> Task:
    model, _ = find_simulation(env)
    core = getattr(env, "unwrapped", env)
    if hasattr(core, "control_timestep"):
        steps_per_s = 1 / core.control_timestep()
    else:
        steps_per_s = getattr(core, "metadata", {}).get("render_fps")
    # Gymnasium-Robotics' mazes and kitchen hold the environment that renders.
    for holder in (core, *vars(core).values()):
        if (viewer := getattr(holder, "mujoco_renderer", None)) is not None:
            camera, flags = viewer.default_cam_config or {}, getattr(viewer, "_vopt", {})
            return Task(model, steps_per_s, viewer.camera_id, camera, flags)
    return Task(model, steps_per_s)
