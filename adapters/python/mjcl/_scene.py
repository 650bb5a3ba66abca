"""Scenes that are made from arrays, without a simulator."""

import hashlib
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import describe, distance, flag, numbers_of
from mjcl._camera import Fields, picture_side
from mjcl._library import call, ffi, lib
from mjcl._scene_assets import SceneAssets
from mjcl._scene_values import as_angle, as_faces, as_rows, as_shares, as_sizes, as_term, as_texture

GEOM_TYPE = 5  # mjOBJ_GEOM, as `segmentation` has it
WORLD_BODIES = 1  # the body before those of the objects, which carries the cameras and lights


class Surface(TypedDict, total=False):
    """What every `Scene.add_*` of an object takes. docs/scenes.md has the defaults."""

    name: str
    pos: ArrayLike
    quat: ArrayLike
    scale: ArrayLike
    color: ArrayLike
    diffuse_map: ArrayLike
    specular_map: ArrayLike
    normal_map: ArrayLike
    repeat: ArrayLike
    two_sided: bool
    casts_shadow: bool
    emission: float
    specular: float
    shininess: float
    reflectance: float
    metallic: float
    roughness: float


_TERMS = {
    "emission": 0.0, "specular": 1.0, "shininess": 2 / 128, "reflectance": 0.0,
    "metallic": 0.0, "roughness": 1.0,
}  # fmt: skip


@dataclass(frozen=True)
class SceneObject:
    name: str | None
    pos: list[float]
    quat: list[float]
    scale: list[float]
    geom: Fields  # the mjcl_geom at a scale of 1


