"""Central differences of renders, to hold `backward` against."""

import contextlib

import mujoco
import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

import mjcl

SIZE = {"width": 128, "height": 96}
OUTPUTS = ("color", "depth", "coverage", "segmentation", "normal")


def icosphere(levels):
    """Vertices on the unit sphere, and faces."""
    golden = (1 + 5**0.5) / 2
    points = np.array(
        [np.roll((0, a, b * golden), k) for a in (-1, 1) for b in (-1, 1) for k in range(3)]
    )
    for level in range(levels + 1):
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        faces = ConvexHull(points).simplices
        if level < levels:
            edges = np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
            points = np.concatenate([points, points[edges].sum(axis=1)])
    is_inside_out = np.linalg.det(points[faces]) < 0
    faces[is_inside_out] = faces[is_inside_out, ::-1]
    return points, faces


def mesh_xml(name, levels, radii):
    vertices, faces = icosphere(levels)
    numbers = [" ".join(map(str, array.ravel())) for array in (vertices * radii, faces)]
    return '<mesh name="{}" vertex="{}" face="{}"/>'.format(name, *numbers)


def waves(shape, seed):
    """Weights for an (N, ncam, H, W, ...) output that change slowly across the picture."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: shape[2], : shape[3]] / max(shape[2:4])
    planes = [
        sum(np.sin(rng.normal(0, 7) * x + rng.normal(0, 7) * y + rng.uniform(0, 7)) for _ in "abc")
        for _ in range(int(np.prod(shape[4:])))
    ]
    return np.broadcast_to(np.stack(planes, -1).reshape(shape[2:]), shape).astype(np.float32)


def cosine(a, b):
    return float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


def relative_error(found, expected):
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


class Probe:
    """Renders one state with each element of a field moved up and down, as one batch."""

    def __init__(self, model, qpos=None, **options):
        self.model = model
        self._held = {}
        self.renderer = mjcl.BatchRenderer(model, **{"outputs": OUTPUTS, **SIZE, **options})
        self.data = mujoco.MjData(model)
        if qpos is not None:
            self.data.qpos = qpos
        mujoco.mj_kinematics(model, self.data)
        self.frames = self.renderer.render(qpos=self.data.qpos[None])

    @contextlib.contextmanager
    def holding(self, **fields):
        """With these values in place of the model's."""
        frames, self._held = self.frames, fields
        try:
            self.frames = self.render("cam_pos", self.value("cam_pos")[None])
            yield
        finally:
            self.frames, self._held = frames, {}

    def value(self, name):
        if name in self._held:
            return self._held[name]
        if name in ("xpos", "xquat"):
            return getattr(self.data, name)
        if name.startswith("vis_headlight_"):
            return getattr(self.model.vis.headlight, name.split("_")[-1])
        if name == "geom_scale":
            return np.ones((self.model.ngeom, 3))
        return getattr(self.model, name, np.zeros((self.model.ncam, 8)))

    def render(self, name, values):
        if name in ("xpos", "xquat"):
            poses = {n: np.tile(self.value(n), (len(values), 1, 1)) for n in ("xpos", "xquat")}
            return self.renderer.render(**poses | {name: values})
        if name in ("mesh_vert", "tex_data"):
            return self._render_assets(name, values)
        fields = {n: np.stack([value] * len(values)) for n, value in self._held.items()}
        self.renderer.set_fields(**fields | {name: values})
        try:
            return self.renderer.render(qpos=np.tile(self.data.qpos, (len(values), 1)))
        finally:
            self.renderer.set_fields(**dict.fromkeys([*fields, name]))

    def _render_assets(self, name, values):
        is_mesh = name == "mesh_vert"
        upload = self.renderer.upload_mesh if is_mesh else self.renderer.upload_texture
        renders = []
        for value in [*values, self.value(name).copy()]:
            self.value(name)[...] = value
            for asset in range(self.model.nmesh if is_mesh else self.model.ntex):
                upload(asset)
            renders.append(self.renderer.render(qpos=self.data.qpos[None]))
        self.frames = renders.pop()
        return mjcl.Frames(**{n: np.concatenate([getattr(r, n) for r in renders]) for n in OUTPUTS})

    def directions(self, name, rows=None):
        """One for each element of those rows of the field."""
        value = self.value(name)
        indices = np.arange(value.size).reshape(value.shape)[slice(None) if rows is None else rows]
        return np.eye(value.size)[indices.ravel()].reshape(-1, *value.shape)

    def compare(self, name, output, step, directions, *, smooth, seed=1, weights=None):
        """The derivatives along `directions`: by backward, and by differences.

        With `smooth`, the loss leaves out the pixels at or next to which anything jumps.
        """
        value = self.value(name)
        moved = self.render(name, np.concatenate([value + s * directions for s in (step, -step)]))
        pictures = getattr(moved, output).astype(np.float64)
        up, down = np.split(pictures, 2)
        if weights is None:
            weights = waves(getattr(self.frames, output).shape, seed)
        if smooth:
            weights = weights * self._is_smooth(moved, output)
        # Lenses share the program that has colour, which spares building another.
        given = {"color": 0 * self.frames.color} if self._held else {}
        found = self.renderer.backward(self.frames, wrt=name, **given | {output: weights})[name][0]
        expected = ((up - down) * weights).reshape(len(up), -1).sum(axis=1) / (2 * step)
        return directions.reshape(len(up), -1) @ found.ravel(), expected

    def _is_smooth(self, moved, output):
        ids = np.concatenate([moved.segmentation, self.frames.segmentation])[..., 0]
        near = (1, 1, 3, 3)
        is_smooth = ndimage.maximum_filter(ids.max(0, keepdims=True), near) == (
            ndimage.minimum_filter(ids.min(0, keepdims=True), near)
        )
        normal = self.frames.normal
        bend = sum(np.abs(ndimage.convolve1d(normal, [1, -2, 1], axis)) for axis in (2, 3))
        is_smooth &= ndimage.maximum_filter(bend.max(-1), near) < 0.1
        return is_smooth[..., None] if output == "color" else is_smooth
