"""How BatchRenderer is called: its inputs, outputs and options, threads, and its lifetime."""

import copy
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from support import (
    OUTPUTS,
    assert_same_frames,
    draw,
    draw_with_mujoco,
    level_difference,
    make_model,
    make_renderer,
    make_robot,
    picture_of,
    posed,
    random_qpos,
)


@pytest.fixture
def model():
    return make_robot()


def three_inputs(model, count):
    """The same states as each kind of input."""
    qpos = random_qpos(model, count)
    rng = np.random.default_rng(1)
    mocap_pos = model.body_pos[1] + rng.uniform(-0.2, 0.2, (count, 1, 3))
    mocap_quat = rng.normal(size=(count, 1, 4))
    datas = [mujoco.MjData(model) for _ in range(count)]
    for data, *state in zip(datas, qpos, mocap_pos, mocap_quat, strict=True):
        data.qpos, data.mocap_pos, data.mocap_quat = state
        mujoco.mj_forward(model, data)
    return [
        {"datas": datas},
        {"qpos": qpos, "mocap_pos": mocap_pos, "mocap_quat": mocap_quat},
        {
            "xpos": np.reshape([data.xpos for data in datas], (count, model.nbody, 3)),
            "xquat": np.reshape([data.xquat for data in datas], (count, model.nbody, 4)),
        },
    ]


def test_the_three_inputs_give_the_same_bytes(model, lanes):
    with make_renderer(model, lanes) as renderer:
        first, *others = (renderer.render(**states) for states in three_inputs(model, 5))
    assert len({pictures.tobytes() for pictures in first.rgb}) == 5
    for frames in others:
        assert_same_frames(frames, first)


def test_mocap_bodies_default_to_the_models_poses(model, renderer):
    renderer.render(**three_inputs(model, 1)[1])
    assert_same_frames(renderer.render(qpos=[model.qpos0]), renderer.render(posed(model)))


def test_by_default_frames_hold_rgb_of_every_camera(model):
    with mjcl.BatchRenderer(model) as renderer:
        frames = renderer.render(posed(model))
    assert (frames.rgb.shape, frames.rgb.dtype) == ((1, 2, 84, 84, 3), np.uint8)
    assert_array_equal(frames.diverged, [False], strict=True)
    for name in ("depth", "segmentation", "normal", "color", "coverage"):
        assert getattr(frames, name) is None


@pytest.mark.parametrize("count", [0, 3])
def test_shapes_and_types(model, renderer, count):
    for states in three_inputs(model, count):
        frames = renderer.render(**states)
        pictures = (count, 2, 28, 40)
        assert (frames.rgb.shape, frames.rgb.dtype) == ((*pictures, 3), np.uint8)
        assert (frames.depth.shape, frames.depth.dtype) == (pictures, np.float32)
        assert (frames.segmentation.shape, frames.segmentation.dtype) == ((*pictures, 2), np.int32)
        assert (frames.normal.shape, frames.normal.dtype) == ((*pictures, 3), np.float32)
        assert frames.diverged.shape == (count,)
        assert renderer.point_cloud(frames).shape == (*pictures, 3)
        calibration = renderer.calibration(frames)
        assert calibration.intrinsics.shape == (count, 2, 3, 3)
        assert calibration.distortion.shape == (count, 2, 8)
        assert calibration.extrinsics.shape == (count, 2, 3, 4)
        assert calibration.near.shape == calibration.projection.shape == (count, 2)


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


