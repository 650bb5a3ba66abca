"""mjcl.Renderer beside mujoco.Renderer. Nearly all tests share one model, and so its kernels."""

import pickle
import re

import mujoco
import numpy as np
import pytest
from mujoco import mjtGeom, mjtRndFlag, mjtVisFlag
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from support import level_difference, posed, run_python

HEIGHT, WIDTH = 120, 160
XML = """
<mujoco>
  <statistic extent="2" center="0 0 0.3"/>
  <visual>
    <global offwidth="160" offheight="120" elevation="-20"/>
    <quality shadowsize="2048"/>
    <map fogstart="1" fogend="3" force="0.03"/>
    <scale forcewidth="0.2" contactwidth="0.4" contactheight="0.1" frustum="4"/>
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.3 0.5 0.8" rgb2="0 0 0.2" width="32"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.2 0.3 0.4" rgb2="0.4 0.4 0.3"
             width="64" height="64"/>
    <texture name="cloth" type="2d" builtin="checker" rgb1="1 0.3 0.3" rgb2="1 1 0.6"
             width="64" height="64"/>
    <material name="floor" texture="tiles" texrepeat="1 1" texuniform="true" reflectance="0.3"/>
    <material name="cloth" texture="cloth"/>
    <material name="blue" rgba="0.1 0.2 1 1"/>
    <mesh name="dart" vertex="-.3 -.2 0  .3 -.2 0  0 .3 0  0 0 .5  0 -.02 .1"
          face="0 2 1  0 1 4  1 3 4  3 0 4  1 2 3  2 0 3"/>
    <hfield name="hill" nrow="3" ncol="3" size="0.3 0.3 0.3 0.05" elevation="0 0 0 0 1 0 0 0 0"/>
  </asset>
  <deformable>
    <skin material="cloth" vertex="-1.2 .6 .6  -.6 .6 .6  -.6 .7 1.2  -1.2 .5 1.2"
          texcoord="0 0 1 0 1 1 0 1" face="0 1 2 0 2 3">
      <bone body="world" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1" vertweight="1 1"/>
      <bone body="ball" bindpos="0 -0.4 0.19" bindquat="1 0 0 0" vertid="2 3" vertweight="1 1"/>
    </skin>
  </deformable>
  <worldbody>
    <light pos="0 2 4" dir="0 -0.7 -1" directional="true" diffuse="0.5 0.5 0.5"/>
    <light pos="-2 -2 3" dir="1 1 -1.5" castshadow="false" diffuse="0.3 0.3 0.3"/>
    <camera name="front" pos="0 -3 1.3" xyaxes="1 0 0 0 1 4"/>
    <camera name="sensor" pos="0 -3 1.3" xyaxes="1 0 0 0 1 4" resolution="160 120"
            sensorsize="0.008 0.004" focal="0.006 0.005" principal="0.001 0.0005"/>
    <camera name="eye" pos="0.9 -0.8 0.6" xyaxes="0 1 0 0 0 1" resolution="4 3"
            sensorsize="0.004 0.003" focal="0.004 0.004"/>
    <geom name="floor" type="plane" size="0 0 0.1" material="floor"/>
    <geom type="mesh" mesh="dart" pos="-0.9 -0.2 0" rgba="0.2 0.8 0.3 1"/>
    <geom type="hfield" hfield="hill" pos="0.9 0 0.05" rgba="0.8 0.6 0.3 1"/>
    <geom type="box" size="0.15 0.1 0.25" pos="-0.35 0.2 0.26" rgba="0.2 0.6 1 0.4"/>
    <geom type="capsule" size="0.08 0.2" pos="0.3 0.3 0.3" euler="20 30 0" rgba="1 0.5 0 1"/>
    <geom type="cylinder" size="0.12 0.1" pos="0.5 -0.6 0.11" material="cloth"/>
    <geom type="ellipsoid" size="0.2 0.1 0.07" pos="-0.5 -0.7 0.1" rgba="0.8 0.2 0.8 1"/>
    <body pos="-0.2 -1 0.8"><site name="ranger" zaxis="-1 1 -1" size="0.04"/></body>
    <body name="ball" pos="0 -0.4 0.19">
      <freejoint/>
      <geom name="ball" size="0.2" rgba="1 0.1 0.1 0.9999"/>
    </body>
    <flexcomp name="sheet" type="grid" dim="2" count="3 3 1" spacing="0.3 0.25 0.1" radius="0.025"
              pos="0.7 0.6 1" euler="70 0 0" material="cloth">
      <edge equality="true"/>
    </flexcomp>
  </worldbody>
  <sensor><rangefinder site="ranger"/></sensor>
</mujoco>"""


