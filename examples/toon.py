"""A toon shader: bands of light from a ramp, and ink at the rims. Usage: toon.py [OUT.png]"""

import sys

from PIL import Image

import mjcl

toon = mjcl.Shader(
    fragment="""
    float incidence = dot(in->normal, to_light(&scene->light, in->position));
    float light = in->is_shadowed ? 0 : clamp(incidence, 0.0f, 0.999f);
    float3 band = sample_nearest(scene, textures->ramp, (float2)(light, 0)).xyz;
    float facing = dot(in->normal, normalize(scene->eye - in->position));
    out->color = facing < uniforms->ink && in->object_id != 0 ? 0 : in->color * band;
    """,
    uniforms={"ink": 0.3},
    textures={"ramp": [[0.45, 0.7, 1.0]]},
)

scene = mjcl.Scene(background=1)
scene.add_plane(3, color=(0.85, 0.9, 0.8))
scene.add_sphere(0.6, pos=(0, -0.7, 0.6), color=(1, 0.35, 0.25))
scene.add_capsule(0.35, 0.4, pos=(-0.3, 0.8, 0.75), color=(0.3, 0.6, 1))
scene.add_ellipsoid((0.3, 0.5, 0.25), pos=(0.9, 0.5, 0.25), color=(1, 0.8, 0.2))
scene.add_light((-1, 1.2, -1.5))
scene.add_camera((3.6, 0, 2), target=(0, 0, 0.5))

with mjcl.BatchRenderer(scene, width=320, height=240, shader=toon) as renderer:
    picture = renderer.render().rgb[0, 0]

Image.fromarray(picture).save(sys.argv[1] if len(sys.argv) > 1 else "toon.png")
