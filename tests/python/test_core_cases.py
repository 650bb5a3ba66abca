"""Faults that give a plausible picture and no error: geometry, textures and stale state."""

import hashlib
import itertools

import mujoco
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import closed_forms
from support import (
    FAR,
    GEOM,
    OUTPUTS,
    assert_same_frames,
    bounds,
    draw,
    draw_with_mujoco,
    level_difference,
    make_model,
    make_renderer,
    make_robot,
    picture_of,
    pixel_rays,
    posed,
    random_qpos,
    run_python,
)

PRIMITIVE_SIZES = {
    "plane": "0.6 0.4 0.1",
    "sphere": "0.5",
    "capsule": "0.25 0.35",
    "ellipsoid": "0.6 0.3 0.45",
    "cylinder": "0.35 0.45",
    "box": "0.5 0.3 0.4",
}
CUBE_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
CUBE_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_FACES = np.array([face for a, b, c, d in CUBE_QUADS for face in ((a, b, c), (a, c, d))])


def numbers(array):
    return " ".join(map(str, np.ravel(array)))


def assert_matches_closed_form(picture, data, position, rotation, intersect):
    """Compares a 45 degree camera's picture with a shape at that pose, away from its edges."""
    height, width = picture.depth.shape
    shape_from_camera = rotation.T @ data.cam_xmat[0].reshape(3, 3)
    origin = rotation.T @ (data.cam_xpos[0] - position)

    def cast(offset_px):
        return intersect(origin, pixel_rays(width, height, 45, offset_px) @ shape_from_camera.T)

    depth, normal = cast((0, 0))
    # Rounding may put a ray that is this near an edge on either side of it.
    clear = np.ones_like(depth, bool)
    for offset_px in itertools.product((-0.01, 0.01), repeat=2):
        clear &= np.abs(cast(offset_px)[1] - normal).max(axis=-1) < 0.02
    hit = np.isfinite(depth)
    assert (hit & clear).sum() > 0.9 * hit.sum() > 30
    assert_array_equal(picture.ids[clear], np.where(hit, 0, -1)[clear])
    assert_allclose(picture.depth[clear], np.where(hit, depth, FAR)[clear], rtol=0, atol=1e-4)
    assert_allclose(picture.normal[clear], (normal @ rotation.T)[clear], rtol=0, atol=1e-4)


@pytest.mark.parametrize("shape", PRIMITIVE_SIZES)
def test_depth_and_normals_of_a_primitive_match_its_closed_form(shape, lanes):
    model = make_model(f"""
      <camera pos="0.5 -0.4 2.4" euler="8 10 20"/>
      <body mocap="true" pos="0.1 -0.1 0.1">
        <geom type="{shape}" size="{PRIMITIVE_SIZES[shape]}" pos="0.05 0.1 0" euler="10 -15 5"/>
      </body>""")
    quats = [(1, 0, 0, 0), (0.9, 0.3, 0.1, 0.3), (0.7, -0.3, 0.2, -0.6)]
    if shape != "plane":
        quats += [(0.2, 0.9, -0.3, 0.1), (0.6, 0.1, 0.8, 0)]

    def intersect(origin, rays):
        return getattr(closed_forms, shape)(origin, rays, model.geom_size[0])

    data = mujoco.MjData(model)
    with make_renderer(model, lanes, 75, 53) as renderer:
        for quat in quats:
            data.mocap_quat = quat / np.linalg.norm(quat)
            mujoco.mj_forward(model, data)
            picture = picture_of(renderer.render(data))
            rotation = data.geom_xmat[0].reshape(3, 3)
            assert_matches_closed_form(picture, data, data.geom_xpos[0], rotation, intersect)


@pytest.mark.parametrize("size", ["0 0 1", "9 9 1"], ids=["infinite", "finite"])
def test_depth_is_along_the_axis_and_not_along_the_ray(size, lanes):
    model = make_model(f'<camera pos="0.3 0.2 2" fovy="90"/><geom type="plane" size="{size}"/>')
    assert_allclose(draw(model, lanes, 50, 30).depth, 2, rtol=1e-6)


