"""Materials for `shader="sh"`. Give one to `BatchRenderer.set_brdf`.

The albedo of each is the material's colour times its texture. docs/lighting.md has the formulas.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["BRDF", "GGX", "AshikhminShirley", "Function", "Lambert", "Measured", "Phong"]


@dataclass(frozen=True)
class Lambert:
    """What a material is until it is given another."""


@dataclass(frozen=True)
class Phong:
    """Lambert, and a normalised lobe whose colour, grey or (3,), is `specular`."""

    specular: ArrayLike = 0.3
    exponent: float = 8.0


@dataclass(frozen=True)
class AshikhminShirley:
    """Anisotropic, with an exponent along the brush and one across it.

    `specular`, grey or (3,), is the reflectance at normal incidence.
    """

    specular: ArrayLike = 0.5
    along: float = 10.0
    across: float = 100.0


@dataclass(frozen=True)
class GGX:
    """Metallic and roughness. None follows the material's own, also where that changes later."""

    metallic: float | None = None
    roughness: float | None = None


@dataclass(frozen=True)
class Measured:
    """A file in the MERL format. It has its own colour."""

    path: str | os.PathLike[str]


@dataclass(frozen=True)
class Function:
    """Any BRDF, with its own colour.

    Attributes:
        function: Gets a view (3,) and directions toward the light (S, 3), all unit vectors with x
            along the brush and z along the normal. Returns the BRDF, without its cosine, as (S,)
            or (S, 3).
        isotropic: Promises that it is the same all round the normal, which spares most calls.
    """

    function: Callable[[NDArray[np.float32], NDArray[np.float32]], ArrayLike]
    isotropic: bool = False


BRDF: TypeAlias = Lambert | Phong | AshikhminShirley | GGX | Measured | Function
