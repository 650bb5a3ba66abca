"""Where rays from outside meet each shape, in double precision and in the shape's own frame.

Each function takes an origin (3,), directions (..., 3) and MuJoCo's geom_size. It returns the ray
parameter, which is infinite for a miss, and the unit normal, which is then zero.
"""

import numpy as np


def nearest(*hits):
    distance, normal = hits[0]
    for other_distance, other_normal in hits[1:]:
        normal = np.where((other_distance < distance)[..., None], other_normal, normal)
        distance = np.minimum(distance, other_distance)
    return distance, normal


def _keep(mask, distance, normal):
    mask = mask & (distance > 0)
    return np.where(mask, distance, np.inf), np.where(mask[..., None], normal, 0)


def _quadric(origin, rays, inverse_radii, accept=lambda point: True):
    """The front of the surface |inverse_radii * p| = 1."""
    start, step = origin * inverse_radii, rays * inverse_radii
    a, b, c = (step**2).sum(-1), step @ start, start @ start - 1
    discriminant = b * b - a * c
    distance = (-b - np.sqrt(np.abs(discriminant))) / a
    point = origin + distance[..., None] * rays
    normal = point * inverse_radii**2
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    return _keep((discriminant >= 0) & accept(point), distance, normal)


def _flat(origin, rays, axis, sign, offset, accept):
    """The front of the plane sign * p[axis] = offset."""
    distance = (sign * offset - origin[axis]) / rays[..., axis]
    point = np.delete(origin + distance[..., None] * rays, axis, axis=-1)
    return _keep((sign * rays[..., axis] < 0) & accept(point), distance, sign * np.eye(3)[axis])


def _rectangle(origin, rays, axis, sign, offset, half_sizes):
    return _flat(origin, rays, axis, sign, offset, lambda p: (np.abs(p) <= half_sizes).all(-1))


def _tube(origin, rays, size):
    inverse_radii = np.array([1, 1, 0]) / size[0]
    return _quadric(origin, rays, inverse_radii, lambda p: np.abs(p[..., 2]) <= size[1])


def plane(origin, rays, size):
    return _rectangle(origin, rays, 2, 1, 0, size[:2])


def sphere(origin, rays, size):
    return _quadric(origin, rays, np.ones(3) / size[0])


def ellipsoid(origin, rays, size):
    return _quadric(origin, rays, 1 / size)


def capsule(origin, rays, size):
    ends = (sphere(origin - (0, 0, z), rays, size) for z in (-size[1], size[1]))
    return nearest(_tube(origin, rays, size), *ends)


def cylinder(origin, rays, size):
    caps = (
        _flat(origin, rays, 2, sign, size[1], lambda p: (p**2).sum(-1) <= size[0] ** 2)
        for sign in (-1, 1)
    )
    return nearest(_tube(origin, rays, size), *caps)


def box(origin, rays, size):
    faces = (
        _rectangle(origin, rays, axis, sign, size[axis], np.delete(size, axis))
        for axis in range(3)
        for sign in (-1, 1)
    )
    return nearest(*faces)