def test_depth_is_in_metres_and_the_sky_is_at_the_far_plane(lanes):
    boxes = "".join(
        f'<geom type="box" size="{0.1 * z} {0.1 * z} 0.01" pos="{x * z} 0 {-z - 0.01}"/>'
        for x, z in ((-0.5, 0.5), (0, 3), (0.5, 30))
    )
    sky = (
        '<asset><texture type="skybox" builtin="flat" rgb1="0 0 1" rgb2="0 0 1" width="8"/></asset>'
    )
    picture = draw(make_model(f'<camera fovy="90"/>{boxes}', sky), lanes, 40, 40)

    assert_allclose(picture.depth[20, [10, 20, 30]], [0.5, 3, 30], rtol=1e-6)
    missed = picture.ids == -1
    assert missed.sum() == 40 * 40 - 3 * 4 * 4
    assert (picture.depth[missed] == FAR).all()
    assert (picture.rgb[missed] == (0, 0, 255)).all()
    assert (picture.segmentation[missed] == -1).all()
    assert (picture.normal[missed] == 0).all()


@pytest.mark.parametrize(("width", "height"), [(96, 32), (32, 96)])
def test_a_sphere_is_round_and_fovy_spans_the_height(width, height, lanes):
    model = make_model('<camera pos="0 0 5" fovy="60"/><geom size="0.8"/>')
    radius_px = np.tan(np.arcsin(0.8 / 5)) / np.tan(np.radians(30)) * height / 2
    rows, columns = np.indices((height, width)) + 0.5
    disc = np.hypot(rows - height / 2, columns - width / 2) < radius_px
    assert_array_equal(draw(model, lanes, width, height).ids == 0, disc)


def test_the_upper_left_is_the_upper_left_in_every_output(lanes):
    # The face is 24 pixels to the metre.
    model = make_model("""
      <camera fovy="90"/>
      <body pos="-1 0.5 -1.001">
        <freejoint/> <geom type="box" size="0.5 0.25 0.001" rgba="1 0 0 1"/>
      </body>""")
    with make_renderer(model, lanes, 80, 48, outputs=(*OUTPUTS, "color", "coverage")) as renderer:
        frames = renderer.render(posed(model))

    assert frames.rgb.shape == (1, 1, 48, 80, 3)
    expected = np.zeros((1, 1, 48, 80), bool)
    expected[..., 6:18, 4:28] = True
    assert_array_equal(frames.rgb[..., 0] > frames.rgb[..., 2], expected)
    assert_array_equal(frames.color[..., 0] > frames.color[..., 2], expected)
    assert_array_equal(frames.depth < FAR, expected)
    assert_array_equal(frames.segmentation[..., 1] == GEOM, expected)
    assert_array_equal(frames.normal.any(axis=-1), expected)
    assert_array_equal(frames.coverage, expected)
    assert_allclose(frames.color * 255, frames.rgb, rtol=0, atol=0.5001)


@pytest.mark.parametrize("samples", [0, 4, 16])
def test_ids_are_never_blended(samples, lanes):
    model = make_model("""
      <camera/>
      <geom size="0.5" pos="-0.2 0 -3"/> <geom size="0.5" pos="0 0 3"/>
      <geom size="0.5" pos="0.3 0.1 -3.3"/>""")
    picture = draw(model, lanes, 47, 33, samples=samples)

    rays = pixel_rays(47, 33, 45)
    depths = [closed_forms.sphere(-position, rays, [0.5])[0] for position in model.geom_pos]
    expected = np.where(np.isfinite(np.min(depths, axis=0)), np.argmin(depths, axis=0), -1)
    assert set(expected.flat) == {-1, 0, 2}
    assert_array_equal(picture.ids, expected)
    assert_array_equal(picture.segmentation[..., 1], np.where(expected < 0, -1, GEOM))


