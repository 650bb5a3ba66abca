"""Finds a camera from pictures of a robot."""

import math
import numbers
from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl import _arguments
from mjcl._arguments import as_array, describe
from mjcl._batch_renderer import BatchRenderer
from mjcl._camera import CameraLike
from mjcl._devices import Device
from mjcl._fit import Fit, read_fit
from mjcl._library import call, ffi, lib
from mjcl._scene import Scene

_FITTED = {
    "focal": lib.MJCL_FIT_FOCAL,
    "aspect": lib.MJCL_FIT_ASPECT,
    "principal": lib.MJCL_FIT_PRINCIPAL,
    "distortion": lib.MJCL_FIT_DISTORTION,
}
_C_TYPES = {"masks": "uint8_t[]", "depth": "float[]", "rgb": "uint8_t[]"}


def calibrate(
    model: mujoco.MjModel,
    camera: CameraLike | None = None,
    *,
    qpos: ArrayLike,
    mocap_pos: ArrayLike | None = None,
    mocap_quat: ArrayLike | None = None,
    masks: ArrayLike | None = None,
    depth: ArrayLike | None = None,
    rgb: ArrayLike | None = None,
    foreground: Iterable[str | int] | str | int | None = None,
    intrinsics: bool | Iterable[str] | str = False,
    starts: int | None = None,
    search_distance: float | None = None,
    search_angle: float | None = None,
    tolerance: float | None = None,
    scene_option: mujoco.MjvOption | None = None,
    device: str | int | Device = "auto",
    lanes: int | None = None,
) -> Fit:
    """Finds a fixed or wrist-mounted camera from K pictures of the model in known states.

    Args:
        camera: The first guess: a name, an id or an mjcl.Camera. It may be left out if the model
            has just one. The model is not changed.
        qpos, mocap_pos, mocap_quat: The K states, as for `BatchRenderer.render`.
        masks: (K, H, W). Where the foreground is seen: true, not 0, or as floats above 0.5.
        depth: Floats (K, H, W). Metres along the optical axis; 0 or NaN where there is no reading.
        rgb: (K, H, W, 3). uint8, or floats from 0 to 1.
        foreground: The bodies whose subtrees the masks show, and on which depth and colour are
            compared. Default: each top-level tree with a joint; without masks, and for a camera
            that rides on such a tree, everything.
        intrinsics: What to fit beside the pose: any of "focal", "aspect", "principal" and
            "distortion". True is "focal" and "principal".
        starts: How many guesses are tried. Default: 24, and 96 more if none fits well.
        search_distance: How far they lie from the first, in metres. Default: a quarter of its
            distance from the foreground.
        search_angle: How far they are turned, in radians. Default: 30 degrees.
        tolerance: Three standard deviations of a converged pose are below this, in radians and as
            a share of the distance to what is seen. Default: 0.01.
        scene_option, device, lanes: As for `BatchRenderer`.
    """
    if isinstance(model, Scene):
        raise TypeError("model is an mjcl.Scene, which has no joints; it must be a mujoco.MjModel")
    pictures = _pictures(masks, depth, rgb)
    count, height, width = next(iter(pictures.values())).shape[:3]
    overlays = np.empty((count, height, width, 3), np.uint8)
    view_agreements = np.empty(count)
    fields = {name: ffi.from_buffer(_C_TYPES[name], array) for name, array in pictures.items()} | {
        "intrinsics": _fitted(intrinsics),
        "search_m": _amount("search_distance", search_distance),
        "search_rad": _amount("search_angle", search_angle),
        "tolerance": _amount("tolerance", tolerance),
        "overlays": ffi.from_buffer("uint8_t[]", overlays),
        "view_agreements": ffi.from_buffer("double[]", view_agreements),
    }
    if starts is not None:
        fields["start_count"] = _arguments.integer("starts", starts, 1, lib.MJCL_MAX_STARTS)

    with BatchRenderer(
        model,
        width=width,
        height=height,
        cameras=None if camera is None else [camera],
        samples=1,
        scene_option=scene_option,
        foreground=foreground,
        device=device,
        lanes=lanes,
    ) as renderer:
        _check_camera(renderer, width, height)
        states = renderer._states(
            "calibrate",
            qpos=as_array("qpos", qpos),
            mocap_pos=mocap_pos,
            mocap_quat=mocap_quat,
            **dict.fromkeys(("datas", "xpos", "xquat", "envs")),
        )
        if states.frame_count != count:
            raise ValueError(
                f"qpos has {states.frame_count} rows and there are {count} views; "
                "each view needs one row"
            )
        found = ffi.new("mjcl_fit*")
        desc = ffi.new("mjcl_calibrate_desc*", fields)
        call(lib.mjcl_mujoco_calibrate, renderer._handle.refresh(), states.pointer, desc, found)
        renderer._warn()
    return read_fit(found, overlays=overlays, view_agreements=view_agreements)


