<!-- Has all that the manual's snippets name. -->
<mujoco>
  <visual><quality offsamples="0"/></visual>
  <asset>
    <material name="steel" metallic="1" roughness="0.4"/>
    <material name="floor" rgba="0.5 0.6 0.5 1"/>
    <mesh name="mug" vertex="0 0 0  0.3 0 0  0 0.3 0  0 0 0.3"/>
  </asset>
  <worldbody>
    <light pos="0 0 3"/>
    <camera name="front" pos="0 -2 1" xyaxes="1 0 0 0 0.4 1"/>
    <camera name="side" pos="2 0 1" xyaxes="0 1 0 -0.4 0 1"/>
    <geom type="plane" size="2 2 0.1" material="floor"/>
    <geom name="blob" type="box" size="0.1 0.1 0.1" pos="-0.6 0 0.1"/>
    <geom name="ground" type="box" size="0.1 0.1 0.1" pos="0.6 0 0.1"/>
    <geom name="smoke" type="box" size="0.1 0.1 0.1" pos="0 0.6 0.1"/>
    <body name="hand" pos="0 0 0.5">
      <joint axis="0 1 0"/>
      <geom name="mug" type="mesh" mesh="mug" material="steel"/>
    </body>
  </worldbody>
</mujoco>
