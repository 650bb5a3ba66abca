"""BRDFs, for `shader="sh"`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mjcl import brdf as kinds
from mjcl._arguments import c_path, describe, flag, number, one_or_more, real_array, vector
from mjcl._environment import Environments, copy_floats
from mjcl._handle import ModelHandle
from mjcl._library import CData, ffi, lib


class Callbacks:
    """Lets C call Python, and raises afterwards what went wrong there."""

    def __init__(self) -> None:
        self._kept: list[CData] = []
        self._failures: list[BaseException] = []

    def wrap(self, ctype: str, function: Callable[..., bool]) -> CData:
        def remember(_type: object, failure: BaseException, _traceback: object) -> None:
            self._failures.append(failure)

        self._kept.append(ffi.callback(ctype, function, error=False, onerror=remember))
        return self._kept[-1]

    def __enter__(self) -> "Callbacks":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._failures:
            raise self._failures[0] from None


def _color(name: str, value: object) -> list[float]:
    is_grey = real_array(name, value, np.float32).ndim == 0
    return [number(name, value)] * 3 if is_grey else vector(name, value, 3)


def _function_fields(brdf: kinds.Function, callbacks: Callbacks) -> dict[str, Any]:
    if not callable(brdf.function):
        raise TypeError(f"function is {describe(brdf.function)}; it must be callable")

    def evaluate(_context: CData, view: CData, lights: CData, count: int, out: CData) -> bool:
        result = brdf.function(copy_floats(view, 3), copy_floats(lights, count, 3))
        values = real_array("the BRDF's result", result, np.float32)
        if values.shape not in ((count,), (count, 3)):
            raise ValueError(
                f"the BRDF's result has shape {values.shape}; it must be ({count},) or ({count}, 3)"
            )
        target = np.frombuffer(ffi.buffer(out, 12 * count), np.float32)
        target.reshape(count, 3)[:] = values.reshape(count, -1)
        return True

    return {
        "kind": lib.MJCL_BRDF_FUNCTION,
        "function": callbacks.wrap("mjcl_brdf_function", evaluate),
        "is_anisotropic": not flag("isotropic", brdf.isotropic),
    }


def _brdf_fields(brdf: object, callbacks: Callbacks) -> dict[str, Any]:
    match brdf:
        case kinds.Lambert():
            return {"kind": lib.MJCL_BRDF_LAMBERT}
        case kinds.Phong(specular, exponent):
            return {
                "kind": lib.MJCL_BRDF_PHONG,
                "specular": _color("specular", specular),
                "exponent": [number("exponent", exponent), 0],
            }
        case kinds.AshikhminShirley(specular, along, across):
            return {
                "kind": lib.MJCL_BRDF_ASHIKHMIN_SHIRLEY,
                "specular": _color("specular", specular),
                "exponent": [number("along", along), number("across", across)],
            }
        case kinds.GGX():
            fields = {"kind": lib.MJCL_BRDF_GGX}
            for name, value in vars(brdf).items():
                if value is not None:
                    fields |= {name: number(name, value), f"has_{name}": True}
            return fields
        case kinds.Measured(path):
            return {"kind": lib.MJCL_BRDF_MERL, "path": ffi.new("char[]", c_path("path", path))}
        case kinds.Function():
            return _function_fields(brdf, callbacks)
    given = f"the class {brdf.__name__}" if isinstance(brdf, type) else describe(brdf)
    raise TypeError(
        f"brdf is {given}; it must be an instance of one of the classes of mjcl.brdf, "
        "such as mjcl.brdf.GGX()"
    )


class Materials(Environments):
    def set_brdf(
        self,
        material: str | int | None,
        brdf: kinds.BRDF | Sequence[kinds.BRDF],
        *,
        blend: ArrayLike | str | None = None,
        brush: ArrayLike | None = None,
        brush_around: bool = False,
        brush_angle: ArrayLike | None = None,
        repeat: ArrayLike = (1, 1),
    ) -> None:
        """Gives a material, or with None all that has no material, a BRDF from `mjcl.brdf`.

        Args:
            brdf: One, or up to eight that `blend` goes through.
            blend: A map (H, W) from 0 for the first to 1 for the last, or the name of one of the
                model's 2D textures, whose first channel is taken.
            brush: The direction of an anisotropic BRDF, in the geom's frame. Default: x.
            brush_around: Brushes in circles round that axis.
            brush_angle: A map (H, W) of radians by which the brush turns about the normal.
            repeat: How often the maps repeat along u and v; on an endless plane, per metre.
        """
        with Callbacks() as callbacks:
            layers = [_brdf_fields(layer, callbacks) for layer in one_or_more("brdf", brdf)]
            fields = {
                "layers": ffi.new("mjcl_brdf[]", layers),
                "layer_count": len(layers),
                "blend": _map_fields(
                    "blend", self._first_channel(blend) if isinstance(blend, str) else blend
                ),
                "brush": [0, 0, 0] if brush is None else vector("brush", brush, 3),
                "is_brushed_around": flag("brush_around", brush_around),
                "brush_rad": _map_fields("brush_angle", brush_angle),
                "map_repeat": vector("repeat", repeat, 2),
            }
            desc = ffi.new("mjcl_brdf_desc*", fields)
            self._light(lib.mjcl_lighting_set_brdf, self._material_key(material), desc)

    def _material_key(self, material: object) -> int:
        """As mjcl_material.id."""
        if material is None:
            return 0
        index = self._object_id("material", material)
        if isinstance(self._handle, ModelHandle) and index >= self._model.nmat:
            raise ValueError(f"material is {index}; the model has {self._model.nmat}")
        return 1 + index

    def _first_channel(self, texture: str) -> ArrayLike:
        model, index = self._model, self._object_id("texture", texture)
        if model.tex_type[index] != 0:
            raise ValueError(f"blend is {texture!r}, which is a cube; it must be a 2D texture")
        shape = model.tex_height[index], model.tex_width[index], model.tex_nchannel[index]
        texels = model.tex_data[model.tex_adr[index] :][: np.prod(shape)]
        return np.asarray(texels.reshape(shape)[..., 0] / 255)


def _map_fields(name: str, value: object) -> dict[str, Any]:
    if value is None:
        return {}
    values = real_array(name, value, np.float32)
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"{name} has shape {values.shape}; it must be (H, W)")
    height, width = values.shape
    return {"values": ffi.from_buffer("float[]", values), "width": width, "height": height}
