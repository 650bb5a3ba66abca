"""Fits a sphere's vertices to the silhouettes of another shape, with PyTorch.

Usage: fit_mesh.py [OUT.png]. The picture shows the start, the fit and the target, a row each.
"""

import sys

import mujoco
import numpy as np
import torch
from PIL import Image
from scipy.spatial import ConvexHull

import mjcl

VIEWS = 12


def spread_points(count):
    """Evenly over the unit sphere."""
    height = 1 - (2 * np.arange(count) + 1) / count
    turn = np.arange(count) * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - height**2)
    return np.stack([ring * np.cos(turn), ring * np.sin(turn), height], axis=1)


def make_renderer(add_shape):
    spec = mujoco.MjSpec()
    add_shape(spec, spec.worldbody.add_body(name="shape"))
    for eye in spread_points(VIEWS):
        spec.worldbody.add_camera(
            pos=3 * eye, mode=mujoco.mjtCamLight.mjCAMLIGHT_TARGETBODY, targetbody="shape"
        )
    return mjcl.BatchRenderer(
        spec.compile(), width=64, height=64, outputs="coverage", foreground="shape"
    )


def add_duck(_spec, body):
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_ELLIPSOID, size=(0.75, 0.5, 0.4), pos=(0, 0, -0.2))
    body.add_geom(size=(0.32, 0, 0), pos=(0.4, 0, 0.35))


def add_sphere(spec, body):
    points = 0.5 * spread_points(300)
    faces = ConvexHull(points).simplices
    is_inside_out = np.linalg.det(points[faces]) < 0
    faces[is_inside_out] = faces[is_inside_out, ::-1]
    spec.add_mesh(name="sphere", uservert=points.ravel(), userface=faces.ravel())
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="sphere")


no_joints = np.zeros((1, 0))
with make_renderer(add_duck) as renderer:
    target = torch.from_numpy(renderer.render(qpos=no_joints).coverage)

with make_renderer(add_sphere) as renderer:
    start = renderer.render(qpos=no_joints).coverage
    sphere = torch.tensor(renderer.model.mesh_vert)
    # A silhouette pulls only the vertices on it, so each offset is spread over its neighbours.
    spread = torch.softmax(-((torch.cdist(sphere, sphere) / 0.12) ** 2), dim=1)
    offsets = torch.zeros_like(sphere, requires_grad=True)
    optimizer = torch.optim.Adam([offsets], lr=0.02)
    for _ in range(60):
        vertices = sphere + spread @ offsets
        coverage = mjcl.torch.render(renderer, qpos=no_joints, mesh_vert=vertices).coverage
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(coverage, target).backward()
        optimizer.step()

pictures = np.concatenate([start, coverage.detach(), target])
overlaps = [np.minimum(p, pictures[2]).sum() / np.maximum(p, pictures[2]).sum() for p in pictures]
print(f"intersection over union: {overlaps[0]:.3f} at the start, {overlaps[1]:.3f} at the end")
if len(sys.argv) > 1:
    Image.fromarray(np.uint8(255 - 200 * np.vstack([np.hstack(p) for p in pictures]))).save(
        sys.argv[1]
    )
