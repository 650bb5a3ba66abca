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
Fill: TypeAlias = Callable[[Arrays, NDArray[Any], NDArray[Any]], None]


def call_host(fill: Fill, shapes: Shapes, pos: Any, quat: Any) -> dict[str, jax.Array]:
    """Returns arrays of `shapes`, written by `fill(arrays, pos, quat)` when the code runs."""
    results: dict[str, jax.Array] = jax.lax.platform_dependent(
        pos, quat, cpu=partial(_in_place, fill, shapes), default=partial(_by_copy, fill, shapes)
    )
    return results


def _in_place(fill: Fill, shapes: Shapes, pos: Any, quat: Any) -> Any:
    """XLA's buffers are host memory, so the frames need no copy."""

    def callback(_context: object, buffers: dict[str, Any], pos: Any, quat: Any) -> None:
        arrays = {name: np.asarray(buffer) for name, buffer in buffers.items()}
        fill(arrays, np.asarray(pos), np.asarray(quat))

    return buffer_callback(callback, shapes, vmap_method="broadcast_all")(pos, quat)


def _by_copy(fill: Fill, shapes: Shapes, pos: Any, quat: Any) -> Any:
    """XLA's buffers are on an accelerator, where OpenCL cannot write to them."""
    traced_rank = pos.ndim

    def callback(pos: Any, quat: Any) -> Arrays:
        mapped = pos.shape[: pos.ndim - traced_rank]
        arrays = {name: np.empty(mapped + like.shape, like.dtype) for name, like in shapes.items()}
        fill(arrays, np.asarray(pos), np.asarray(quat))
        return arrays

    return jax.pure_callback(callback, shapes, pos, quat, vmap_method="broadcast_all")
