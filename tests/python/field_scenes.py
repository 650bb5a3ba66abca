"""A scene that shows every field, and the same scene compiled with one value changed."""

import mujoco
import numpy as np
from numpy.testing import assert_allclose

from support import level_difference, make_renderer, posed

# Inertias and the extent are written out, as the compiler would derive them from the geoms.
XML = """
<mujoco>
  <visual><quality offsamples="0"/><headlight diffuse=".3 .3 .3"/></visual>
  <statistic extent="2" center="0 0 0" meansize="0.1"/>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".3 .5 .8" rgb2="0 0 0" width="8" height="48"/>
    <texture name="checks" type="2d" builtin="checker" rgb1="1 1 1" rgb2=".3 .3 .3" width="16"
             height="16"/>
    <texture name="cross" type="2d" builtin="flat" mark="cross" rgb1="1 .5 0" width="8" height="8"/>
    <material name="floor" texture="checks" texrepeat="3 3" reflectance="0.2"/>
    <material name="paint" rgba=".2 .8 .3 1"/>
    <material name="tiles" texture="checks" texrepeat="2 2"/>
    <mesh name="wedge" vertex="0 0 0  .5 0 0  0 .4 0  0 0 .6"/>
    <mesh name="spike" vertex="-.2 -.1 0  .3 -.2 0  0 .3 0  .1 0 .9"/>
    <hfield name="hill" nrow="3" ncol="3" size=".4 .4 .4 .05" elevation="0 0 0  0 1 0  0 0 0"/>
    <hfield name="ramp" nrow="2" ncol="2" size=".3 .4 .5 .05" elevation="0 1  0 1"/>
  </asset>
  <worldbody>
    <light name="spot" pos="0 -1 2.5" dir="0 .3 -1" cutoff="50" specular=".6 .6 .6"/>
    <camera name="fixed" pos="0.1 -2.8 1.5" xyaxes="1 0 0 0 1 2.5" fovy="55"/>
    <camera name="sensor" pos="0 -3 1" xyaxes="1 0 0 0 1 5" resolution="48 36"
            sensorsize=".04 .03" focal=".035 .035"/>
    <geom name="floor" type="plane" size="2 2 0.1" material="floor"/>
    <geom name="hill" type="hfield" hfield="hill" pos="1 -.6 .06" material="tiles"/>
    <geom name="wedge" type="mesh" mesh="wedge" pos="-1.2 -.8 .02" euler="0 0 20" material="tiles"/>
    <geom name="ball" size=".3" pos="-.2 -.9 .3" material="paint"/>
    <geom name="post" type="cylinder" size=".15 .1" pos=".9 .5 1" euler="90 0 0"/>
    <site name="goal" type="box" size=".2 .1 .15" pos="-1 .3 1.1" rgba="1 0 1 1"/>
    <site name="side" pos=".9 .5 1.5" group="5"/>
    <site name="anchor" pos="1.6 .5 .5" group="5"/>
    <body name="shelf" pos="-1.2 .5 .3">
      <geom name="shelf" type="box" size=".3 .1 .2" rgba="0 1 1 1"/>
    </body>
    <body name="target" mocap="true" pos="1.2 1.2 .3">
      <geom name="target" type="box" size=".2 .1 .15" rgba="0 0 1 1"/>
    </body>
    <body name="base" pos="0 0 .7">
      <joint name="slide" type="slide" axis="1 0 0"/>
      <inertial pos="0 0 0" mass="2" diaginertia="1 1 1"/>
      <geom name="box" type="box" size=".2 .15 .1" rgba="1 0 0 1"/>
      <camera name="track" mode="track" pos="0 -2.5 .6" xyaxes="1 0 0 0 1 4"/>
      <camera name="chase" mode="trackcom" pos="2.5 0 1" xyaxes="0 1 0 -1 0 2"/>
      <light name="chase" mode="trackcom" pos=".5 0 2" dir="-.2 0 -1" diffuse=".3 .3 .3"/>
      <body name="arm" pos=".2 0 .1" euler="0 -10 0">
        <joint name="hinge" axis="0 1 0"/>
        <inertial pos=".2 0 0" mass="1" diaginertia="1 1 1"/>
        <geom name="arm" type="capsule" size=".08 .2" pos="0 0 .3" rgba="1 1 0 1"/>
        <site name="tip" pos="0 .5 .2" group="5"/>
      </body>
    </body>
  </worldbody>
  <tendon>
    <spatial name="rope" width=".04" rgba="1 .5 .5 1">
      <site site="tip"/><geom geom="post" sidesite="side"/><site site="anchor"/>
    </spatial>
  </tendon>
</mujoco>"""
QPOS = np.array([0.2, -0.4])
SIZE = {"width": 48, "height": 36}


def compile_with(*edits):
    """Each edit is a piece of XML that occurs once, and what takes its place."""
    xml = XML
    for old, new in edits:
        assert xml.count(old) == 1, old
        xml = xml.replace(old, new)
    return mujoco.MjModel.from_xml_string(xml)


def frames_of(model):
    with make_renderer(model, **SIZE) as renderer:
        return renderer.render(posed(model, QPOS))


def assert_shows(frames, env, expected):
    """What is derived from a field may round otherwise than in MuJoCo's compiler."""
    assert np.array_equal(frames.segmentation[env], expected.segmentation[0])
    assert_allclose(frames.depth[env], expected.depth[0], rtol=1e-4)
    assert level_difference(frames.rgb[env], expected.rgb[0]).max() <= 1
