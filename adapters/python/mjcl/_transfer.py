"""Precomputed radiance transfer, for `shader="sh"`."""

import sys
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import c_path, choice, distance, flag, integer, real_array
from mjcl._environment import Path, copy_floats
from mjcl._library import CData, ffi, lib
from mjcl._materials import Callbacks, Materials

Mode: TypeAlias = Literal["free", "fixed_light", "fixed_view"]

_GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)
_LIGHTS = ("unshadowed", "shadowed", "interreflected")
_MODES = ("free", "fixed_light", "fixed_view")
_BAR_WIDTH = 30


def _draw_bar(share: float) -> None:
    bar = "#" * int(share * _BAR_WIDTH)
    end = "\n" if share >= 1 else ""
    print(f"\rbaking [{bar:<{_BAR_WIDTH}}] {share:4.0%}", end=end, file=sys.stderr, flush=True)


def _grid_side(neighbourhood: object) -> int:
    if isinstance(neighbourhood, bool):
        return int(lib.MJCL_DEFAULT_GRID_SIDE) if neighbourhood else 0
    return integer("neighbourhood", neighbourhood, 4, lib.MJCL_MAX_GRID_SIDE)


class Transfers(Materials):
    def bake_transfer(
        self,
        geom: str | int,
        kind: Literal["diffuse", "glossy"] = "diffuse",
        light: Literal["unshadowed", "shadowed", "interreflected"] = "shadowed",
        *,
        bounces: int | None = None,
        directions: int = 1024,
        neighbourhood: bool | int = False,
        reach: float | None = None,
        progress: bool | Callable[[float], object] | None = None,
    ) -> None:
        """Bakes how a geom shadows itself and what is near it, with the environment's bands.

        Args:
            kind: "diffuse" shadows the Lambertian part of a mesh, and "glossy" all of its BRDF.
            light: "interreflected" bounces it with the colour and the BRDF that the geom has now.
            bounces: With interreflection. Default: 3.
            directions: Rays over the whole sphere, from each point.
            neighbourhood: Bakes a grid round the geom too, through which it shades other geoms.
                True is 16 nodes a side.
            reach: Of that grid beyond the geom's box, in metres.
            progress: True draws a bar on stderr, and a function gets the share that is done.
                Default: a bar if stderr is a terminal.
        """
        fields: dict[str, Any] = {
            "is_glossy": choice("kind", kind, ("diffuse", "glossy")) == "glossy",
            "light": getattr(lib, f"MJCL_TRANSFER_{choice('light', light, _LIGHTS).upper()}"),
            "bounces": 0 if bounces is None else integer("bounces", bounces, 1),
            "directions": integer("directions", directions, 1),
            "grid_side": _grid_side(neighbourhood),
            "reach_m": 0 if reach is None else distance("reach", reach),
        }
        if progress is None:
            progress = sys.stderr is not None and sys.stderr.isatty()

        def report(_context: CData, share: float) -> bool:
            if callable(progress):
                progress(share)
            elif flag("progress", progress):
                _draw_bar(share)
            return True

        # There is a callback even without a bar, since that is where Ctrl-C gets its turn.
        with Callbacks() as callbacks:
            fields["progress"] = callbacks.wrap("mjcl_progress", report)
            self._on_geom(lib.mjcl_transfer_bake, geom, ffi.new("mjcl_transfer_desc*", fields))

    def set_transfer_mode(self, geom: str | int, mode: Mode) -> None:
        """Says what stays the same between renders, as a geom with glossy transfer sees it.

        That changes only the cost: the pictures are right whatever moves.
        """
        value = getattr(lib, f"MJCL_TRANSFER_{choice('mode', mode, _MODES).upper()}")
        self._on_geom(lib.mjcl_transfer_set_mode, geom, value)

    def save_transfer(self, geom: str | int, path: Path) -> None:
        """Writes a geom's bake to a file, whole or not at all."""
        self._on_geom(lib.mjcl_transfer_save, geom, c_path("path", path))

    def load_transfer(self, geom: str | int, path: Path) -> None:
        """Gives a geom a saved bake. One that is damaged, or of another mesh, is refused."""
        self._on_geom(lib.mjcl_transfer_load, geom, c_path("path", path))

    def remove_transfer(self, geom: str | int) -> None:
        """Lights the geom without its bake again."""
        self._on_geom(lib.mjcl_transfer_remove, geom)

    def transfer_vertices(self, geom: str | int) -> NDArray[np.float32]:
        """The (V, 3) points, just off a mesh's vertices in its geom's frame, that were baked."""
        with self._handle.lock:
            info = self._transfer_info(geom)
            if not info.vertex_count:
                return np.empty((0, 3), np.float32)
            return copy_floats(info.positions, info.vertex_count, 3)

    def apply_transfer(self, geom: str | int, lights: ArrayLike) -> NDArray[np.float32]:
        """Takes (N, bands**2, 3) lights, in the geom's frame, through all vertices in one product.

        Returns:
            For diffuse transfer a white surface's radiance, (N, V, 3). For glossy transfer the
            light that arrives, (N, V, bands**2, 3).
        """
        values = real_array("lights", lights, np.float32)
        with self._handle.lock:
            info = self._transfer_info(geom)
            terms = info.bands**2
            if values.shape[1:] != (terms, 3):
                raise ValueError(f"lights has shape {values.shape}; it must be (N, {terms}, 3)")
            rows = (info.vertex_count, terms) if info.is_glossy else (info.vertex_count,)
            out = np.empty((*rows, len(values), 3), np.float32)
            arrays = ffi.from_buffer("float[]", values), ffi.from_buffer("float[]", out)
            self._on_geom(lib.mjcl_transfer_apply, geom, arrays[0], len(values), arrays[1])
        return np.moveaxis(out, -2, 0)

    def _transfer_info(self, geom: str | int) -> CData:
        info = ffi.new("mjcl_transfer_info*")
        self._on_geom(lib.mjcl_transfer_describe, geom, info)
        return info

    def _on_geom(self, function: Callable[..., int], geom: str | int, *arguments: object) -> None:
        self._light(function, (self._object_id("geom", geom), _GEOM), *arguments)
