"""The meshes and maps of an mjcl.Scene, as a renderer holds them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mjcl._camera import Fields
from mjcl._library import CData, call, ffi, lib

Asset: TypeAlias = dict[str, NDArray[Any]]

_MEMBERS = {"mesh_vert": "vertices", "tex_data": "texels"}
_COUNTS = {
    "vertices": "vertex_count", "faces": "face_count", "normals": "normal_count",
    "texcoords": "texcoord_count",
}  # fmt: skip


class SceneAssets:
    """The arrays are shared with the scene, so they are replaced and never written to."""

    def __init__(self, meshes: Iterable[Asset], textures: Iterable[Asset]) -> None:
        self._assets = {"mesh_vert": list(meshes), "tex_data": list(textures)}

    def sizes(self, name: str) -> list[int]:
        """How many numbers each asset has in `mesh_vert` or `tex_data`."""
        return [asset[_MEMBERS[name]].size for asset in self._assets[name]]

    def values(self, name: str) -> NDArray[Any]:
        """A copy of `mesh_vert` or `tex_data`."""
        arrays = [asset[_MEMBERS[name]] for asset in self._assets[name]]
        if name == "mesh_vert":
            return np.concatenate([np.empty((0, 3), np.float32), *arrays])
        return np.concatenate([np.empty(0, np.uint8), *arrays], axis=None)

    def upload(self, core: CData) -> None:
        for name, assets in self._assets.items():
            for index, asset in enumerate(assets):
                _UPLOADS[name](core, index, asset)

    def replace(self, core: CData, name: str, values: NDArray[Any]) -> None:
        """Uploads each asset in which `values` differs."""
        member, assets = _MEMBERS[name], self._assets[name]
        parts = np.split(values.ravel(), np.cumsum(self.sizes(name), dtype=int))
        for index, (asset, part) in enumerate(zip(assets, parts, strict=False)):
            array = part.reshape(asset[member].shape).astype(asset[member].dtype)
            if not np.array_equal(array, asset[member]):
                changed = asset | {member: array}
                _UPLOADS[name](core, index, changed)
                assets[index] = changed


def _upload_mesh(core: CData, index: int, arrays: Asset) -> None:
    mesh: Fields = {
        name: ffi.from_buffer("uint32_t[]" if name == "faces" else "float[]", array)
        for name, array in arrays.items()
    }
    counts = {_COUNTS[name]: len(array) for name, array in arrays.items()}
    call(lib.mjcl_renderer_set_mesh, core, index, ffi.new("mjcl_mesh*", mesh | counts))


def _upload_texture(core: CData, index: int, arrays: Asset) -> None:
    texels = arrays["texels"]
    texture: Fields = dict(zip(("height", "width", "channels"), texels.shape, strict=True))
    texture["texels"] = ffi.from_buffer("uint8_t[]", texels)
    call(lib.mjcl_renderer_set_texture, core, index, ffi.new("mjcl_texture*", texture))


_UPLOADS = {"mesh_vert": _upload_mesh, "tex_data": _upload_texture}
