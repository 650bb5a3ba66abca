"""How the breadth benchmark gets plain frames through each interface.

Where an interface steps the physics too, a twin without pictures takes the same steps, and only the
difference counts.
"""

import copy
import re
import subprocess
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

import gymnasium
import mujoco
import mujoco.batch
import numpy as np
from callback_rate import Twins
from workload import Call, SetUp, Workload, from_c, seconds_of

import mjcl

_GYM_TASK = "Hopper-v5"


def from_qpos(work: Workload) -> Call:
    renderer, states = work.renderer(), work.states
    inputs = cycle(
        [{"qpos": states.qpos[i], "mocap_pos": states.mocap_pos[i]} for i in work.indices()]
    )
    return lambda: renderer.render(**next(inputs))


def from_datas(work: Workload) -> Call:
    renderer, datas = work.renderer(), work.datas()
    return lambda: renderer.render(next(datas))


def into_out(work: Workload) -> Call:
    renderer = work.renderer()
    return work.render_call(renderer, out=renderer.render(**next(work.poses())))


def stand_in(work: Workload) -> Call:
    model, datas = copy.copy(work.model), work.datas()
    model.vis.quality.offsamples = 0
    renderer = mjcl.Renderer(model, work.height, work.width, device=work.device)
    work.cleanup.enter_context(renderer)
    renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False

    def render() -> None:
        for data in next(datas):
            renderer.update_scene(data, work.scene.camera)
            renderer.render()

    return render


def _added_seconds(with_pixels: Call, without: Call) -> Call:
    return lambda: seconds_of(with_pixels) - seconds_of(without)


def sensor(work: Workload) -> Call:
    mjcl.register_plugin()
    spec = mujoco.MjSpec.from_file(work.scene.file)
    for material in spec.materials:
        material.reflectance = 0
    spec.activate_plugin("mjcl.camera")
    instance = spec.add_plugin(name="eye", plugin_name="mjcl.camera", active=True)
    settings = {"width": work.width, "height": work.height, "samples": 1, "device": work.device}
    instance.config = {key: str(value) for key, value in settings.items()}
    spec.add_sensor(
        type=mujoco.mjtSensor.mjSENS_PLUGIN,
        objtype=mujoco.mjtObj.mjOBJ_CAMERA,
        objname=work.model.camera(work.scene.camera).name,
    ).plugin = instance

    def stepper(model: mujoco.MjModel) -> Call:
        datas = [mujoco.MjData(model) for _ in range(work.env_count)]
        for data, index in zip(datas, work.indices()[0], strict=True):
            work.states.pose(model, data, index)
        return lambda: [mujoco.mj_step(model, data) for data in datas]

    return _added_seconds(stepper(spec.compile()), stepper(work.model))


def callback(work: Workload) -> Call:
    twins = Twins(work.scene, work.env_count)
    work.renderer().attach(twins.hooked, lambda frames: None)
    return lambda: float(np.diff(twins.step(1))[0])


def command_line(work: Workload) -> Call:
    folder = work.cleanup.enter_context(tempfile.TemporaryDirectory())
    path = Path(folder, "model.mjb")
    mujoco.mj_saveModel(work.model, str(path))
    command = ["mjcl", "bench", path, "--envs", str(work.env_count), "--steps", "5"]
    command += ["--size", f"{work.width}x{work.height}", "--camera", str(work.scene.camera)]
    report = subprocess.check_output([*command, "--device", work.device], text=True)
    # The program times itself, after its own warm-up.
    seconds = work.env_count / float(re.search(r"^plain +(\d+) frames", report, re.M)[1])
    return lambda: seconds


def _feed(work: Workload, module: str, simulations: object) -> object:
    feed = getattr(mjcl, module).PixelObservation(
        simulations, camera=work.scene.camera, **work.plain
    )
    work.cleanup.callback(feed.close)
    return feed


def _stepped_feed(work: Workload, module: str, make: Call, action_size: int) -> Call:
    def stepper(envs: object) -> Call:
        random = np.random.default_rng(0)
        envs.reset()
        return lambda: envs.step(random.uniform(-1, 1, (work.env_count, action_size)))

    return _added_seconds(stepper(_feed(work, module, make())), stepper(make()))


def gymnasium_feed(work: Workload) -> Call:
    make = partial(gymnasium.make_vec, _GYM_TASK, work.env_count, "sync")
    return _stepped_feed(work, "gym", make, work.model.nu)


def sb3_feed(work: Workload) -> Call:
    from stable_baselines3.common.vec_env import DummyVecEnv  # takes seconds

    make = partial(DummyVecEnv, [partial(gymnasium.make, _GYM_TASK)] * work.env_count)
    return _stepped_feed(work, "sb3", make, work.model.nu)


def dm_control_feed(work: Workload) -> Call:
    from dm_control import suite  # takes seconds

    class Walkers(list):
        def __init__(self) -> None:
            seeds = range(work.env_count)
            super().__init__(suite.load("walker", "walk", {"random": seed}) for seed in seeds)

        def reset(self) -> list:
            return [env.reset() for env in self]

        def step(self, actions: np.ndarray) -> list:
            return [env.step(action) for env, action in zip(self, actions, strict=True)]

    return _stepped_feed(work, "dm_control", Walkers, work.model.nu)


def batch_feed(work: Workload) -> Call:
    batch = mujoco.batch.Batch(work.model, work.env_count)
    feed, indices = _feed(work, "batch", batch), cycle(work.indices())

    def observe() -> float:
        batch.bind("qpos")[:] = work.states.qpos[next(indices)]
        return seconds_of(feed.observe)

    return observe


def rollout_feed(work: Workload) -> Call:
    model = work.model
    size = mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS)
    padding = ((0, 0), (1, size - 1 - model.nq))
    states = cycle([np.pad(work.states.qpos[chosen], padding) for chosen in work.indices()])
    feed = _feed(work, "rollout", [model] * work.env_count)
    return lambda: feed.observe(next(states))


# Each one's set-up, the scene that it takes, and the batches that are timed.
INTERFACES: dict[str, tuple[SetUp, str, tuple[int, ...]]] = {
    "C": (from_c, "walker", (1, 16, 1024, 16384)),
    "Python, qpos": (from_qpos, "walker", (1, 16, 1024, 16384)),
    "Python, MjData": (from_datas, "walker", (1, 16, 1024)),
    "Python, out=": (into_out, "walker", (1, 1024)),
    "mjcl.Renderer": (stand_in, "walker", (1, 16)),
    "plugin sensor": (sensor, "walker", (1, 16)),
    "render callback": (callback, "walker", (1, 16, 1024)),
    "command line": (command_line, "walker", (16, 1024)),
    "Gymnasium feed": (gymnasium_feed, "gym_hopper", (1, 16, 128)),
    "Stable-Baselines3 feed": (sb3_feed, "gym_hopper", (16,)),
    "dm_control feed": (dm_control_feed, "walker", (16,)),
    "mujoco.batch feed": (batch_feed, "walker", (16, 1024)),
    "mujoco.rollout feed": (rollout_feed, "walker", (16, 1024)),
}
