"""Cameras: their lenses, mounts and clipping, the matrices they return, and what they see."""

import itertools

import cv2
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from support import (
    FAR,
    GEOM,
    NEAR,
    OUTPUTS,
    SITE,
    assert_same_frames,
    bounds,
    centroid,
    draw,
    draw_with_mujoco,
    make_model,
    make_renderer,
    make_robot,
    picture_of,
    pixel_rays,
    posed,
    random_qpos,
)

OPENCV_FROM_MUJOCO = np.diag([1.0, -1, -1])
MATRIX = np.array([[210.0, 0, 151.3], [0, 190, 126.8], [0, 0, 1]])  # for 320 x 240
LENSES = {
    "pinhole": {},
    "4 numbers": {"distortion": [-0.2, 0.05, 0.004, -0.003]},
    "5 in a row": {"distortion": np.array([[0.15, -0.08, -0.002, 0.005, 0.02]])},
    "8 in a column": {"distortion": np.c_[[0.3, -0.1, 0.002, 0.001, 0.02, 0.5, -0.05, 0.01]]},
    "ideal fisheye": {"fisheye": True},
    "fisheye": {"fisheye": True, "distortion": [-0.04, 0.02, -0.01, 0.003]},
}
each_lens = pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)


def extrinsics_of(position, mujoco_axes):
    rotation = OPENCV_FROM_MUJOCO @ np.reshape(mujoco_axes, (3, 3)).T
    return np.c_[rotation, -rotation @ position]


def project(points, calibration):
    """By OpenCV, with what was returned for the first camera."""
    extrinsics, matrix = calibration.extrinsics[0, 0], calibration.intrinsics[0, 0]
    pose = cv2.Rodrigues(extrinsics[:, :3])[0], extrinsics[:, 3].copy()
    points = np.array(points, np.float64).reshape(-1, 1, 3)
    distortion = calibration.distortion[0, 0]
    if calibration.projection[0, 0] == "fisheye":
        return cv2.fisheye.projectPoints(points, *pose, matrix, distortion[:4])[0].reshape(-1, 2)
    return cv2.projectPoints(points, *pose, matrix, distortion)[0].reshape(-1, 2)


def render_with_calibration(model, lanes, width, height, **options):
    with make_renderer(model, lanes, width, height, **options) as renderer:
        frames = renderer.render(posed(model))
        return frames, renderer.calibration(frames)


def test_the_principal_point_moves_the_axis_as_in_mujoco(lanes):
    model = make_model("""
      <camera resolution="320 240" sensorsize="0.0064 0.0048" focal="0.006 0.006"
              principal="0.0015 0.0008"/>
      <geom size="0.05" pos="0 0 -2"/>""")
    frames, calibration = render_with_calibration(model, lanes, 320, 240)

    # OpenCV counts from the middle of the first pixel. MuJoCo 3.6 turned the vertical sign.
    x, y = 85 - 0.5, (80 if mujoco.mj_version() >= 3006000 else 160) - 0.5
    assert_allclose(centroid(picture_of(frames).ids == 0), (x, y), atol=0.01)
    assert_allclose(centroid(draw_with_mujoco(model, 320, 240).ids == 0), (x, y), atol=0.1)
    assert_allclose(calibration.intrinsics[0, 0], [[300, 0, x], [0, 300, y], [0, 0, 1]], atol=1e-3)


def test_a_sensor_of_another_aspect_is_stretched_over_the_picture(lanes):
    model = make_model("""
      <camera resolution="64 64" sensorsize="0.004 0.004" focal="0.004 0.004"/>
      <geom type="box" size="0.25 0.25 0.001" pos="0 0 -1.001"/>""")
    frames, calibration = render_with_calibration(model, lanes, 96, 32)

    assert bounds(picture_of(frames).ids == 0) == (8, 24, 24, 72)
    assert_array_equal(picture_of(frames).ids, draw_with_mujoco(model, 96, 32).ids)
    assert_allclose(calibration.intrinsics[0, 0].diagonal(), (96, 32, 1), rtol=1e-6)


