"""What the environments look like, in rows of bytes that their own processes write."""

import mmap
import zlib
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._field_values import PATHS
from mjcl._model_view import locate_field

STATE = ("qpos", "mocap_pos", "mocap_quat")
POSES = ("xpos", "xquat")
# What shows in a picture and cannot differ between environments.
_SHARED = (
    *("body_parentid", "geom_bodyid", "site_bodyid", "cam_bodyid", "light_bodyid", "jnt_type"),
    *("mesh_vert", "mesh_face", "mesh_texcoord", "tex_data", "skin_vert"),
)


class Layout:
    """A row is an mjData's poses, then each model field that an environment can have its own of."""

    def __init__(self, model: mujoco.MjModel) -> None:
        data = mujoco.MjData(model)
        self.poses = _columns({name: getattr(data, name) for name in POSES + STATE})
        self.fields = _columns({name: read_field(model, name) for name in PATHS.values()})
        self.checksums = shared_checksums(model)
        # Whole words keep the rows aligned, and are quick to compare.
        self.row_bytes = self.poses.itemsize + 8 * -(-self.fields.itemsize // 8)


def read_field(model: mujoco.MjModel, name: str) -> NDArray[Any]:
    """The model's own array, a copy of a scalar, or an empty array if this release has neither."""
    return np.asarray(getattr(*locate_field(model, name), ()))


def shared_checksums(model: mujoco.MjModel) -> dict[str, int]:
    """They stand for the arrays, which may be large and in another process."""
    return {name: zlib.crc32(read_field(model, name).data) for name in _SHARED}


def _columns(arrays: dict[str, NDArray[Any]]) -> np.dtype[np.void]:
    widest_first = sorted(arrays.items(), key=lambda item: -item[1].itemsize)
    return np.dtype([(n, a.dtype, a.shape) for n, a in widest_first if a.size or n in STATE])


class Rows:
    """One row for each environment, as arrays over `memory`."""

    def __init__(self, layout: Layout, memory: memoryview, count: int) -> None:
        self.memory = memory
        start = layout.poses.itemsize

        def view(dtype: Any, offset: int) -> NDArray[Any]:
            return np.ndarray(count, dtype, memory, offset, layout.row_bytes)

        self.poses = view(layout.poses, 0)
        self.fields = view(layout.fields, start)
        self.field_bytes = np.frombuffer(memory, np.uint8).reshape(count, -1)[:, start:]


class Table:
    """`now`, `final` as it was before the last reset, and `starts`, which a reset sets."""

    def __init__(self, layout: Layout, count: int, file: int = -1) -> None:
        """It is shared with the processes that map the same `file`, of `size_bytes`."""
        self.layout = layout
        self.count = count
        self.has_poses = True  # else only the STATE of a row is written
        access = mmap.ACCESS_COPY if file < 0 else mmap.ACCESS_WRITE
        memory = memoryview(mmap.mmap(file, self.size_bytes(layout, count), access=access))
        half = count * layout.row_bytes
        self.now = Rows(layout, memory[:half], count)
        self.final = Rows(layout, memory[half : 2 * half], count)
        self.starts = np.frombuffer(memory[2 * half :], np.bool_)

    @staticmethod
    def size_bytes(layout: Layout, count: int) -> int:
        return count * (2 * layout.row_bytes + 1)
