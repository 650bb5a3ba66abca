"""Reads the environments' own models: MjModels, copies of their fields, or MJX's batched model."""

from collections.abc import Mapping, Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe
from mjcl._field_values import PATHS
from mjcl._library import CData, call, ffi, lib
from mjcl._model_view import ModelView


class LocatedModel:
    """A model that was found to differ from the renderer's only in fields."""

    def __init__(self, renderer: CData, model: mujoco.MjModel, engine: CData) -> None:
        view = ModelView(model, engine)
        self.model = model
        self.pointer = ffi.new("mjcl_located_model*")
        call(lib.mjcl_mujoco_locate_model, renderer, view.pointer, self.pointer)
        self._scalars = [view.scalars[path] for path in PATHS.values() if path in view.scalars]

    def read(self) -> CData:
        for copy, owner, attribute in self._scalars:
            copy[0] = getattr(owner, attribute)
        return self.pointer[0]


class OwnModels:
    """Remembers each environment's model, so that giving it again costs little."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.view = ModelView(model)
        self.by_env: dict[int, LocatedModel] = {}

    def locate(self, renderer: CData, models: Sequence[Any]) -> list[LocatedModel]:
        known = {id(located.model): located for located in self.by_env.values()}
        result = []
        for index, given in enumerate(models):
            model = given if id(given) in known else getattr(given, "ptr", given)
            if id(model) not in known:
                if not isinstance(model, mujoco.MjModel):
                    raise TypeError(f"models[{index}] is {describe(given)}; it must be an MjModel")
                try:
                    known[id(model)] = LocatedModel(renderer, model, self.view.pointer.engine)
                except ValueError as error:
                    raise ValueError(f"models[{index}] cannot be drawn: {error}") from None
            result.append(known[id(model)])
        return result


def stack_fields(rows: Sequence[Any]) -> dict[str, Any]:
    """From a mapping for each environment to one of them all."""
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping) or row.keys() != rows[0].keys():
            raise TypeError(f"models[{index}] must be a mapping with the fields of models[0]")
    return {name: [row[name] for row in rows] for name in rows[0]}


def batched_fields(view: ModelView, batched: Any, count: int | None) -> dict[str, Any]:
    """The fields of an MJX model or a Brax system. None for those that are the renderer's."""
    view.refresh()
    values: dict[str, Any] = {name: None for name, path in PATHS.items() if path in view.arrays}
    shared = {}
    for path, own in view.arrays.items():
        value = _read_path(batched, path)
        name = path.replace(".", "_")
        if value is None or own.size == 0:
            continue
        shape = () if path in view.scalars else own.shape
        is_batched = value.size != own.size or value.shape == (1, *shape)
        if name not in PATHS:
            if is_batched and value.ndim > len(shape) and (value != value[:1]).any():
                raise ValueError(
                    f"models.{path} is batched, but cannot differ between environments"
                )
        elif is_batched and (value.ndim <= len(shape) or value.size != len(value) * own.size):
            raise ValueError(
                f"models.{path} has shape {value.shape}; it must be the {shape} of the renderer's "
                "model, with or without a leading axis"
            )
        elif is_batched:
            values[name] = value.reshape(len(value), *shape)
            count = len(value)
        elif not np.array_equal(value.ravel(), own.ravel().astype(value.dtype)):
            shared[name] = value.reshape(shape)
    for name, row in shared.items():
        if count is None:
            raise ValueError(
                f"models.{name} differs from the renderer's model, and no field that shows is "
                "batched; make that edit in the renderer's model"
            )
        values[name] = np.broadcast_to(row, (count, *row.shape))
    return values


def _read_path(batched: Any, path: str) -> NDArray[Any] | None:
    value = batched
    for part in path.split("."):
        # MJX warns of the fields that its __getattr__ finds elsewhere.
        value = getattr(value, "__dict__", {}).get(part)
    return np.asarray(value) if hasattr(value, "shape") else None
