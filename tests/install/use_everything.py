"""Uses each part of an installed mjcl once: package, plugin, program and, with --viewer, viewer."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import mujoco
import numpy as np

import mjcl

XML = """
  <mujoco>
    <visual><quality offsamples="0"/></visual>
    <extension><plugin plugin="mjcl.camera"/></extension>
    <worldbody>
      <camera name="above" pos="0 0 3"/>
      <body><joint type="slide"/><geom size="0.5" rgba="1 0 0 1"/></body>
    </worldbody>
    <sensor>
      <plugin plugin="mjcl.camera" objtype="camera" objname="above">
        <config key="width" value="15"/><config key="height" value="15"/>
      </plugin>
    </sensor>
  </mujoco>"""


def use_package(model: mujoco.MjModel) -> None:
    heights_m = np.linspace(0, 1, 64)
    with mjcl.BatchRenderer(model, width=15, height=15, outputs=("rgb", "depth")) as renderer:
        frames = renderer.render(qpos=heights_m[:, None])
        np.testing.assert_allclose(frames.depth[:, 0, 7, 7], 2.5 - heights_m, rtol=1e-5)
        red, green, _ = frames.rgb[0, 0, 7, 7].astype(int)
        assert red > green + 50
        print("rendered on", renderer.device.platform)
        if "--viewer" in sys.argv:
            with mjcl.viewer.launch(renderer) as viewer:
                renderer.render(qpos=heights_m[:, None])
                assert viewer.is_running()
                assert viewer.viewer_count == 1


def use_plugin(model: mujoco.MjModel) -> None:
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    picture = data.sensordata.reshape(15, 15, 3)
    assert picture[7, 7, 0] > picture[7, 7, 1] > picture[0, 0, 1]


def use_program(folder: Path) -> None:
    (folder / "ball.xml").write_text(XML)
    program = Path(sys.executable).with_name("mjcl")
    subprocess.run([program, "render", "ball.xml", "-o", "ball.png"], cwd=folder, check=True)
    assert (folder / "ball.png").read_bytes().startswith(b"\x89PNG")


def main() -> None:
    # A viewer that cannot start gives only a warning.
    warnings.simplefilter("error", RuntimeWarning)
    assert Path(mjcl.__file__).is_relative_to(sys.prefix)
    mjcl.register_plugin()
    model = mujoco.MjModel.from_xml_string(XML)
    use_package(model)
    use_plugin(model)
    with tempfile.TemporaryDirectory() as folder:
        use_program(Path(folder))


if __name__ == "__main__":
    main()
