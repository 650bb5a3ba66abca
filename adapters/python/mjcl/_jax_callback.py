"""Calls a host function from compiled JAX code: once, however many vmaps surround it."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from numpy.typing import NDArray

Arrays: TypeAlias = dict[str, NDArray[Any]]
Shapes: TypeAlias = dict[str, jax.core.ShapedArray]
# Writes into its first argument. Each vmap adds a leading axis to all of the arrays.
Fill: TypeAlias = Callable[[Arrays, Arrays], None]


def call_host(fill: Fill, shapes: Shapes, inputs: dict[str, Any]) -> dict[str, jax.Array]:
    """Returns arrays of `shapes`, written by `fill(arrays, inputs)` when the code runs."""
    results: dict[str, jax.Array] = jax.lax.platform_dependent(
        inputs, cpu=partial(_in_place, fill, shapes), default=partial(_by_copy, fill, shapes)
    )
    return results


def _on_host(buffers: dict[str, Any]) -> Arrays:
    return {name: np.asarray(buffer) for name, buffer in buffers.items()}


def _in_place(fill: Fill, shapes: Shapes, inputs: dict[str, Any]) -> Any:
    """XLA's buffers are host memory, so the frames need no copy."""

    def callback(_context: object, buffers: dict[str, Any], inputs: dict[str, Any]) -> None:
        fill(_on_host(buffers), _on_host(inputs))

    return buffer_callback(callback, shapes, vmap_method="broadcast_all")(inputs)


def _by_copy(fill: Fill, shapes: Shapes, inputs: dict[str, Any]) -> Any:
    """XLA's buffers are on an accelerator, where OpenCL cannot write to them."""
    first = next(iter(inputs))
    traced_rank = inputs[first].ndim

    def callback(inputs: dict[str, Any]) -> Arrays:
        mapped = inputs[first].shape[: inputs[first].ndim - traced_rank]
        arrays = {name: np.empty(mapped + like.shape, like.dtype) for name, like in shapes.items()}
        fill(arrays, _on_host(inputs))
        return arrays

    return jax.pure_callback(callback, shapes, inputs, vmap_method="broadcast_all")