def _check_camera(renderer: BatchRenderer, width: int, height: int) -> None:
    camera, *others = renderer.cameras
    if others:
        raise ValueError(f"camera is None, but the model has {1 + len(others)}; name one")
    if (camera.width, camera.height) != (width, height):
        raise ValueError(
            f"the camera is {camera.width} x {camera.height} pixels and the pictures are "
            f"{width} x {height}; they must have one size"
        )


def _pictures(masks: object, depth: object, rgb: object) -> dict[str, NDArray[Any]]:
    given = {"masks": (masks, _as_masks), "depth": (depth, _as_depth), "rgb": (rgb, _as_rgb)}
    pictures = {}
    for name, (value, convert) in given.items():
        if value is None:
            continue
        array = as_array(name, value)
        if array.dtype.kind not in "buif":
            raise TypeError(f"{name} is {describe(value)}; it must hold numbers")
        channels = (3,) if name == "rgb" else ()
        if array.ndim < 3 or array.shape[3:] != channels or not array.size:
            shape = "(K, H, W, 3)" if channels else "(K, H, W)"
            raise ValueError(f"{name} has shape {array.shape}; it must be {shape}, and not empty")
        pictures[name] = np.require(convert(array), requirements=["C", "A"])
    if not pictures:
        raise ValueError("there are no pictures; give masks, depth or rgb")
    if len({array.shape[:3] for array in pictures.values()}) > 1:
        shapes = " and ".join(f"{name} has {array.shape}" for name, array in pictures.items())
        raise ValueError(f"{shapes}; they must have the same views, height and width")
    return pictures


def _as_masks(array: NDArray[Any]) -> NDArray[Any]:
    if array.min() < 0 or np.isnan(array.min()):
        raise ValueError(
            f"masks holds {array.min()}; it must be 0 outside the foreground. From a segmentation, "
            "make masks with np.isin(segmentation[..., 0], geom_ids)"
        )
    return (array > 0.5).view(np.uint8)


def _as_depth(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "f":
        raise TypeError(
            f"depth is {describe(array)}; it must be floats, in metres. Divide millimetres by 1000"
        )
    return _arguments.real_array("depth", array, np.float32)


def _as_rgb(array: NDArray[Any]) -> NDArray[Any]:
    white = 1 if array.dtype.kind == "f" else 255
    if not 0 <= array.min() <= array.max() <= white:
        raise ValueError(
            f"rgb holds {array.dtype} from {array.min()} to {array.max()}; "
            "it must hold integers from 0 to 255, or floats from 0 to 1"
        )
    return (np.rint(array * 255) if white == 1 else array).astype(np.uint8, copy=False)


def _fitted(intrinsics: Any) -> int:
    if isinstance(intrinsics, bool | np.bool_):
        intrinsics = ("focal", "principal") if intrinsics else ()
    elif isinstance(intrinsics, str) or not isinstance(intrinsics, Iterable):
        intrinsics = [intrinsics]
    return sum({_FITTED[_arguments.choice("intrinsics", name, _FITTED)] for name in intrinsics})


def _amount(name: str, value: object) -> float:
    """0 is C's default."""
    if value is None:
        return 0
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is {describe(value)}; it must be a number")
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{name} is {value}; it must be positive and finite")
    return float(value)
