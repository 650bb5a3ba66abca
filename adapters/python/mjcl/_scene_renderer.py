"""The BatchRenderer of an mjcl.Scene, which talks to the core without the MuJoCo adapter."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import describe, real_array, selection
from mjcl._batch_renderer import BatchRenderer
from mjcl._camera import Fields
from mjcl._frames import Frames
from mjcl._handle import Handle
from mjcl._library import CData, call, ffi, lib
from mjcl._options import device_desc
from mjcl._scene import WORLD_BODIES, Scene
from mjcl._scene_gradients import SCENE_FIELDS, scene_gradients
from mjcl._scene_tables import SceneTables, agreed_count
from mjcl._world_meshes import WorldMeshes, make_world_meshes

_INPUTS = ("xpos", "xquat", "envs", "time")


class SceneStates:
    """An mjcl_batch, with everything that it points to."""

    def __init__(
        self, tables: SceneTables, inputs: Mapping[str, object], usual_count: Callable[[], int]
    ) -> None:
        """`usual_count` says how many environments there are if no pose or field does."""
        xpos, xquat, envs, time = (inputs.get(name) for name in _INPUTS)
        given = {
            name: _poses(name, value, rest.shape[0] - WORLD_BODIES, rest.shape[1])
            for name, value, rest in (("xpos", xpos, tables.pos), ("xquat", xquat, tables.quat))
            if value is not None
        }
        counts = {name: len(array) for name, array in given.items()}
        if tables.row_count is not None:
            counts["the fields that are set"] = tables.row_count
        row_count = agreed_count(counts) if counts else usual_count()
        rows = np.arange(row_count) if envs is None else selection(envs, row_count)
        if rows.size and not 0 <= rows.min() <= rows.max() < row_count:
            raise ValueError(f"envs holds {rows.tolist()}; each must be from 0 to {row_count - 1}")

        self.frame_count = len(rows)
        fields: Fields = {"rows": ffi.from_buffer("uint32_t[]", rows.astype(np.uint32))}
        for name, field, rest in (
            ("xpos", "body_pos", tables.pos),
            ("xquat", "body_quat", tables.quat),
        ):
            poses = np.tile(rest, (len(rows), 1, 1))
            if name in given:
                poses[:, WORLD_BODIES:] = given[name][rows]
            fields[field] = ffi.from_buffer("float[]", poses)
        if time is not None:
            seconds = real_array("time", time, np.float32)
            if seconds.shape not in ((), (row_count,)) or not np.isfinite(seconds).all():
                raise ValueError(
                    f"time is {describe(time)}; it must be one finite number, or {row_count}"
                )
            fields["time"] = ffi.from_buffer("float[]", np.full(row_count, seconds)[rows])
        self._memory = fields | tables.own_pointers()
        self.pointer = ffi.new(
            "mjcl_batch*", self._memory | {"env_count": len(rows), "row_count": row_count}
        )


def _poses(name: str, value: object, object_count: int, width: int) -> NDArray[np.float32]:
    array = real_array(name, value, np.float32)
    if array.shape[1:] != (object_count, width):
        raise ValueError(
            f"{name} has shape {array.shape}; it must be (N, {object_count}, {width}): "
            "a row for each environment and object"
        )
    return array


class SceneRenderer(BatchRenderer):
    """What `BatchRenderer(scene)` makes."""

    def _open(
        self, model: Any, plain: Fields, device: Fields, objects: Mapping[str, object]
    ) -> None:
        scene: Scene = model
        if objects["scene_option"] is not None or plain["fog"]:
            name = "fog" if plain["fog"] else "scene_option"
            raise ValueError(f"{name} is given; it is for MuJoCo models, and not for an mjcl.Scene")
        self._tables = SceneTables(scene, plain, objects)
        self._is_lit_by_map = objects["shader"] == "sh"
        self._rotation_count = 0
        self._uniform_counts: dict[str, int] = {}
        memory: list[CData] = []
        created = ffi.new("mjcl_renderer**")
        desc = ffi.new("mjcl_device_desc*", device_desc(device, memory))
        call(lib.mjcl_renderer_create, desc, created)
        self._handle = Handle(created[0], lib.mjcl_renderer_destroy, created[0], None)
        self._tables.assets.upload(created[0])
        call(lib.mjcl_renderer_set_scene, created[0], self._tables.scene)

    def set_fields(self, *, envs: ArrayLike | None = None, **fields: ArrayLike | None) -> None:
        """Gives each environment its own values; None resets. docs/scenes.md lists the fields."""
        with self._handle.lock:
            self._handle.pointer()
            self._tables.set(fields, envs)

    def set_uniforms(self, **uniforms: ArrayLike | None) -> None:
        """As for a model. Without poses or fields, their rows say how many environments to draw."""
        super().set_uniforms(**uniforms)
        for name, value in uniforms.items():
            _, self._uniform_counts[name] = self._uniform_rows(name, value)

    def rotate_environment(self, quat: ArrayLike | None) -> None:
        """As for a model. Without poses or fields, N rotations draw N environments."""
        super().rotate_environment(quat)
        self._rotation_count = 0 if quat is None or np.ndim(quat) == 1 else np.shape(quat)[0]

    def set_background(self, images: ArrayLike | None, *, envs: ArrayLike | None = None) -> None:
        """Refuses: a scene's background is a colour."""
        raise TypeError("set_background is for MuJoCo models; give the mjcl.Scene a background")

    def _world_meshes(self, states: Any) -> WorldMeshes:
        core = self._handle.core()
        topology = ffi.new("mjcl_topology*")
        call(lib.mjcl_tessellate, core, ffi.NULL, topology)
        return make_world_meshes(topology, states, lib.mjcl_world_meshes, core)

    def _scene(self, *, reimport: bool = False) -> CData:
        self._handle.pointer()
        return self._tables.scene

    def _object_id(self, kind: str, name_or_id: object) -> int:
        return self._tables.object_id(kind, name_or_id)

    def _states(self, method: str, **inputs: Any) -> Any:
        for name, value in inputs.items():
            if value is not None and name not in _INPUTS:
                raise ValueError(
                    f"{method} was given {name}; the objects of an mjcl.Scene take xpos and xquat"
                )
        return SceneStates(self._tables, inputs, self._usual_count)

    def _usual_count(self) -> int:
        """That of the uniforms, lights or rotations. C refuses them if theirs differ."""
        lights = self.environment.shape[:-2] if self._is_lit_by_map else ()
        return max(1, self._rotation_count, *self._uniform_counts.values(), *lights)

    def _draw(self, pointer: CData, states: CData, target: CData, frames: Frames) -> None:
        call(lib.mjcl_render, pointer, states, target)

    def _shape_of(self, name: str) -> tuple[int, ...]:
        """Only assets ask: the gradients by a scene's fields come with their shapes."""
        count = sum(self._tables.assets.sizes(name))
        return (count // 3, 3) if name == "mesh_vert" else (count,)

    def _write_assets(self, name: str, values: NDArray[Any]) -> None:
        self._tables.assets.replace(self._handle.core(), name, values)

    def _gradient_fields(self) -> list[str]:
        return SCENE_FIELDS

    def _field_gradients(self, *arguments: Any) -> dict[str, NDArray[np.float32]]:
        return scene_gradients(self._handle.core(), self._tables, *arguments)

    @property
    def _model(self) -> NoReturn:
        raise TypeError("this needs a MuJoCo model, and the renderer was made from an mjcl.Scene")
