"""Models with the engine plugin, and ways to step them."""

import mujoco
import numpy as np

import mjcl

WIDTH, HEIGHT = 40, 28

# The box falls fast and spins, so that every step has a picture of its own.
_XML = """
  <mujoco>
    <option timestep="0.01" integrator="{integrator}"><flag contact="{contact}"/></option>
    <size memory="256K"/>
    <visual><quality offsamples="0"/></visual>
    <statistic extent="2" center="0 0 0"/>
    {sections}
    <worldbody>
      <light pos="0.5 -0.5 3" dir="0 0 -1" directional="true"/>
      <camera name="side" pos="0.1 -2.5 1.6" xyaxes="1 0 0 0 1 2.5"/>
      <camera name="top" pos="0.3 0 3"/>
      <geom type="plane" size="3 3 0.1" rgba="0.4 0.5 0.4 1"/>
      <body pos="0 0 0.7">
        <freejoint/>
        <geom name="box" type="box" size="0.4 0.3 0.2" rgba="1 0 0 1"/>
        <site name="end" pos="0.4 0 0.2"/>
      </body>
      {world}
    </worldbody>
  </mujoco>"""


def xml(sections="", world="", integrator="Euler", contact="enable"):
    return _XML.format(sections=sections, world=world, integrator=integrator, contact=contact)


def sensor(name="eye", camera="side", **config):
    config = {"width": WIDTH, "height": HEIGHT} | config
    keys = "".join(f'<config key="{key}" value="{value}"/>' for key, value in config.items())
    return f"""<plugin name="{name}" plugin="mjcl.camera" objtype="camera" objname="{camera}">
      {keys}</plugin>"""


def sensor_xml(*sensors, sections="", **options):
    declared = '<extension><plugin plugin="mjcl.camera"/></extension>'
    return xml(f"{sections}{declared}<sensor>{''.join(sensors)}</sensor>", **options)


def sensor_model(*sensors, **options):
    mjcl.register_plugin()
    return mujoco.MjModel.from_xml_string(sensor_xml(*sensors or [sensor()], **options))


def hooked_model(**options):
    return mjcl.add_hook(mujoco.MjSpec.from_string(xml(**options))).compile()


def thrown(model, seed=0):
    """An mjData whose box moves otherwise for each seed."""
    data = mujoco.MjData(model)
    rng = np.random.default_rng(seed)
    data.qpos[:2] = rng.uniform(-0.4, 0.4, 2)
    data.qvel[:6] = [*rng.uniform(-2, 2, 2), 1, *rng.uniform(8, 14, 3)]
    return data


def step_all(model, datas, steps=1):
    for _ in range(steps):
        for data in datas:
            mujoco.mj_step(model, data)


def physics_state(model, data):
    parts = mujoco.mjtState.mjSTATE_INTEGRATION
    state = np.empty(mujoco.mj_stateSize(model, parts))
    mujoco.mj_getState(model, data, state, parts)
    return state.tobytes()
