"""A model, a batch and a picture size, with the states and the renderers to time them."""

import ctypes
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle
from typing import Any

import mujoco
import numpy as np
from contenders import LOOKS
from native import load_module, pointer
from scenes import Scene, States, rollout

import mjcl

# Does the work once. If only a part of that counts, it returns the part's seconds.
Call = Callable[[], object]

_STATE_COUNT = 512


@cache
def _prepare(scene: Scene) -> tuple[mujoco.MjModel, States, list[np.ndarray]]:
    model = scene.load()
    states = rollout(model, _STATE_COUNT)
    return model, states, states.gather(model, "xpos", "xquat")


@dataclass(frozen=True)
class Workload:
    scene: Scene
    env_count: int
    width: int = 84
    height: int = 84
    device: str = "auto"
    # Closes what a timing has opened.
    cleanup: ExitStack = field(default_factory=ExitStack, compare=False)

    @property
    def model(self) -> mujoco.MjModel:
        """Shared: copy it before an edit."""
        return _prepare(self.scene)[0]

    @property
    def states(self) -> States:
        return _prepare(self.scene)[1]

    @property
    def pixel_count(self) -> int:
        return self.env_count * self.width * self.height

    @property
    def plain(self) -> dict[str, Any]:
        return {"width": self.width, "height": self.height, "device": self.device} | LOOKS["plain"]

    def indices(self) -> list[np.ndarray]:
        """Into the states, for some calls in turn. Large batches repeat states, far apart."""
        calls = range(2 if self.env_count > 16 else 8)
        return [(37 * np.arange(self.env_count) + 201 * call) % _STATE_COUNT for call in calls]

    def poses(self) -> Iterator[dict[str, np.ndarray]]:
        xpos, xquat = _prepare(self.scene)[2]
        return cycle([{"xpos": xpos[chosen], "xquat": xquat[chosen]} for chosen in self.indices()])

    def datas(self) -> Iterator[list[mujoco.MjData]]:
        indices = self.indices()
        posed = {index: mujoco.MjData(self.model) for index in np.unique(indices)}
        for index, data in posed.items():
            self.states.pose(self.model, data, index)
        return cycle([[posed[index] for index in chosen] for chosen in indices])

    def renderer(self, model: mujoco.MjModel | None = None, **options: Any) -> mjcl.BatchRenderer:
        options = {"cameras": [self.scene.camera]} | self.plain | options
        return self.cleanup.enter_context(mjcl.BatchRenderer(model or self.model, **options))

    def render_call(self, renderer: mjcl.BatchRenderer, **options: Any) -> Call:
        poses = self.poses()
        return lambda: renderer.render(**next(poses), **options)


SetUp = Callable[[Workload], Call]


def with_options(**options: Any) -> SetUp:
    """The plain frame, but for these options of BatchRenderer."""
    return lambda work: work.render_call(work.renderer(**options))


plain_frame = with_options()
default_look = with_options(samples=None, reflections=True)


def from_c(work: Workload) -> Call:
    module = load_module("c_caller", "caller_create")
    module.caller_render.restype = ctypes.c_bool
    model = ctypes.c_void_p(work.model._address)
    settings = (work.scene.camera, work.width, work.height, work.device.encode())
    renderer = ctypes.c_void_p(module.caller_create(model, *settings))
    if not renderer:
        raise RuntimeError("the C caller has no renderer")
    work.cleanup.callback(module.caller_destroy, renderer)
    rgb = np.empty((work.pixel_count, 3), np.uint8)
    poses = work.poses()

    def render() -> None:
        arrays = (*next(poses).values(), rgb)
        if not module.caller_render(renderer, work.env_count, *map(pointer, arrays)):
            raise RuntimeError("the C caller could not render")

    return render


def seconds_of(call: Call) -> float:
    began = time.perf_counter()
    result = call()
    return result if isinstance(result, float) else time.perf_counter() - began


def time_in_turns(trials: list[tuple[Workload, SetUp]], seconds: float) -> list[float]:
    """Each one's median seconds, after a first call. Taking turns cancels changes in the load."""
    with ExitStack() as stack:
        calls = []
        for work, set_up in trials:
            stack.enter_context(work.cleanup)
            calls.append(set_up(work))
            calls[-1]()
        rounds, began = [], time.perf_counter()
        # Two rounds must do for the slowest calls.
        while (spent := time.perf_counter() - began) < seconds or len(rounds) < (
            3 if spent < 10 * seconds else 2
        ):
            rounds.append([seconds_of(call) for call in calls])
    return [statistics.median(column) for column in zip(*rounds, strict=True)]
