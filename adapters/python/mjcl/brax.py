"""Renders the states of Brax and MJX, inside JAX's transformations too.

It needs JAX. Only `PixelObservation` needs Brax itself.
"""

from typing import TYPE_CHECKING, Any

from mjcl._brax_image import render_array
from mjcl._jax_render import render

if TYPE_CHECKING:
    from mjcl._brax_wrapper import PixelObservation

__all__ = ["PixelObservation", "render", "render_array"]


def __getattr__(name: str) -> Any:
    if name == "PixelObservation":
        from mjcl._brax_wrapper import PixelObservation

        return PixelObservation
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
