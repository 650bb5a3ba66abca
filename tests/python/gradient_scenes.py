"""A scene with something of everything that has a gradient."""

import mujoco

from gradient_support import mesh_xml


def still_life(*, reflectance=0.0, alpha=1.0, camera="", light="", mount="worldbody"):
    """`camera` and `light` are further attributes, and `mount` is where both are."""
    mounted = f"""
      <light pos="1 -1 2.5" dir="-.3 .3 -1" cutoff="70" exponent="3" attenuation=".8 .1 .02"
             diffuse=".5 .4 .4" ambient=".05 .05 .05" {light}/>
      <camera pos=".1 -2.2 1.5" xyaxes="1 .05 0 0 .55 .9" {camera}/>"""
    return mujoco.MjModel.from_xml_string(f"""
<mujoco>
  <visual><headlight specular=".2 .2 .2" diffuse=".3 .3 .3"/></visual>
  <asset>
    {mesh_xml("egg", 2, [0.3, 0.25, 0.35])}
    {mesh_xml("gem", 0, [0.25, 0.17, 0.3])}
    <texture type="skybox" builtin="gradient" rgb1=".3 .5 .8" rgb2=".1 .1 .2" width="32"
             height="192"/>
    <texture name="stain" type="2d" builtin="gradient" rgb1=".8 .7 .6" rgb2=".2 .3 .5" width="64"
             height="64"/>
    <material name="floor" texture="stain" texrepeat="2 2" reflectance="{reflectance}"
              specular=".3" shininess=".2"/>
    <material name="clay" rgba=".7 .3 .2 1" emission=".1" specular=".6" shininess=".1"/>
  </asset>
  <worldbody>
    {mounted if mount == "worldbody" else ""}
    <light directional="true" dir=".5 .4 -1" diffuse=".2 .25 .3" castshadow="false"/>
    <geom type="plane" size="2 2 .4" material="floor" euler="0 0 10"/>
    <body name="arm" pos="-.7 0 .45" euler="10 0 20">
      {mounted if mount == "arm" else ""}
      <joint/>
      <geom size=".3" material="clay"/>
      <body pos=".3 .6 .2">
        <joint axis="1 0 0" pos="0 .1 0"/>
        <geom type="capsule" size=".15 .25" euler="0 70 0" rgba=".2 .7 .3 {alpha}"/>
      </body>
    </body>
    <body name="egg" pos=".1 .1 .45">
      <freejoint/>
      <geom type="mesh" mesh="egg" rgba=".6 .6 .2 1"/>
    </body>
    <body pos=".8 .2 .2" euler="15 10 30">
      <joint/>
      <geom type="box" size=".25 .2 .3" rgba=".3 .4 .8 1"/>
    </body>
    <body pos=".3 -.6 .3" euler="15 10 30">
      <joint/>
      <geom type="mesh" mesh="gem" rgba=".8 .4 .8 1"/>
    </body>
  </worldbody>
</mujoco>""")