# Two faults of older releases leave their pictures to whatever OpenGL drew last. Before 3.13 a flex
# may be drawn from the buffers of a skin, and before 3.5 a triangle has no normal.
SKINS_SPOIL_FLEXES = mujoco.mj_version() < 3013000
TRIANGLES_LACK_NORMALS = mujoco.mj_version() < 3005000
SOUND_XML = re.sub("<skin.*</skin>", "", XML, flags=re.DOTALL) if SKINS_SPOIL_FLEXES else XML


class Pair:
    """Both renderers, on one model."""

    def __init__(self, needs_skin=False):
        self.model = mujoco.MjModel.from_xml_string(XML if needs_skin else SOUND_XML)
        self.data = posed(self.model)
        self.option = mujoco.MjvOption()
        if needs_skin and SKINS_SPOIL_FLEXES:
            self.option.flexgroup[:] = 0
        self.ours = mjcl.Renderer(self.model, HEIGHT, WIDTH, max_geom=500)
        self.theirs = mujoco.Renderer(self.model, HEIGHT, WIDTH, max_geom=500)

    def make_room_for_triangles(self):
        if TRIANGLES_LACK_NORMALS:
            self.model.light_active[:] = False
            headlight = self.model.vis.headlight
            headlight.ambient, headlight.diffuse, headlight.specular = [0.7] * 3, [0] * 3, [0] * 3

    def draw(self, edit=None, camera="front", mode=None):
        """mjcl's picture and MuJoCo's, after edit(scene)."""
        pictures = []
        for renderer in (self.ours, self.theirs):
            # MuJoCo centres an infinite plane on the camera of the update before.
            for _ in range(2):
                renderer.update_scene(self.data, camera, self.option)
            if edit:
                edit(renderer.scene)
            if mode:
                getattr(renderer, f"enable_{mode}_rendering")()
            pictures.append(renderer.render())
        return pictures


@pytest.fixture
def pair(request):
    both = Pair(needs_skin=getattr(request, "param", False))
    with both.ours, both.theirs:
        yield both


def assert_alike(ours, theirs):
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert np.ptp(theirs) > 50
    assert np.abs(ours.astype(int) - theirs).mean() < 2


def assert_same_change(before, after, share=0.2):
    """Of what changed in MuJoCo's picture, however little, mjcl misses or adds at most a share."""
    ours, theirs = (new.astype(int) - old for new, old in zip(after, before, strict=True))
    assert (np.abs(theirs).max(axis=-1) > 8).sum() > 20, "MuJoCo's picture hardly changed"
    assert np.abs(ours - theirs).sum() < share * np.abs(theirs).sum()


def flag(enum, name):
    if name not in enum.__members__:
        pytest.skip(f"this MuJoCo has no {name}")
    return enum.__members__[name]


def toggling(*names):
    indices = [int(flag(mjtRndFlag, f"mjRND_{name}")) for name in names]

    def edit(scene):
        scene.flags[indices] ^= 1

    return edit


def add_marker(scene, geom_type, size, pos=(0, -0.8, 0.8), rgba=(0.1, 0.9, 0.9, 1)):
    geom = scene.geoms[scene.ngeom]
    scene.ngeom += 1
    mat = np.empty(9)
    mujoco.mju_quat2Mat(mat, np.array([0.8, 0.4, 0.4, 0.2]))
    mujoco.mjv_initGeom(
        geom, geom_type, np.array(size, float), np.array(pos, float), mat, np.float32(rgba)
    )
    geom.size = size  # mjv_initGeom would make spheres and cylinders round
    # It decides the shadow, and mjv_initGeom leaves whatever the memory held.
    geom.category = mujoco.mjtCatBit.mjCAT_DYNAMIC
    return geom


# -------------------------------------------------------------------------------- modes and cameras


def orthographic_camera():
    camera = mujoco.MjvCamera()
    camera.orthographic = 1
    camera.distance = 4
    return camera


