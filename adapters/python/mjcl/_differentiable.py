"""A render as a function of arrays, which is what PyTorch and JAX differentiate."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, real_array
from mjcl._batch_renderer import BatchRenderer
from mjcl._frames import Frames
from mjcl._library import lib
from mjcl._scene_renderer import SceneRenderer
from mjcl._tape import DIFFERENTIABLE

Arrays: TypeAlias = dict[str, NDArray[Any]]

STATES = ("qpos", "mocap_pos", "mocap_quat", "xpos", "xquat", "time")
# All environments share these, so they have no axis of N.
ASSETS = ("mesh_vert", "tex_data")
ENVIRONMENT = "environment"


def check_renderer(renderer: object) -> None:
    if not isinstance(renderer, BatchRenderer):
        raise TypeError(f"renderer is {describe(renderer)}; it must be an mjcl.BatchRenderer")
    if not set(renderer._layout.outputs) & set(DIFFERENTIABLE):
        raise ValueError(
            f"the renderer's outputs are {renderer._layout.outputs}; "
            f"one must be of {DIFFERENTIABLE}"
        )


def gradient_names(renderer: BatchRenderer, names: Iterable[str]) -> list[str]:
    """What `backward` calls these inputs. One that has no gradient is an error."""
    derived = _uniform_columns(renderer)
    return renderer._checked_names(["uniforms" if name in derived else name for name in names])


def draw(renderer: BatchRenderer, inputs: Arrays) -> Frames:
    """Afterwards the fields and uniforms among `inputs` are reset, and the rest stays."""
    states: Any = {name: value for name, value in inputs.items() if name in STATES}
    own = {name: inputs[name] for name in inputs if name not in (*STATES, *ASSETS, ENVIRONMENT)}
    uniforms: Any = {name: value for name, value in own.items() if name in renderer._uniforms}
    fields: Any = {name: value for name, value in own.items() if name not in uniforms}
    if "uniforms" in fields:
        known = ", ".join(renderer._uniforms) or "none"
        raise ValueError(f"uniforms is given; pass each by its own name. The shader has {known}")
    for name, value in uniforms.items():
        _check_rows(name, value, renderer._uniforms[name].ndim)
    with renderer._handle.lock, ExitStack() as resets:
        for name in ASSETS:
            if name in inputs:
                _upload(renderer, name, inputs[name])
        if ENVIRONMENT in inputs:
            _check_rows(ENVIRONMENT, inputs[ENVIRONMENT], 2)
            renderer.set_environment(inputs[ENVIRONMENT], kind="coefficients")
        renderer.set_fields(**fields)
        resets.callback(lambda: renderer.set_fields(**dict.fromkeys(fields)))
        resets.callback(lambda: renderer.set_uniforms(**dict.fromkeys(uniforms)))
        renderer.set_uniforms(**uniforms)
        return renderer.render(**states)


def pull_back(
    renderer: BatchRenderer, frames: Frames, pixels: Mapping[str, Any], names: Collection[str]
) -> Arrays:
    """The gradient by each of those inputs, in its own shape."""
    found = renderer.backward(frames, wrt=gradient_names(renderer, names), **pixels)
    if "uniforms" in found:
        rows = found["uniforms"]
        for name, columns in _uniform_columns(renderer).items():
            found[name] = rows[:, columns].reshape(len(rows), *renderer._uniforms[name].shape)
    return {name: found[name].sum(axis=0) if name in ASSETS else found[name] for name in names}


def _uniform_columns(renderer: BatchRenderer) -> dict[str, slice]:
    """Where each uniform that has a gradient is in that by "uniforms"."""
    columns, start = {}, 0
    for name, value in renderer._uniforms.items():
        if value.size <= lib.MJCL_MAX_DERIVED_FLOATS:
            columns[name] = slice(start, start + value.size)
            start += value.size
    return columns


def _check_rows(name: str, value: NDArray[Any], own_axes: int) -> None:
    if np.ndim(value) != 1 + own_axes:
        raise ValueError(
            f"{name} has shape {np.shape(value)}; it must have {1 + own_axes} axes, the first of "
            "which is for the environments"
        )


def _upload(renderer: BatchRenderer, name: str, value: NDArray[Any]) -> None:
    value, shape = real_array(name, value, np.float32), renderer._shape_of(name)
    if value.shape != shape or not np.isfinite(value).all():
        raise ValueError(f"{name} is {describe(value)}; it must be finite, of shape {shape}")
    if name == "tex_data":
        value = np.rint(value.clip(0, 255))
    if isinstance(renderer, SceneRenderer):
        renderer._write_assets(name, value)
    else:
        _write_to_model(renderer, name, value)


def _write_to_model(renderer: BatchRenderer, name: str, value: NDArray[Any]) -> None:
    model = renderer.model
    target = getattr(model, name)
    upload: Callable[[int], None]
    if name == "tex_data":
        upload, starts = renderer.upload_texture, model.tex_adr
        sizes = model.tex_width * model.tex_height * model.tex_nchannel
    else:
        upload, starts, sizes = renderer.upload_mesh, model.mesh_vertadr, model.mesh_vertnum
    for asset, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        rows = slice(start, start + size)
        if start >= 0 and not np.array_equal(target[rows], value[rows]):
            target[rows] = value[rows]
            upload(asset)
