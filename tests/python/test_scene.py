"""Scenes from arrays, against closed forms."""

import numpy as np
import pytest

import mjcl

OUTPUTS = ("rgb", "depth", "segmentation", "normal")
QUAD = {
    "vertices": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]],
    "faces": [[0, 1, 2], [0, 2, 3]],
    "uvs": [[0, 0], [1, 0], [1, 1], [0, 1]],
}


def from_above(**camera):
    scene = mjcl.Scene()
    scene.add_camera((0, 0, 5), up=(0, 1, 0), **camera)
    scene.add_light(ambient=1, diffuse=0, specular=0)
    return scene


def make(scene, **options):
    return mjcl.BatchRenderer(scene, **{"width": 65, "height": 65, "outputs": OUTPUTS} | options)


def test_cube_covers_the_pixels_that_jaxrenderer_s_formulas_give():
    scene = mjcl.Scene()
    scene.add_cube(1, color=(0, 0, 1))
    scene.add_camera((2, 4, 1), fovx=58)
    with make(scene, width=640, height=480) as renderer:
        assert (renderer.render().segmentation[..., 0] == 0).sum() == 102_271


@pytest.mark.parametrize(
    ("kind", "arguments", "top"),
    [
        ("cube", [(1, 2, 0.5)], 0.5),
        ("sphere", [0.7], 0.7),
        ("ellipsoid", [(1, 2, 0.3)], 0.3),
        ("capsule", [0.5, 1], 1.5),
        ("cylinder", [0.5, 1], 1),
        ("plane", [], 0),
    ],
)
def test_each_shape_has_its_size_scale_and_pose(kind, arguments, top):
    scene = from_above()
    getattr(scene, f"add_{kind}")(*arguments, pos=(0, 0, -1), scale=2)
    with make(scene) as renderer:
        assert renderer.render().depth[0, 0, 32, 32] == pytest.approx(6 - 2 * top, abs=1e-4)


def test_a_map_stands_upright_on_a_mesh():
    picture = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
    scene = from_above()
    scene.add_mesh(**QUAD, diffuse_map=picture.repeat(8, 0).repeat(8, 1))
    with make(scene) as renderer:
        assert np.array_equal(renderer.render().rgb[0, 0, 24:41:16, 24:41:16], picture)


@pytest.mark.parametrize("two_sided", [False, True])
def test_the_back_shows_only_if_two_sided(two_sided):
    scene = from_above()
    scene.add_mesh(**QUAD, quat=(0, 1, 0, 0), two_sided=two_sided)
    with make(scene) as renderer:
        assert renderer.render().segmentation[0, 0, 32, 30, 0] == (0 if two_sided else -1)


def test_each_environment_equals_a_scene_built_with_its_values():
    random = np.random.default_rng(0)
    pos, quat = random.uniform(-1, 1, (3, 2, 3)), random.normal(size=(3, 2, 4))
    scale, rgba = random.uniform(0.5, 1, (3, 2, 3)), random.uniform(0.3, 1, (3, 2, 4))
    fovy = random.uniform(30, 60, (3, 1))

    def built(env):
        scene = from_above(fovy=fovy[env, 0])
        for index, add in enumerate((scene.add_cube, scene.add_sphere)):
            at = env, index
            add(pos=pos[at], quat=quat[at], scale=scale[at], color=rgba[at])
        return scene

    with make(built(0)) as renderer:
        renderer.set_fields(geom_scale=scale, geom_rgba=rgba[[0, 0, 0]], cam_fovy=fovy)
        renderer.set_fields(geom_rgba=rgba[1:], envs=[1, 2])
        frames = renderer.render(xpos=pos, xquat=quat, envs=[2, 1])
    for row, env in enumerate((2, 1)):
        with make(built(env)) as renderer:
            expected = renderer.render()
        assert np.abs(frames.rgb[row].astype(int) - expected.rgb[0]).max() <= 1
        np.testing.assert_allclose(frames.depth[row], expected.depth[0], rtol=1e-4)


def test_world_meshes_follow_the_poses():
    scene = from_above()
    scene.add_mesh(**QUAD, scale=2)
    with make(scene) as renderer:
        meshes = renderer.world_meshes(xpos=[[[0, 0, 1]]])
    corners = meshes.vertices[0, meshes.faces]
    np.testing.assert_allclose(corners, (2 * np.array(QUAD["vertices"]) + [0, 0, 1])[QUAD["faces"]])


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda scene: scene.add_cube(colour=1), "colour is no property"),
        (lambda scene: scene.add_cube(-1), "half_size is -1"),
        (lambda scene: scene.add_cube(diffuse_map=[[2.0]]), "must be from 0 to 1"),
        (lambda scene: scene.add_camera((0, 0, 1)), "up must not be along"),
        (lambda scene: scene.add_capsule(1, 1, scale=(1, 2, 1)), "same along x and y"),
        (lambda scene: scene.add_mesh(QUAD["vertices"], [[0, 1, 9]]), "9"),
        (lambda scene: make(scene, cameras="side"), "cameras.0. is 'side'"),
        (lambda scene: make(scene).render(qpos=[[0]]), "take xpos and xquat"),
        (lambda scene: make(scene).render(xpos=np.zeros((1, 4, 3))), r"\(N, 0, 3\)"),
        (lambda scene: make(scene).set_fields(cam_fov=[[1]]), "cam_fov is no field"),
    ],
)
def test_wrong_input_is_named(wrong, message):
    scene = from_above()
    with pytest.raises((ValueError, TypeError), match=message):  # noqa: PT012
        wrong(scene)
        make(scene)
