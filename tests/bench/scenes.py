"""Real models to time and compare on, read from their published packages, and their states."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import generated
import mujoco
import numpy as np
from numpy.typing import NDArray

FREE_CAMERA = -1

_EPISODE_S = 2.0
_CONTROL_PERIOD_S = 0.05
_START_SPEED = 0.1
_MOCAP_REACH_M = 0.1

# MuJoCo 3.3 has only the second, which does more.
_update_poses = getattr(mujoco, "mj_fwdKinematics", mujoco.mj_fwdPosition)


@dataclass(frozen=True)
class Scene:
    name: str
    package: str
    path: str  # inside the package
    camera: int = 0
    size_px: int = 128
    group: str = "further"
    edit: Callable[[mujoco.MjSpec], None] | None = None

    @property
    def file(self) -> str:
        # Importing these packages takes seconds, and some start OpenGL or register plugins.
        spec = importlib.util.find_spec(self.package)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"the scene {self.name} needs the package {self.package}")
        return str(Path(spec.origin).parent / self.path)

    def load(self) -> mujoco.MjModel:
        # Their deprecated attributes are not ours to mend, and MuJoCo would start a log file.
        handler = mujoco.get_mju_user_warning()
        mujoco.set_mju_user_warning(lambda message: None)
        try:
            if self.edit is None:
                return mujoco.MjModel.from_xml_path(self.file)
            spec = mujoco.MjSpec.from_file(self.file)
            self.edit(spec)
            return spec.compile()
        finally:
            mujoco.set_mju_user_warning(handler)


def _dm_control(path: str) -> tuple[str, str]:
    return "dm_control", f"{path}.xml"


def _gymnasium(name: str) -> tuple[str, str]:
    return "gymnasium", f"envs/mujoco/assets/{name}.xml"


def _robotics(path: str) -> tuple[str, str]:
    return "gymnasium_robotics", f"envs/assets/{path}.xml"


def _warp(path: str) -> tuple[str, str]:
    return "mujoco_warp", f"test_data/{path}.xml"


BENCHMARK_SCENES = (
    Scene("cartpole", *_dm_control("suite/cartpole"), 0, 64, "primitives"),
    Scene("cheetah", *_dm_control("suite/cheetah"), 0, 84, "primitives"),
    Scene("humanoid", *_dm_control("suite/humanoid"), 1, 84, "primitives"),
    Scene("ant", *_gymnasium("ant"), 0, 84, "primitives"),
    Scene("primitives", *_warp("primitives"), 0, 64, "primitives"),
    Scene("fetch", *_robotics("fetch/pick_and_place"), 3, 128, "meshes"),
    Scene("aloha_pot", *_warp("aloha_pot/scene"), 0, 128, "meshes"),
)

FURTHER_SCENES = (
    Scene("acrobot", *_dm_control("suite/acrobot")),
    Scene("ball_in_cup", *_dm_control("suite/ball_in_cup")),
    Scene("dog", *_dm_control("suite/dog"), 1),
    Scene("finger", *_dm_control("suite/finger")),
    Scene("fish", *_dm_control("suite/fish")),
    Scene("humanoid_cmu", *_dm_control("suite/humanoid_CMU"), 1),
    Scene("manipulator", *_dm_control("suite/manipulator")),
    Scene("quadruped", *_dm_control("suite/quadruped"), 2),
    Scene("reacher", *_dm_control("suite/reacher")),
    Scene("stacker", *_dm_control("suite/stacker")),
    Scene("walker", *_dm_control("suite/walker")),
    Scene("jaco_arm", *_dm_control("third_party/kinova/jaco_arm"), FREE_CAMERA),
    Scene("gym_half_cheetah", *_gymnasium("half_cheetah")),
    Scene("gym_hopper", *_gymnasium("hopper")),
    Scene("gym_humanoid", *_gymnasium("humanoid")),
    Scene("gym_pusher", *_gymnasium("pusher_v5"), FREE_CAMERA),
    Scene("gym_swimmer", *_gymnasium("swimmer")),
    Scene("shadow_hand", *_robotics("hand/manipulate_block"), FREE_CAMERA),
    Scene("adroit_door", *_robotics("adroit_hand/adroit_door")),
    Scene("adroit_hammer", *_robotics("adroit_hand/adroit_hammer")),
    Scene("kitchen", *_robotics("kitchen_franka/kitchen_assets/kitchen_env_model"), FREE_CAMERA),
    Scene("height_field", *_warp("hfield/hfield"), FREE_CAMERA),
    Scene("flex_floppy", *_warp("flex/floppy"), FREE_CAMERA),
    Scene("flex_rope", *_warp("flex/rope"), FREE_CAMERA),
    Scene("flex_mixed", *_warp("flex/multiflex"), FREE_CAMERA),
    Scene("tendon_finger", *_warp("tendon/capstan_finger"), FREE_CAMERA),
    Scene("tendon_sites", *_warp("tendon/site"), FREE_CAMERA),
    Scene("slider_crank", *_warp("actuation/slidercrank"), FREE_CAMERA),
    Scene("sdf_nut_bolt", *_warp("collision_sdf/nutbolt"), FREE_CAMERA),
    Scene("sdf_cow", *_warp("collision_sdf/cow"), FREE_CAMERA),
    Scene("sky_checker", *_warp("skybox/checker")),
    Scene("sky_gradient", *_warp("skybox/gradient")),
    Scene("mug", *_warp("mug/mug")),
    Scene("warp_humanoid", *_warp("humanoid/humanoid"), 1),
    Scene("mujoco_testdata", "mujoco", "testdata/model.xml", FREE_CAMERA),
)


def mesh_humanoid(triangle_count: int) -> Scene:
    edit = partial(generated.clad_in_meshes, triangle_count=triangle_count)
    return Scene(f"triangles_{triangle_count}", *_warp("humanoid/humanoid"), 1, 128, "meshes", edit)


def clutter(geom_count: int) -> Scene:
    edit = partial(generated.replace_with_clutter, geom_count=geom_count)
    return Scene(f"geoms_{geom_count}", *_warp("humanoid/humanoid"), 0, 128, "primitives", edit)


LARGE_SCENES = (
    Scene("panda", "gym_hil", "assets/scene.xml", group="meshes"),
    mesh_humanoid(1_000_000),
    clutter(5_000),
)

# What a command line may name: one scene, or a set of them.
SCENE_SETS: dict[str, tuple[Scene, ...]] = {
    "benchmark": BENCHMARK_SCENES,
    "further": FURTHER_SCENES,
    "large": LARGE_SCENES,
    **{scene.name: (scene,) for scene in BENCHMARK_SCENES + FURTHER_SCENES + LARGE_SCENES},
}


def scenes_named(names: list[str]) -> list[Scene]:
    return [scene for name in names for scene in SCENE_SETS[name]]


@dataclass(frozen=True)
class States:
    qpos: NDArray[np.float64]  # (count, nq)
    mocap_pos: NDArray[np.float64]  # (count, nmocap, 3)

    def __len__(self) -> int:
        return len(self.qpos)

    def pose(self, model: mujoco.MjModel, data: mujoco.MjData, index: int) -> None:
        """Puts `data` in one of the states, with everything that a renderer reads up to date."""
        data.qpos = self.qpos[index]
        data.mocap_pos = self.mocap_pos[index]
        _update_poses(model, data)

    def gather(self, model: mujoco.MjModel, *fields: str) -> list[NDArray[np.float32]]:
        """Each of these fields of mjData, stacked over the states."""
        data = mujoco.MjData(model)
        stacks = [np.empty((len(self), *getattr(data, f).shape), np.float32) for f in fields]
        for index in range(len(self)):
            self.pose(model, data, index)
            for field, stack in zip(fields, stacks, strict=True):
                stack[index] = getattr(data, field)
        return stacks


def rollout(model: mujoco.MjModel, count: int, seed: int = 0) -> States:
    """`count` different states under random controls, spread over one episode or more."""
    random = np.random.default_rng(seed)
    episode_steps = round(_EPISODE_S / model.opt.timestep)
    control_steps = max(1, round(_CONTROL_PERIOD_S / model.opt.timestep))
    stride = max(1, episode_steps // count)
    low, high = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, (-1, 1)).T

    data = mujoco.MjData(model)
    mocap_home = data.mocap_pos.copy()
    states = States(np.empty((count, model.nq)), np.empty((count, model.nmocap, 3)))
    for step in range(count * stride):
        if step % episode_steps == 0:
            mujoco.mj_resetData(model, data)
            if model.nu == 0:  # nothing else would make its episodes differ
                data.qvel = random.normal(0, _START_SPEED, model.nv)
        if step % control_steps == 0:
            data.ctrl = random.uniform(low, high)
            # Arms such as Fetch's are driven through a mocap body.
            reach = random.uniform(-_MOCAP_REACH_M, _MOCAP_REACH_M, mocap_home.shape)
            data.mocap_pos = mocap_home + reach
        mujoco.mj_step(model, data)
        states.qpos[step // stride] = data.qpos
        states.mocap_pos[step // stride] = data.mocap_pos
    return states
