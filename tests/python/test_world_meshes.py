"""World-space meshes, against MuJoCo's poses and closed forms."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from support import (
    GEOM,
    SITE,
    assert_same_frames,
    make_model,
    make_renderer,
    make_robot,
    posed,
    random_qpos,
)

FLEX, SKIN, TENDON, ACTUATOR = (
    int(getattr(mujoco.mjtObj, f"mjOBJ_{name}")) for name in ("FLEX", "SKIN", "TENDON", "ACTUATOR")
)
TOLERANCE_M = 1e-5
SLICES, STACKS = 128, 64  # of make_model

ASSETS = """
  <asset>
    <mesh name="wedge" vertex="0 0 0  0.4 0 0  0 0.3 0  0 0 0.2  0.4 0 0.2  0 0.3 0.2"/>
    <hfield name="ramp" nrow="3" ncol="5" size="0.8 0.5 0.2 0.1"
            elevation="0 1 2 3 4  0 1 2 3 4  0 1 2 3 4"/>
  </asset>"""
# Each solid's attributes, its true volume, and a function that is zero on its surface.
SOLIDS = {
    "sphere": ('size="0.3"', 4 / 3 * np.pi * 0.3**3, lambda p: norm(p) - 0.3),
    "ellipsoid": (
        'size="0.3 0.2 0.5"',
        4 / 3 * np.pi * 0.3 * 0.2 * 0.5,
        lambda p: 0.5 * (norm(p / [0.3, 0.2, 0.5]) - 1),
    ),
    "capsule": (
        'size="0.2 0.4"',
        np.pi * 0.2**2 * (0.8 + 4 / 3 * 0.2),
        lambda p: norm(p - np.clip(p, [0, 0, -0.4], [0, 0, 0.4])) - 0.2,
    ),
    "cylinder": (
        'size="0.2 0.4"',
        np.pi * 0.2**2 * 0.8,
        lambda p: np.maximum(norm(p[:, :2]) - 0.2, abs(p[:, 2]) - 0.4),
    ),
    "box": ('size="0.1 0.2 0.3"', 0.2 * 0.4 * 0.6, lambda p: (abs(p) - [0.1, 0.2, 0.3]).max(1)),
}


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


def on_an_arm(objects, sections=""):
    return make_model(
        f"""<body pos="1 -2 3"><freejoint/><geom size="0.01"/>
              <body pos="0.5 0.2 0" euler="10 20 30"><joint type="ball"/>{objects}</body>
            </body>""",
        sections,
    )


def meshes_of(model, datas, lanes=None, **options):
    with make_renderer(model, lanes, **options) as renderer:
        return renderer.world_meshes(datas)


def faces_of(meshes, object_id, object_type=GEOM):
    faces = meshes.faces[(meshes.ids == (object_id, object_type)).all(axis=1)]
    assert len(faces), "that object has no faces"
    return faces


def points_of(meshes, env, object_id, object_type=GEOM):
    return meshes.vertices[env, np.unique(faces_of(meshes, object_id, object_type))].astype(float)


def volume(vertices, faces):
    """Of a closed surface; negative if it is wound inwards."""
    _, point_ids = np.unique(vertices, axis=0, return_inverse=True)
    corners = point_ids.ravel()[faces]
    edges = np.stack([corners, np.roll(corners, 1, axis=1)], axis=-1).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges), "the surface is open"
    triangles = vertices[faces].astype(float)
    return np.linalg.det(triangles - triangles[0, 0]).sum() / 6


def assert_same_points(points, expected):
    distances = norm(points[:, None] - expected[None])
    assert distances.min(axis=0).max() < TOLERANCE_M
    assert distances.min(axis=1).max() < TOLERANCE_M


def assert_normals_follow_faces(meshes, env, faces, least_cosine):
    a, b, c = meshes.vertices[env, faces.T].astype(float)
    own = np.cross(b - a, c - a)
    normals = meshes.normals[env, faces.T]
    assert_allclose(norm(normals), 1, atol=1e-6)
    assert (normals * own / norm(own)[:, None]).sum(axis=-1).min() > least_cosine


def assert_same_meshes(meshes, expected, rows=slice(None)):
    assert np.ptp(expected.vertices[rows]) > 0
    for name in ("vertices", "normals", "diverged"):
        assert_array_equal(getattr(meshes, name), getattr(expected, name)[rows], name, strict=True)
    assert_array_equal(meshes.faces, expected.faces, strict=True)
    assert_array_equal(meshes.ids, expected.ids, strict=True)


@pytest.mark.parametrize("kind", ["geom", "site"])
@pytest.mark.parametrize("shape", SOLIDS)
def test_a_primitive_is_closed_and_lies_where_mujoco_has_it(shape, kind, lanes):
    size, true_volume, distance = SOLIDS[shape]
    model = on_an_arm(f"""
      <geom size="0.01"/>
      <{kind} name="it" type="{shape}" {size} pos="0 0.3 0.1" euler="40 5 9"/>""")
    datas = [posed(model, row) for row in random_qpos(model, 2)]
    meshes = meshes_of(model, datas, lanes)
    label = (getattr(model, kind)("it").id, GEOM if kind == "geom" else SITE)
    faces = faces_of(meshes, *label)
    for env, data in enumerate(datas):
        frame = getattr(data, kind)("it")
        own = (points_of(meshes, env, *label) - frame.xpos) @ frame.xmat.reshape(3, 3)
        assert abs(distance(own)).max() < TOLERANCE_M
        assert_normals_follow_faces(meshes, env, faces, 0.995)
    # The facets cut off 0.1% at most.
    assert -1.1e-3 < volume(meshes.vertices[0], faces) / true_volume - 1 < 1e-5


def test_slices_and_stacks_are_the_models():
    model = make_model('<geom size="1"/>')
    with make_renderer(model) as renderer:
        fine = renderer.world_meshes(posed(model))
        model.vis.quality.numslices, model.vis.quality.numstacks = 4, 2
        coarse = renderer.world_meshes(posed(model))
        model.vis.quality.numslices = 5000
        with pytest.raises(ValueError, match=r"5000 slices .* at most 4096"):
            renderer.world_meshes(posed(model))
    assert fine.vertices.shape == (1, SLICES * (STACKS - 1) + 2, 3)
    assert fine.faces.shape == (2 * SLICES * (STACKS - 1), 3)
    assert_same_points(coarse.vertices[0], np.vstack([np.eye(3), -np.eye(3)]))


@pytest.mark.parametrize(("size", "corner"), [("2 3", (2, 3)), ("0 3", (20, 3)), ("0 0", (20, 20))])
def test_a_plane_ends_at_its_size_or_at_ten_extents(size, corner, lanes):
    model = make_model(f'<geom type="plane" size="{size} 0.1" pos="1 2 3" euler="20 30 40"/>')
    data = posed(model)
    meshes = meshes_of(model, data, lanes)
    own = np.array([[x * corner[0], y * corner[1], 0] for x in (-1, 1) for y in (-1, 1)])
    axes = data.geom_xmat[0].reshape(3, 3)
    assert_same_points(meshes.vertices[0], own @ axes.T + data.geom_xpos[0])
    assert_allclose(meshes.normals[0], [axes[:, 2]] * 4, atol=1e-6)
    assert_normals_follow_faces(meshes, 0, meshes.faces, 0.9999)


def test_a_mesh_has_mujocos_vertices_and_keeps_its_edges_sharp(lanes):
    model = on_an_arm('<geom type="mesh" mesh="wedge" pos="0.1 0.2 0.3"/>' * 2, ASSETS)
    datas = [posed(model, row) for row in random_qpos(model, 2)]
    meshes = meshes_of(model, datas, lanes)
    for env, data in enumerate(datas):
        for geom in (1, 2):
            expected = model.mesh_vert @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
            assert_same_points(points_of(meshes, env, geom), expected)
            assert_normals_follow_faces(meshes, env, faces_of(meshes, geom), 0.8)
    assert volume(meshes.vertices[0], faces_of(meshes, 2)) == pytest.approx(0.012, rel=1e-4)


def test_a_smooth_mesh_shares_every_vertex():
    points = np.random.default_rng(0).normal(size=(400, 3))
    vertices = " ".join(map(str, (points / norm(points)[:, None]).ravel()))
    model = make_model(
        '<geom type="mesh" mesh="ball"/>',
        f'<asset><mesh name="ball" smoothnormal="true" vertex="{vertices}"/></asset>',
    )
    meshes = meshes_of(model, posed(model))
    assert meshes.vertices.shape == (1, 400, 3)
    assert len(meshes.faces) == model.nmeshface


def test_a_height_field_is_a_solid_that_follows_an_upload(lanes):
    model = make_model('<geom type="hfield" hfield="ramp" pos="1 2 3"/>', ASSETS)
    with make_renderer(model, lanes) as renderer:
        ramp = renderer.world_meshes(posed(model))
        model.hfield_data[:] = 1
        renderer.upload_hfield("ramp")
        slab = renderer.world_meshes(posed(model))
    top = ramp.vertices[0, ramp.normals[0, :, 2] > 0.5]
    grid = [[0.2 + 0.4 * x, 1.5 + 0.5 * y, 3 + 0.05 * x] for x in range(5) for y in range(3)]
    assert len(top) == 15
    assert_same_points(top, np.array(grid))
    for meshes, mean_height in ((ramp, 0.2), (slab, 0.3)):
        triangles = meshes.vertices[0, meshes.faces] - np.array([1, 2, 3])
        assert np.linalg.det(triangles).sum() / 6 == pytest.approx(1.6 * mean_height, rel=1e-5)


def test_a_skin_has_the_vertices_and_normals_of_mujocos_scene(lanes):
    model = make_model(
        """<body name="base"><freejoint/><geom size="0.01"/>
             <body name="tip" pos="0 0 0.5"><joint type="ball"/><geom size="0.01"/></body>
           </body>""",
        """<deformable>
             <skin inflate="0.05" face="0 1 4  1 2 4  2 3 4  3 0 4  0 2 1  0 3 2"
                   vertex="-0.4 -0.3 0  0.3 -0.3 0  0.3 0.3 0  -0.4 0.3 0  0 0 1.1">
               <bone body="base" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1 2 3 4"
                     vertweight="1 1 1 1 0.3"/>
               <bone body="tip" bindpos="0 0 0.5" bindquat="0.9 0.3 0 0.2" vertid="4"
                     vertweight="0.7"/>
             </skin>
           </deformable>""",
    )
    datas = [posed(model, row) for row in random_qpos(model, 3)]
    meshes = meshes_of(model, datas, lanes)
    rows = np.unique(faces_of(meshes, 0, SKIN))
    scene = mujoco.MjvScene(model, 100)
    for env, data in enumerate(datas):
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, mujoco.MjvOption(), None, mujoco.MjvCamera(), everything, scene
        )
        for ours, theirs in ((meshes.vertices, scene.skinvert), (meshes.normals, scene.skinnormal)):
            assert_allclose(ours[env, rows], theirs.reshape(-1, 3), rtol=0, atol=TOLERANCE_M)


def bent_flex(attributes):
    # MuJoCo 3.3.0 crashes on a solid flex that collides with nothing.
    contact = 'contype="0" conaffinity="0"' if mujoco.mj_version() >= 337 else 'internal="false"'
    model = make_model(f"""
      <flexcomp name="flex" type="grid" pos="0.4 1 2" spacing="0.3 0.3 0.3" {attributes}>
        <contact selfcollide="none" {contact}/> <edge damping="1"/>
      </flexcomp>""")
    return model, posed(model, model.qpos0 + 0.1 * (random_qpos(model, 1)[0] - model.qpos0))


@pytest.mark.parametrize("flat", ["true", "false"])
def test_a_solid_flex_is_closed_and_a_radius_outside_mujocos_vertices(flat, lanes):
    model, data = bent_flex(f'dim="3" count="3 3 3" radius="0.02" flatskin="{flat}"')
    meshes = meshes_of(model, data, lanes)
    distances = norm(points_of(meshes, 0, 0, FLEX)[:, None] - data.flexvert_xpos)
    assert_allclose(distances.min(axis=1), 0.02, rtol=0, atol=TOLERANCE_M)
    assert set(distances.argmin(axis=1)) == set(model.flex_shell)
    tetrahedra = data.flexvert_xpos[model.flex_elem.reshape(-1, 4)]
    inside = abs(np.linalg.det(tetrahedra[:, 1:] - tetrahedra[:, :1])).sum() / 6
    assert inside < volume(meshes.vertices[0], meshes.faces) < inside * (0.64 / 0.6) ** 3


def test_a_sheet_has_a_side_above_and_below_mujocos_vertices(lanes):
    model, data = bent_flex('dim="2" count="4 3 1" radius="0.02" flatskin="false"')
    meshes = meshes_of(model, data, lanes)
    sides = slice(2 * model.nflexvert)  # the rim's vertices follow
    middle = meshes.vertices[0, sides] - 0.02 * meshes.normals[0, sides]
    assert_same_points(middle, data.flexvert_xpos)
    assert volume(meshes.vertices[0], meshes.faces) == pytest.approx(0.9 * 0.6 * 0.04, rel=0.1)


def test_a_rope_is_a_cylinder_between_each_two_of_mujocos_vertices():
    model, data = bent_flex('dim="1" count="4 1 1" radius="0.02"')
    meshes = meshes_of(model, data)
    distances = norm(points_of(meshes, 0, 0, FLEX)[:, None] - data.flexvert_xpos)
    assert distances.min(axis=0).max() < TOLERANCE_M  # the centres of the caps
    assert distances.min(axis=1).max() == pytest.approx(0.02, abs=TOLERANCE_M)


def make_winch():
    """At qpos 0 the first tendon wraps round a ball, and at 2 it is straight."""
    return make_model(
        """<site name="left" pos="-1 0 0" group="4"/> <site name="low" pos="0 0 -2" group="4"/>
           <geom name="ball" size="0.3" pos="0 0 -0.1" group="4"/>
           <body pos="1 0 0">
             <joint type="slide" axis="0 0 1"/><geom size="0.05"/><site name="right" group="4"/>
           </body>""",
        """<tendon>
             <spatial width="0.02">
               <site site="left"/><geom geom="ball"/><site site="right"/>
             </spatial>
             <spatial width="0.03"><site site="low"/><site site="right"/></spatial>
           </tendon>
           <actuator><general cranksite="left" slidersite="low" cranklength="1.5"/></actuator>""",
    )


def test_tendons_keep_their_faces_however_many_links_they_have(lanes):
    model = make_winch()
    model.vis.quality.numslices, model.vis.quality.numstacks = 16, 8
    with make_renderer(model, lanes) as renderer:
        meshes = renderer.world_meshes(qpos=[[0], [2]])
        assert_same_meshes(renderer.world_meshes(qpos=[[2]]), meshes, slice(1, 2))
    rows = np.unique(faces_of(meshes, 0, TENDON))
    is_used = meshes.normals[:, rows].any(axis=-1)
    assert is_used[0].sum() >= 3 * is_used[1].sum() > 0
    assert not meshes.vertices[:, rows][~is_used].any()
    for env, height in enumerate((0, 2)):
        start, span = np.array([0, 0, -2]), np.array([1, 0, height + 2])
        offsets = points_of(meshes, env, 1, TENDON) - start
        along = np.clip(offsets @ span / (span @ span), 0, 1)
        assert_allclose(norm(offsets - np.outer(along, span)), 0.03, rtol=0, atol=TOLERANCE_M)
        assert meshes.normals[env, faces_of(meshes, 0, ACTUATOR)].any(axis=-1).all()


def test_every_kind_of_state_and_any_chunking_gives_the_same_meshes(lanes):
    model = make_robot()
    qpos = random_qpos(model, 5)
    datas = [posed(model, row) for row in qpos]
    expected = meshes_of(model, datas, lanes)
    assert (expected.vertices[0] != expected.vertices[1]).any()
    with make_renderer(model, lanes, chunk_bytes=1_000_000) as renderer:
        assert_same_meshes(renderer.world_meshes(qpos=qpos), expected)
        poses = {"xpos": [d.xpos for d in datas], "xquat": [d.xquat for d in datas]}
        assert_same_meshes(renderer.world_meshes(**poses), expected)
        assert_same_meshes(renderer.world_meshes(datas, envs=[4, 1]), expected, [4, 1])
        moved = renderer.world_meshes(qpos=qpos[:1], mocap_pos=[[[0.3, 0, 0.3]]])
        assert renderer.world_meshes([]).vertices.shape == (0, *expected.vertices.shape[1:])
    shift = points_of(moved, 0, 1) - points_of(expected, 0, 1)
    assert_allclose(shift, [[1, 0, 0]] * 24, atol=TOLERANCE_M)


def test_a_batch_too_long_to_gather_at_once_keeps_its_order():
    model = make_model('<body><joint type="slide"/><geom type="box" size="1 1 1"/></body>')
    heights = np.linspace(0, 1, 160_000)
    heights[-1] = np.nan
    with make_renderer(model) as renderer:
        meshes = renderer.world_meshes(qpos=heights[:, None])
    assert_allclose(meshes.vertices[:-1, :, 2].max(axis=1), heights[:-1] + 1, rtol=0, atol=1e-6)
    assert np.flatnonzero(meshes.diverged).tolist() == [len(heights) - 1]


def test_a_diverged_environment_is_flagged_and_empty(lanes):
    model = make_winch()
    with make_renderer(model, lanes) as renderer:
        meshes = renderer.world_meshes(qpos=[[np.nan], [0], [1e30]])
        assert_same_meshes(renderer.world_meshes(qpos=[[0]]), meshes, slice(1, 2))
    assert meshes.diverged.tolist() == [True, False, True]
    assert not meshes.vertices[::2].any()
    assert not meshes.normals[::2].any()


def test_edits_to_the_model_show_and_renders_are_untouched():
    model = make_robot()
    data = posed(model)
    with make_renderer(model) as renderer:
        frames = renderer.render(data)
        before = renderer.world_meshes(data)
        assert_same_frames(renderer.render(data), frames)
        model.geom("base").size[0] = 0.5
        model.geom("target").rgba[3] = 0
        after = renderer.world_meshes(data)
    assert isinstance(after, mjcl.WorldMeshes)
    assert set(before.ids[:, 0]) == {0, 1, 2, 3}
    assert set(after.ids[:, 0]) == {0, 2, 3}
    assert_allclose(norm(points_of(after, 0, 2) - data.geom_xpos[2]), 0.5, rtol=0, atol=TOLERANCE_M)


def test_a_model_that_shows_nothing_has_empty_meshes(lanes):
    model = make_model("")
    meshes = meshes_of(model, [posed(model)] * 2, lanes)
    assert meshes.vertices.shape == meshes.normals.shape == (2, 0, 3)
    assert (meshes.faces.shape, meshes.ids.shape) == ((0, 3), (0, 2))
    assert meshes.diverged.tolist() == [False, False]


def test_bad_input_is_refused_as_in_a_render():
    model = make_robot()
    with make_renderer(model) as renderer:
        with pytest.raises(ValueError, match=r"qpos has shape \(2, 3\)"):
            renderer.world_meshes(qpos=np.zeros((2, 3)))
        with pytest.raises(ValueError, match=r"^world_meshes was given no states"):
            renderer.world_meshes()
        with pytest.raises(ValueError, match="selects environment 7"):
            renderer.world_meshes(posed(model), envs=[7])
    with pytest.raises(ValueError, match="closed"):
        renderer.world_meshes(posed(model))
