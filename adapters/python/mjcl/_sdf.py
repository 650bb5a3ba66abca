"""The methods of BatchRenderer for distance fields, terrain, volumes and noise."""

import math
import numbers
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import as_array, c_string, describe, integer, real_array
from mjcl._handle import ModelHandle
from mjcl._library import call, ffi, lib
from mjcl._renderer_base import RendererBase

_GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)
# An mjcl_noise.
_NOISE = np.dtype(
    [("colors", "f4", (2, 3)), ("seed", "u4"), ("scale", "f4"), ("octaves", "u4"), ("gain", "f4")]
)


class DistanceFields(RendererBase):
    def set_sdf(
        self,
        geom: str | int,
        source: str | ArrayLike | None,
        *,
        params: ArrayLike | None = None,
        helpers: str | None = None,
        slope: float | None = 1.0,
        steps: int | None = None,
    ) -> None:
        """Fills a box geom with the solid that a signed distance function gives.

        Only new source builds a program, so call it again to change the params.

        Args:
            geom: The box, by name or id.
            source: The body of an OpenCL C function that returns a float, negative inside. It sees
                `float3 p` in the box's frame, `float3 size`, `float time` and `params`. Or an
                (X, Y, Z) array of samples from corner to corner. None makes it a plain box again.
            params: (K,) floats for all environments, or (N, K).
            helpers: OpenCL C that goes before the function.
            slope: The most that the value changes per metre. None, if that is not known, takes
                fixed steps.
            steps: The shortest step is the box's diagonal over this. Default: 512, or 128 fixed.
        """
        kind = lib.MJCL_SDF_LEVEL if slope is None else lib.MJCL_SDF_DISTANCE
        self._fill(kind, geom, source, params, helpers, slope, steps)

    def set_terrain(
        self,
        geom: str | int,
        source: str | ArrayLike | None,
        *,
        params: ArrayLike | None = None,
        helpers: str | None = None,
        slope: float | None = None,
        steps: int | None = None,
    ) -> None:
        """As `set_sdf`, with the ground's z over p.x and p.y, or an (X, Y) array of those."""
        self._fill(lib.MJCL_SDF_HEIGHT, geom, source, params, helpers, slope, steps)

    def set_volume(
        self,
        geom: str | int,
        source: str | ArrayLike | None,
        *,
        params: ArrayLike | None = None,
        helpers: str | None = None,
        steps: int | None = None,
    ) -> None:
        """As `set_sdf`, with smoke's extinction per metre, in 64 steps unless you say otherwise.

        The smoke has the geom's colour, and the geom's alpha scales its density.
        """
        self._fill(lib.MJCL_SDF_DENSITY, geom, source, params, helpers, None, steps)

    def set_noise(
        self,
        material: str | int,
        colors: ArrayLike | None = ((0, 0, 0), (1, 1, 1)),
        *,
        seed: ArrayLike = 0,
        scale: ArrayLike = 0.1,
        octaves: ArrayLike = 3,
        gain: ArrayLike = 0.5,
    ) -> None:
        """Puts fractal simplex noise in place of a material's texture.

        Each argument may have a leading axis of N, for a value in each environment.

        Args:
            material: By name or id.
            colors: (2, 3), the two ends of the blend, from 0 to 1. None takes the noise off.
            seed: From 0 to 2**32 - 1.
            scale: The size of the largest features, in metres.
            octaves: Layers of noise, each at half the scale of the last.
            gain: A layer's weight over the last one's.
        """
        material_id = self._object_id("material", material)
        if isinstance(self._handle, ModelHandle) and material_id >= self._model.nmat:
            raise ValueError(f"material is {material_id}; the model has {self._model.nmat}")
        noises, row_count = ffi.NULL, 0
        if colors is not None:
            rows = _noise_rows(
                colors=real_array("colors", colors, np.float32),
                seed=_whole_numbers("seed", seed, 0, 2**32 - 1),
                scale=_positive_numbers("scale", scale),
                octaves=_whole_numbers("octaves", octaves, 1, lib.MJCL_MAX_NOISE_OCTAVES),
                gain=_positive_numbers("gain", gain),
            )
            noises = ffi.from_buffer("mjcl_noise[]", rows.reshape(-1))
            row_count = len(rows) if rows.ndim else 0
        with self._handle.lock:
            call(lib.mjcl_renderer_set_noise, self._core(), material_id + 1, noises, row_count)

    def _fill(
        self,
        kind: int,
        geom: str | int,
        source: str | ArrayLike | None,
        params: ArrayLike | None,
        helpers: str | None,
        slope: float | None,
        steps: int | None,
    ) -> None:
        fields: dict[str, Any] = {"kind": kind}
        if isinstance(source, str):
            fields["source"] = ffi.new("char[]", c_string("source", source))
        elif source is not None:
            fields |= _grid_fields(source, 2 if kind == lib.MJCL_SDF_HEIGHT else 3)
        if params is not None:
            fields |= _params_fields(params)
        if helpers is not None:
            fields["helpers"] = ffi.new("char[]", c_string("helpers", helpers))
        if slope is not None:
            if not isinstance(slope, numbers.Real):
                raise TypeError(f"slope is {describe(slope)}; it must be a number or None")
            fields["slope"] = float(_positive_numbers("slope", slope))
        if steps is not None:
            fields["steps"] = integer("steps", steps, 1)
        sdf = ffi.NULL if source is None else ffi.new("mjcl_sdf*", fields)
        geom_id = self._object_id("geom", geom)
        with self._handle.lock:
            call(lib.mjcl_renderer_set_sdf, self._core(), geom_id, _GEOM, sdf)