def test_no_piece_of_a_lopsided_mesh_is_ever_missing(lanes):
    # A heavy head draws the mesh's origin far from the tip of its tail, where the body's is.
    parts = [(np.array([6.0, 0, 0]), np.full(3, 0.8)), (np.array([2.5, 0, 0]), (2.6, 0.08, 0.1))]
    vertices = [centre + CUBE_CORNERS * size for centre, size in parts]
    model = make_model(
        '<camera pos="0.1 0.2 1.5"/><body><joint type="ball"/><geom type="mesh" mesh="m"/></body>',
        f"""<asset><mesh name="m" inertia="exact" vertex="{numbers(vertices)}"
                         face="{numbers([CUBE_FACES, CUBE_FACES + 8])}"/></asset>""",
    )
    assert model.geom_pos[0, 0] > 5

    def intersect(origin, rays):
        return closed_forms.nearest(
            *(closed_forms.box(origin - centre, rays, np.array(size)) for centre, size in parts)
        )

    with make_renderer(model, lanes, 61, 45) as renderer:
        for quat in np.random.default_rng(1).normal(size=(24, 4)):
            data = posed(model, quat)
            picture = picture_of(renderer.render(data))
            rotation = data.xmat[1].reshape(3, 3)
            assert_matches_closed_form(picture, data, data.xpos[1], rotation, intersect)


def test_of_two_boxes_in_one_place_the_same_one_always_shows(lanes):
    model = make_model("""
      <camera pos="0 0 3"/>
      <body>
        <freejoint/>
        <geom type="box" size="0.5 0.4 0.3" rgba="1 0 0 1"/>
        <geom type="box" size="0.5 0.4 0.3" rgba="0 1 0 1"/>
      </body>""")
    reference = draw_with_mujoco(model, 40, 28)
    with make_renderer(model, lanes) as renderer:
        frames = renderer.render(qpos=random_qpos(model, 20))

    ids = frames.segmentation[..., 0]
    assert set(ids.flat) == set(reference.ids.flat)
    assert (frames.rgb[ids >= 0].argmax(axis=-1) == reference.rgb[14, 20].argmax()).all()


def test_a_cube_given_only_as_vertices_shades_like_a_box(lanes):
    def cube(geom):
        # Without a highlight, since MuJoCo lights a box at more vertices than a mesh.
        model = make_model(
            f'<camera pos="0 0 3"/><geom {geom} material="matte" euler="30 40 10"/>',
            f"""<asset><mesh name="cube" vertex="{numbers(CUBE_CORNERS / 2)}"/>
                       <material name="matte" specular="0"/></asset>""",
        )
        return draw(model, lanes, 47, 41)

    mesh, box = cube('type="mesh" mesh="cube"'), cube('type="box" size="0.5 0.5 0.5"')
    assert len(np.unique(box.rgb)) == 4  # three faces and the background
    assert_allclose(mesh.normal, box.normal, rtol=0, atol=1e-4)
    assert level_difference(mesh.rgb, box.rgb).max() <= 1


def checkered_model(world, uniform, kind="2d", repeat="1 1"):
    """Unlit, with squares of many colours: two would hide a mirrored or shifted pattern."""
    model = make_model(
        world,
        f"""<asset>
          <texture name="t" type="{kind}" builtin="flat" width="48" height="48"/>
          <material name="m" texture="t" texuniform="{uniform}" texrepeat="{repeat}" emission="1"/>
          <mesh name="lump" vertex="-.6 -.4 -.3  .6 -.5 -.3  .5 .5 -.4  -.5 .4 -.3  .1 0 .6"/>
        </asset>""",
    )
    rows = model.tex_height[0] // 16
    squares = np.random.default_rng(2).integers(40, 256, (rows, 3, 3))
    model.tex_data[:] = squares.repeat(16, axis=0).repeat(16, axis=1).ravel()
    return model


