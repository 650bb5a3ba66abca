"""Draws a noise-textured sphere, blended solids, smoke and terrain, none of which has a mesh.

Usage: distance_fields.py [FOLDER], which gets a picture of each: two environments side by side.
"""

import sys
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

import mjcl

EXHIBITS = {
    "noise": 'type="sphere" size="0.55" pos="0 0 0.55" material="marble"',
    "solids": 'type="box" size="0.7 0.7 0.5" pos="0 0 0.5" euler="0 0 25" rgba="0.95 0.45 0.2 1"',
    "smoke": 'type="box" size="0.7 0.7 0.7" pos="0 0 0.7" rgba="1 1 1 1"',
    "terrain": 'type="box" size="0.75 0.75 0.4" pos="0 0 0.4" euler="0 0 30" material="land"',
}
BODIES = "".join(
    f"""<body pos="{20 * index} 0 0">
          <geom name="{name}" {geom}/>
          <camera name="{name}" pos="0 -2.5 1.55" xyaxes="1 0 0 0 0.42 1" fovy="40"/>
        </body>"""
    for index, (name, geom) in enumerate(EXHIBITS.items())
)
model = mujoco.MjModel.from_xml_string(f"""
  <mujoco>
    <visual><headlight ambient="0.2 0.2 0.22" diffuse="0.2 0.2 0.2" specular="0 0 0"/></visual>
    <asset>
      <material name="floor" rgba="0.35 0.42 0.55 1" specular="0" reflectance="0.15"/>
      <material name="marble" specular="0.6"/>
      <material name="land" specular="0"/>
    </asset>
    <worldbody>
      <light directional="true" dir="1 0.5 -1.1" diffuse="0.85 0.8 0.7"/>
      <geom type="plane" size="0 0 1" material="floor"/>
      {BODIES}
    </worldbody>
  </mujoco>""")

renderer = mjcl.BatchRenderer(model, width=300, height=260, unlimited_shadows=True)

# Whatever has a leading axis of 2 differs between the two environments.
marbles = [[(0, 0, 0.25), (1, 1, 1)], [(0.3, 0, 0), (1, 0.9, 0.2)]]
renderer.set_noise("marble", marbles, seed=[1, 2], scale=[0.35, 0.15], octaves=5, gain=[0.7, 0.4])
renderer.set_sdf(
    "solids",
    """
    float cube = sdf_round(sdf_box(sdf_twist(p, params[0]), (float3)0.27f), 0.04f);
    float hollow = sdf_smooth_subtraction(cube, sdf_sphere(p, 0.37f), 0.04f);
    float ring = sdf_torus(p + (float3)(0, 0, 0.4f), 0.48f, 0.07f);
    float beads = sdf_sphere((float3)(fabs(p.xy) - 0.34f, p.z + 0.35f), 0.15f);
    return sdf_smooth_union(sdf_smooth_union(ring, beads, params[1]), hollow, params[1]);
    """,
    params=[(0.0, 0.02), (2.0, 0.15)],
    slope=1.5,  # a twist stretches distances
)
renderer.set_volume(
    "smoke",
    """
    float height = (p.z + size.z) / (2 * size.z);
    float plume = 0.05f + 0.9f * height * sqrt(1 - height) - sdf_length((float3)(p.xy, 0));
    float swirl = sdf_fractal_noise(2.5f * p - (float3)(0, 0, time), 3, 4);
    return 60 * (plume + 1.8f * height * (1 - height) * swirl);
    """,
    steps=96,
)
renderer.set_terrain(
    "terrain",
    "return 0.15f - 1.1f * fabs(sdf_fractal_noise(0.5f * p, (uint)params[0], 4)) + 0.12f * p.y;",
    params=[[4], [9]],
    steps=256,
)
renderer.set_noise("land", [(0.1, 0.45, 0.1), (0.95, 0.8, 0.55)], scale=0.4, octaves=4)

frames = renderer.render(qpos=np.zeros((2, model.nq)), time=[0.0, 1.5])
folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
for camera, name in enumerate(EXHIBITS):
    Image.fromarray(np.hstack(frames.rgb[:, camera])).save(folder / f"sdf-{name}.png")
