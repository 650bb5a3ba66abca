"""What each environment has of its own: fields, a model, a background."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from mjcl._arguments import as_array, describe, selection
from mjcl._field_values import Envs, FieldValues
from mjcl._library import call, ffi, lib
from mjcl._own_models import OwnModels, batched_fields, stack_fields
from mjcl._renderer_base import RendererBase


class OwnFields(RendererBase):
    """An environment shows the renderer's model, its own model over that, its fields over both.

    All that is given is copied. Until it is reset, each render must have as many environments.
    """

    def set_fields(self, *, envs: ArrayLike | None = None, **fields: ArrayLike | None) -> None:
        """Gives each environment its own values of the model's fields, as if compiled with them.

        Args:
            envs: Indices or a mask. Only these are set, and each field has a row for each of them.
            fields: Each (N, *the model field's shape), or None to reset it. Beside MuJoCo's there
                are `geom_scale` (N, ngeom, 3), which stretches meshes, and `geom_visible`
                (N, ngeom). Names may stand for ids.
        """
        self._set_values(lib.mjcl_mujoco_set_fields, fields, envs)

    def set_models(self, models: Any, *, envs: ArrayLike | None = None) -> None:
        """Has each environment show its own model as it is now. Call it again after edits.

        Args:
            models: MjModels that differ from the renderer's only in fields, or what
                `mjcl.model_fields` gives for each; a mapping from fields to (N, ...) arrays; or an
                MJX model or Brax system with batched fields. None resets.
            envs: Indices or a mask. Only these are set, and there is a model for each of them.
        """
        if isinstance(models, Mapping):
            values = models
        elif hasattr(models, "tree_replace"):
            count = None if envs is None else len(selection(envs, None))
            values = batched_fields(self._own_models.view, models, count)
        elif models is None:
            return self._set_located_models(None, envs)
        elif isinstance(models, Iterable) and not isinstance(models, str):
            rows = list(models)
            if not rows or not isinstance(rows[0], Mapping):
                return self._set_located_models(rows, envs)
            values = stack_fields(rows)
        else:
            raise TypeError(
                f"models is {describe(models)}; it must be a list with an MjModel for each "
                "environment, or a batched MJX model"
            )
        return self._set_values(lib.mjcl_mujoco_set_model_fields, values, envs)

    def set_background(self, images: ArrayLike | None, *, envs: ArrayLike | None = None) -> None:
        """Shows pictures behind the scene, in place of the sky. For a video, call it at each step.

        Args:
            images: uint8 (N, H, W, 3), (N, ncam, H, W, 3), or (H, W, 3) for all environments alike.
                Each is stretched over its camera's picture. None resets.
            envs: Indices or a mask. Only these are set, and there is a picture for each of them.
        """
        if images is None:
            return self._set_backgrounds(Envs(envs, None), ffi.NULL)
        array = as_array("images", images)
        if array.dtype != np.uint8:
            raise TypeError(f"images is {describe(array)}; it must be of uint8, from 0 to 255")
        camera_count = len(self._layout.sizes)
        if array.ndim < 3 or array.shape[-1] != 3 or array.shape[1:-3] not in ((), (camera_count,)):
            raise ValueError(
                f"images has shape {array.shape}; it must be (H, W, 3), (N, H, W, 3) or "
                f"(N, {camera_count}, H, W, 3), with a picture for each camera"
            )
        if array.ndim == 3 and envs is not None:
            array = np.broadcast_to(array, (len(selection(envs, None)), *array.shape))
        pixels = ffi.from_buffer("uint8_t[]", np.ascontiguousarray(array))
        height, width, _ = array.shape[-3:]
        backgrounds = ffi.new("mjcl_backgrounds*", (pixels, width, height, array.ndim == 5))
        return self._set_backgrounds(
            Envs(envs, len(array)) if array.ndim > 3 else None, backgrounds
        )

    @cached_property
    def _own_models(self) -> OwnModels:
        return OwnModels(self._model)

    def _set_values(self, setter: Any, fields: Mapping[str, object], envs: object) -> None:
        values = FieldValues(self._model, fields)
        chosen = Envs(envs, values.row_count)
        with self._handle.lock:
            call(setter, self._handle.pointer(), chosen.pointer, values.pointer, len(fields))

    def _set_located_models(self, models: list[mujoco.MjModel] | None, envs: object) -> None:
        chosen = Envs(envs, None if models is None else len(models))
        with self._handle.lock:
            pointer = self._handle.refresh()
            located = self._own_models.locate(pointer, models or [])
            rows = ffi.new("mjcl_located_model[]", [model.read() for model in located])
            given = ffi.NULL if models is None else rows
            call(lib.mjcl_mujoco_set_located_models, pointer, chosen.pointer, given)
            if envs is None:
                self._own_models.by_env.clear()
            self._own_models.by_env.update(zip(chosen.indices, located, strict=False))

    def _set_backgrounds(self, envs: Envs | None, backgrounds: Any) -> None:
        chosen = ffi.NULL if envs is None else envs.pointer
        with self._handle.lock:
            call(lib.mjcl_mujoco_set_background, self._handle.refresh(), chosen, backgrounds)
