"""One scene and one formula for the tests of distance fields, so that they share a program."""

import mujoco
import numpy as np

import mjcl
from support import OUTPUTS, make_model, picture_of, pixel_rays, posed

WIDTH, HEIGHT, FOVY = 70, 54, 40
AWAY = (0, 0, -50)

# params[0] chooses among these.
CASES = {
    "sphere": "sdf_sphere(p, a)",
    "box": "sdf_box(p, (float3)(a, b, c))",
    "capsule": "sdf_capsule(p, a, b)",
    "cylinder": "sdf_cylinder(p, a, b)",
    "ellipsoid": "sdf_ellipsoid(p, (float3)(a, b, c))",
    "torus": "sdf_torus(p, a, b)",
    "cone": "sdf_cone(p, a, b)",
    "plane": "sdf_plane(p, (float3)(0.6f, 0.0f, 0.8f), a)",
    "union": "sdf_union(p.x, p.y)",
    "intersection": "sdf_intersection(p.x, p.y)",
    "subtraction": "sdf_subtraction(p.x, p.y)",
    "smooth_union": "sdf_smooth_union(p.x, p.y, a)",
    "smooth_intersection": "sdf_smooth_intersection(p.x, p.y, a)",
    "smooth_subtraction": "sdf_smooth_subtraction(p.x, p.y, a)",
    "round": "sdf_round(p.x, a)",
    "shell": "sdf_shell(p.x, a)",
    "repeat": "sdf_length(sdf_repeat(p, (float3)(a, 0.0f, b)))",
    "twist": "sdf_twist((float3)(p.x, 0.2f, p.y), a).x",
    "noise": "b * sdf_noise(a * p, 7)",
    "fractal_noise": "b * sdf_fractal_noise(a * p, 7, 5)",
    "pair": "sdf_sphere((float3)(p.x, fabs(p.y) - b, p.z), a)",
    "steep_sphere": "b * (dot(p, p) - a * a)",
    "growing_sphere": "sdf_sphere(p, a * size.x + time)",
    "constant": "a",
    "ramp": "a * (p.z + size.z)",
    "quotient": "a / b",
    "half_nan": "sdf_sphere(p, a) + 0.0f * sqrt(p.x)",
}
SOURCE = "\n".join(
    [
        "const float a = params[1], b = params[2], c = params[3];",
        "switch ((int)params[0]) {",
        *(f"case {index}: return {text};" for index, text in enumerate(CASES.values())),
        "}",
    ]
)


def case(name, a=0.0, b=0.0, c=0.0):
    return [list(CASES).index(name), a, b, c]


def scene_model():
    return make_model(
        f"""
        <light name="sun" pos="-1 -0.5 3" dir="0.4 0.2 -1" directional="true" diffuse=".6 .6 .6"/>
        <camera name="eye" pos="0 -2 1.5" xyaxes="1 0 0 0 1 2" fovy="{FOVY}"/>
        <geom name="floor" type="plane" size="3 3 0.5" material="floor"/>
        <body name="holder" mocap="true" pos="0 0 0.5" euler="20 30 10">
          <geom name="field" type="box" size="0.45 0.45 0.45" rgba="1 0.4 0.2 1"/>
          <geom name="twin" size="0.3" pos="0 0 -50" rgba="1 0.4 0.2 1"/>
        </body>
        <geom name="roof" type="box" size="0.1 0.3 0.01" pos="0 0 -50"/>
        <geom name="formula" type="box" size="1 1 1" pos="0 0 -50" material="spare"/>
        <geom name="grid" type="box" size="1 1 1" pos="0 0 -50"/>""",
        '<asset><material name="floor" reflectance="0.4"/><material name="spare"/></asset>',
    )


class Stage:
    """A renderer whose hidden geoms keep every kind of filling, and noise, in its program."""

    def __init__(self, has_volume=True, **options):
        self._has_volume = has_volume
        self.model = scene_model()
        self._fresh = scene_model()
        settings = {"outputs": (*OUTPUTS, "color"), "samples": 1, "lighting": "pixel"} | options
        self.renderer = mjcl.BatchRenderer(self.model, width=WIDTH, height=HEIGHT, **settings)
        self.reset()

    def reset(self):
        for name in dir(self.model):
            if name.startswith(("geom_", "mat_", "light_", "cam_", "body_pos", "body_quat")):
                getattr(self.model, name)[:] = getattr(self._fresh, name)
        self.headlight(True)
        fill = self.renderer.set_volume if self._has_volume else self.renderer.set_sdf
        fill("formula", SOURCE, params=case("constant", 1))
        self.renderer.set_sdf("grid", np.ones((2, 2, 2)))
        self.renderer.set_sdf("field", None)
        self.renderer.set_noise("spare")
        self.renderer.set_noise("floor", None)

    def headlight(self, is_on):
        self.model.vis.headlight.active = is_on

    def fill(self, *values, **options):
        self.renderer.set_sdf("field", SOURCE, params=case(*values), **options)

    def show_twin(self, kind, size):
        """Puts an analytic shape in the place of the field's box."""
        twin = self.model.geom("twin")
        twin.type, twin.size, twin.pos = getattr(mujoco.mjtGeom, f"mjGEOM_{kind.upper()}"), size, 0
        self.model.geom("field").pos = AWAY

    def look_down(self, height_m):
        self.model.body("holder").quat = (1, 0, 0, 0)
        self.model.cam("eye").pos, self.model.cam("eye").quat = (0, 0, height_m), (1, 0, 0, 0)

    def draw(self):
        data = posed(self.model)
        frames = self.renderer.render(data)
        picture = picture_of(frames)
        picture.color = frames.color[0, 0]
        picture.rays = pixel_rays(WIDTH, HEIGHT, FOVY) @ data.cam_xmat[0].reshape(3, 3).T
        picture.points = data.cam_xpos[0] + picture.rays * picture.depth[..., None]
        picture.on_field = picture.ids == self.model.geom("field").id
        picture.on_twin = picture.ids == self.model.geom("twin").id
        return picture


def simplex(points, key):
    """Simplex noise in double precision, with the kernels' hash."""
    word = 2**32 - 1
    cell = np.floor(points + points.sum(-1, keepdims=True) / 3)
    offset = points - cell + cell.sum(-1, keepdims=True) / 6
    rank = np.argsort(np.argsort(-offset, -1, kind="stable"), -1)
    total = 0
    for k in range(4):
        step = rank < k
        x = offset - step + k / 6
        bits = (key + (cell + step).astype(np.int64) @ [0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D]) & word
        bits = (bits ^ (bits >> 15)) * 0x27D4EB2F & word
        gradient = (bits[..., None] << [0, 8, 16]).astype(np.uint32).view(np.int32) / 2**31
        total += np.maximum(0.5 - (x * x).sum(-1), 0) ** 4 * (gradient * x).sum(-1)
    return 62 * total


def fractal(points, seed, octaves, gain=0.5):
    key = ((seed ^ (seed >> 16)) * 0x27D4EB2F + 0x9E3779B1) % 2**32
    key = (key ^ (key >> 15)) * 0x85EBCA77 % 2**32
    layers = [simplex((points + 0.37) * 2**k - 0.37, key + k * 0x27D4EB2F) for k in range(octaves)]
    return np.average(layers, axis=0, weights=gain ** np.arange(octaves))
