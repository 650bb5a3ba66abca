"""The sensor plugin mjcl.camera, against BatchRenderer."""

import copy
import subprocess
import sys
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from plugin_support import HEIGHT, WIDTH, sensor, sensor_model, sensor_xml, thrown
from support import run_python

pytestmark = pytest.mark.engine_plugin

EXAMPLE = Path(__file__).parents[2] / "examples" / "camera_sensor.xml"


def expected(model, data, output="rgb", camera="side", **options):
    options = {"width": WIDTH, "height": HEIGHT} | options
    with mjcl.BatchRenderer(model, cameras=camera, outputs=output, **options) as renderer:
        picture = getattr(renderer.render(data), output).ravel()
    assert np.ptp(picture) > 0
    return picture


def assert_shows(model, data):
    assert_array_equal(data.sensor("eye").data, expected(model, data))


def test_each_sensor_holds_its_own_camera_size_and_output():
    model = sensor_model(
        sensor(),
        "<clock/>",
        sensor("depth", "top", output="depth", width=17, height=33),
        sensor("ids", output="segmentation"),
    )
    data = thrown(model)
    mujoco.mj_step(model, data, 3)
    assert_shows(model, data)
    depth = expected(model, data, "depth", "top", width=17, height=33)
    assert_array_equal(data.sensor("depth").data, depth)
    assert_array_equal(data.sensor("ids").data, expected(model, data, "segmentation"))


@pytest.mark.parametrize(
    ("config", "options"),
    [({"samples": 4}, {"samples": 4}), ({"shadows": "false"}, {"shadows": 0})],
)
def test_look_follows_the_config(config, options):
    model = sensor_model(sensor(), sensor("other", **config))
    data = thrown(model)
    mujoco.mj_forward(model, data)
    assert_shows(model, data)
    assert_array_equal(data.sensor("other").data, expected(model, data, **options))
    assert (data.sensor("other").data != data.sensor("eye").data).any()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("width", "0"),
        ("width", "64px"),
        ("height", "-3"),
        ("height", "99999999999999999999"),
        ("output", "rg"),
        ("samples", "3"),
        ("shadows", "yes"),
        ("every", "1.5"),
        ("device", "x" * 200),
        ("colour", "red"),
    ],
)
def test_wrong_config_fails_the_compilation_by_name(key, value):
    with pytest.raises(ValueError, match=key):
        sensor_model(sensor(**{key: value}))


def test_sensor_must_be_on_a_camera():
    with pytest.raises(ValueError, match=r'"eye"\) is not on a camera'):
        sensor_model(sensor(camera="end").replace('"camera"', '"site"'))


def test_missing_device_fails_the_step_and_not_the_compilation():
    model = sensor_model(sensor(device="no such device"))
    with pytest.raises(mujoco.FatalError, match="no such device"):
        mujoco.mj_forward(model, mujoco.MjData(model))


@pytest.mark.parametrize("integrator", ["Euler", "RK4"])
def test_picture_is_of_the_start_of_every_third_step_and_held_between(integrator):
    model = sensor_model(sensor(every=3), integrator=integrator)
    data = thrown(model)
    starts, pictures = [], []
    for _ in range(8):
        starts.append(data.qpos.copy())
        mujoco.mj_step(model, data)
        pictures.append(data.sensordata.copy())
    with mjcl.BatchRenderer(model, width=WIDTH, height=HEIGHT, cameras="side") as renderer:
        each_step = renderer.render(qpos=starts).rgb.reshape(8, -1)
    assert len(np.unique(each_step, axis=0)) == 8
    assert_array_equal(pictures, each_step[[0, 0, 0, 3, 3, 3, 6, 6]])


def test_held_picture_ends_when_the_state_is_set_or_reset():
    model = sensor_model(sensor(every=100))
    data = thrown(model)
    mujoco.mj_step(model, data, 2)
    data.qpos[0] += 0.5
    mujoco.mj_forward(model, data)
    assert_shows(model, data)

    # The same time and qpos as before, but the reset has cleared sensordata.
    time, qpos = data.time, data.qpos.copy()
    mujoco.mj_resetData(model, data)
    data.time, data.qpos = time, qpos
    mujoco.mj_forward(model, data)
    assert_shows(model, data)


def test_copy_goes_on_like_the_original_after_that_is_deleted():
    model = sensor_model(sensor(every=3))
    original, twin = thrown(model), thrown(model)
    for data in (original, twin):
        mujoco.mj_step(model, data, 4)
    copied = copy.copy(original)
    del original
    for _ in range(4):
        mujoco.mj_step(model, twin)
        mujoco.mj_step(model, copied)
        assert_array_equal(copied.sensordata, twin.sensordata)
    assert np.ptp(copied.sensordata) > 0


