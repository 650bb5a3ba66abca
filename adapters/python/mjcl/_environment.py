"""Environment maps, for `shader="sh"`."""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import c_path, choice, describe, flag, integer, number, real_array, vector
from mjcl._handle import ModelHandle
from mjcl._library import CData, call, ffi, lib
from mjcl._renderer_base import RendererBase
from mjcl._scene import WORLD_BODIES

Path: TypeAlias = str | os.PathLike[str]
Kind: TypeAlias = Literal["equirectangular", "cube", "coefficients"]

# The shape of one environment's.
_SHAPES = {
    "equirectangular": ("H", "W", 3),
    "cube": (6, "S", "S", 3),
    "coefficients": ("bands**2", 3),
}


def copy_floats(pointer: CData, *shape: int) -> NDArray[np.float32]:
    buffer = ffi.buffer(pointer, 4 * math.prod(shape))
    return np.frombuffer(buffer, np.float32).reshape(shape).copy()


def read_radiance(path: Path) -> NDArray[np.float32]:
    """The linear radiance (H, W, 3) in an HDR, EXR or PNG file. A PNG is decoded from sRGB."""
    picture = ffi.new("mjcl_radiance_picture*")
    call(lib.mjcl_radiance_picture_read, c_path("path", path), picture)
    try:
        return copy_floats(picture.values, picture.height, picture.width, 3)
    finally:
        lib.mjcl_radiance_picture_free(picture)


def rotate_harmonics(coefficients: ArrayLike, quat: ArrayLike) -> NDArray[np.float32]:
    """The coefficients (bands**2, 3) of a light that is turned by a quaternion."""
    turned = real_array("coefficients", coefficients, np.float32).copy()
    if turned.shape[1:] != (3,):
        raise ValueError(f"coefficients has shape {turned.shape}; it must be (bands**2, 3)")
    values = ffi.from_buffer("float[]", turned)
    call(lib.mjcl_harmonics_rotate, _bands_of(len(turned)), vector("quat", quat, 4), values, values)
    return turned


def _bands_of(term_count: int) -> int:
    if term_count == 0 or math.isqrt(term_count) ** 2 != term_count:
        raise ValueError(f"there are {term_count} coefficients; there must be bands**2 of them")
    return math.isqrt(term_count)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _read_maps(image: Any, kind: str | None) -> NDArray[np.float32]:
    if _is_path(image):
        picture = read_radiance(image)
        height, width, _ = picture.shape
        if kind == "coefficients" or (kind == "cube" and height != 6 * width):
            raise ValueError(
                f"{image} is a picture of {width} x {height}, and kind is {kind!r}; a file holds "
                "an equirectangular map, or a cube as six squares, one above the other"
            )
        return picture.reshape(6, width, width, 3) if kind == "cube" else picture
    if isinstance(image, list | tuple) and image and all(map(_is_path, image)):
        pictures = [_read_maps(path, kind) for path in image]
        if len({picture.shape for picture in pictures}) > 1:
            sizes = [picture.shape for picture in pictures]
            raise ValueError(f"the files have the shapes {sizes}; they must all have one")
        return np.stack(pictures)
    if getattr(image, "dtype", None) == np.uint8:
        raise TypeError(
            f"image is {describe(image)}; it must be linear radiance, so decode it to floats, or "
            "give the path of its file"
        )
    return real_array("image", image, np.float32)


def _likely_kind(shape: tuple[int, ...]) -> str:
    # Those counts of coefficients that hardly any map has as its width.
    if len(shape) == 3 and shape[1] in (9, 25, 36, 49, 81, 100) and shape[1] != 2 * shape[0]:
        raise ValueError(
            f"image has shape {shape}, as a map and as N lights' coefficients could; say which "
            'with kind="equirectangular" or kind="coefficients"'
        )
    if len(shape) >= 4 and shape[-4] == 6 and shape[-3] == shape[-2]:
        raise ValueError(
            f"image has shape {shape}, as a cube and as six maps could; say which with "
            'kind="cube" or kind="equirectangular"'
        )
    if len(shape) >= 3 and shape[-1] == 3 and shape[-3] == 6 * shape[-2]:
        raise ValueError(
            f"image is {shape[-2]} x {shape[-3]}, as six squares one above the other are; say "
            'what it is with kind="cube" or kind="equirectangular"'
        )
    if len(shape) == 2 and shape[1] != 3:
        raise ValueError(
            f"image has shape {shape}; it must be a map (H, W, 3), also if it is grey, or "
            "coefficients (bands**2, 3)"
        )
    return "coefficients" if len(shape) == 2 else "equirectangular"


