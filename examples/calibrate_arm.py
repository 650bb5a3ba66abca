"""Finds a camera that is 25 cm and 20 degrees from where the model has it, from masks of an arm.

Usage: calibrate_arm.py [OUT.png], which shows the fitted model on the pictures.
"""

import sys
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

import mjcl

model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("arm.xml")))
camera = model.camera("front")
qpos = np.random.default_rng(0).uniform(-0.6, 0.6, (6, model.nq))

# These stand in for a real camera's pictures, and for a segmenter's masks of them.
with mjcl.BatchRenderer(
    model, width=320, height=240, cameras="front", outputs=("rgb", "coverage"), samples=1
) as renderer:
    frames = renderer.render(qpos=qpos)
true_pos = camera.pos.copy()

camera.pos += (0.15, 0.16, -0.12)
mujoco.mju_quatIntegrate(camera.quat, np.array([2, 1, 2]) / 3, np.radians(20))

fit = mjcl.calibrate(model, "front", qpos=qpos, masks=frames.coverage[:, 0], rgb=frames.rgb[:, 0])
if len(sys.argv) > 1:
    rows = [np.hstack(row) for row in np.split(fit.overlays, 2)]
    Image.fromarray(np.vstack(rows)).save(sys.argv[1])
if not fit.converged:
    sys.exit(fit.reason)
print(fit.reason)
print(fit.mjcf)
print(f"{1000 * np.linalg.norm(fit.pos - true_pos):.2f} mm from the true position")
