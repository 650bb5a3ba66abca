"""A textured cube, without a simulator. Usage: cube.py [OUT.png]"""

import sys

import numpy as np
from PIL import Image

import mjcl

checks = np.indices((8, 8)).sum(axis=0)[..., None] % 2
texture = np.where(checks, (0.95, 0.55, 0.15), (0.2, 0.35, 0.8)).repeat(32, 0).repeat(32, 1)

scene = mjcl.Scene(background=1)
scene.add_cube(1, diffuse_map=texture)
scene.add_camera((3, 4.5, 2.5), target=(0, 0, 0))
with mjcl.BatchRenderer(scene, width=320, height=240, samples=4) as renderer:
    picture = renderer.render().rgb[0, 0]

Image.fromarray(picture).save(sys.argv[1] if len(sys.argv) > 1 else "cube.png")