def orthographic_cubes():
    projection = "projection='orthographic'"
    if not hasattr(mujoco, "mjtProjection"):
        projection = "orthographic='true'"
    cubes = "".join(
        f'<geom type="box" size="0.5 0.5 0.5" pos="{x} 0.5 {-z - 0.5}"/>'
        for x, z in ((-1.25, 1), (0, 2), (1.25, 4))
    )
    return make_model(f'<camera {projection} fovy="4"/>{cubes}')


@pytest.mark.parametrize("width", [64, 96])
def test_an_orthographic_camera_keeps_sizes_and_gives_metres(width, lanes):
    frames, calibration = render_with_calibration(orthographic_cubes(), lanes, width, 64)

    expected = np.full((64, width), FAR)
    for left, depth in ((-28, 1), (-8, 2), (12, 4)):
        expected[16:32, width // 2 + left :][:, :16] = depth
    assert_allclose(frames.depth[0, 0], expected, rtol=1e-6)
    assert calibration.projection[0, 0] == "orthographic"
    assert_allclose(calibration.intrinsics[0, 0].diagonal(), (16, 16, 1))


def box_at_five_centimetres(has_floor):
    floor = '<geom type="box" size="50 50 0.1" pos="0 0 -1"/>' if has_floor else ""
    box = '<geom type="box" size="0.01 0.01 0.01" pos="0 0 -0.06"/>'
    return make_model(f"<camera/>{box}{floor}", extent=None)


@pytest.mark.parametrize("has_floor", [False, True])
def test_the_near_plane_follows_the_models_extent(has_floor, lanes):
    model = box_at_five_centimetres(has_floor)
    near, far = model.stat.extent * np.array([model.vis.map.znear, model.vis.map.zfar])
    assert (near > 0.07) == has_floor
    with make_renderer(model, lanes, 32, 32) as renderer:
        (camera,) = renderer.cameras
        frames = renderer.render(posed(model))
        calibration = renderer.calibration(frames)

    assert_allclose((camera.near, camera.far), (near, far), rtol=1e-6)
    assert (calibration.near[0, 0], calibration.far[0, 0]) == (camera.near, camera.far)
    assert (picture_of(frames).ids == 0).any() != has_floor
    assert_array_equal(picture_of(frames).ids, draw_with_mujoco(model, 32, 32).ids)


def test_clipping_planes_can_be_set_for_each_camera(lanes):
    cameras = [
        mjcl.Camera(0, near=0.01),
        mjcl.Camera(0, near=0.08),
        mjcl.Camera(0, near=0.01, far=0.5),
    ]
    model = box_at_five_centimetres(has_floor=True)
    frames, calibration = render_with_calibration(model, lanes, 32, 32, cameras=cameras)

    assert_allclose(calibration.near[0], (0.01, 0.08, 0.01), rtol=1e-6)
    assert_allclose(frames.depth[0, :, 16, 16], (0.05, 0.9, 0.05), rtol=1e-5)
    assert_allclose(frames.depth[0, :, 0, 0], (0.9, 0.9, 0.5), rtol=1e-5)
    assert_array_equal(frames.segmentation[0, :, 0, 0, 0], (1, 1, -1))


def terrain(camera):
    return make_model(
        f'<camera {camera}/><geom type="hfield" hfield="ground"/>',
        '<asset><hfield name="ground" nrow="9" ncol="13" size="1.5 1 1.2 0.1"/></asset>',
    )


def test_a_tall_peak_of_a_height_field_is_whole(lanes):
    model = terrain('pos="0.1 -3.5 0.8" euler="85 0 0"')
    model.hfield_data.reshape(9, 13)[3, 8] = 1
    data = posed(model)
    picture = draw(model, lanes, 80, 60, data)

    rays = pixel_rays(80, 60, 45) @ data.cam_xmat[0].reshape(3, 3).T
    expected, geom = np.full((60, 80), FAR), np.zeros(1, np.int32)
    for pixel in np.ndindex(60, 80):
        length = np.linalg.norm(rays[pixel])
        distance = mujoco.mj_ray(
            model, data, data.cam_xpos[0], rays[pixel] / length, None, 1, -1, geom
        )
        if distance >= 0:
            expected[pixel] = distance / length
    heights = data.cam_xpos[0, 2] + expected * rays[..., 2]
    assert heights[expected < FAR].max() > 1
    assert_allclose(picture.depth, expected, rtol=0, atol=1e-4)


def test_an_uploaded_height_field_shows_in_the_next_frame(lanes):
    model = terrain('pos="0 0 3" fovy="30"')
    data = posed(model)
    with make_renderer(model, lanes) as renderer:
        flat = picture_of(renderer.render(data))
        model.hfield_data.reshape(9, 13)[:, 7:] = 0.25
        renderer.upload_hfield("ground")
        raised = picture_of(renderer.render(data))

    assert_allclose(flat.depth, 3, rtol=1e-6)
    assert_allclose(raised.depth[:, :20], 3, rtol=1e-6)
    assert_allclose(raised.depth[:, 26:], 2.7, rtol=1e-6)
    assert (raised.rgb[:, 22] < flat.rgb[:, 22]).all()  # the slope turns from the headlight
    assert_array_equal(raised.rgb, draw(model, lanes, 40, 28).rgb)


def test_a_site_has_its_own_id_and_shifts_no_geoms(lanes):
    model = make_model("""
      <camera fovy="90"/>
      <site size="0.1" pos="0 0 5"/>
      <site type="box" size="0.1 0.1 0.001" pos="0.5 0 -1.001"/>
      <geom type="box" size="0.4 0.4 0.001" pos="-1 0 -2.001"/>
      <geom size="0.1" group="3"/>
      <geom type="box" size="0.4 0.4 0.001" pos="1 0 -2.001"/>""")
    expected = np.full((40, 60, 2), -1)
    expected[16:24, 16:24] = 0, GEOM
    expected[16:24, 36:44] = 2, GEOM
    expected[18:22, 38:42] = 1, SITE
    assert_array_equal(draw(model, lanes, 60, 40).segmentation, expected)
    assert_array_equal(draw_with_mujoco(model, 60, 40).segmentation, expected)


def beads(radius):
    """Spheres all over the view of a camera that is turned and off the origin, and its pose."""
    spheres = "".join(
        f'<geom size="{radius}" pos="{x} {y} {-3 - 0.2 * x}"/>'
        for x, y in itertools.product((-1.5, -0.7, 0.1, 0.8, 1.6), (-1.1, 0.05, 1.2))
    )
    model = make_model(f"""
      <body pos="0.3 -0.2 1" euler="50 10 -20"><freejoint/><camera fovy="62"/>{spheres}</body>""")
    data = posed(model)
    return model, data.geom_xpos.copy(), extrinsics_of(data.cam_xpos[0], data.cam_xmat[0])


def assert_surfaces_project_to_their_pixels(frames, calibration, centres, radius):
    picture = picture_of(frames)
    assert set(picture.ids.flat) == set(range(-1, len(centres)))
    rows, columns = np.nonzero(picture.ids >= 0)
    # A sphere's normal says which of its points a pixel shows, with no use of the camera.
    points = centres[picture.ids[rows, columns]] + radius * picture.normal[rows, columns]
    assert_allclose(project(points, calibration), np.c_[columns, rows], rtol=0, atol=0.1)


def test_opencv_projects_points_to_where_a_model_camera_draws_them(lanes):
    model, centres, _ = beads(0.3)
    frames, calibration = render_with_calibration(model, lanes, 320, 240)
    assert_surfaces_project_to_their_pixels(frames, calibration, centres, 0.3)


@each_lens
def test_opencv_projects_points_to_where_its_own_camera_draws_them(lens, lanes):
    model, centres, pose = beads(0.3)
    camera = mjcl.Camera(pose=pose, matrix=MATRIX, **lens)
    frames, calibration = render_with_calibration(model, lanes, 320, 240, cameras=[camera])

    given = np.ravel(lens.get("distortion", []))
    assert_allclose(calibration.distortion[0, 0], np.pad(given, (0, 8 - len(given))), rtol=1e-6)
    assert_allclose(calibration.intrinsics[0, 0], MATRIX, rtol=1e-6)
    assert_allclose(calibration.extrinsics[0, 0], pose, atol=1e-5)
    assert calibration.projection[0, 0] == ("fisheye" if "fisheye" in lens else "perspective")
    assert_surfaces_project_to_their_pixels(frames, calibration, centres, 0.3)


@each_lens
def test_a_multisampled_dot_is_centred_where_opencv_projects_it(lens, lanes):
    model, centres, pose = beads(0.04)
    frames, calibration = render_with_calibration(
        model,
        lanes,
        320,
        240,
        cameras=[mjcl.Camera(pose=pose, matrix=MATRIX, **lens)],
        outputs=["coverage"],
        samples=16,
    )
    rows, columns = np.indices((240, 320))
    for x, y in project(centres, calibration):
        dot = frames.coverage[0, 0] * (np.hypot(columns - x, rows - y) < 12)
        assert_allclose(centroid(dot), (x, y), rtol=0, atol=0.1)


@each_lens
def test_a_point_cloud_lies_on_the_surfaces(lens, lanes):
    model, centres, pose = beads(0.3)
    cameras = [0, mjcl.Camera(pose=pose, matrix=MATRIX, **lens)]
    shifted = model.qpos0 + np.eye(7)[0] * 0.2
    with make_renderer(model, lanes, 320, 240, cameras=cameras) as renderer:
        frames = renderer.render(qpos=[model.qpos0, shifted])
        points = renderer.point_cloud(frames)

    ids = frames.segmentation[..., 0]
    expected = centres[ids] + 0.3 * frames.normal
    expected[1, ..., 0] += 0.2
    expected[ids < 0] = np.nan
    assert points.dtype == np.float32
    assert_allclose(points, expected, rtol=0, atol=1e-4)


def test_an_orthographic_point_cloud_is_a_grid(lanes):
    model = orthographic_cubes()
    with make_renderer(model, lanes, 64, 64) as renderer:
        points = renderer.point_cloud(renderer.render(posed(model)))[0, 0]
    rows, columns = np.mgrid[16:32, 44:60] + 0.5
    expected = np.stack([(columns - 32) / 16, (32 - rows) / 16, np.full_like(rows, -4)], axis=-1)
    assert_allclose(points[16:32, 44:60], expected, rtol=0, atol=1e-5)


def test_each_camera_can_have_its_own_size(lanes):
    model = make_robot()
    qpos = random_qpos(model, 3)
    sizes = [("side", 33, 17), ("chase", 40, 28), ("side", 5, 50)]
    cameras = [
        mjcl.Camera("side", width=33, height=17),
        "chase",
        mjcl.Camera(0, width=5, height=50),
    ]
    with make_renderer(model, lanes, cameras=cameras) as renderer:
        assert [(c.width, c.height) for c in renderer.cameras] == [size[1:] for size in sizes]
        frames = renderer.render(qpos=qpos, out=renderer.render(qpos=qpos[::-1]))
        clouds = renderer.point_cloud(frames)

    for index, (name, width, height) in enumerate(sizes):
        with make_renderer(model, lanes, width, height, cameras=[name]) as renderer:
            alone = renderer.render(qpos=qpos)
            assert_array_equal(clouds[index], renderer.point_cloud(alone)[:, 0], strict=True)
        for output in OUTPUTS:
            pictures = getattr(frames, output)[index]
            assert_array_equal(pictures, getattr(alone, output)[:, 0], strict=True)


def test_every_mount_mode_puts_the_camera_where_mujoco_does(lanes):
    cameras = "".join(
        f'<camera mode="{mode}" pos="1 -2 0.5" euler="60 10 20" {target}/>'
        for mode, target in (
            ("fixed", ""),
            ("track", ""),
            ("trackcom", ""),
            ("targetbody", 'target="other"'),
            ("targetbodycom", 'target="other"'),
        )
    )
    limb = '<body pos="0.4 0 0"><joint type="ball"/><geom size="0.2" pos="0.3 0.1 0"/></body>'
    model = make_model(f"""
      <body pos="0 0.2 1" euler="10 20 30"><freejoint/><geom size="0.1"/>{cameras}{limb}</body>
      <body name="other" pos="-1 1 0"><freejoint/><geom size="0.15"/>{limb}</body>""")
    datas = [posed(model, qpos) for qpos in random_qpos(model, 6)]
    with make_renderer(model, lanes) as renderer:
        extrinsics = renderer.calibration(renderer.render(datas)).extrinsics

    expected = [list(map(extrinsics_of, data.cam_xpos, data.cam_xmat)) for data in datas]
    assert_allclose(extrinsics, expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("rows", [3, 4])
def test_a_pose_on_a_body_moves_with_it(rows, lanes):
    model = make_robot()
    camera_from_body = np.eye(4)
    camera_from_body[:3] = np.c_[cv2.Rodrigues(np.array([0.3, -2, 1]))[0], (0.1, 0.2, 1.5)]
    data = posed(model, random_qpos(model, 1)[0])
    camera = mjcl.Camera(pose=camera_from_body[:rows], body="arm")
    with make_renderer(model, lanes, cameras=[camera]) as renderer:
        extrinsics = renderer.calibration(renderer.render(data)).extrinsics[0, 0]

    world_from_body = np.eye(4)
    world_from_body[:3] = np.c_[data.body("arm").xmat.reshape(3, 3), data.body("arm").xpos]
    assert_allclose(extrinsics @ world_from_body, camera_from_body[:3], rtol=0, atol=1e-5)


def extrinsics_in_mujoco(model, data, camera):
    scene = mujoco.MjvScene(model, 10)
    # In older releases a tracking camera only creeps towards its body with each update.
    for _ in range(100):
        mujoco.mjv_updateCamera(model, data, camera, scene)
    left, right = scene.camera
    axes = np.c_[np.cross(left.forward, left.up), left.up, -left.forward]
    return extrinsics_of((left.pos + right.pos) / 2, axes)


@pytest.mark.parametrize("kind", ["FREE", "TRACKING", "FIXED"])
def test_an_mjv_camera_sees_what_it_sees_in_mujoco_after_every_edit(kind, lanes):
    model = make_robot()
    data = posed(model, random_qpos(model, 1)[0])
    camera = mujoco.MjvCamera()
    with make_renderer(model, lanes, 120, 90, cameras=[camera]) as renderer:
        camera.type = getattr(mujoco.mjtCamera, f"mjCAMERA_{kind}")
        camera.trackbodyid = model.body("base").id
        for step in range(2):
            camera.fixedcamid = step
            camera.azimuth, camera.elevation, camera.distance = 30 + 100 * step, -25, 3 - step
            camera.lookat[:] = 0.1, 0.2 * step, 0.5
            frames = renderer.render(data)

            extrinsics = renderer.calibration(frames).extrinsics[0, 0]
            assert_allclose(extrinsics, extrinsics_in_mujoco(model, data, camera), atol=1e-5)
            reference = draw_with_mujoco(model, 120, 90, data, camera)
            assert (picture_of(frames).ids == reference.ids).mean() > 0.998


@pytest.mark.parametrize("in_model", [False, True])
@pytest.mark.parametrize("in_camera", [False, True])
def test_a_free_camera_is_orthographic_when_it_is_in_mujoco(in_model, in_camera, lanes):
    model = make_robot()
    model.vis.global_.orthographic = in_model
    model.vis.global_.fovy = 3 if in_model else 45
    camera = mujoco.MjvCamera()
    camera.orthographic, camera.distance = in_camera, 5
    picture = draw(model, lanes, 120, 90, cameras=[camera])
    assert (picture.ids == draw_with_mujoco(model, 120, 90, camera=camera).ids).mean() > 0.998


def test_a_model_without_cameras_is_seen_by_mujocos_free_camera(lanes):
    model = make_model('<geom size="0.3" pos="0.5 0.2 0"/><geom size="0.4" pos="-0.5 0 0.3"/>')
    data = posed(model)
    with make_renderer(model, lanes, 120, 90) as renderer:
        assert renderer.cameras == (mjcl.CameraInfo(120, 90, pytest.approx(NEAR), FAR),)
        frames = renderer.render(data)
    assert (
        picture_of(frames).ids == draw_with_mujoco(model, 120, 90, camera=-1).ids
    ).mean() > 0.998
    for camera in (-1, mjcl.Camera()):
        with make_renderer(model, lanes, 120, 90, cameras=[camera]) as renderer:
            assert_same_frames(renderer.render(data), frames)