class Scene:
    """Objects, cameras and lights for a `BatchRenderer`, which copies them when it is made.

    Each `add_*` returns the new item's id. Those for objects take the keywords of `Surface`.
    Without a light there is one from (1, 1, 1), except under `shader="sh"`.
    """

    def __init__(self, *, background: ArrayLike = 0.0) -> None:
        self._background = as_shares("background", background, 3)
        self._objects: list[SceneObject] = []
        self._cameras: list[tuple[str | None, Fields, float | None]] = []
        self._lights: list[tuple[str | None, Fields]] = []
        self._meshes: dict[bytes, dict[str, NDArray[Any]]] = {}
        self._textures: dict[bytes, dict[str, NDArray[Any]]] = {}

    @property
    def mesh_vert(self) -> NDArray[np.float32]:
        """A copy of the vertices (V, 3) of each distinct mesh in turn, as gradients have them."""
        return self._assets().values("mesh_vert")

    @property
    def tex_data(self) -> NDArray[np.uint8]:
        """A flat copy of the texels of each distinct map in turn, as gradients have them."""
        return self._assets().values("tex_data")

    def add_mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        **surface: Any,
    ) -> int:
        """Triangles that are counter-clockwise from the front. Without normals they are flat.

        `normals` and `uvs` have a row for each vertex; (0, 0) is a map's lower left corner.
        """
        arrays = {
            "vertices": as_rows("vertices", vertices, None, 3),
        }
        count = len(arrays["vertices"])
        arrays["faces"] = as_faces(faces, count)
        if normals is not None:
            arrays["normals"] = as_rows("normals", normals, count, 3)
        if uvs is not None:
            arrays["texcoords"] = as_rows("uvs", uvs, count, 2)
            arrays["texcoords"][:, 1] = 1 - arrays["texcoords"][:, 1]
        elif maps := [key for key in surface if key.endswith("_map") and np.ndim(surface[key])]:
            raise ValueError(f"{maps[0]} is given without uvs, which a mesh needs for it")
        return self._add(lib.MJCL_SHAPE_MESH, [1, 1, 1], surface, arrays)

    def add_cube(self, half_size: ArrayLike = 1.0, **surface: Any) -> int:
        """A box, with one half-size or three. Each face shows the whole of a map."""
        return self._add(lib.MJCL_SHAPE_BOX, as_sizes("half_size", half_size, 3), surface)

    def add_sphere(self, radius: float = 1.0, **surface: Any) -> int:
        """A sphere, which an uneven scale makes an ellipsoid."""
        return self._add(lib.MJCL_SHAPE_SPHERE, [distance("radius", radius)] * 3, surface)

    def add_ellipsoid(self, radii: ArrayLike, **surface: Any) -> int:
        """An ellipsoid."""
        return self._add(lib.MJCL_SHAPE_ELLIPSOID, as_sizes("radii", radii, 3), surface)

    def add_capsule(self, radius: float, half_length: float, **surface: Any) -> int:
        """A capsule along z. Its ends stay round, so its scale must be the same along x and y."""
        size = [distance("radius", radius)] * 2 + [distance("half_length", half_length)]
        return self._add(lib.MJCL_SHAPE_CAPSULE, size, surface)

    def add_cylinder(self, radius: float, half_length: float, **surface: Any) -> int:
        """A cylinder along z."""
        size = [distance("radius", radius)] * 2 + [distance("half_length", half_length)]
        return self._add(lib.MJCL_SHAPE_CYLINDER, size, surface)

    def add_plane(self, half_size: ArrayLike | None = None, **surface: Any) -> int:
        """A plane that faces +z. Without a half-size it is infinite, and a map spans a metre."""
        size = [0.0, 0.0] if half_size is None else as_sizes("half_size", half_size, 2)
        return self._add(lib.MJCL_SHAPE_PLANE, [*size, 0.0], surface)

    def add_camera(
        self,
        pos: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 0, 1),
        *,
        fovy: float = 45.0,
        fovx: float | None = None,
        near: float = 0.01,
        far: float = 1000.0,
        width: int | None = None,
        height: int | None = None,
        name: str | None = None,
    ) -> int:
        """A camera that looks at `target`. Angles are in degrees. No `fovx`: square pixels."""
        camera = ffi.new("mjcl_camera*")
        points = (numbers_of(*item, 3) for item in (("pos", pos), ("target", target), ("up", up)))
        call(lib.mjcl_look_at, camera, *points)
        fields: Fields = {
            "mount": {"pos": list(camera.mount.pos)},
            "quat": list(camera.quat),
            "fovy_rad": as_angle("fovy", fovy),
            "near_m": distance("near", near),
            "far_m": distance("far", far),
        }
        if near >= far:
            raise ValueError(f"near is {near} and far is {far}; near must be the smaller")
        if width is not None:
            fields["width_px"] = picture_side("width", width)
        if height is not None:
            fields["height_px"] = picture_side("height", height)
        _check_name(name, [camera[0] for camera in self._cameras])
        self._cameras.append((name, fields, None if fovx is None else as_angle("fovx", fovx)))
        return len(self._cameras) - 1

    def add_light(
        self,
        direction: ArrayLike | None = None,
        *,
        pos: ArrayLike | None = None,
        cutoff: float | None = None,
        ambient: ArrayLike = 0.6,
        diffuse: ArrayLike = 0.35,
        specular: ArrayLike = 0.05,
        casts_shadow: bool = True,
        name: str | None = None,
    ) -> int:
        """A light that travels along `direction`, a point light at `pos`, or with both a spot.

        `cutoff` is half a spot's angle, in degrees, and 45 by default.
        """
        if cutoff is not None and (pos is None or direction is None):
            raise ValueError("cutoff is given, which is for a spot; give both pos and direction")
        kind = lib.MJCL_LIGHT_POINT if direction is None else lib.MJCL_LIGHT_SPOT
        fields = {
            "kind": lib.MJCL_LIGHT_DIRECTIONAL if pos is None else kind,
            "mount": {"pos": numbers_of("pos", 0 if pos is None else pos, 3)},
            "direction": numbers_of("direction", -1 if direction is None else direction, 3),
            "cutoff_rad": as_angle("cutoff", 45 if cutoff is None else cutoff),
            "ambient": numbers_of("ambient", ambient, 3),
            "diffuse": numbers_of("diffuse", diffuse, 3),
            "specular": numbers_of("specular", specular, 3),
            "casts_shadow": flag("casts_shadow", casts_shadow),
        }
        if not any(fields["direction"]):
            raise ValueError("direction is zero; it must be the way that the light travels")
        _check_name(name, [light[0] for light in self._lights])
        self._lights.append((name, fields))
        return len(self._lights) - 1

    def _lights_or_default(self) -> list[tuple[str | None, Fields]]:
        if self._lights:
            return self._lights
        lit = Scene()
        lit.add_light()
        return lit._lights

    def _assets(self) -> SceneAssets:
        return SceneAssets(self._meshes.values(), self._textures.values())

    def _add(
        self,
        shape: int,
        size: list[float],
        surface: dict[str, Any],
        mesh: dict[str, NDArray[Any]] | None = None,
    ) -> int:
        if unknown := surface.keys() - Surface.__annotations__.keys():
            known = ", ".join(Surface.__annotations__)
            raise TypeError(f"{min(unknown)} is no property of an object; those are {known}")
        surface = {name: value for name, value in surface.items() if value is not None}
        index = len(self._objects)
        is_endless = shape == lib.MJCL_SHAPE_PLANE and size[0] == 0
        flags = 0 if shape == lib.MJCL_SHAPE_PLANE else lib.MJCL_GEOM_FOREGROUND
        if flag("two_sided", surface.get("two_sided", False)):
            flags |= lib.MJCL_GEOM_TWO_SIDED
        if not flag("casts_shadow", surface.get("casts_shadow", True)):
            flags |= lib.MJCL_GEOM_NO_SHADOW
        geom = {
            "shape": shape,
            "flags": flags,
            "body": WORLD_BODIES + index,
            "size": size,
            "object_id": index,
            "object_type": GEOM_TYPE,
            "material": self._material(surface, is_endless) | {"id": index + 1},
        }
        _check_name(surface.get("name"), [item.name for item in self._objects])
        quat = numbers_of("quat", surface.get("quat", (1, 0, 0, 0)), 4)
        if not any(quat):
            raise ValueError("quat is zero; it must be a rotation as w x y z")
        pos = numbers_of("pos", surface.get("pos", 0), 3)
        scale = numbers_of("scale", surface.get("scale", 1), 3)
        if min(scale) <= 0:
            raise ValueError(f"scale holds {min(scale)}; a scale must be positive")
        if mesh is not None:
            geom["mesh"] = _share(self._meshes, mesh)
        self._objects.append(SceneObject(surface.get("name"), pos, quat, scale, geom))
        return index

    def _material(self, surface: dict[str, Any], is_endless: bool) -> Fields:
        color = surface.get("color", 1)
        rgba = as_shares("color", color, 4 if np.shape(color) == (4,) else 3)
        across, along = numbers_of("repeat", surface.get("repeat", 1), 2)
        if 0 in (across, along):
            raise ValueError("repeat holds 0; it must be how often the maps repeat, 1 for once")
        material: Fields = {
            name: as_term(name, surface.get(name, default)) for name, default in _TERMS.items()
        }
        material["rgba"] = [*rgba, 1.0][:4]
        material["texture_scale"] = [across, -along if is_endless else along, 1]
        for name in ("specular_map", "normal_map"):
            if name in surface:
                material[name] = 1 + _share(self._textures, as_texture(name, surface[name]))
        if "diffuse_map" in surface or "specular_map" in surface or "normal_map" in surface:
            texels = as_texture("diffuse_map", surface.get("diffuse_map", [[1.0]]))
            material["texture"] = _share(self._textures, texels)
            material["mapping"] = (
                lib.MJCL_MAPPING_PLANAR if is_endless else lib.MJCL_MAPPING_SURFACE
            )
        return material


def _share(assets: dict[bytes, dict[str, NDArray[Any]]], arrays: dict[str, NDArray[Any]]) -> int:
    """The asset's id. Equal ones are stored once."""
    digest = hashlib.sha256(repr([(name, a.shape) for name, a in arrays.items()]).encode())
    for array in arrays.values():
        digest.update(array.data)
    assets.setdefault(digest.digest(), arrays)
    return list(assets).index(digest.digest())


def _check_name(name: object, taken: list[str | None]) -> None:
    if name is not None and not isinstance(name, str):
        raise TypeError(f"name is {describe(name)}; it must be a string")
    if name is not None and name in taken:
        raise ValueError(f"name is {name!r}, which is taken; each needs its own")