@pytest.mark.parametrize("camera", [-1, 0, "sensor"])
def test_rgb_is_like_mujocos(pair, camera):
    assert_alike(*pair.draw(camera=camera))


def test_orthographic_camera(pair):
    def zoom(scene):
        for eye in scene.camera:
            eye.frustum_bottom, eye.frustum_top = -1, 1.4

    assert_alike(*pair.draw(zoom, orthographic_camera()))


def test_depth_is_mujocos(pair):
    ours, theirs = pair.draw(mode="depth")
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    # The rest are on outlines, where MuJoCo's polygons are not the true shapes.
    assert np.isclose(ours, theirs, rtol=5e-3).mean() > 0.99


def test_segmentation_is_mujocos(pair):
    ours, theirs = pair.draw(mode="segmentation")
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert (ours == theirs).all(axis=-1).mean() > 0.99
    assert_array_equal(*(np.unique(ids.reshape(-1, 2), axis=0) for ids in (ours, theirs)))


def test_a_marker_carries_its_own_ids_and_a_negative_segid_hides_it(pair):
    def add(scene, segid):
        geom = add_marker(scene, mjtGeom.mjGEOM_SPHERE, [0.2] * 3)
        geom.objid, geom.objtype, geom.segid = 77, mujoco.mjtObj.mjOBJ_SITE, segid

    ours, theirs = pair.draw(lambda scene: add(scene, scene.ngeom), mode="segmentation")
    assert (ours[..., 0] == 77).sum() == pytest.approx((theirs[..., 0] == 77).sum(), rel=0.05)
    assert (ours[..., 0] == 77).sum() > 100
    assert 77 not in pair.draw(lambda scene: add(scene, -1), mode="segmentation")[0]


def test_modes_switch_as_in_mujoco(pair):
    steps = "enable_depth disable_segmentation enable_segmentation disable_depth enable_depth "
    steps += "disable_depth enable_segmentation disable_segmentation"
    pair.draw()
    for step in steps.split():
        for renderer in (pair.ours, pair.theirs):
            getattr(renderer, f"{step}_rendering")()
        assert pair.ours.render().shape == pair.theirs.render().shape, step


def test_lens_distortion_is_drawn_as_in_a_batch(pair):
    if not hasattr(pair.model, "cam_distortion"):
        pytest.skip("this MuJoCo has no lenses")
    pair.option.flags[mjtVisFlag.mjVIS_RANGEFINDER] = False
    plain, _ = pair.draw(mode="depth")
    pair.model.cam_distortion[0, 0] = 0.5
    bent, _ = pair.draw()
    with mjcl.BatchRenderer(
        pair.model, width=WIDTH, height=HEIGHT, cameras="front", outputs="depth"
    ) as batch:
        expected = batch.render(pair.data).depth[0, 0]
    floor = np.s_[-20:]
    assert_allclose(bent[floor], expected[floor], rtol=1e-4)
    assert np.abs(bent - plain)[floor].max() > 0.1


# -------------------------------------------------------------------------------------------- flags


@pytest.mark.parametrize("name", ["SHADOW", "REFLECTION", "ADDITIVE", "SKYBOX", "FOG", "HAZE"])
def test_a_flag_changes_the_picture_as_in_mujoco(pair, name):
    assert_same_change(pair.draw(), pair.draw(toggling(name)))


def test_without_culling_a_box_shows_from_inside(pair):
    def enclose(scene):
        add_marker(scene, mjtGeom.mjGEOM_BOX, [1, 1, 1], pos=(0, -3, 1.3)).category = 4

    before = pair.draw(enclose)
    assert_same_change(before, pair.draw(lambda s: (enclose(s), toggling("CULL_FACE")(s))))


def test_wireframe(pair):
    # MuJoCo's mirror and shadow passes add light wherever two wires cross, and mjcl's do not.
    pair.model.material("floor").reflectance = 0
    before = pair.draw(toggling("SHADOW"))
    assert_same_change(before, pair.draw(toggling("WIREFRAME")))


@pytest.mark.parametrize("names", [["SEGMENT"], ["SEGMENT", "IDCOLOR"]], ids="+".join)
def test_segment_flags_give_mujocos_colours(pair, names):
    ours, theirs = pair.draw(toggling(*names))
    assert len(np.unique(theirs.reshape(-1, 3), axis=0)) > 10
    assert (level_difference(ours, theirs) == 0).mean() > 0.99


