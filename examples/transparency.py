"""Layered transparency, right in any order. Usage: transparency.py [OUT.png]"""

import sys

from PIL import Image

import mjcl

glass = mjcl.Shader(
    layers=8,
    # Back faces are kept too, so that the far side of a shape shows through its near side.
    primitive_chooser="return true;",
    fragment="out->color = phong_reflection(scene, in, 1.0f);",
    mix="""
    out->color = background;
    for (int i = count - 1; i >= 0; i--) {
      out->color = mix(out->color, in[i].color, in[i].alpha);
    }
    out->surfaces = count;
    """,
    outputs={"surfaces": 1},
)

scene = mjcl.Scene(background=1)
scene.add_cube(0.6, pos=(0, -0.5, 0), color=(0.1, 0.4, 1, 0.35))
scene.add_sphere(0.7, pos=(0, 0.4, 0.1), color=(1, 0.15, 0.1, 0.35))
scene.add_cylinder(0.15, 1.1, color=(1, 0.8, 0.1))
scene.add_light((-1, -0.3, -1.4), ambient=0.45, diffuse=0.55)
scene.add_camera((3, -1.2, 1.6))

with mjcl.BatchRenderer(scene, width=320, height=240, samples=4, shader=glass) as renderer:
    frames = renderer.render()

print(f"up to {frames.extra[..., glass.channels['surfaces']].max():.0f} surfaces in a pixel")
Image.fromarray(frames.rgb[0, 0]).save(sys.argv[1] if len(sys.argv) > 1 else "transparency.png")
