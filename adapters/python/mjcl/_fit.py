"""The result of a calibration, and its files."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import c_path, choice
from mjcl._camera import Camera
from mjcl._library import CData, call, ffi, lib, text

_VERDICTS = {
    text(lib.mjcl_verdict_name(value)): value for value in ffi.typeof("mjcl_verdict").elements
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """A camera as `calibrate` found it. Unless `converged`, it is only the best that was found.

    Attributes:
        converged: Whether the pose explains the pictures, and no other was found that does.
        verdict: "converged", "empty", "poor", "undetermined" or "wrong_lens".
        reason: The verdict in words, with what to do about it.
        pos, quat: As the model's cam_pos and cam_quat.
        body: The name of the body in whose frame they are.
        mjcf: A <camera> element to put in that body.
        extrinsics: (3, 4). OpenCV's [R | t], from that body's frame to the camera's.
        matrix, distortion, fisheye, width, height: As `mjcl.Camera` takes them.
        covariance: (6, 6). Of `pos`, and of a small rotation vector in the body's frame that turns
            `quat`. Infinite on the diagonal where the views leave the pose free.
        intrinsics_deviation: (8,). Of fx fy cx cy k1 k2 p1 p2; 0 for what was not fitted.
        residual: The mean distance in pixels between model and pictures, with outliers capped.
        agreement: The share of the compared points that fit.
        view_agreements: (K,). The same for each view. Not saved.
        overlays: uint8 (K, H, W, 3). The model's points on each view: green where they fit, red
            where they do not. Not saved.
    """

    converged: bool
    verdict: str
    reason: str
    pos: NDArray[np.float64]
    quat: NDArray[np.float64]
    body: str
    mjcf: str
    extrinsics: NDArray[np.float64] = field(repr=False)
    matrix: NDArray[np.float64] = field(repr=False)
    distortion: NDArray[np.float64] = field(repr=False)
    fisheye: bool = field(repr=False)
    width: int = field(repr=False)
    height: int = field(repr=False)
    covariance: NDArray[np.float64] = field(repr=False)
    intrinsics_deviation: NDArray[np.float64] = field(repr=False)
    residual: float
    agreement: float
    view_agreements: NDArray[np.float64] | None = field(default=None, repr=False)
    overlays: NDArray[np.uint8] | None = field(default=None, repr=False)

    def camera(self, **settings: Any) -> Camera:
        """The camera to draw with. `settings` are further arguments of `mjcl.Camera`."""
        lens = ("matrix", "distortion", "fisheye", "width", "height")
        found: dict[str, Any] = {"pose": self.extrinsics, "body": self.body}
        return Camera(**found | {name: getattr(self, name) for name in lens} | settings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a YAML file, with the keys of a ROS camera file among its own."""
        fields = {
            "verdict": _VERDICTS[choice("verdict", self.verdict, _VERDICTS)],
            "intrinsics": {
                "width_px": self.width,
                "height_px": self.height,
                "matrix": self.matrix.ravel().tolist(),
                "distortion": self.distortion.tolist(),
                "is_fisheye": self.fisheye,
            },
            "camera_from_body": self.extrinsics.ravel().tolist(),
            "residual_px": self.residual,
            "agreement": self.agreement,
        }
        for name in ("reason", "body", "mjcf"):
            fields[name] = getattr(self, name).encode()
        for name in ("pos", "quat", "covariance", "intrinsics_deviation"):
            fields[name] = getattr(self, name).ravel().tolist()
        call(lib.mjcl_fit_save, ffi.new("mjcl_fit*", fields), c_path("path", path))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Fit":
        """Reads what `save` or `mjcl calibrate` wrote, in this release or an earlier one."""
        found = ffi.new("mjcl_fit*")
        call(lib.mjcl_fit_load, c_path("path", path), found)
        return read_fit(found)


def read_camera_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The intrinsics in a camera file of ROS or OpenCV, as keywords for `mjcl.Camera`."""
    intrinsics = ffi.new("mjcl_intrinsics*")
    call(lib.mjcl_intrinsics_load, c_path("path", path), intrinsics)
    return _read_intrinsics(intrinsics)


def read_fit(found: CData, **pictures: Any) -> Fit:
    return Fit(
        converged=found.converged,
        verdict=text(lib.mjcl_verdict_name(found.verdict)),
        reason=text(found.reason),
        pos=_numbers(found.pos),
        quat=_numbers(found.quat),
        body=text(found.body),
        mjcf=text(found.mjcf),
        extrinsics=_numbers(found.camera_from_body).reshape(3, 4),
        covariance=_numbers(found.covariance).reshape(6, 6),
        intrinsics_deviation=_numbers(found.intrinsics_deviation),
        residual=found.residual_px,
        agreement=found.agreement,
        **_read_intrinsics(found.intrinsics),
        **pictures,
    )


def _read_intrinsics(intrinsics: CData) -> dict[str, Any]:
    return {
        "matrix": _numbers(intrinsics.matrix).reshape(3, 3),
        "distortion": _numbers(intrinsics.distortion)[: 4 if intrinsics.is_fisheye else 8],
        "fisheye": intrinsics.is_fisheye,
        "width": intrinsics.width_px or None,
        "height": intrinsics.height_px or None,
    }


def _numbers(array: CData) -> NDArray[np.float64]:
    return np.array(list(array))