ARRAY_FORMS = {
    "float16": lambda array: array.astype(np.float16),
    "float32": lambda array: array.astype(np.float32),
    "longdouble": lambda array: array.astype(np.longdouble),
    "big-endian": lambda array: array.astype(">f8"),
    "column-major": np.asfortranarray,
    "every other": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "backwards": lambda array: array[::-1].copy()[::-1],
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "misaligned": misaligned,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("form", ARRAY_FORMS.values(), ids=ARRAY_FORMS)
def test_any_float_type_and_stride_is_accepted(model, renderer, form):
    for states in three_inputs(model, 3)[1:]:
        # Values that every type holds exactly.
        plain = {name: array.astype(np.float16).astype(float) for name, array in states.items()}
        frames = renderer.render(**{name: form(array) for name, array in plain.items()})
        assert_same_frames(frames, renderer.render(**plain))


def test_datas_may_be_any_iterable_and_of_any_model_with_the_same_sizes(model, renderer):
    qpos = random_qpos(model, 3)
    datas = [posed(copy.copy(model), row) for row in qpos]
    expected = renderer.render(qpos=qpos)
    for form in (tuple, iter, np.array):
        assert_same_frames(renderer.render(form(datas)), expected)


def test_dm_controls_wrappers_are_accepted(model, renderer):
    wrapper = pytest.importorskip("dm_control.mujoco.wrapper")
    wrapped_model = wrapper.MjModel(model)
    wrapped_data = wrapper.MjData(wrapped_model)
    with make_renderer(wrapped_model) as other:
        for datas in (wrapped_data, [wrapped_data]):
            assert_same_frames(other.render(datas), renderer.render(posed(model)))


@pytest.mark.parametrize("envs", [[3, 17], [19, 0, 19], range(4, 9), np.arange(20) % 7 == 0, []])
def test_envs_selects_rows_of_the_full_render(model, renderer, envs):
    for states in three_inputs(model, 20):
        full = renderer.render(**states)
        assert_same_frames(renderer.render(**states, envs=envs), full, expected_rows=envs)


def test_out_is_filled_in_place(model, renderer):
    qpos = random_qpos(model, 4)
    out = renderer.render(qpos=qpos[:2])
    arrays = mjcl.Frames(**{name: getattr(out, name) for name in OUTPUTS})
    expected = renderer.render(qpos=qpos[2:])

    assert renderer.render(qpos=qpos[2:], out=out) is out
    assert_same_frames(arrays, expected)
    assert_array_equal(*(renderer.calibration(frames).extrinsics for frames in (out, expected)))


def test_out_may_be_a_part_of_the_callers_own_arrays(model, renderer):
    expected = renderer.render(qpos=random_qpos(model, 3))
    replay = {name: np.full_like(getattr(expected, name), 7) for name in OUTPUTS}
    out = mjcl.Frames(**{name: array[1:2] for name, array in replay.items()})
    renderer.render(qpos=random_qpos(model, 3), envs=[1], out=out)

    assert_same_frames(mjcl.Frames(**replay), expected, 1, 1)
    assert all((array[[0, 2]] == 7).all() for array in replay.values())


@pytest.mark.parametrize("chunk_bytes", [1, 300_000])
def test_chunks_do_not_show(model, chunk_bytes, lanes):
    qpos = random_qpos(model, 23)
    qpos[13, 0] = np.nan
    with (
        make_renderer(model, lanes) as whole,
        make_renderer(model, lanes, chunk_bytes=chunk_bytes) as chunked,
    ):
        expected, frames = whole.render(qpos=qpos), chunked.render(qpos=qpos)
        assert_same_frames(frames, expected)
        assert_array_equal(frames.diverged, np.arange(23) == 13)
        assert_array_equal(chunked.point_cloud(frames), whole.point_cloud(expected))


MODEL_EDITS = {
    "geom_rgba": lambda model: np.copyto(model.geom("base").rgba, (0, 1, 1, 1)),
    "geom_size": lambda model: np.copyto(model.geom("target").size, (0.4, 0.3, 0.2)),
    "geom_pos": lambda model: np.copyto(model.geom("arm").pos, (0.2, 0, 0.3)),
    "geom_group": lambda model: np.copyto(model.geom("arm").group, 3),
    "light_diffuse": lambda model: np.copyto(model.light_diffuse, (0.9, 0.1, 0.1)),
    "cam_pos": lambda model: np.copyto(model.camera("side").pos, (0.4, -2, 1.5)),
    "cam_fovy": lambda model: np.copyto(model.cam_fovy, 70),
    "vis.map.zfar": lambda model: setattr(model.vis.map, "zfar", 1.6),
    "vis.headlight.active": lambda model: setattr(model.vis.headlight, "active", 0),
}


@pytest.mark.parametrize("edit", MODEL_EDITS.values(), ids=MODEL_EDITS)
def test_an_edit_to_the_model_shows_in_the_next_render(model, renderer, edit):
    before = renderer.render(posed(model))
    edit(model)
    after = renderer.render(posed(model))

    assert (after.rgb != before.rgb).any()
    with make_renderer(model) as fresh:
        assert_same_frames(after, fresh.render(posed(model)))


def test_cameras_reports_an_edit_before_the_next_render(model, renderer):
    model.vis.map.znear = 0.25
    assert [camera.near for camera in renderer.cameras] == [0.5, 0.5]


def test_uploaded_meshes_and_textures_show_in_the_next_render():
    model = make_model(
        '<camera pos="0 0 3"/><geom type="mesh" mesh="gem" material="m"/>',
        """<asset>
          <mesh name="gem" vertex="1 0 0  -1 0 0  0 .8 0  0 -.8 0  0 0 .6  0 0 -.6"/>
          <texture name="paint" type="2d" builtin="flat" rgb1="1 0 0" width="4" height="4"/>
          <material name="m" texture="paint" emission="1"/>
        </asset>""",
    )
    data = posed(model)
    with make_renderer(model, width=41, height=29) as renderer:
        before = picture_of(renderer.render(data))
        model.mesh_vert *= 2
        model.tex_data.reshape(-1, 3)[:] = 0, 255, 0
        renderer.upload_mesh(0)
        renderer.upload_texture("paint")
        after = picture_of(renderer.render(data))

    assert_allclose((before.depth[14, 20], after.depth[14, 20]), (2.4, 1.8), rtol=1e-5)
    assert_array_equal((before.rgb[14, 20], after.rgb[14, 20]), ((255, 0, 0), (0, 255, 0)))


def test_a_scene_option_is_read_again_at_each_render(model):
    model.geom("arm").group = 4
    option = mujoco.MjvOption()
    with make_renderer(model, scene_option=option) as renderer:

        def seen():
            return set(renderer.render(posed(model)).segmentation[..., 0].flat) - {-1}

        assert seen() == {0, 1, 2}
        option.geomgroup[4] = 1
        assert seen() == {0, 1, 2, 3}
        option.flags[mujoco.mjtVisFlag.mjVIS_STATIC] = 0
        assert seen() == set(draw_with_mujoco(model, 40, 28, scene_option=option).ids.flat) - {-1}
        assert model.geom("floor").id not in seen()


def test_the_number_of_samples_defaults_to_the_models(model):
    def rgb(**options):
        return draw(model, None, 40, 28, **options).rgb

    model.vis.quality.offsamples = 4
    assert_array_equal(rgb(), rgb(samples=4))
    assert_array_equal(rgb(samples=0), rgb(samples=1))
    assert (rgb(samples=0) != rgb()).any()


def landscape():
    """A scene that each option of the look changes."""
    return make_model(
        """<camera pos="0 -5 1" euler="85 0 0"/>
           <light directional="true" pos="0 0 4" dir="0.3 -0.5 -1" diffuse="0.4 0.4 0.4"/>
           <light pos="0 -1 1.5" castshadow="false" cutoff="35" exponent="1"/>
           <geom type="plane" size="0 0 1" material="shiny"/>
           <geom size="0.6" pos="-0.8 0 0.7" rgba="1 0 0 1"/>
           <geom size="0.6" pos="3.5 2 0.7" rgba="0 1 0 1"/>""",
        """<asset><material name="shiny" rgba="0.5 0.5 0.5 1" reflectance="0.5"/>
           <texture type="skybox" builtin="flat" rgb1="0 0 1" rgb2="0 0 1" width="8"/></asset>""",
    )


@pytest.mark.parametrize(
    ("option", "value", "flag"),
    [
        ("shadows", False, "mjRND_SHADOW"),
        ("reflections", False, "mjRND_REFLECTION"),
        ("skybox", False, "mjRND_SKYBOX"),
        ("haze", False, "mjRND_HAZE"),
        ("fog", True, "mjRND_FOG"),
    ],
)
def test_an_option_changes_what_mujocos_flag_changes(option, value, flag):
    model = landscape()
    with mujoco.Renderer(model, 120, 160) as reference:
        for _ in range(2):
            reference.update_scene(posed(model), 0)
        default = reference.render()
        reference.scene.flags[getattr(mujoco.mjtRndFlag, flag)] = value
        expected = reference.render()

    changed = level_difference(default, expected) > 10
    assert changed.sum() > 50
    picture = draw(model, None, 160, 120, **{option: value})
    assert np.median(level_difference(picture.rgb, expected)[changed]) <= 2


def test_unlimited_shadows_fall_outside_mujocos_window():
    model = landscape()
    model.light_pos[0] = [-1.8, 1.65, 4]  # the window is centred on the red ball
    limited, unlimited = (draw(model, None, 160, 120, unlimited_shadows=on) for on in (False, True))
    darkening = limited.rgb.astype(int) - unlimited.rgb
    assert not darkening[:, :80].any()
    assert darkening.min() == 0
    assert (darkening[..., 0] > 30).sum() > 20


def test_pixel_lighting_shows_a_spot_that_misses_every_vertex():
    model = make_model(
        """<camera pos="1 1 1"/> <light pos="1 1 1" cutoff="10" specular="0 0 0"/>
           <geom type="plane" size="4 4 4" rgba="1 1 1 1"/>""",
        '<visual><headlight active="0"/></visual>',
    )
    assert not draw(model, None, 21, 21).rgb.any()
    assert_allclose(draw(model, None, 21, 21, lighting="pixel").rgb[10, 10], 0.7 * 255, atol=0.51)


@pytest.mark.parametrize(
    ("foreground", "geoms"), [(None, [2, 3]), (["arm", 1], [1, 3]), ("base", [2, 3])]
)
def test_coverage_shows_the_foreground(model, foreground, geoms):
    outputs = ("coverage", "segmentation")
    with make_renderer(model, outputs=outputs, foreground=foreground) as renderer:
        frames = renderer.render(posed(model))
    assert_array_equal(frames.coverage, np.isin(frames.segmentation[..., 0], geoms))


def test_a_device_is_chosen_by_index_kind_or_name(model, lanes):
    device = mjcl.devices()[0]
    for choice in (device.index, device.kind, device.name):
        with make_renderer(model, lanes, device=choice) as renderer:
            assert (renderer.device.name, renderer.device.lanes) == (device.name, lanes)


def render_and_interrupt(model, interrupt):
    """Calls `interrupt` from another thread, at a moment when C has filled some frames."""
    qpos = np.tile(model.qpos0, (1000, 1))
    renderer = make_renderer(model, chunk_bytes=1)
    out = renderer.render(qpos=qpos)
    out.depth[:] = 0
    finished = threading.Event()

    def watch():
        while not finished.wait(0.0005):
            if out.depth[0].any() and not out.depth[-1].any():
                interrupt(renderer)
                return True
        return False

    with ThreadPoolExecutor(1) as pool:
        interrupted = pool.submit(watch)
        try:
            renderer.render(qpos=qpos, out=out)
        finally:
            finished.set()
        assert interrupted.result(), "Python did not run during the render"
    assert (out.depth == out.depth[0]).all()
    return renderer


def test_the_gil_is_released_during_a_render(model):
    render_and_interrupt(model, lambda renderer: None).close()


def test_closing_during_a_render_lets_it_finish(model):
    renderer = render_and_interrupt(model, mjcl.BatchRenderer.close)
    with pytest.raises(ValueError, match="closed"):
        renderer.render(posed(model))


def test_threads_may_share_renderers(model, renderer):
    qpos = random_qpos(model, 40)
    expected = renderer.render(qpos=qpos)
    with make_renderer(model) as second, ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: (renderer, second)[n % 2].render(qpos=qpos[n:]), range(40))
        for first, frames in enumerate(results):
            assert_same_frames(frames, expected, expected_rows=slice(first, None))


@pytest.mark.parametrize("is_closed", [False, True], ids=["forgotten", "closed"])
def test_a_renderer_is_freed_at_once_and_its_frames_live_on(is_closed):
    model = make_robot()
    renderer = make_renderer(model)
    frames = renderer.render(qpos=[model.qpos0])
    expected = copy.deepcopy(frames)
    # The C renderer holds the model until it is destroyed.
    model = weakref.ref(model)
    assert model() is not None
    if is_closed:
        renderer.close()
        renderer.close()
    del renderer
    assert model() is None
    assert_same_frames(frames, expected)


def test_frames_can_be_pickled(model, renderer):
    frames = renderer.render(qpos=random_qpos(model, 2))
    restored = pickle.loads(pickle.dumps(frames))
    assert_same_frames(restored, frames)
    assert_array_equal(renderer.point_cloud(restored), renderer.point_cloud(frames))