def assert_same_squares(picture, reference):
    """Compares the insides of the squares, since filters differ at their borders."""
    around = sliding_window_view(np.pad(reference.rgb, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))
    inside = (np.ptp(around, axis=(-2, -1)).max(axis=-1) <= 1) & (reference.ids >= 0)
    assert inside.sum() > 0.25 * (reference.ids >= 0).sum()
    assert len(np.unique(reference.rgb[inside] // 8, axis=0)) >= 3
    assert level_difference(picture.rgb, reference.rgb)[inside].max() <= 4


@pytest.mark.parametrize("uniform", ["true", "false"])
@pytest.mark.parametrize("size", ["1.7 1.2 1", "0 0 1", "0 1.2 1", "1.7 0 1"])
def test_squares_on_a_plane_fall_where_mujoco_puts_them(size, uniform, lanes):
    world = f"""
      <camera pos="0.4 -0.8 3" euler="15 0 10"/>
      <geom type="plane" size="{size}" material="m" pos="0.13 0.21 0" euler="0 0 25"/>"""
    model = checkered_model(world, uniform, repeat="1.3 0.7")
    assert_same_squares(draw(model, lanes, 160, 120), draw_with_mujoco(model, 160, 120))


@pytest.mark.parametrize("uniform", ["true", "false"])
@pytest.mark.parametrize("kind", ["2d", "cube"])
@pytest.mark.parametrize("shape", ["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"])
def test_squares_on_a_solid_are_mujocos_and_turn_with_it(shape, kind, uniform, lanes):
    form = 'mesh="lump"' if shape == "mesh" else f'size="{PRIMITIVE_SIZES[shape]}"'
    world = f"""
      <camera pos="0 0 2"/>
      <body><joint type="ball"/><geom type="{shape}" {form} material="m"/></body>"""
    model = checkered_model(world, uniform, kind, repeat="2 1.5")
    with make_renderer(model, lanes, 200, 180) as renderer:
        for quat in ((0.9, 0.3, 0.2, 0.1), (0.3, -0.7, 0.5, 0.4)):
            data = posed(model, quat)
            reference = draw_with_mujoco(model, 200, 180, data)
            assert_same_squares(picture_of(renderer.render(data)), reference)


def sliding_box():
    """Its face is 20 pixels to the metre in a picture that is 40 high."""
    return make_model("""
      <camera fovy="90"/>
      <body pos="0 0 -1.001">
        <joint type="slide" axis="1 0 0"/> <geom type="box" size="0.2 0.1 0.001"/>
      </body>""")


def box_bounds(frames, env=0):
    return bounds(picture_of(frames, env).ids == 0)


def test_a_move_shows_without_time_advancing_and_leaves_earlier_frames_alone(lanes):
    model = sliding_box()
    data = posed(model)
    with make_renderer(model, lanes, 60, 40) as renderer:
        before = renderer.render(data)
        data.qpos[0] = 0.5
        mujoco.mj_forward(model, data)
        after = renderer.render(data)

    assert box_bounds(before) == (18, 22, 26, 34)
    assert box_bounds(after) == (18, 22, 36, 44)
    assert bounds(before.rgb[0, 0].any(axis=-1)) == (18, 22, 26, 34)


def test_a_new_or_reset_data_is_drawn_from_its_qpos(lanes):
    model = sliding_box()
    new, edited, reset = mujoco.MjData(model), mujoco.MjData(model), posed(model, [1])
    edited.qpos[0] = -0.5
    mujoco.mj_resetData(model, reset)
    with make_renderer(model, lanes, 60, 40) as renderer:
        frames = renderer.render([new, posed(model, [0.5]), edited, reset])

    assert [box_bounds(frames, env)[2] for env in range(4)] == [26, 36, 16, 26]
    assert not frames.diverged.any()
    assert not new.xquat.any(), "the caller's data was written to"


def digest_of_one_state(lanes, count=1, slot=0):
    model = make_robot()
    qpos = random_qpos(model, count)
    qpos[[0, slot]] = qpos[[slot, 0]]
    with make_renderer(model, lanes) as renderer:
        frames = renderer.render(qpos=qpos)
    return hashlib.sha256(b"".join(getattr(frames, n)[slot].tobytes() for n in OUTPUTS)).hexdigest()


def test_one_state_gives_the_same_bytes_in_every_render(lanes):
    model = make_robot()
    qpos = random_qpos(model, 2)
    with make_renderer(model, lanes) as renderer:
        first = renderer.render(qpos=qpos[:1])
        for _ in range(100):
            renderer.render(qpos=qpos[1:])
            assert_same_frames(renderer.render(qpos=qpos[:1]), first)


def test_one_state_gives_the_same_bytes_in_every_slot_and_process(lanes):
    expected = digest_of_one_state(lanes)
    for count, slot in ((2, 1), (17, 16), (300, 0), (300, 131), (300, 299)):
        assert digest_of_one_state(lanes, count, slot) == expected
    script = f"import test_core_cases; print(test_core_cases.digest_of_one_state({lanes}, 5, 3))"
    assert run_python(script) == expected
