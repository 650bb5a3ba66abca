"""A flag that a vertex shader waves, in three winds at once. Usage: flag.py [OUT.png]"""

import sys
from dataclasses import replace

import numpy as np
from PIL import Image

import mjcl

# The cloth is a plane, from its pole at x = -0.9 to x = 0.9. It gets a new normal as it bends.
waving = replace(
    mjcl.Shader.builtin("phong_reflection_shadow"),
    vertex="""
    if (in->object_id != uniforms->cloth) return;
    float reach = in->object_position.x + 0.9f;
    float phase = 6 * reach - 4 * scene->time;
    float slope = uniforms->wind * (sin(phase) + 6 * reach * cos(phase));
    out->position += uniforms->wind * reach * sin(phase) * in->normal;
    out->normal = normalize(in->normal - slope * (float3)(1, 0, 0));
    """,
    uniforms={"cloth": 0, "wind": 0.1, "shadow_strength": (0.8, 0.8, 0.8)},
    stacks=48,
)

stripes = [[(0.95, 0.55, 0.15)], [(0.2, 0.35, 0.8)]] * 2
positions = [(0, 0, 1.7), (-0.93, 0, 1.15), (0, 0, 0)]
upright = (0.5**0.5, 0.5**0.5, 0, 0)
scene = mjcl.Scene(background=(0.75, 0.87, 1))
scene.add_plane((0.9, 0.55), pos=positions[0], quat=upright, diffuse_map=stripes, two_sided=True)
scene.add_cylinder(0.03, 1.15, pos=positions[1], color=(0.5, 0.4, 0.3))
scene.add_plane(color=(0.55, 0.75, 0.45))
scene.add_light((0.6, 0.5, -1), ambient=0.45, diffuse=0.7)
scene.add_camera((1.2, -3.8, 3), target=(0.3, 0.3, 1))

with mjcl.BatchRenderer(scene, width=240, height=240, samples=4, shader=waving) as renderer:
    renderer.set_uniforms(wind=[0, 0.06, 0.14])
    pictures = renderer.render(xpos=[positions] * 3, time=0.5).rgb[:, 0]

Image.fromarray(np.hstack(pictures)).save(sys.argv[1] if len(sys.argv) > 1 else "flag.png")
