"""The backward pass."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, one_or_more, real_array
from mjcl._field_values import field_shape
from mjcl._frames import OUTPUTS, Frames
from mjcl._library import CData, call, ffi, lib, text
from mjcl._model_view import name_list
from mjcl._renderer_base import RendererBase
from mjcl._tape import DIFFERENTIABLE, Tape

Floats: TypeAlias = NDArray[np.float32]

# By the renderer's cameras: the member of mjcl_camera_gradient, and its shape.
VIEW_FIELDS = {
    "view_pos": ("pos", (3,)),
    "view_quat": ("quat", (4,)),
    "view_focal": ("focal_px", (2,)),
    "view_principal": ("shift_px", (2,)),
    "view_distortion": ("distortion", (8,)),
}
_MODEL_FIELDS = [text(name) for name in name_list(lib.mjcl_mujoco_gradient_names())]
_PART_METHOD = "_gradient_of_"


class Gradients(RendererBase):
    """An optional part adds a gradient by NAME with a method `_gradient_of_NAME`, which returns its
    mjcl_gradient_part and the shape for one environment."""

    def backward(
        self,
        frames: Frames,
        *,
        color: Any = None,
        depth: Any = None,
        coverage: Any = None,
        wrt: Iterable[str] | str = ("cam_pos", "cam_quat"),
    ) -> dict[str, Floats]:
        """The gradient of a loss by fields, for each environment, from that by its pictures.

        Args:
            frames: A render of this renderer. It keeps its poses and fields, whatever ran since.
            color, depth, coverage: The gradient by each of these outputs, in that output's shape.
                At least one is needed.
            wrt: Fields of the model, `xpos` and `xquat`, and more: docs/gradients.md lists them.

        Returns:
            For each name a float32 array (N, *the field's shape), as `set_fields` takes it.
        """
        tape = self._tape_of(frames)
        count = lib.mjcl_tape_env_count(tape.pointer)
        pixels = {
            name: ffi.from_buffer("float[]", self._join(frames, name, value, count))
            for name, value in zip(DIFFERENTIABLE, (color, depth, coverage), strict=True)
            if value is not None
        }
        names = self._checked_names(wrt)
        with self._handle.lock:
            self._handle.refresh()
            results: dict[str, Floats] = {}
            parts: list[dict[str, Any]] = [{}] * lib.MJCL_GRADIENT_PART_COUNT
            for name in names:
                if method := getattr(self, _PART_METHOD + name, None):
                    part, shape = method()
                    results[name] = np.zeros((count, *shape), np.float32)
                    parts[part] = {"values": floats(results[name]), "count": math.prod(shape)}
            request: dict[str, Any] = {"parts": parts}
            if views := [name for name in names if name in VIEW_FIELDS]:
                cameras = Rows("mjcl_camera_gradient", count, len(self._layout.sizes))
                request["cameras"] = cameras.pointer
            fields = [name for name in names if name not in results and name not in views]
            given = ffi.new("mjcl_pixel_gradients*", pixels)
            results |= self._field_gradients(tape, given, fields, request)
        results |= {name: cameras.column(*VIEW_FIELDS[name]) for name in views}
        return {name: results[name] for name in names}

    def _gradient_fields(self) -> list[str]:
        return _MODEL_FIELDS

    def _field_gradients(
        self, tape: Tape, pixels: CData, names: list[str], request: Mapping[str, Any]
    ) -> dict[str, Floats]:
        """Runs the pass for these fields, and for what `request` has of an mjcl_gradients."""
        count = lib.mjcl_tape_env_count(tape.pointer)
        results = {name: np.empty((count, *self._shape_of(name)), np.float32) for name in names}
        entries = [
            (ffi.new("char[]", name.encode()), floats(array), array.size)
            for name, array in results.items()
        ]
        fields = {"fields": ffi.new("mjcl_field_gradient[]", entries), "field_count": len(names)}
        gradients = ffi.new("mjcl_mujoco_gradients*", {**request, **fields})
        call(lib.mjcl_mujoco_backward, self._handle.pointer(), tape.pointer, pixels, gradients)
        return results

    def _shape_of(self, name: str) -> tuple[int, ...]:
        name = {"xpos": "body_pos", "xquat": "body_quat"}.get(name, name)
        if name in ("mesh_vert", "tex_data"):
            return tuple(getattr(self._model, name).shape)
        return field_shape(self._model, name)

    def _gradient_names(self) -> list[str]:
        parts = [name for name in dir(type(self)) if name.startswith(_PART_METHOD)]
        return [*self._gradient_fields(), *VIEW_FIELDS, *(p[len(_PART_METHOD) :] for p in parts)]

    def _checked_names(self, wrt: object) -> list[str]:
        names = one_or_more("wrt", wrt)
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"wrt holds {describe(name)}; it must hold names of fields")
            is_known = name in self._gradient_fields() or name in VIEW_FIELDS
            if not is_known and not hasattr(self, _PART_METHOD + name):
                raise ValueError(
                    f"wrt holds {name!r}, which has no gradient; those that have one are "
                    + ", ".join(self._gradient_names())
                )
        return list(dict.fromkeys(names))

    def _tape_of(self, frames: object) -> Tape:
        if not isinstance(frames, Frames):
            raise TypeError(f"frames is {describe(frames)}; it must be the mjcl.Frames of a render")
        if frames._tape is None:
            raise ValueError(
                "frames remembers no render; it must come from one in this process, with "
                '"color", "depth" or "coverage" in the outputs'
            )
        if frames._tape.owner is not self._layout:
            raise ValueError("frames was drawn by another renderer; it must come from this one")
        return frames._tape

    def _join(self, frames: Frames, name: str, value: Any, count: int) -> Floats:
        """The gradient by an output, in C's layout."""
        if getattr(frames, name) is None:
            raise ValueError(
                f'{name} is given, but frames has none; make the renderer with "{name}" in outputs'
            )
        sizes, pixel = self._layout.sizes, OUTPUTS[name][1]
        if len(set(sizes)) == 1:
            return _shaped(name, value, (count, len(sizes), *sizes[0], *pixel))
        if not isinstance(value, tuple | list) or len(value) != len(sizes):
            raise TypeError(
                f"{name} is {describe(value)}; it must be a tuple of {len(sizes)} arrays, "
                "since the cameras differ in size"
            )
        pictures = [
            _shaped(f"{name}[{i}]", value[i], (count, *size, *pixel))
            for i, size in enumerate(sizes)
        ]
        return np.concatenate([p.reshape(count, math.prod(p.shape[1:])) for p in pictures], axis=1)


class Rows:
    """An (environments, objects) array of a C struct that holds only floats."""

    def __init__(self, struct: str, count: int, width: int) -> None:
        self._struct = struct
        self._words = np.zeros((count, width, ffi.sizeof(struct) // 4), np.float32)
        self.pointer: CData = ffi.from_buffer(f"{struct}[]", self._words)

    def column(self, member: str, shape: tuple[int, ...]) -> Floats:
        first = ffi.offsetof(self._struct, member) // 4
        words = self._words[..., first : first + shape[0]] if shape else self._words[..., first]
        return words.copy()


def floats(array: Floats) -> CData:
    return ffi.from_buffer("float[]", array)


def _shaped(name: str, value: object, shape: tuple[int, ...]) -> Floats:
    array = real_array(name, value, np.float32)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}; it must be that of the frames, {shape}")
    return array
