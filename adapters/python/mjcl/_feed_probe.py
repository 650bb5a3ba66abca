"""Puts a probe on each environment of a vector environment, in whichever process it lives."""

import gc
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import mujoco

from mjcl._feed_reader import ModelReader, RowWriter
from mjcl._feed_table import Layout, Table
from mjcl._feed_task import Task, describe_task, find_simulation

_AGENT = "_mjcl_agent"

# Sets an attribute of each environment to its own value.
SetEach: TypeAlias = Callable[[str, list[Any]], object]
# Calls a method of each environment, by name and with arguments.
CallEach: TypeAlias = Callable[..., Sequence[Any]]


class Probe:
    """Writes an environment's rows of a table after each of its steps and resets."""

    def __init__(self, env: Any, table: Table, index: int) -> None:
        self._env, self._table, self._index = env, table, index
        self._writer = self._make_writer(*find_simulation(env))
        # Gymnasium-Robotics moves its goal markers only when it is about to render.
        self._show_goal = getattr(getattr(env, "unwrapped", env), "_render_callback", None)
        self._step, self._reset = env.step, env.reset
        self._writer.write_start()

    def hook(self) -> None:
        """Has the environment's `step` and `reset` run through the probe."""
        self._env.step, self._env.reset = self.step, self.reset

    def step(self, action: Any) -> Any:
        result = self._step(action)
        if self._show_goal:
            self._show_goal()
        self._writer.write_step()
        return result

    def reset(self, *arguments: Any, **keywords: Any) -> Any:
        self._writer.keep_final()
        result = self._reset(*arguments, **keywords)
        self.start_episode()
        return result

    def find_simulation(self) -> None:
        """A reset may have compiled a new model."""
        model, data = find_simulation(self._env)
        if model is not self._writer.model or data is not self._writer.data:
            self._writer = self._make_writer(model, data)

    def start_episode(self) -> None:
        self.find_simulation()
        if self._show_goal:
            self._show_goal()
        self._writer.write_start()

    def _make_writer(self, model: mujoco.MjModel, data: mujoco.MjData) -> RowWriter:
        reader = ModelReader(self._table.layout, model, self._index)
        return RowWriter(self._table, self._index, reader, data)


def probe_here(envs: Sequence[Any]) -> tuple[Task, Table, list[Probe]]:
    """For environments of this process."""
    task = describe_task(envs[0])
    table = Table(Layout(task.model), len(envs))
    return task, table, [Probe(env, table, index) for index, env in enumerate(envs)]


def probe_vector(vector: Any, set_each: SetEach, call_each: CallEach) -> tuple[Task, Table]:
    """Hooks the environments of a vector environment that has no wrapper around it."""
    if hasattr(vector, "envs"):
        task, table, probes = probe_here(vector.envs)
        for probe in probes:
            probe.hook()
        return task, table

    def run(function: Callable[..., Any], *arguments: object) -> Sequence[Any]:
        results = call_each(_AGENT, function, *arguments)
        for result in results:
            if isinstance(result, Exception):
                raise result
        return results

    count = vector.num_envs
    set_each(_AGENT, [_Agent(index) for index in range(count)])
    task = run(_describe_first)[0]
    layout = Layout(task.model)
    with tempfile.NamedTemporaryFile(prefix="mjcl-") as file:
        # Written out, since a full disk would otherwise be a SIGBUS in a worker.
        file.write(bytes(Table.size_bytes(layout, count)))
        file.flush()
        run(_hook, layout, count, file.name)
        return task, Table(layout, count, file.fileno())


def _describe_first(env: Any, index: int) -> Task | None:
    return describe_task(env) if index == 0 else None


def _hook(env: Any, index: int, layout: Layout, count: int, path: str) -> None:
    with Path(path).open("r+b") as file:
        Probe(env, Table(layout, count, file.fileno()), index).hook()


class _Agent:
    """An attribute of a worker's environment, which runs a function on that environment."""

    def __init__(self, index: int) -> None:
        self._index = index
        self._env: Any = None

    def __call__(self, function: Callable[..., Any], *arguments: object) -> Any:
        if self._env is None:
            # Workers offer no way to pass an environment to a function, so find what holds us:
            # the environment, or its __dict__.
            holders = gc.get_referrers(self)
            holders += gc.get_referrers(*(h for h in holders if isinstance(h, dict)))
            self._env = next(h for h in holders if getattr(h, "__dict__", {}).get(_AGENT) is self)
        try:
            return function(self._env, self._index, *arguments)
        except (TypeError, ValueError, OSError) as error:
            return error  # raising it here would end the worker
