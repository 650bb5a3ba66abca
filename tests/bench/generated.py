"""Edits that make a model as large as is asked, while it covers the same part of a picture."""

import mujoco
import numpy as np
from numpy.typing import NDArray

_HIDDEN_GROUP = 3
_GEOMS_PER_BODY = 10
_CLUTTER_REACH_M = 2.0
_SHAPES = ("SPHERE", "CAPSULE", "BOX", "CYLINDER", "ELLIPSOID")


def clad_in_meshes(spec: mujoco.MjSpec, triangle_count: int) -> None:
    """Hides each moving sphere and capsule under a mesh of its own. The physics stays the same."""
    model = spec.compile()
    limbs = [(geom, model.geom(geom.id)) for geom in spec.geoms if model.geom_bodyid[geom.id]]
    side = int(np.ceil(np.sqrt(triangle_count / len(limbs) / 2 + 0.25) - 0.5))
    for index, (geom, compiled) in enumerate(limbs):
        is_capsule = geom.type == mujoco.mjtGeom.mjGEOM_CAPSULE
        vertices, faces = _fluted_capsule(compiled.size[0], is_capsule * compiled.size[1], side)
        mesh = spec.add_mesh(name=f"shell_{index}")
        mesh.uservert, mesh.userface = vertices.ravel().tolist(), faces.ravel().tolist()
        geom.parent.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=mesh.name,
            pos=compiled.pos,
            quat=compiled.quat,
            rgba=(0.75, 0.78, 0.82, 1),
            contype=0,
            conaffinity=0,
            density=0,
        )
        geom.group = _HIDDEN_GROUP


def _fluted_capsule(radius: float, half_length: float, side: int) -> tuple[NDArray, NDArray]:
    """`side` bands of `side` quads round the z axis, spaced evenly along the outline."""
    quarter = np.pi / 2 * radius
    along = np.linspace(-1, 1, side + 3)[1:-1, None] * (half_length + quarter)
    straight = np.clip(along, -half_length, half_length)
    latitude = (along - straight) / radius
    longitude = np.linspace(0, 2 * np.pi, side, endpoint=False)
    relief = 1 + 0.06 * np.cos(6 * longitude) * np.cos(4 * along / radius)
    out, z = radius * np.cos(latitude) * relief, straight + radius * np.sin(latitude)
    rings = np.stack(np.broadcast_arrays(out * np.cos(longitude), out * np.sin(longitude), z), -1)
    poles = [(0, 0, -half_length - radius), (0, 0, half_length + radius)]

    here = np.arange((side + 1) * side).reshape(side + 1, side)
    after = np.roll(here, -1, axis=1)
    triangles = (
        (here[:-1], after[:-1], after[1:]),
        (here[:-1], after[1:], here[1:]),
        (after[0], here[0], np.full(side, here.size)),
        (here[-1], after[-1], np.full(side, here.size + 1)),
    )
    faces = np.concatenate([np.stack(corners, -1).reshape(-1, 3) for corners in triangles])
    return np.concatenate([rings.reshape(-1, 3), poles]), faces


def replace_with_clutter(spec: mujoco.MjSpec, geom_count: int) -> None:
    """Keeps the floor and the sky, and spins clusters of small primitives above them."""
    for element in (*spec.keys, *spec.lights, *spec.cameras, *spec.worldbody.bodies):
        spec.delete(element)
    spec.option.timestep = 0.02
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    world = spec.worldbody
    world.add_light(pos=(2, -2, 6), dir=(-1, 1, -3), type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL)
    world.add_camera(pos=(0, -3.5, 3.5), xyaxes=(1, 0, 0, 0, 1, 1))

    random = np.random.default_rng(0)
    size_m = 0.35 * _CLUTTER_REACH_M / np.sqrt(geom_count)
    for _ in range(geom_count // _GEOMS_PER_BODY):
        place = random.uniform(-_CLUTTER_REACH_M, _CLUTTER_REACH_M, 2)
        body = world.add_body(pos=(*place, random.uniform(0.2, 0.6)))
        body.add_joint(axis=(0, 0, 1), limited=False, damping=0, stiffness=0)
        for _ in range(_GEOMS_PER_BODY):
            body.add_geom(
                type=getattr(mujoco.mjtGeom, f"mjGEOM_{random.choice(_SHAPES)}"),
                size=size_m * random.uniform(0.7, 1.3, 3),
                pos=size_m * random.uniform(-5, 5, 3),
                quat=random.normal(size=4),
                rgba=(*random.uniform(0.2, 1, 3), 1),
            )