def test_depth_flag_shows_the_depth_buffer():
    # MuJoCo reads garbage from a multisampled buffer, and needs a far near plane to show anything.
    xml = SOUND_XML.replace("<quality", '<quality offsamples="0"')
    xml = xml.replace("<map", '<map znear="0.8"')
    model = mujoco.MjModel.from_xml_string(xml)
    pictures = []
    for kind in (mjcl.Renderer, mujoco.Renderer):
        with kind(model, HEIGHT, WIDTH) as renderer:
            toggling("DEPTH")(renderer.scene)
            renderer.update_scene(posed(model), "front")
            pictures.append(renderer.render())
    assert_alike(*pictures)


def test_scene_transform(pair):
    def transform(scene):
        scene.enabletransform = 1
        scene.translate, scene.rotate, scene.scale = [0.3, 0.2, 0.1], [0.96, 0, 0, 0.28], 0.7

    assert_same_change(pair.draw(), pair.draw(transform))
    ours, theirs = pair.draw(transform, mode="depth")
    assert np.isclose(ours, theirs, rtol=5e-3).mean() > 0.95


def test_frame_border(pair):
    def frame(scene):
        scene.framewidth, scene.framergb = 3, [1, 0.2, 0]

    assert_same_change(pair.draw(), pair.draw(frame), share=0.01)


# ---------------------------------------------------------------------------- what a scene can hold


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("PLANE", [0.4, 0.2, 0.1]),
        ("SPHERE", [0.3, 0.15, 0.2]),
        ("CAPSULE", [0.1, 0.1, 0.3]),
        ("CYLINDER", [0.3, 0.1, 0.2]),
        ("BOX", [0.3, 0.1, 0.2]),
        ("ARROW", [0.08, 0.08, 1.6]),
        ("ARROW1", [0.08, 0.08, 1.6]),
        ("ARROW2", [0.08, 0.08, 1.2]),
        ("DISC", [0.4, 0.2, 0]),
        ("LINEBOX", [0.3, 0.2, 0.25]),
    ],
)
def test_a_marker_is_drawn_as_in_mujoco(pair, name, size):
    geom_type = flag(mjtGeom, f"mjGEOM_{name}")
    assert_same_change(pair.draw(), pair.draw(lambda scene: add_marker(scene, geom_type, size)))


def test_a_triangle_is_drawn_as_in_mujoco_from_either_side(pair):
    def add(scene):
        add_marker(scene, mjtGeom.mjGEOM_TRIANGLE, [0.6, 0.5, 0])
        add_marker(scene, mjtGeom.mjGEOM_TRIANGLE, [0.6, 0.5, 0], (-0.3, -0.8, 0.6)).mat *= [
            -1,
            1,
            -1,
        ]

    pair.make_room_for_triangles()
    assert_same_change(pair.draw(), pair.draw(add))


@pytest.mark.parametrize(("name", "width"), [("LINE", 5), ("CAPSULE", 0.04), ("ARROW", 0.05)])
def test_a_connector_that_runs_towards_the_camera(pair, name, width):
    def connect(scene):
        geom = add_marker(scene, mjtGeom.mjGEOM_SPHERE, [0] * 3, rgba=(0.1, 0.4, 0.2, 1))
        ends = np.array([[-1, 2, 1.5], [0.4, -3.5, 1]])
        mujoco.mjv_connector(geom, flag(mjtGeom, f"mjGEOM_{name}"), width, *ends)

    assert_same_change(pair.draw(), pair.draw(connect))


@pytest.mark.parametrize(
    "names",
    [
        "CONTACTFORCE",
        "RANGEFINDER",
        "CONVEXHULL",
        "TEXTURE",
        "FLEXSKIN",
        "FLEXSKIN FLEXEDGE FLEXVERT",
        "FLEXSKIN FLEXEDGE FLEXFACE",
    ],
)
def test_an_option_changes_the_picture_as_in_mujoco(pair, names):
    before = pair.draw()
    for name in names.split():
        pair.option.flags[flag(mjtVisFlag, f"mjVIS_{name}")] ^= 1
    assert_same_change(before, pair.draw())


