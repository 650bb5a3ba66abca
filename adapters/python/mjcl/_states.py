"""Turns the inputs of a render into an mjcl_mujoco_states."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import mujoco
import numpy as np

from mjcl._arguments import check_env_count, describe, real_array, selection
from mjcl._library import CData, ffi

# Those of the arrays that C reads from an mjData, and of what it draws.
_SIZES = ("nq", "nbody", "nmocap", "ngeom", "nsite", "ntendon", "nwrap", "nflexvert")
_sizes_of = attrgetter(*_SIZES)
_model_of = attrgetter("model")
_address_of = attrgetter("_address")


class States:
    """An mjcl_mujoco_states, with everything that it points to. `method` is named in errors."""

    def __init__(
        self,
        method: str,
        model: mujoco.MjModel,
        *,
        datas: object,
        qpos: object,
        mocap_pos: object,
        mocap_quat: object,
        xpos: object,
        xquat: object,
        envs: object,
        time: object = None,
    ) -> None:
        self.pointer = ffi.new("mjcl_mujoco_states*")
        self._memory: list[object] = []
        _check_one_input(method, datas, qpos, xpos, xquat)
        if qpos is None and (mocap_pos is not None or mocap_quat is not None):
            given = "mocap_quat" if mocap_pos is None else "mocap_pos"
            raise ValueError(f"{given} is given without qpos, the only input that it goes with")

        if datas is not None:
            count = self._set_datas(model, datas)
        elif qpos is not None:
            count = self._set_array("qpos", qpos, np.float64, None, (model.nq,), "nq")
            for name, value, width in (("mocap_pos", mocap_pos, 3), ("mocap_quat", mocap_quat, 4)):
                if value is not None:
                    self._set_array(name, value, np.float64, count, (model.nmocap, width), "nmocap")
        else:
            count = self._set_array("xpos", xpos, np.float32, None, (model.nbody, 3), "nbody")
            self._set_array("xquat", xquat, np.float32, count, (model.nbody, 4), "nbody")
        self.pointer.env_count = count

        if time is not None:
            self._set_time(time, count)
        if envs is not None:
            selected = selection(envs, count)
            self.pointer.selected = self._keep(ffi.from_buffer("int64_t[]", selected))
            self.pointer.selected_count = count = len(selected)
        self.frame_count = count

    def envs(self) -> CData:
        """An mjcl_envs of those that are rendered."""
        own = self.pointer
        return ffi.new("mjcl_envs*", (own.env_count, own.selected, own.selected_count))

    def _keep(self, memory: CData) -> CData:
        self._memory.append(memory)
        return memory

    def _set_datas(self, model: mujoco.MjModel, value: object) -> int:
        # Our own list keeps them alive, should another thread empty the caller's meanwhile.
        datas = self._keep(list_of_datas(value))
        check_sizes(model, datas)
        addresses = self._keep(ffi.new("uintptr_t[]", list(map(_address_of, datas))))
        self.pointer.datas = ffi.cast("void**", addresses)
        return len(datas)

    def _set_time(self, value: object, count: int) -> None:
        array = real_array("time", value, np.float64)
        if array.shape not in ((), (count,)):
            raise ValueError(f"time has shape {array.shape}; it must be one number, or ({count},)")
        self.pointer.time = self._keep(ffi.from_buffer("double[]", np.full(count, array)))

    def _set_array(
        self,
        name: str,
        value: object,
        dtype: type[np.floating[Any]],
        count: int | None,
        row_shape: tuple[int, ...],
        size_name: str,
    ) -> int:
        """Sets a field to `count` rows, or to any number of them, and returns how many."""
        if isinstance(value, np.ndarray) and value.ndim:
            check_env_count(name, len(value))
        array = real_array(name, value, dtype)
        if array.shape[1:] != row_shape or count not in (None, len(array)):
            needed = ", ".join(map(str, ("N" if count is None else count, *row_shape)))
            raise ValueError(
                f"{name} has shape {array.shape}; it must be ({needed}): "
                f"a row for each environment, where {size_name} is {row_shape[0]}"
            )
        ctype = "double[]" if dtype is np.float64 else "float[]"
        setattr(self.pointer, name, self._keep(ffi.from_buffer(ctype, array)))
        return len(array)


def _check_one_input(method: str, datas: object, qpos: object, xpos: object, xquat: object) -> None:
    inputs = (("datas", datas), ("qpos", qpos), ("xpos", xpos), ("xquat", xquat))
    given = [name for name, value in inputs if value is not None]
    if given not in (["datas"], ["qpos"], ["xpos", "xquat"]):
        raise ValueError(
            f"{method} was given {' and '.join(given) or 'no states'}; "
            "it needs exactly one of datas, qpos, and xpos with xquat"
        )


def list_of_datas(value: object) -> list[mujoco.MjData]:
    if isinstance(value, np.ndarray) and value.dtype != object:
        raise TypeError(
            f"datas is {describe(value)}; it must be a mujoco.MjData or a sequence of them. "
            "Give arrays by name, as in qpos=..."
        )
    datas = list(value) if isinstance(value, Iterable) else [value]
    if set(map(type, datas)) <= {mujoco.MjData}:
        return datas

    datas = [getattr(data, "ptr", data) for data in datas]  # dm_control's wrappers
    for index, data in enumerate(datas):
        if not isinstance(data, mujoco.MjData):
            name = f"datas[{index}]" if isinstance(value, Iterable) else "datas"
            raise TypeError(f"{name} is {describe(data)}; it must be a mujoco.MjData")
    return datas


def check_sizes(model: mujoco.MjModel, datas: list[mujoco.MjData]) -> None:
    others = set(map(_model_of, datas)) - {model}
    if not others:
        return
    needed = _sizes_of(model)
    if set(map(_sizes_of, others)) == {needed}:
        return
    for index, data in enumerate(datas):
        for name, size, own_size in zip(_SIZES, _sizes_of(data.model), needed, strict=True):
            if size != own_size:
                raise ValueError(
                    f"datas[{index}] belongs to a model with {name} = {size}; it must have the "
                    f"sizes of the renderer's model, where {name} = {own_size}"
                )