def _grid_fields(source: ArrayLike, axis_count: int) -> dict[str, Any]:
    grid = real_array("source", source, np.float32)
    if grid.ndim != axis_count or grid.size == 0:
        raise ValueError(
            f"source is {describe(grid)}; it must be OpenCL C, or samples along {axis_count} axes"
        )
    return {"grid": ffi.from_buffer("float[]", grid), "grid_size": (*grid.shape, 1)[:3]}


def _params_fields(params: ArrayLike) -> dict[str, Any]:
    values = real_array("params", params, np.float32)
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(f"params is {describe(values)}; it must be (K,) or (N, K), and not empty")
    return {
        "params": ffi.from_buffer("float[]", values),
        "param_count": values.shape[-1],
        "row_count": len(values) if values.ndim == 2 else 0,
    }


def _whole_numbers(name: str, value: ArrayLike, lowest: int, highest: int) -> NDArray[Any]:
    array = as_array(name, value)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} is {describe(value)}; it must hold integers")
    if np.any(array < lowest) or np.any(array > highest):
        raise ValueError(f"{name} is {describe(value)}; it must be from {lowest} to {highest}")
    return array


def _positive_numbers(name: str, value: ArrayLike) -> NDArray[Any]:
    """C would take a 0 for its default."""
    array = real_array(name, value, np.float32)
    if not np.all((array > 0) & (array < math.inf)):
        raise ValueError(f"{name} is {describe(value)}; it must be positive and finite")
    return array


def _noise_rows(**fields: NDArray[Any]) -> NDArray[np.void]:
    """(N,), or a single one without axes if no field has an N."""
    leading: tuple[int, ...] = ()
    for name, array in fields.items():
        one = _NOISE[name].shape
        if array.shape == one:
            continue
        leading = leading or array.shape[:1]
        if array.shape != (*leading, *one) or array.size == 0:
            each = ", ".join(map(str, (*(leading if array.ndim > len(one) else ("N",)), *one)))
            raise ValueError(
                f"{name} is {describe(array)}; it must be {one or 'a number'} or ({each})"
            )
    rows = np.empty(leading, _NOISE)
    for name, array in fields.items():
        rows[name] = array
    return rows
