"""The results of a render."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._tape import Tape

# Each output's element type, and the shape of one of its pixels.
OUTPUTS: dict[str, tuple[np.dtype[Any], tuple[int, ...]]] = {
    "rgb": (np.dtype(np.uint8), (3,)),
    "depth": (np.dtype(np.float32), ()),
    "segmentation": (np.dtype(np.int32), (2,)),
    "normal": (np.dtype(np.float32), (3,)),
    "color": (np.dtype(np.float32), (3,)),
    "coverage": (np.dtype(np.float32), ()),
}


@dataclass(eq=False, kw_only=True, slots=True)
class Frames:
    """What the cameras of N environments saw. The arrays are yours: only `out=` writes to them.

    An output that was not asked for is None. When the cameras differ in size, each output is a
    tuple with one (N, H, W, ...) array for each camera. Row 0 is the top of a picture.

    Attributes:
        rgb: uint8 (N, ncam, H, W, 3).
        depth: float32 (N, ncam, H, W). Metres along the optical axis, else the far plane.
        segmentation: int32 (N, ncam, H, W, 2). The object's id and mjtObj type, else -1, -1.
        normal: float32 (N, ncam, H, W, 3). Unit length in the world frame, else 0.
        color: float32 (N, ncam, H, W, 3). `rgb` / 255 before rounding.
        coverage: float32 (N, ncam, H, W). The share of the pixel that shows the foreground.
        extra: float32 (N, ncam, H, W, channels). The outputs of a shader that has any.
        diverged: bool (N,). Set where a pose was NaN, infinite or absurdly far. Such an
            environment's pictures are black, with nothing hit.
    """

    # Any stands for None and the tuple: callers know which they asked for, and need no assertion.
    rgb: NDArray[np.uint8] | Any = None
    depth: NDArray[np.float32] | Any = None
    segmentation: NDArray[np.int32] | Any = None
    normal: NDArray[np.float32] | Any = None
    color: NDArray[np.float32] | Any = None
    coverage: NDArray[np.float32] | Any = None
    extra: NDArray[np.float32] | Any = None
    diverged: NDArray[np.bool_] | Any = None
    # (N, ncam) mjcl_calibration structs
    _calibration: NDArray[np.void] | None = field(default=None, repr=False)
    _tape: Tape | None = field(default=None, repr=False)