def _describe_maps(image: object, kind: str | None, bands: int | None) -> dict[str, Any]:
    """The fields of an mjcl_environment."""
    if isinstance(image, str) and image == "skybox":
        if kind not in (None, "cube"):
            raise ValueError(f"kind is {kind!r}, but the skybox is a cube")
        return {"kind": lib.MJCL_ENVIRONMENT_SKY, "bands": bands or 0}
    maps = _read_maps(image, kind)
    kind = kind or _likely_kind(maps.shape)
    wanted = _SHAPES[kind]
    own = maps.shape[-len(wanted) :]
    if (
        maps.ndim - len(wanted) not in (0, 1)
        or maps.size == 0
        or any(
            isinstance(want, int) and want != side for want, side in zip(wanted, own, strict=True)
        )
        or (kind == "cube" and own[1] != own[2])
    ):
        sides = ", ".join(map(str, wanted))
        raise ValueError(
            f"image has shape {maps.shape}; as {kind} it must be ({sides}) or (N, {sides})"
        )
    fields = {
        "kind": getattr(lib, f"MJCL_ENVIRONMENT_{kind.upper()}"),
        "values": ffi.from_buffer("float[]", maps),
        "count": len(maps) if maps.ndim > len(wanted) else 0,
    }
    if kind != "coefficients":
        return fields | {"bands": bands or 0, "width": own[-2], "height": math.prod(own[:-2])}
    if bands not in (None, _bands_of(own[0])):
        raise ValueError(f"bands is {bands}, but there are {own[0]} coefficients")
    return fields | {"bands": _bands_of(own[0])}


class Environments(RendererBase):
    def set_environment(
        self,
        image: ArrayLike | Path | Sequence[Path],
        bands: int | None = None,
        *,
        kind: Kind | None = None,
        window: bool = False,
        background: bool = False,
    ) -> None:
        """Lights all environments by one map, or with a leading axis of N each by its own.

        Args:
            image: Linear radiance; or the path of an HDR, EXR or PNG file, or N of them; or
                "skybox", for the model's own.
            bands: From 2 to 10. Default: 5, or as many as the coefficients have.
            kind: "equirectangular" (H, W, 3), with row 0 at +z and the middle column at +x;
                "cube" (6, S, S, 3), with a skybox's faces; or "coefficients" (bands**2, 3).
                Default: the last for two axes, else the first.
            window: Damps the higher bands, against ringing.
            background: Shows the map in place of the sky.
        """
        fields = _describe_maps(
            image,
            None if kind is None else choice("kind", kind, _SHAPES),
            None
            if bands is None
            else integer("bands", bands, lib.MJCL_MIN_BANDS, lib.MJCL_MAX_BANDS),
        )
        fields["is_windowed"] = flag("window", window)
        fields["is_background"] = flag("background", background)
        self._light(lib.mjcl_lighting_set_environment, ffi.new("mjcl_environment*", fields))

    def rotate_environment(self, quat: ArrayLike | None) -> None:
        """Sets how the map is turned in the world: (4,) for all, (N, 4) for each, or None."""
        if quat is None:
            self._light(lib.mjcl_lighting_set_rotation, ffi.NULL, 0)
            return
        quats = real_array("quat", quat, np.float32)
        if quats.ndim not in (1, 2) or quats.shape[-1] != 4 or quats.size == 0:
            raise ValueError(f"quat has shape {quats.shape}; it must be (4,) or (N, 4)")
        count = len(quats) if quats.ndim == 2 else 0
        self._light(lib.mjcl_lighting_set_rotation, ffi.from_buffer("float[]", quats), count)

    def sample_environment(
        self, body: str | int | None, pos: ArrayLike = (0, 0, 0), *, near: float = 0.01
    ) -> None:
        """Lights each render by what a 6x16x16 cube sees of its own scene; None ends that.

        Args:
            body, pos: The cube is at the body's position plus `pos`, along the world's axes.
            near: What is closer than this, in metres, is left out.
        """
        probe = ffi.NULL
        if body is not None:
            fields = [self._body_index(body), vector("pos", pos, 3), number("near", near)]
            probe = ffi.new("mjcl_light_probe*", fields)
        self._light(lib.mjcl_lighting_set_probe, probe)

    def set_exposure(self, exposure: float) -> None:
        """Sets what radiance is multiplied by on its way to `rgb`."""
        self._light(lib.mjcl_lighting_set_exposure, number("exposure", exposure))

    @property
    def environment(self) -> NDArray[np.float32]:
        """The coefficients as they were set or projected: (bands**2, 3), or (N, bands**2, 3)."""
        light = ffi.new("mjcl_light_coefficients*")
        with self._handle.lock:
            self._light(lib.mjcl_lighting_coefficients, light)
            leading = (light.count,) if light.count else ()
            return copy_floats(light.values, *leading, light.bands**2, 3)

    def _gradient_of_environment(self) -> tuple[int, tuple[int, ...]]:
        return lib.MJCL_GRADIENT_HARMONICS, self.environment.shape[-2:]

    def _body_index(self, body: object) -> int:
        """Among the core's bodies, where those of an mjcl.Scene come after the world's."""
        is_model = isinstance(self._handle, ModelHandle)
        return self._object_id("body", body) + (0 if is_model else WORLD_BODIES)

    def _light(self, function: Callable[..., int], *arguments: object) -> None:
        with self._handle.lock:
            call(function, self._core(), *arguments)