@pytest.mark.parametrize("pair", [True], indirect=True, ids=["skin"])
def test_a_skin_can_be_hidden(pair):
    before = pair.draw()
    pair.option.flags[mjtVisFlag.mjVIS_SKIN] = False
    assert_same_change(before, pair.draw())


def test_a_cameras_frustum_is_drawn_from_its_triangles_and_lines(pair):
    pair.make_room_for_triangles()
    before = pair.draw(camera=-1)
    pair.option.flags[mjtVisFlag.mjVIS_CAMERA] = True
    assert_same_change(before, pair.draw(camera=-1))


@pytest.mark.parametrize("pair", [False, True], indirect=True, ids=["flex", "skin"])
def test_skins_and_flexes_follow_the_data(pair):
    before = pair.draw()
    pair.data.qpos[:3] += [0.3, 0, 0.2]
    pair.data.qpos[7:] += np.random.default_rng(0).uniform(-0.1, 0.1, pair.model.nq - 7)
    mujoco.mj_forward(pair.model, pair.data)
    assert_same_change(before, pair.draw())


@pytest.mark.parametrize("has_skin", [True, False])
def test_a_flex_of_two_materials(pair, has_skin):
    if len(pair.model.flex_matid) == pair.model.nflex:
        pytest.skip("this MuJoCo has one material for a flex")
    pair.option.flags[mjtVisFlag.mjVIS_FLEXSKIN] = has_skin
    before = pair.draw()
    pair.model.flex_matid[:5] = pair.model.material("blue").id
    pair.model.flex_matid[5:] = -1
    assert_same_change(before, pair.draw())


def test_an_edit_to_the_scenes_lights_shows(pair):
    def tint(scene):
        scene.lights[0].dir = [1, 0, 0]
        scene.lights[1].diffuse = [0.9, 0.1, 0.1]

    assert_same_change(pair.draw(), pair.draw(tint))


@pytest.mark.parametrize(
    ("kind", "name", "array", "mjr_upload"),
    [
        ("texture", "tiles", "tex_data", mujoco.mjr_uploadTexture),
        ("mesh", "dart", "mesh_vert", mujoco.mjr_uploadMesh),
        ("hfield", "hill", "hfield_data", mujoco.mjr_uploadHField),
    ],
)
def test_an_edited_asset_shows_once_it_is_uploaded(pair, kind, name, array, mjr_upload):
    before = pair.draw()
    values = getattr(pair.model, array)
    values[:] = 1.5 * values if kind == "mesh" else values.max() - values
    assert_array_equal(pair.draw()[0], before[0])
    getattr(pair.ours, f"upload_{kind}")(name)
    mjr_upload(pair.model, pair.theirs._mjr_context, getattr(pair.model, kind)(name).id)
    assert_same_change(before, pair.draw())


# ------------------------------------------------------------------------------ warnings and errors


def add_label(scene):
    scene.geoms[0].label = "hello"


def add_diverged(scene):
    add_marker(scene, mjtGeom.mjGEOM_BOX, [1, 1, 1], pos=[np.nan] * 3)


def add_unknown(scene):
    add_marker(scene, mjtGeom.mjGEOM_BOX, [1, 1, 1]).type = 500


def set_stereo(scene):
    scene.stereo = mujoco.mjtStereo.mjSTEREO_SIDEBYSIDE


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (add_label, "labels"),
        (add_diverged, "NaN"),
        (add_unknown, "type 500"),
        (set_stereo, "stereo"),
    ],
)
def test_what_is_left_out_is_named_once(pair, edit, words):
    plain, _ = pair.draw()
    edit(pair.ours.scene)
    with pytest.warns(mjcl.RenderWarning, match=words):
        assert_array_equal(pair.ours.render(), plain)
    assert_array_equal(pair.ours.render(), plain)


@pytest.mark.parametrize(
    ("geom_type", "words"),
    [
        (mjtGeom.mjGEOM_MESH, "no mesh"),
        (mjtGeom.mjGEOM_SKIN, "objid"),
        (mjtGeom.mjGEOM_FLEX, "objid"),
    ],
)
def test_a_geom_with_a_wrong_id_is_refused(pair, geom_type, words):
    plain, _ = pair.draw()
    scene = pair.ours.scene
    geom = add_marker(scene, geom_type, [1, 1, 1])
    geom.dataid = geom.objid = 1000
    with pytest.raises(ValueError, match=rf"geoms\[{scene.ngeom - 1}\].*{words}"):
        pair.ours.render()
    scene.ngeom = scene.maxgeom + 1
    with pytest.raises(ValueError, match="ngeom"):
        pair.ours.render()
    assert_array_equal(pair.draw()[0], plain)


