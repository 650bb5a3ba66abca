"""A sphere and a bowl for environment lighting, and where a picture's rays meet them."""

import mujoco
import numpy as np

import mjcl
from light_oracle import dot, map_directions, smooth_light, unit

SIDE = 32
ALBEDO = np.array([0.8, 0.5, 0.3])
SMOOTH_MAP = smooth_light(map_directions())


def bowl_mesh(rings=24, slices=64):
    """The inside of the lower half of the unit sphere, as an XML asset."""
    polar, around = np.meshgrid(
        np.arange(1, rings + 1) * np.pi / 2 / rings,
        np.arange(slices) * 2 * np.pi / slices,
        indexing="ij",
    )
    ring = np.sin(polar)
    points = np.stack([ring * np.cos(around), ring * np.sin(around), -np.cos(polar)], -1)
    points = np.concatenate([points.reshape(-1, 3), [[0, 0, -1]]])
    here = np.arange(rings * slices).reshape(rings, slices)
    after = np.roll(here, -1, 1)
    faces = np.concatenate(
        [
            np.stack([here[:-1], here[1:], after[1:]], -1).reshape(-1, 3),
            np.stack([here[:-1], after[1:], after[:-1]], -1).reshape(-1, 3),
            np.stack([np.full(slices, rings * slices), here[0], after[0]], -1),
        ]
    )
    vertex, normal, face = (" ".join(map(str, a.ravel())) for a in (points, -points, faces))
    return f'<mesh name="bowl" inertia="shell" vertex="{vertex}" normal="{normal}" face="{face}"/>'


def make_model(bodies, assets="", eye="0 -2.4 3.2", xyaxes="1 0 0 0 0.8 0.6", fovy=31, rings=24):
    """Every model has a mesh, so that all tests share a few programs."""
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <default><geom contype="0" conaffinity="0"/></default>
      <asset>
        <material name="own" rgba="{" ".join(map(str, ALBEDO))} 1" metallic="1" roughness="0.62"/>
        <material name="spare"/>
        <mesh name="spare" vertex="0 0 0  1 0 0  0 1 0  0 0 1"/>
        {bowl_mesh(rings) if 'mesh="bowl"' in bodies else ""} {assets}
      </asset>
      <worldbody>
        <camera pos="{eye}" xyaxes="{xyaxes}" fovy="{fovy}"/>
        <geom name="spare" type="mesh" mesh="spare" material="spare" pos="0 -300 0"/>
        {bodies}
      </worldbody>
      <statistic extent="4"/>
    </mujoco>""")


SPHERE = '<body name="ball"><freejoint/><geom name="ball" size="1" material="own"/></body>'
BOWL = '<body><freejoint/><geom name="bowl" type="mesh" mesh="bowl" material="own"/></body>'


def make_renderer(model, everything=False, **options):
    """With `everything`, a geom out of sight asks for the program that has gloss and transfer."""
    options = {"width": SIDE, "height": SIDE, "samples": 1, "outputs": ("rgb", "color")} | options
    renderer = mjcl.BatchRenderer(model, shader="sh", **options)
    if everything:
        renderer.set_brdf("spare", mjcl.brdf.Phong())
        renderer.bake_transfer("spare", light="unshadowed")
    return renderer


def picture(renderer, qpos=None):
    return renderer.render(qpos=[renderer.model.qpos0 if qpos is None else qpos]).color[0, 0]


def camera_rays(model):
    """The eye, and the unit directions (SIDE, SIDE, 3) through the pixels' centres."""
    steps = ((np.arange(SIDE) + 0.5) * 2 / SIDE - 1) * np.tan(np.radians(model.cam_fovy[0]) / 2)
    right, up = np.meshgrid(steps, -steps)
    own = np.stack([right, up, -np.ones_like(up)], -1)
    return model.cam_pos[0], unit(own @ model.cam_mat0[0].reshape(3, 3).T)


def on_sphere(model, inside=False):
    """The pixels that are well within the unit sphere, or the bowl; their points; their views."""
    eye, rays = camera_rays(model)
    along = -dot(rays, eye)
    square = 1 - dot(eye + along * rays, eye + along * rays)
    half_chord = np.sqrt(np.maximum(square, 0))
    near, far = eye + (along - half_chord) * rays, eye + (along + half_chord) * rays
    mask = square[..., 0] > 0.02
    if inside:
        mask &= (near[..., 2] > 0.02) & (far[..., 2] < -0.02)
    return mask, (far if inside else near)[mask], -rays[mask]
