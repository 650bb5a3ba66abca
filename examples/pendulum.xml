<mujoco model="pendulum">
  <option timestep="0.01"/>
  <statistic center="0 0 0.6" extent="1.2"/>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.4 0.6 0.8" rgb2="0 0 0" width="64"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.3 0.4 0.5" rgb2="0.2 0.3 0.4"
             width="64" height="64"/>
    <material name="floor" texture="tiles" texrepeat="2 2" texuniform="true"/>
  </asset>
  <worldbody>
    <light pos="1 -1 3" dir="-1 1 -3"/>
    <camera name="front" pos="0 -2 1" xyaxes="1 0 0 0 0.2 1"/>
    <geom type="plane" size="0 0 0.1" material="floor"/>
    <body pos="0 0 0.9">
      <joint name="swing" axis="0 1 0" damping="0.1"/>
      <geom type="capsule" fromto="0 0 0 0 0 -0.5" size="0.03" mass="0.2"/>
      <geom pos="0 0 -0.5" size="0.12" mass="1" rgba="0.9 0.4 0.1 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="swing" gear="5" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
