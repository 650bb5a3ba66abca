"""Each built-in shader against jaxrenderer's own picture of a textured ball over a floor."""

import numpy as np
import pytest
from ask_peer import ask_peer

import mjcl

WIDTH, HEIGHT, FOVY, NEAR, FAR = 160, 120, 26.0, 1.0, 6.0
VIEW = {"eye": np.array([1.2, 1.9, 1.3]), "target": np.array([0.0, 0.0, 0.2])}
TOWARDS_LIGHT = np.array([0.8, -0.2, 0.9]) / np.linalg.norm([0.8, -0.2, 0.9])


def ball_over_floor():
    rows, columns = 11, 17
    v, u = (grid.ravel() for grid in np.mgrid[0.02 : 0.98 : rows * 1j, 0 : 1 : columns * 1j])
    ring, around = np.sin(np.pi * v), 2 * np.pi * u
    normals = np.stack([ring * np.cos(around), ring * np.sin(around), -np.cos(np.pi * v)], axis=1)
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    quads = [*(first + np.array([0, 1, columns + 1, columns])), len(u) + np.arange(4)]
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    floor = np.pad(1.4 * square - 0.7, ((0, 0), (0, 1)))
    return {
        "vertices": np.concatenate([0.35 * normals + [0, 0, 0.4], floor]),
        "normals": np.concatenate([normals, [[0, 0, 1]] * 4]),
        "uvs": np.concatenate([np.stack([u, v], axis=1), square]),
        "faces": np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
    }


def maps():
    random = np.random.default_rng(0)
    bumps = np.concatenate([random.uniform(-0.2, 0.2, (8, 8, 2)), np.ones((8, 8, 1))], axis=2)
    bumps /= np.linalg.norm(bumps, axis=2, keepdims=True)
    return {
        "diffuse_map": random.integers(80, 256, (8, 8, 3)) / 255,
        "normal_map": np.rint((bumps + 1) * 127.5) / 255,
        "specular_map": random.integers(2, 30, (8, 8)).astype(float),
    }


@pytest.fixture(scope="module")
def references():
    camera = {"size": [WIDTH, HEIGHT], "fovy": FOVY, "clip": [NEAR, FAR], **VIEW}
    light = {"towards_light": TOWARDS_LIGHT, "shadow_offset": 0.02}
    return ask_peer("shaders", **ball_over_floor(), **maps(), **camera, **light)


def draw(shader):
    scene = mjcl.Scene()
    scene.add_mesh(**ball_over_floor(), **maps())
    scene.add_camera(VIEW["eye"], VIEW["target"], fovy=FOVY, near=NEAR, far=FAR)
    scene.add_light(-TOWARDS_LIGHT)
    with mjcl.BatchRenderer(scene, width=WIDTH, height=HEIGHT, shader=shader) as renderer:
        return renderer.render().rgb[0, 0]


def test_each_shader_is_within_two_levels(references):
    assert len(references) == 7
    errors = {}
    for shader, reference in references.items():
        levels = 255 * np.clip(np.atleast_3d(reference), 0, 1)
        errors[shader] = float(np.abs(draw(shader) - levels).mean())
    assert max(errors.values()) <= 2, errors
