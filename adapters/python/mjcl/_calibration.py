"""The cameras of a render, in OpenCV's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._library import CData, ffi, lib

_SCALAR_TYPES = {"float": np.float32, "uint32_t": np.uint32}
_PROJECTION_NAMES = np.array(
    [
        ffi.typeof("mjcl_projection").elements[value].removeprefix("MJCL_PROJECTION_").lower()
        for value in range(lib.MJCL_PROJECTION_COUNT)
    ]
)


def _numpy_type(ctype: CData) -> np.dtype[Any]:
    if ctype.kind == "struct":
        return np.dtype([(name, _numpy_type(f.type)) for name, f in ctype.fields], align=True)
    if ctype.kind == "array":
        return np.dtype((_numpy_type(ctype.item), ctype.length))
    return np.dtype(_SCALAR_TYPES[ctype.cname])


CALIBRATION_DTYPE = _numpy_type(ffi.typeof("mjcl_calibration"))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Each camera of each environment as it was when its frame was taken.

    The convention is OpenCV's: x right, y down, z forward, and pixel centres at whole numbers.

    Attributes:
        intrinsics: (N, ncam, 3, 3). An orthographic camera's fx and fy are pixels per metre.
        distortion: (N, ncam, 8). k1 k2 p1 p2 k3 k4 k5 k6; a fisheye's k1 to k4 come first.
        extrinsics: (N, ncam, 3, 4). [R | t], which takes world points to the camera's frame.
        near, far: (N, ncam). The clipping planes, in metres.
        projection: (N, ncam). "perspective", "orthographic" or "fisheye".
    """

    intrinsics: NDArray[np.float64]
    distortion: NDArray[np.float64]
    extrinsics: NDArray[np.float64]
    near: NDArray[np.float64]
    far: NDArray[np.float64]
    projection: NDArray[np.str_]


def read_calibration(structs: NDArray[np.void]) -> Calibration:
    def numbers(name: str, *shape: int) -> NDArray[np.float64]:
        return structs[name].astype(np.float64).reshape(*structs.shape, *shape)

    return Calibration(
        intrinsics=numbers("intrinsics", 3, 3),
        distortion=numbers("distortion", 8),
        extrinsics=numbers("camera_from_world", 3, 4),
        near=numbers("near_m"),
        far=numbers("far_m"),
        projection=_PROJECTION_NAMES[structs["projection"]],
    )
