"""Programmable shaders."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import c_string, choice, describe, integer, numbers_of, real_array
from mjcl._library import CData, ffi, lib, text

_SOURCES = (
    "vertex",
    "primitive_chooser",
    "interpolate",
    "fragment",
    "mix",
    "vertex_derivative",
    "fragment_derivative",
    "common",
)
_VISIBILITIES = ("auto", "rays", "raster")  # in the order of mjcl_visibility

BUILTIN_NAMES = tuple(
    map(text, itertools.takewhile(bool, map(lib.mjcl_builtin_shader_name, itertools.count())))
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Shader:
    """How surfaces become pixels, for `BatchRenderer(shader=...)`. See docs/shaders.md.

    Each stage is the body of a function in scalar OpenCL C, and has a default.

    Attributes:
        vertex: Moves a vertex, and sets its varyings.
        primitive_chooser: Says of each surface at a pixel, from near to far, whether it is shaded.
        interpolate: Blends the varyings of a triangle's corners.
        fragment: Gives a point its colour and its outputs.
        mix: Makes a pixel of its fragments and the background.
        vertex_derivative, fragment_derivative: What `backward` needs.
        common: Functions and constants for all stages.
        uniforms: Each one's first value, which sets its shape.
        textures: (H, W) or (H, W, 3 or 4): floats as they are, or uint8 over 255.
        varyings, outputs: How many floats each has, from 1 to 4.
        background: RGB, in place of the sky and the backdrops.
        layers: The most fragments that a pixel keeps.
        visibility: "rays" or "raster". "auto" rasterises if the shader moves vertices.
        slices, stacks: How finely primitives are cut for the vertex stage.
    """

    vertex: str | None = None
    primitive_chooser: str | None = None
    interpolate: str | None = None
    fragment: str | None = None
    mix: str | None = None
    vertex_derivative: str | None = None
    fragment_derivative: str | None = None
    common: str | None = None
    uniforms: Mapping[str, ArrayLike] = field(default_factory=dict)
    textures: Mapping[str, ArrayLike] = field(default_factory=dict)
    varyings: Mapping[str, int] = field(default_factory=dict)
    outputs: Mapping[str, int] = field(default_factory=dict)
    background: ArrayLike | None = None
    layers: int = 1
    visibility: Literal["auto", "rays", "raster"] = "auto"
    slices: int = 28
    stacks: int = 16

    @staticmethod
    def builtin(name: str) -> "Shader":
        """A built-in shader, to read or to vary with `dataclasses.replace`."""
        shader = lib.mjcl_builtin_shader(choice("name", name, BUILTIN_NAMES).encode())
        sources: dict[str, Any] = {
            stage: text(source) for stage in _SOURCES if (source := getattr(shader, stage))
        }
        uniforms = [shader.uniforms[i] for i in range(shader.uniform_count)]
        varyings = [shader.varyings[i] for i in range(shader.varying_count)]
        return Shader(
            **sources,
            uniforms={
                text(u.name): ffi.unpack(u.values, u.size) if u.values else [0.0] * u.size
                for u in uniforms
            },
            varyings={text(v.name): v.size for v in varyings},
            background=ffi.unpack(shader.background, 3) if shader.background else None,
        )

    @property
    def channels(self) -> dict[str, slice]:
        """Where each output lies along the last axis of `Frames.extra`."""
        ends = itertools.accumulate(self.outputs.values())
        return {
            name: slice(end - size, end)
            for (name, size), end in zip(self.outputs.items(), ends, strict=True)
        }

    def _uniform_values(self) -> dict[str, NDArray[np.float32]]:
        return {
            name: real_array(f"uniforms[{name!r}]", value, np.float32)
            for name, value in _items("uniforms", self.uniforms)
        }

    def _desc(self, memory: list[CData]) -> CData:
        """The mjcl_shader. `memory` gets what it points to."""

        def kept(data: CData) -> CData:
            memory.append(data)
            return data

        def string(name: str, value: object) -> CData:
            return kept(ffi.new("char[]", c_string(name, value)))

        desc = ffi.new("mjcl_shader*")
        for stage in _SOURCES:
            if (source := getattr(self, stage)) is not None:
                setattr(desc, stage, string(stage, source))
        uniforms = [
            (string("uniforms", name), value.size, kept(ffi.from_buffer("float[]", value.ravel())))
            for name, value in self._uniform_values().items()
        ]
        desc.uniforms = kept(ffi.new("mjcl_shader_field[]", uniforms))
        desc.uniform_count = len(uniforms)
        for kind, sizes in (("varying", self.varyings), ("output", self.outputs)):
            fields = [
                (string(f"{kind}s", name), integer(f"{kind}s[{name!r}]", size, 1))
                for name, size in _items(f"{kind}s", sizes)
            ]
            setattr(desc, f"{kind}s", kept(ffi.new("mjcl_shader_field[]", fields)))
            setattr(desc, f"{kind}_count", len(fields))
        names = [string("textures", name) for name, _ in _items("textures", self.textures)]
        desc.textures, desc.texture_count = kept(ffi.new("char*[]", names)), len(names)
        if self.background is not None:
            desc.background = kept(
                ffi.new("float[3]", numbers_of("background", self.background, 3))
            )
        for name in ("layers", "slices", "stacks"):
            setattr(desc, name, integer(name, getattr(self, name), 1))
        desc.visibility = _VISIBILITIES.index(choice("visibility", self.visibility, _VISIBILITIES))
        return desc


def _items(name: str, value: object) -> Iterator[tuple[Any, Any]]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} is {describe(value)}; it must be a dict with names as keys")
    return iter(value.items())