@pytest.mark.parametrize("camera", ["nowhere", 3, -2])
def test_an_unknown_camera_raises_mujocos_error(pair, camera):
    messages = []
    for renderer in (pair.ours, pair.theirs):
        with pytest.raises(ValueError, match="The camera") as raised:
            renderer.update_scene(pair.data, camera)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]


def test_out_is_filled_whatever_its_type_and_strides(pair):
    expected, _ = pair.draw()
    strided = np.zeros((HEIGHT, 2 * WIDTH, 3), np.uint8)[:, ::2]
    for out in (np.zeros_like(expected), np.zeros(expected.shape, float), strided):
        assert pair.ours.render(out=out) is out
        assert_array_equal(out, expected)
    with pytest.raises(ValueError, match=r"Expected `out.shape == \(120, 160, 3\)`"):
        pair.ours.render(out=np.zeros((WIDTH, HEIGHT, 3), np.uint8))
    expected.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        pair.ours.render(out=expected)


def test_life_cycle():
    model = mujoco.MjModel.from_xml_string(XML)
    with mjcl.Renderer(model) as renderer:
        assert (renderer.model, renderer.height, renderer.width) == (model, 240, 320)
        assert renderer.scene.maxgeom == 10000
        assert not renderer.render().any(), "a scene that was never updated is black"
        with pytest.raises(TypeError, match="pickled"):
            pickle.dumps(renderer)
    renderer.close()
    with pytest.raises(RuntimeError, match="render cannot be called after close"):
        renderer.render()


# ----------------------------------------------------------------------------------- without OpenGL

SCRIPT = """
import mujoco, numpy
from {package} import Renderer
model = mujoco.MjModel.from_xml_string({xml!r})
data = mujoco.MjData(model)
mujoco.mj_step(model, data, 5)
with Renderer(model, height=150, width=700) as renderer:
    renderer.update_scene(data, camera="front")
    numpy.save({path!r}, renderer.render())
libraries = open("/proc/self/maps").read()
print(any(name in libraries for name in ("libOSMesa", "libGL", "libEGL")))
"""


def test_a_script_runs_past_offwidth_and_without_opengl_once_its_import_is_changed(tmp_path):
    ours, theirs = str(tmp_path / "ours.npy"), str(tmp_path / "theirs.npy")
    script = SCRIPT.format(package="mjcl", xml=XML, path=ours)
    assert run_python(script, MUJOCO_GL="disable") == "False"
    roomy = XML.replace('offwidth="160" offheight="120"', 'offwidth="700"')
    assert run_python(SCRIPT.format(package="mujoco", xml=roomy, path=theirs)) == "True"
    assert_alike(np.load(ours), np.load(theirs))


@pytest.mark.parametrize("forward", [(0, 0, 0), (0, 0, 1), (np.nan, 0, 0)])
def test_a_camera_without_a_direction_warns_and_shows_nothing(pair, forward):
    pair.ours.update_scene(pair.data, "front")
    for eye in pair.ours.scene.camera:
        eye.forward, eye.up = forward, (0, 0, 1)
    with pytest.warns(mjcl.RenderWarning, match="no direction"):
        assert not pair.ours.render().any()


def test_a_child_forked_while_a_thread_renders_fails_and_does_not_hang():
    script = """
import os, signal, threading, warnings, mjcl, support
model = support.make_robot()
renderer = mjcl.Renderer(model, 8, 8)
renderer.update_scene(support.posed(model))
renderer.scene.stereo = 2  # for a warning, which holds the thread inside its render
is_inside, never = threading.Event(), threading.Event()
warnings.showwarning = lambda *_: (is_inside.set(), never.wait())
threading.Thread(target=renderer.render, daemon=True).start()
assert is_inside.wait(200)
warnings.simplefilter("ignore")
if os.fork() == 0:
    signal.alarm(20)
    try:
        renderer.render()
    except mjcl.DeviceError as error:
        print(error, flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert "spawn" in run_python(script)
