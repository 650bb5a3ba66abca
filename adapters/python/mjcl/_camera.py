"""Cameras as the caller gives them, and as C takes them."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl import _arguments
from mjcl._library import lib

_DEFAULT_FREE_CAMERA = -1
_WORLD_BODY = 0
_FREE = int(mujoco.mjtCamera.mjCAMERA_FREE)
_TRACKING = int(mujoco.mjtCamera.mjCAMERA_TRACKING)
_FIXED = int(mujoco.mjtCamera.mjCAMERA_FIXED)

# Some fields of a C struct, by name. Those left out are zero.
Fields: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class CameraInfo:
    """A camera's picture size in pixels, and its clipping planes in metres."""

    width: int
    height: int
    near: float
    far: float


class Camera:
    """A camera with settings of its own, for `BatchRenderer(cameras=...)`.

    Args:
        source: The name or id of one of the model's cameras, or an MjvCamera. With neither this
            nor `pose`, the model's default free camera.
        width, height: In pixels. Default: the renderer's.
        near, far: The clipping planes, in metres. Default: the model's.
        matrix: OpenCV's (3, 3) camera matrix, for this camera's picture size.
        distortion: With `matrix`, OpenCV's k1 k2 p1 p2 [k3 [k4 k5 k6]], in any shape.
        fisheye: With `matrix`, the lens is cv2.fisheye's, and `distortion` is k1 to k4.
        pose: In place of `source`, OpenCV's (3, 4) or (4, 4) extrinsics [R | t], which take points
            from the frame of `body` to the camera's (x right, y down, z forward).
        body: With `pose`, the name or id of the body that carries the camera. Default: the world.
    """

    def __init__(
        self,
        source: str | int | mujoco.MjvCamera | None = None,
        *,
        width: int | None = None,
        height: int | None = None,
        near: float | None = None,
        far: float | None = None,
        matrix: ArrayLike | None = None,
        distortion: ArrayLike | None = None,
        fisheye: bool = False,
        pose: ArrayLike | None = None,
        body: str | int | None = None,
    ) -> None:
        self._movable = source if isinstance(source, mujoco.MjvCamera) else None
        self._fields = _placement(source, pose, body) | _lens(matrix, distortion, fisheye)
        if width is not None:
            self._fields["width_px"] = picture_side("width", width)
        if height is not None:
            self._fields["height_px"] = picture_side("height", height)
        if near is not None:
            self._fields["near_m"] = _arguments.distance("near", near)
        if far is not None:
            self._fields["far_m"] = _arguments.distance("far", far)


CameraLike: TypeAlias = str | int | mujoco.MjvCamera | Camera


def as_camera(name: str, value: object) -> Camera:
    if isinstance(value, Camera):
        return value
    if isinstance(value, str | mujoco.MjvCamera) or _arguments.is_integer(value):
        return Camera(value)
    raise TypeError(
        f"{name} is {_arguments.describe(value)}; "
        "it must be a name, an id, a mujoco.MjvCamera or an mjcl.Camera"
    )


def is_movable(camera: Camera) -> bool:
    """Whether the caller can change the camera between renders."""
    return camera._movable is not None


def camera_fields(camera: Camera) -> Fields:
    """The mjcl_mujoco_camera, as the camera is now."""
    if camera._movable is None:
        return camera._fields
    return camera._fields | _read_mjv_camera(camera._movable)


def picture_side(name: str, value: object) -> int:
    return _arguments.integer(name, value, 1, lib.MJCL_MAX_SIDE_PX)


def reference_fields(name: str, value: object, lowest_id: int = 0) -> Fields:
    """The `name` or the `id` of a struct that takes either."""
    reference = _arguments.name_or_id(name, value, lowest_id)
    return {"name" if isinstance(reference, str) else "id": reference}


def _read_mjv_camera(camera: mujoco.MjvCamera) -> Fields:
    kind = int(camera.type)
    if kind == _FIXED:
        camera_id = _arguments.integer("MjvCamera.fixedcamid", camera.fixedcamid, 0)
        return {"source": lib.MJCL_CAMERA_MODEL, "id": camera_id}
    orbit = {
        "lookat": camera.lookat.tolist(),
        "distance": camera.distance,
        "azimuth_deg": camera.azimuth,
        "elevation_deg": camera.elevation,
        "orthographic": bool(camera.orthographic),
    }
    if kind == _FREE:
        return orbit | {"source": lib.MJCL_CAMERA_FREE}
    if kind == _TRACKING:
        body_id = _arguments.integer("MjvCamera.trackbodyid", camera.trackbodyid, 0)
        return orbit | {"source": lib.MJCL_CAMERA_TRACKING, "id": body_id}
    raise ValueError(
        f"MjvCamera.type is {kind}; it must be mjCAMERA_FREE, mjCAMERA_TRACKING or mjCAMERA_FIXED. "
        "To place a camera yourself, use mjcl.Camera(pose=...)"
    )


def _placement(source: object, pose: object, body: object) -> Fields:
    if pose is None:
        if body is not None:
            raise ValueError(f"body is {_arguments.describe(body)}, but it needs a pose")
        if isinstance(source, mujoco.MjvCamera):
            return {}
        source = _DEFAULT_FREE_CAMERA if source is None else source
        camera = reference_fields("camera", source, _DEFAULT_FREE_CAMERA)
        return camera | {"source": lib.MJCL_CAMERA_MODEL}

    if source is not None:
        raise ValueError("both source and pose are given; a camera takes one of them")
    rows = _finite_array("pose", pose)
    if rows.shape not in ((3, 4), (4, 4)):
        raise ValueError(f"pose has shape {rows.shape}; it must be (3, 4) or (4, 4)")
    if len(rows) == 4 and not np.allclose(rows[3], (0, 0, 0, 1), atol=1e-6):
        raise ValueError(f"pose's last row is {rows[3].tolist()}; it must be [0, 0, 0, 1]")
    carrier = reference_fields("body", _WORLD_BODY if body is None else body)
    return carrier | {"source": lib.MJCL_CAMERA_POSED, "camera_from_body": rows.flat[:12].tolist()}


def _lens(matrix: object, distortion: object, fisheye: object) -> Fields:
    fisheye = _arguments.flag("fisheye", fisheye)
    if matrix is None:
        if fisheye or distortion is not None:
            given = "fisheye" if fisheye else "distortion"
            raise ValueError(f"{given} is given without matrix, the camera matrix it belongs to")
        return {}

    rows = _finite_array("matrix", matrix)
    if rows.shape != (3, 3):
        raise ValueError(f"matrix has shape {rows.shape}; it must be (3, 3)")
    if not rows.any():  # C would take that for no matrix
        raise ValueError("matrix is all zeros; it must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
    fields: Fields = {"intrinsics": rows.ravel().tolist(), "fisheye": fisheye}

    if distortion is not None:
        numbers = _finite_array("distortion", distortion).ravel()
        if fisheye and numbers.size != 4:
            raise ValueError(f"distortion has {numbers.size} numbers; a fisheye takes 4")
        if numbers.size not in (4, 5, 8):
            raise ValueError(f"distortion has {numbers.size} numbers; it must have 4, 5 or 8")
        fields["distortion"] = numbers.tolist()
    return fields


def _finite_array(name: str, value: object) -> NDArray[np.float64]:
    array = _arguments.real_array(name, value, np.float64)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinity; every number must be finite")
    return array
