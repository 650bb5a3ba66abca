"""A render as a function of arrays, which is what PyTorch and JAX differentiate."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, real_array
from mjcl._batch_renderer import BatchRenderer
from mjcl._frames import Frames
from mjcl._tape import DIFFERENTIABLE

Arrays: TypeAlias = dict[str, NDArray[Any]]

STATES = ("qpos", "mocap_pos", "mocap_quat", "xpos", "xquat")
# All environments share these, so they have no axis of N.
ASSETS = ("mesh_vert", "tex_data")


def check_renderer(renderer: object) -> None:
    if not isinstance(renderer, BatchRenderer):
        raise TypeError(f"renderer is {describe(renderer)}; it must be an mjcl.BatchRenderer")
    if not set(renderer._layout.outputs) & set(DIFFERENTIABLE):
        raise ValueError(
            f"the renderer's outputs are {renderer._layout.outputs}; one must be of {DIFFERENTIABLE}"
        )


def draw(renderer: BatchRenderer, inputs: Arrays) -> Frames:
    """Afterwards the fields among `inputs` are reset, and the assets stay in the model."""
    states: Any = {name: value for name, value in inputs.items() if name in STATES}
    fields: Any = {name: inputs[name] for name in inputs if name not in (*STATES, *ASSETS)}
    with renderer._handle.lock:
        for name in ASSETS:
            if name in inputs:
                _upload(renderer, name, inputs[name])
        renderer.set_fields(**fields)
        try:
            return renderer.render(**states)
        finally:
            renderer.set_fields(**dict.fromkeys(fields))


def pull_back(
    renderer: BatchRenderer, frames: Frames, pixels: Mapping[str, Any], names: Iterable[str]
) -> Arrays:
    """The gradient by each of those inputs, in its own shape."""
    gradients = renderer.backward(frames, wrt=names, **pixels)
    return {name: g.sum(axis=0) if name in ASSETS else g for name, g in gradients.items()}


def _upload(renderer: BatchRenderer, name: str, value: NDArray[Any]) -> None:
    model = renderer.model
    target = getattr(model, name)
    value = real_array(name, value, np.float32)
    if value.shape != target.shape or not np.isfinite(value).all():
        raise ValueError(f"{name} is {describe(value)}; it must be finite, of shape {target.shape}")
    if name == "tex_data":
        value = np.rint(value.clip(0, 255))
        upload, starts = renderer.upload_texture, model.tex_adr
        sizes = model.tex_width * model.tex_height * model.tex_nchannel
    else:
        upload, starts, sizes = renderer.upload_mesh, model.mesh_vertadr, model.mesh_vertnum
    for asset, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        rows = slice(start, start + size)
        if start >= 0 and not np.array_equal(target[rows], value[rows]):
            target[rows] = value[rows]
            upload(asset)
