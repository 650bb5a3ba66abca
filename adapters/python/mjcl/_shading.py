"""What a BatchRenderer does for its shader."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import as_array, c_string, choice, real_array
from mjcl._library import CData, call, ffi, lib
from mjcl._renderer_base import RendererBase
from mjcl._shader import BUILTIN_NAMES, Shader


def resolve_shader(shader: object) -> Shader | str:
    """A Shader, or the name of a look that is none."""
    if isinstance(shader, Shader):
        return shader
    name = choice("shader", shader, ("mujoco", "sh", *BUILTIN_NAMES))
    return Shader.builtin(name) if name in BUILTIN_NAMES else name


def extra_channels(shader: Shader | str) -> int:
    return sum(shader.outputs.values()) if isinstance(shader, Shader) else 0


class Shading(RendererBase):
    _uniforms: dict[str, NDArray[np.float32]]  # their first values

    def set_uniforms(self, **uniforms: ArrayLike | None) -> None:
        """Sets the shader's uniforms for the renders from now on.

        Each has the shape of its first value, or (N, *that shape) to differ between environments.
        A single number fills a vector, and None brings the first value back.
        """
        checked = {name: self._uniform_rows(name, value) for name, value in uniforms.items()}
        with self._handle.lock:
            core = self._handle.core()
            for name, (values, row_count) in checked.items():
                size = self._uniforms[name].size
                call(lib.mjcl_renderer_set_uniform, core, name.encode(), values, size, row_count)

    def set_textures(self, **textures: ArrayLike) -> None:
        """Replaces textures of the shader's own, with any of the kinds that `Shader` takes."""
        for name, value in textures.items():
            texels = _texels(name, value)
            height, width, channels = texels.shape
            pointer = ffi.from_buffer("float[]", texels)
            texture = ffi.new("mjcl_shader_texture*", (pointer, width, height, channels))
            with self._handle.lock:
                core = self._handle.core()
                call(lib.mjcl_renderer_set_shader_texture, core, c_string(name, name), texture)

    def _gradient_of_uniforms(self) -> tuple[int, tuple[int, ...]]:
        sizes = [v.size for v in self._uniforms.values() if v.size <= lib.MJCL_MAX_DERIVED_FLOATS]
        if not sizes:
            raise ValueError(
                'wrt holds "uniforms", but the shader has none of at most '
                f"{lib.MJCL_MAX_DERIVED_FLOATS} floats"
            )
        return lib.MJCL_GRADIENT_SHADER, (sum(sizes),)

    def _start_shader(self, shader: Shader | str) -> None:
        self._uniforms = {}
        if shader == "sh":
            call(lib.mjcl_lighting_enable, self._handle.core(), True)
        if isinstance(shader, Shader):
            memory: list[CData] = []
            call(lib.mjcl_renderer_set_shader, self._handle.core(), shader._desc(memory))
            self._uniforms = shader._uniform_values()
            self.set_textures(**shader.textures)

    def _uniform_rows(self, name: str, value: ArrayLike | None) -> tuple[CData, int]:
        """The values, and how many environments they are for: 0 if for all."""
        if name not in self._uniforms:
            known = ", ".join(self._uniforms) or "none"
            raise ValueError(f"the shader has no uniform {name!r}; it has {known}")
        if value is None:
            return ffi.NULL, 0
        shape = self._uniforms[name].shape
        array = real_array(name, value, np.float32)
        array = np.full(shape, array) if array.ndim == 0 else array
        if array.shape != shape and (array.shape[1:] != shape or len(array) == 0):
            raise ValueError(
                f"{name} has shape {array.shape}; it must be {shape}, or that after a number of "
                "environments"
            )
        return ffi.from_buffer("float[]", array.ravel()), 0 if array.shape == shape else len(array)


def _texels(name: str, value: object) -> NDArray[Any]:
    array = as_array(name, value)
    texels = real_array(name, array / 255 if array.dtype == np.uint8 else value, np.float32)
    if texels.ndim not in (2, 3):
        raise ValueError(f"{name} has shape {texels.shape}; it must be (H, W) or (H, W, 3 or 4)")
    return texels[..., None] if texels.ndim == 2 else texels
