"""The triangles of a batch, in the world frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._library import CData, call, ffi
from mjcl._states import States


@dataclass(eq=False, kw_only=True, slots=True)
class WorldMeshes:
    """All that N environments show, as one mesh each. The arrays are yours.

    A tendon has vertices for the most links that it can have. Those of unused links are zero, and
    so are their normals.

    Attributes:
        vertices: float32 (N, V, 3).
        normals: float32 (N, V, 3). Unit length.
        faces: int32 (F, 3). Indices into V, counter-clockwise seen from outside.
        ids: int32 (F, 2). The id and mjtObj type of each face's object, as in `segmentation`.
        diverged: bool (N,). As in `Frames`. All of such an environment's vertices are zero.
    """

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    faces: NDArray[np.int32]
    ids: NDArray[np.int32]
    diverged: NDArray[np.bool_]


def make_world_meshes(topology: CData, states: States, fill: Any, renderer: CData) -> WorldMeshes:
    """`fill` is the C function that takes the renderer and the states. Hold the renderer's lock."""
    shape = (states.frame_count, topology.vertex_count, 3)
    meshes = WorldMeshes(
        vertices=np.empty(shape, np.float32),
        normals=np.empty(shape, np.float32),
        faces=_copy_rows(topology.faces, topology.face_count, 3),
        ids=_copy_rows(topology.ids, topology.face_count, 2),
        diverged=np.empty(states.frame_count, np.bool_),
    )
    if states.frame_count:
        fields: dict[str, Any] = {
            "vertex_count": topology.vertex_count,
            "positions": ffi.from_buffer("float[]", meshes.vertices),
            "normals": ffi.from_buffer("float[]", meshes.normals),
            "diverged": ffi.from_buffer("bool[]", meshes.diverged),
        }
        target = ffi.new("mjcl_vertices*", fields)
        call(fill, renderer, states.pointer, target)
    return meshes


def _copy_rows(source: CData, count: int, width: int) -> NDArray[np.int32]:
    rows = np.empty((count, width), np.int32)
    if count:
        ffi.memmove(rows, source, rows.nbytes)
    return rows
