"""Renders a state of Brax or MJX: at once, or when the code that JAX is tracing runs."""

from dataclasses import replace
from functools import partial
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from mjcl._arguments import describe
from mjcl._batch_renderer import BatchRenderer
from mjcl._field_values import field_shape
from mjcl._frame_layout import FrameLayout
from mjcl._frames import OUTPUTS, Frames
from mjcl._jax_callback import Arrays, Shapes, call_host
from mjcl._jax_poses import Poses, ToBodies, find_poses

_FIELDS = (*OUTPUTS, "extra", "diverged")

jax.tree_util.register_pytree_with_keys(
    Frames,
    lambda frames: ([(jax.tree_util.GetAttrKey(f), getattr(frames, f)) for f in _FIELDS], None),
    lambda _, values: Frames(**dict(zip(_FIELDS, values, strict=True))),
)


def render(renderer: BatchRenderer, state: Any, **fields: Any) -> Frames:
    """Renders a Brax pipeline state or an mjx.Data, with any leading batch axes, in one call.

    It works inside jax.jit, jax.vmap and jax.lax.scan too. Compiled code keeps the renderer alive
    and runs in the background, so wait for its results before you close the renderer.

    Args:
        renderer: Made from the model that is simulated. In Brax that is `sys.mj_model`.
        state: Its bodies are drawn where its `xpos` and `xquat` put them, or else its `x`.
        fields: As `set_fields` takes them, but with the state's batch axes, and they may be traced.
            They stay set afterwards.

    Returns:
        Frames whose arrays have the state's batch axes in place of N. They are JAX arrays if the
        state is traced, and NumPy arrays if not.
    """
    if not isinstance(renderer, BatchRenderer):
        raise TypeError(f"renderer is {describe(renderer)}; it must be an mjcl.BatchRenderer")
    poses = find_poses(renderer.model, state)
    inputs = {"pos": poses.pos, "quat": poses.quat}
    if hasattr(state, "time") and np.shape(state.time) == poses.batch_shape:
        inputs["time"] = state.time
    for name, value in fields.items():
        needed = (*poses.batch_shape, *field_shape(renderer.model, name))
        if value is None or np.shape(value) != needed:
            raise ValueError(
                f"{name} has shape {np.shape(value)}; it must be {needed}: the state's batch axes, "
                "then those of the model's field"
            )
        inputs[name] = value
    if any(isinstance(array, jax.core.Tracer) for array in inputs.values()):
        frames = _render_later(renderer, poses, inputs)
    else:
        frames = _render_now(renderer, poses.to_bodies, inputs)
    return _with_batch_shape(frames, poses.batch_shape)


def _render_now(
    renderer: BatchRenderer, to_bodies: ToBodies, inputs: dict[str, Any], out: Frames | None = None
) -> Frames:
    inputs = dict(inputs)
    pos = inputs.pop("pos")
    xpos, xquat = to_bodies(renderer.model, pos, inputs.pop("quat"))
    rows = {
        name: np.asarray(value).reshape(len(xpos), *np.shape(value)[pos.ndim - 2 :])
        for name, value in inputs.items()
    }
    time = rows.pop("time", None)
    # Compiled code may call from several threads.
    with renderer._handle.lock:
        if rows and len(xpos):
            renderer.set_fields(**rows)
        return renderer.render(xpos=xpos, xquat=xquat, time=time, out=out)


def _render_later(renderer: BatchRenderer, poses: Poses, inputs: dict[str, Any]) -> Frames:
    count = prod(poses.batch_shape)
    shapes = _block_shapes(renderer._layout, poses.batch_shape)
    arrays = {name: jnp.asarray(value) for name, value in inputs.items()}
    # Integers have no derivative, so they need not hinder one that is taken around them.
    if not any(np.issubdtype(like.dtype, np.floating) for like in shapes.values()):
        arrays = jax.lax.stop_gradient(arrays)
    # This keeps the renderer alive, as JAX may run the code after its caller has returned.
    blocks = call_host(partial(_render_into, renderer, poses.to_bodies), shapes, arrays)
    return _view_as_frames(renderer._layout, blocks, count)


def _render_into(
    renderer: BatchRenderer, to_bodies: ToBodies, blocks: Arrays, inputs: Arrays
) -> None:
    out = _view_as_frames(renderer._layout, blocks, blocks["diverged"].size)
    _render_now(renderer, to_bodies, inputs, out)


def _block_shapes(layout: FrameLayout, batch_shape: tuple[int, ...]) -> Shapes:
    """Each output as C writes it: the pixels of all cameras in a row."""
    shapes = {"diverged": jax.core.ShapedArray(batch_shape, np.bool_)}
    for name, (dtype, pixel) in layout.kinds.items():
        if name in layout.outputs:
            shapes[name] = jax.core.ShapedArray((*batch_shape, layout.pixel_count, *pixel), dtype)
    return shapes


def _view_as_frames(layout: FrameLayout, blocks: dict[str, Any], count: int) -> Frames:
    frames = Frames(diverged=blocks["diverged"].reshape(count))
    for name, (_, pixel) in layout.kinds.items():
        if name in blocks:
            pixels = blocks[name].reshape(count, layout.pixel_count, *pixel)
            setattr(frames, name, layout.split(pixels))
    return frames


def _with_batch_shape(frames: Frames, batch_shape: tuple[int, ...]) -> Frames:
    if len(batch_shape) == 1:
        return frames
    arrays = {name: getattr(frames, name) for name in (*_FIELDS, "_calibration")}
    return replace(frames, **jax.tree.map(lambda a: a.reshape(batch_shape + a.shape[1:]), arrays))