@pytest.mark.parametrize("contact", ["enable", "disable"])
def test_saved_model_renders_its_first_step(tmp_path, contact):
    """Without contacts it looks like a model in the compiler, and may well have its address."""
    path = str(tmp_path / "model.mjb")
    mujoco.mj_saveModel(sensor_model(contact=contact), path)
    model = mujoco.MjModel.from_binary_path(path)
    data = thrown(model)
    mujoco.mj_step(model, data)
    assert_shows(model, data)


def test_models_that_share_a_scene_keep_their_own_colours():
    red, blue = sensor_model(), sensor_model()
    blue.geom("box").rgba = [0, 0, 1, 1]
    data = thrown(red)
    for model in (red, blue, red):
        mujoco.mj_forward(model, data)
        assert_shows(model, data)


def test_new_terrain_shows_after_a_reset():
    model = sensor_model(
        sections='<asset><hfield name="hill" nrow="3" ncol="3" size="1 1 1 0.1"/></asset>',
        world='<geom type="hfield" hfield="hill" rgba="1 1 0 1"/>',
    )
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    flat = data.sensordata.copy()
    model.hfield_data[3:] = 1
    mujoco.mj_resetData(model, data)
    mujoco.mj_forward(model, data)
    assert_shows(model, data)
    assert (data.sensordata != flat).any()


def test_rollout_on_threads_equals_stepping_each_environment_alone():
    model = sensor_model(sensor(every=3))
    parts = mujoco.mjtState.mjSTATE_FULLPHYSICS
    states = np.empty((12, mujoco.mj_stateSize(model, parts)))
    alone = np.empty((12, 5, model.nsensordata))
    for env, state in enumerate(states):
        data = thrown(model, env)
        data.time = model.opt.timestep  # in mid-period, where a stale picture could be held
        mujoco.mj_getState(model, data, state, parts)
        for step in range(5):
            mujoco.mj_step(model, data)
            alone[env, step] = data.sensordata
    workers = [mujoco.MjData(model) for _ in range(3)]
    _, sensordata = mujoco.rollout.rollout(model, workers, states, nstep=5)
    assert len(np.unique(alone[:, 0], axis=0)) == 12
    assert_array_equal(sensordata, alone)


def test_mujocos_batch_shows_each_simulations_own_colour():
    batch_module = pytest.importorskip("mujoco.batch", reason="new in MuJoCo 3.17")
    model = sensor_model()
    batch = batch_module.Batch(model, 4)
    rgba, sensordata = batch.expand("geom_rgba"), batch.bind("sensordata")
    rgba[:, model.geom("box").id, :3] = np.random.default_rng(0).uniform(size=(4, 3))
    batch.step()
    for colours, picture in zip(rgba, sensordata, strict=True):
        model.geom_rgba = colours
        assert_array_equal(picture, expected(model, mujoco.MjData(model)))


def test_many_datas_and_models_share_one_renderer():
    """A renderer of its own would cost each a copy of the texture."""
    texture = """<asset>
      <texture type="skybox" builtin="gradient" width="512" rgb1="0 0 1" rgb2="0 0 0"/></asset>"""
    source = f"""
import mujoco, mjcl
def resident_mb():
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
mjcl.register_plugin()
xml = {sensor_xml(sensor(), sections=texture)!r}
models = [mujoco.MjModel.from_xml_string(xml) for _ in range(2)]
datas = [mujoco.MjData(models[i % 2]) for i in range(40)]
mujoco.mj_forward(models[0], datas[0])
before = resident_mb()
for data in datas:
    mujoco.mj_forward(data.model, data)
    assert data.sensordata.any()
print(resident_mb() - before)"""
    assert float(run_python(source)) < 4.7  # the size of the texture


def test_stock_mujoco_loads_the_library_and_runs_the_example():
    source = f"""
import sys, mujoco
mujoco.mj_loadPluginLibrary({str(mjcl.plugin_path())!r})
model = mujoco.MjModel.from_xml_path({str(EXAMPLE)!r})
data = mujoco.MjData(model)
mujoco.mj_step(model, data)
assert "mjcl" not in sys.modules
copies = {{line.split()[-1] for line in open("/proc/self/maps") if "/libmujoco.so" in line}}
assert len(copies) == 1, copies
print(data.sensor("eye").data.astype("u1").tobytes().hex())"""
    result = subprocess.run([sys.executable, "-c", source], stdout=subprocess.PIPE, check=True)
    picture = np.frombuffer(bytes.fromhex(result.stdout.decode()), np.uint8)
    model = mujoco.MjModel.from_xml_path(str(EXAMPLE.with_name("pendulum.xml")))
    data = mujoco.MjData(model)
    assert_array_equal(picture, expected(model, data, camera="front", width=64, height=48))
