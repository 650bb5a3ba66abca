<!-- A four-joint arm on a table, with a camera beside it and one on its wrist. -->
<mujoco model="arm">
  <compiler angle="radian"/>
  <visual><global offwidth="640" offheight="480"/><quality shadowsize="1024"/></visual>
  <asset>
    <texture name="tiles" type="2d" builtin="checker" width="256" height="256"
             rgb1=".35 .35 .4" rgb2=".5 .5 .55"/>
    <material name="tiles" texture="tiles" texrepeat="7 7"/>
  </asset>
  <default><geom type="box" rgba=".9 .6 .2 1"/></default>
  <worldbody>
    <light pos="1 -1 3" dir="-1 1 -3" directional="true"/>
    <camera name="front" pos="0.9 -0.8 0.7" xyaxes="0.75 0.66 0 -0.22 0.25 0.94"/>
    <geom type="plane" size="2 2 0.1" material="tiles" rgba="1 1 1 1"/>
    <body name="blocks" pos="0.4 0 0">
      <geom size=".04 .025 .03" pos="0 .07 .03" euler="0 0 .4" rgba=".8 .2 .2 1"/>
      <geom size=".02 .02 .06" pos=".07 -.05 .06" euler="0 0 -.3" rgba=".2 .7 .3 1"/>
      <geom size=".03 .05 .015" pos="-.07 -.05 .015" euler="0 0 .9" rgba=".9 .9 .9 1"/>
    </body>
    <body name="base">
      <geom size=".09 .07 .04" pos="0 0 .041" rgba=".15 .15 .15 1"/>
      <body name="turret" pos="0 0 .08">
        <joint name="pan" axis="0 0 1"/>
        <geom size=".04 .05 .07" pos="0 0 .07" rgba=".85 .85 .85 1"/>
        <body name="upper_arm" pos="0 0 .12">
          <joint name="shoulder" axis="0 1 0"/>
          <geom size=".03 .025 .19" pos="0 .07 .16"/>
          <body name="forearm" pos="0 0 .32">
            <joint name="elbow" axis="0 1 0"/>
            <geom size=".16 .04 .025" pos=".12 0 0" rgba=".85 .85 .85 1"/>
            <body name="hand" pos=".28 0 0">
              <joint name="wrist" axis="0 1 0"/>
              <geom size=".025 .05 .03" pos="0 0 -.03" rgba=".15 .15 .15 1"/>
              <geom size=".01 .008 .03" pos="0 .035 -.09"/>
              <geom size=".01 .008 .03" pos="0 -.035 -.09"/>
              <camera name="wrist" pos=".06 0 -.03" euler="0 0 -1.57" fovy="60"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
