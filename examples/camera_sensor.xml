<!-- Load the plugin first: mj_loadPluginLibrary("libmjcl_plugin.so"), or mjcl.register_plugin(). -->
<mujoco model="pendulum with a camera sensor">
  <include file="pendulum.xml"/>
  <extension>
    <plugin plugin="mjcl.camera"/>
  </extension>
  <sensor>
    <plugin name="eye" plugin="mjcl.camera" objtype="camera" objname="front">
      <config key="width" value="64"/>
      <config key="height" value="48"/>
      <config key="output" value="rgb"/>
      <config key="every" value="4"/>
    </plugin>
  </sensor>
</mujoco>
