"""The backward pass for an mjcl.Scene, whose fields are members of the core's structs."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mjcl._gradients import Floats, Rows, floats
from mjcl._library import CData, call, ffi, lib
from mjcl._scene import WORLD_BODIES
from mjcl._scene_tables import FIELDS, SceneTables, column
from mjcl._tape import Tape

_MEMBERS = {name: FIELDS[name] for name in FIELDS if name not in ("mat_metallic", "mat_roughness")}
_POSES = {"xpos": ("body_pos", 3), "xquat": ("body_quat", 4)}
_ASSETS = {"mesh_vert": ("meshes", "mesh_count"), "tex_data": ("textures", "texture_count")}
SCENE_FIELDS = [*_MEMBERS, *_POSES, *_ASSETS]


def scene_gradients(
    core: CData,
    tables: SceneTables,
    tape: Tape,
    pixels: CData,
    names: list[str],
    given: Mapping[str, Any],
) -> dict[str, Floats]:
    count = lib.mjcl_tape_env_count(tape.pointer)
    request = dict(given)
    rows = {
        table: Rows(f"mjcl_{table[:-1]}_gradient", count, len(tables.unscaled[table]))
        for table in {_MEMBERS[name][0] for name in names if name in _MEMBERS}
    }
    request |= {table: own.pointer for table, own in rows.items()}
    results: dict[str, Floats] = {}
    for name in _POSES.keys() & names:
        member, width = _POSES[name]
        poses = np.zeros((count, len(tables.pos), width), np.float32)
        request[member] = floats(poses)
        results[name] = poses[:, WORLD_BODIES:]
    for name in _ASSETS.keys() & names:
        sizes = tables.assets.sizes(name)
        values = np.zeros((count, sum(sizes)), np.float32)
        entries = [(i, floats(values) + sum(sizes[:i]), sum(sizes)) for i in range(len(sizes))]
        listed = ffi.new("mjcl_asset_gradient[]", entries), len(entries)
        request |= zip(_ASSETS[name], listed, strict=True)
        results[name] = values.reshape(count, sum(sizes) // 3, 3) if name == "mesh_vert" else values
    call(lib.mjcl_backward, core, tape.pointer, pixels, ffi.new("mjcl_gradients*", request))

    if "cameras" in rows and "cameras" in given:
        ffi.memmove(given["cameras"], rows["cameras"].pointer, ffi.sizeof(given["cameras"]))
    for name in _MEMBERS.keys() & names:
        table, path, shape = _MEMBERS[name]
        results[name] = rows[table].column(path[-1], shape)
    if "geom_scale" in results:
        results["geom_scale"] *= column(tables.unscaled["geoms"], "geom_scale")
    if "cam_fovy" in results:
        results["cam_fovy"] *= math.radians(1)
    return results
