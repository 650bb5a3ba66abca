"""Monte Carlo integrals of reflected light, which know nothing of spherical harmonics."""

import numpy as np

SUNS = np.array([[0.6, -0.48, 0.64], [-0.8, 0.0, 0.6], [0.0, 0.8, -0.6]])
SUN_COLORS = np.array([[2.0, 1.6, 1.0], [0.2, 0.5, 1.2], [0.3, 0.6, 0.2]])


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def dot(a, b):
    return (a * b).sum(-1, keepdims=True)


def smooth_light(directions):
    """A polynomial of degree four, which five bands hold exactly."""
    return 0.05 + (0.5 + 0.5 * directions @ SUNS.T) ** 4 @ SUN_COLORS


def map_directions(height=128):
    """Those of an equirectangular map's texels."""
    polar = (np.arange(height)[:, None] + 0.5) * np.pi / height
    around = np.pi - (np.arange(2 * height) + 0.5) * np.pi / height
    x, y = np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around)
    return np.stack([x, y, np.broadcast_to(np.cos(polar), x.shape)], -1)


# Each BRDF takes a view and a light in the local frame, and gives red, green and blue.


def lambert(albedo):
    return lambda view, light: np.asarray(albedo) / np.pi + 0 * light


def phong(albedo, specular, exponent):
    def brdf(view, light):
        lobe = np.maximum(dot(view * [-1, -1, 1], light), 0) ** exponent
        return np.asarray(albedo) / np.pi + np.asarray(specular) * (exponent + 2) / 2 / np.pi * lobe

    return brdf


def schlick(reflectance, cosine):
    return reflectance + (1 - reflectance) * (1 - cosine) ** 5


def ashikhmin_shirley(albedo, specular, along, across):
    albedo, specular = np.asarray(albedo), np.asarray(specular)

    def brdf(view, light):
        half = unit(view + light)
        x, y, z = np.split(half, 3, -1)
        view_z, light_z = view[..., 2:], light[..., 2:]
        lobe = z ** ((along * x * x + across * y * y) / np.maximum(1 - z * z, 1e-12))
        lobe *= np.sqrt((along + 1) * (across + 1)) / (8 * np.pi)
        lobe /= dot(half, view) * np.maximum(view_z, light_z)
        matte = 28 / (23 * np.pi) * (1 - (1 - view_z / 2) ** 5) * (1 - (1 - light_z / 2) ** 5)
        return lobe * schlick(specular, dot(half, view)) + matte * albedo * (1 - specular)

    return brdf


def ggx(albedo, metallic, roughness):
    albedo, square = np.asarray(albedo), roughness**4

    def hidden(direction):
        return (np.sqrt(1 + square * (1 / direction[..., 2:] ** 2 - 1)) - 1) / 2

    def brdf(view, light):
        half = unit(view + light)
        facets = square / (np.pi * (half[..., 2:] ** 2 * (square - 1) + 1) ** 2)
        lobe = facets / (1 + hidden(view) + hidden(light)) / (4 * view[..., 2:] * light[..., 2:])
        reflectance = 0.04 * (1 - metallic) + albedo * metallic
        return (1 - metallic) * albedo / np.pi + lobe * schlick(reflectance, dot(half, view))

    return brdf


def cosine_directions(rng, point_count, side):
    """(point_count, side**2, 3), stratified, in proportion to their z."""
    cells = np.stack(np.divmod(np.arange(side * side), side), -1)
    u, v = np.moveaxis((cells + rng.random((point_count, side * side, 2))) / side, -1, 0)
    ring = np.sqrt(u)
    return np.stack(
        [ring * np.cos(2 * np.pi * v), ring * np.sin(2 * np.pi * v), np.sqrt(1 - u)], -1
    )


def reflected(brdf, normals, views, arriving, side=48, brush=(1, 0, 0), seed=0):
    """The radiance (P, 3) toward `views`. `arriving` maps (P, S, 3) directions to radiance."""
    bitangents = unit(np.cross(normals, brush))
    frames = np.stack([np.cross(bitangents, normals), bitangents, normals], 1)
    lights = cosine_directions(np.random.default_rng(seed), len(normals), side)
    local_views = np.einsum("pij,pj->pi", frames, views)[:, None]
    return np.pi * (brdf(local_views, lights) * arriving(lights @ frames)).mean(1)


def in_bowl(brdf, points, views, bounces, side=32, brush=(0.6, 0.48, 0.64)):
    """The same inside the lower half of the unit sphere, by tracing paths."""

    def arriving(directions):
        ends = points[:, None] - 2 * dot(points[:, None], directions) * directions
        is_blocked = ends[..., 2] < 0
        radiance = smooth_light(directions)
        radiance[is_blocked] = (
            in_bowl(brdf, ends[is_blocked], -directions[is_blocked], bounces - 1, 1, brush)
            if bounces
            else 0
        )
        return radiance

    return reflected(brdf, -points, views, arriving, side, brush, seed=bounces)


def relative_rms(found, expected):
    return np.sqrt(np.mean((found - expected) ** 2) / np.mean(expected**2))
