"""Turns values of a model's fields, a row for each environment, into what C takes."""

from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import as_array, describe, selection
from mjcl._library import CData, ffi, lib, text
from mjcl._model_view import c_array, locate_field, name_list, object_id, unwrap_model

# By their names in Python, where "_" stands for ".".
PATHS = {
    text(name).replace(".", "_"): text(name) for name in name_list(lib.mjcl_mujoco_field_names())
}
_C_NAMES = dict(zip(PATHS, name_list(lib.mjcl_mujoco_field_names()), strict=True))
# What the model lacks, or may lack: the size that counts the rows, and the shape of one.
_OWN_SHAPES = {
    "geom_scale": ("ngeom", (3,)),
    "geom_visible": ("ngeom", ()),
    "cam_distortion": ("ncam", (8,)),
}
_KIND_BY_ENDING = {"matid": "material", "texid": "texture", "targetbodyid": "body"}
_C_TYPES = frozenset(map(np.dtype, ("f4", "f8", "i4", "i8", "u1", "?")))


def model_fields(model: mujoco.MjModel) -> dict[str, NDArray[Any]]:
    """A copy of each field of a model that can differ between environments.

    `BatchRenderer.set_models` takes a list of these in place of models, which are far larger to
    send between processes.
    """
    model = unwrap_model(model)
    values = {name: getattr(*locate_field(model, path), None) for name, path in PATHS.items()}
    return {name: np.array(value) for name, value in values.items() if value is not None}


class Envs:
    """An mjcl_envs, for a call that is given `row_count` rows. None: it is given none."""

    def __init__(self, envs: object, row_count: int | None) -> None:
        self.pointer = ffi.new("mjcl_envs*")
        if envs is None:
            self.pointer.env_count = row_count or 0
            self.indices: Any = range(row_count or 0)
            return
        self.indices = selection(envs, None)
        if row_count not in (None, len(self.indices)):
            raise ValueError(
                f"envs selects {len(self.indices)} environments, and {row_count} rows are given; "
                "there must be a row for each"
            )
        if (mask := np.asarray(envs)).dtype == bool:
            self.pointer.env_count = len(mask)
        self._memory = ffi.from_buffer("int64_t[]", self.indices)
        self.pointer.selected = self._memory
        self.pointer.selected_count = len(self.indices)


class FieldValues:
    """A list of mjcl_array, with everything that it points to. A value of None resets a field."""

    def __init__(self, model: mujoco.MjModel, values: Mapping[str, object]) -> None:
        self.row_count: int | None = None
        self._arrays: dict[str, NDArray[Any]] = {}
        entries = []
        for name, value in values.items():
            shape = field_shape(model, name)
            if value is None:
                entries.append({"name": _C_NAMES[name]})
            else:
                entries.append(c_array(_C_NAMES[name], self._read(model, name, value, shape)))
        self.pointer: CData = ffi.new("mjcl_array[]", entries)

    def _read(
        self, model: mujoco.MjModel, name: str, value: object, shape: tuple[int, ...]
    ) -> NDArray[Any]:
        array = as_array(name, value)
        if array.ndim == 0 or array.shape[1:] != shape:
            raise ValueError(
                f"{name} has shape {array.shape}; it must be ({', '.join(map(str, ('N', *shape)))})"
                ": the model's field for each environment"
            )
        if self.row_count not in (None, len(array)):
            raise ValueError(
                f"{name} has {len(array)} rows and {next(iter(self._arrays))} has "
                f"{self.row_count}; each must have one for every environment"
            )
        self.row_count = len(array)
        if array.dtype not in _C_TYPES:
            array = _as_numbers(model, name, array)
        self._arrays[name] = array = np.require(array, requirements=("C", "A"))
        return array


def field_shape(model: mujoco.MjModel, name: str) -> tuple[int, ...]:
    if name in _OWN_SHAPES:
        size, row = _OWN_SHAPES[name]
        return (getattr(model, size), *row)
    if name not in PATHS:
        raise ValueError(_unknown_field(name))
    value = getattr(*locate_field(model, PATHS[name]), None)
    if value is None:
        raise ValueError(f"MuJoCo {mujoco.mj_versionString()} has no field {name}")
    return tuple(np.shape(value))


def _unknown_field(name: str) -> str:
    family = name.partition("_")[0] + "_"
    others = [other for other in PATHS if other.startswith(family)] or PATHS
    return (
        f"{name} is no field that can differ between environments; these are: {', '.join(others)}"
    )


def _as_numbers(model: mujoco.MjModel, name: str, array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind in "iu":
        return array.astype(np.int64)
    if array.dtype.kind in "UO" and name.endswith("id"):
        return _as_ids(model, name, array)
    if not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise TypeError(f"{name} is {describe(array)}; it must hold real numbers")
    with np.errstate(over="ignore"):
        return array.astype(np.float64)


def _as_ids(model: mujoco.MjModel, name: str, array: NDArray[Any]) -> NDArray[np.int64]:
    """Names become ids, and "" becomes -1."""
    ids = np.empty(array.shape, np.int64)
    for index, item in np.ndenumerate(array.astype(object)):
        is_terrain = (
            name == "geom_dataid" and model.geom_type[index[1]] == mujoco.mjtGeom.mjGEOM_HFIELD
        )
        kind = _KIND_BY_ENDING.get(name.partition("_")[2], "hfield" if is_terrain else "mesh")
        ids[index] = -1 if item in ("", -1) else object_id(model, kind, item)
    return ids
