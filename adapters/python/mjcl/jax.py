"""Renders under JAX's reverse-mode differentiation."""

from functools import partial
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero

import mjcl._jax_render  # noqa: F401, which makes Frames a pytree
from mjcl._batch_renderer import BatchRenderer
from mjcl._differentiable import ASSETS, Arrays, check_renderer, draw, gradient_names, pull_back
from mjcl._frames import Frames
from mjcl._tape import DIFFERENTIABLE

__all__ = ["render"]

Tree: TypeAlias = dict[str, Any]


def render(renderer: BatchRenderer, **inputs: Any) -> Frames:
    """Frames of JAX arrays, of which `color`, `depth` and `coverage` have gradients.

    It works under jax.grad, jax.vjp and jax.jit. jax.vmap makes a call for each element, so batch
    along N where you can.

    Args:
        inputs: The state as `renderer.render` takes it, and any fields as `renderer.set_fields`
            does, which hold for this render alone. `mesh_vert` and `tex_data` have the model's own
            shape, and are written to the model. A shader's uniforms go by their names, and
            `environment` is (N, bands**2, 3).
    """
    check_renderer(renderer)
    return Frames(**_render(renderer, {name: jnp.asarray(value) for name, value in inputs.items()}))


def _shapes(renderer: BatchRenderer, inputs: Tree) -> Tree:
    counts = {name: x.shape[0] for name, x in inputs.items() if name not in ASSETS and x.ndim}
    if len(set(counts.values())) != 1:
        raise ValueError(
            f"the inputs have these numbers of rows: {counts}; a state or a field must be given, "
            "each with a row for every environment"
        )
    count = next(iter(counts.values()))
    layout = renderer._layout
    shapes: Tree = {"diverged": jax.core.ShapedArray((count,), jnp.bool_)}
    for name in layout.outputs:
        dtype, pixel = layout.kinds[name]
        flat = jax.core.ShapedArray((count, layout.pixel_count, *pixel), dtype)
        shapes[name] = jax.eval_shape(layout.split, flat)
    return shapes


def _call(function: Any, shapes: Tree, *arguments: Tree) -> Tree:
    """Outside a trace it is called at once, so that its errors keep their types."""
    if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(arguments)):
        return dict(jax.pure_callback(function, shapes, *arguments, vmap_method="sequential"))
    return dict(jax.tree.map(jnp.asarray, function(*arguments)))


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _render(renderer: BatchRenderer, inputs: Tree) -> Tree:
    shapes = _shapes(renderer, inputs)

    def on_host(inputs: Arrays) -> Tree:
        frames = draw(renderer, inputs)
        return {name: getattr(frames, name) for name in shapes}

    return _call(on_host, shapes, inputs)


def _forward(renderer: BatchRenderer, primals: Tree) -> tuple[Tree, tuple[Tree, Tree]]:
    inputs = {name: primal.value for name, primal in primals.items()}
    wanted = {name: None for name, primal in primals.items() if primal.perturbed}
    if wanted:
        gradient_names(renderer, wanted)
    return _render(renderer, inputs), (inputs, wanted)


def _backward(renderer: BatchRenderer, kept: tuple[Tree, Tree], given: Tree) -> tuple[Tree]:
    inputs, wanted = kept
    pixels = {
        name: jax.tree.map(_dense, given[name])
        for name in DIFFERENTIABLE
        if not all(isinstance(leaf, SymbolicZero) for leaf in jax.tree.leaves(given.get(name)))
    }

    # JAX may drop, repeat or reorder calls, so none can leave frames for another.
    def on_host(inputs: Arrays, pixels: Tree) -> Arrays:
        with renderer._handle.lock:
            return pull_back(renderer, draw(renderer, inputs), pixels, wanted)

    shapes = {name: jax.core.ShapedArray(inputs[name].shape, jnp.float32) for name in wanted}
    found = _call(on_host, shapes, inputs, pixels) if pixels and wanted else {}
    return (
        {
            name: found[name].astype(x.dtype) if name in found else None
            for name, x in inputs.items()
        },
    )


def _dense(gradient: Any) -> Any:
    return jnp.zeros(gradient.shape) if isinstance(gradient, SymbolicZero) else gradient


_render.defvjp(_forward, _backward, symbolic_zeros=True)
