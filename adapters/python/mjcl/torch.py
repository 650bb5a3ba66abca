"""Renders under PyTorch's autograd."""

from typing import Any

import numpy as np
import torch
from torch.autograd.function import once_differentiable

from mjcl._batch_renderer import BatchRenderer
from mjcl._differentiable import ASSETS, check_renderer, draw, pull_back
from mjcl._frames import Frames
from mjcl._tape import DIFFERENTIABLE

__all__ = ["Render", "render"]


def render(renderer: BatchRenderer, **inputs: Any) -> Frames:
    """Frames of tensors, of which `color`, `depth` and `coverage` have gradients.

    Args:
        inputs: Tensors or arrays. The state as `renderer.render` takes it, and any fields as
            `renderer.set_fields` does, which hold for this render alone. `mesh_vert` and `tex_data`
            have the model's own shape, and are written to the model. A shader's uniforms go by
            their names, and `environment` is (N, bands**2, 3).
    """
    check_renderer(renderer)
    values = [torch.as_tensor(value) for value in inputs.values()]
    apply: Any = Render.apply  # only some releases of PyTorch give it types
    pictures = list(apply(renderer, tuple(inputs), *values))
    frames = Frames(diverged=pictures.pop())
    each = len(pictures) // len(renderer._layout.outputs)
    for index, name in enumerate(renderer._layout.outputs):
        setattr(frames, name, _joined(pictures[index * each : (index + 1) * each]))
    return frames


class Render(torch.autograd.Function):
    """`Render.apply(renderer, names, *tensors)` gives each output in turn, then `diverged`.

    With cameras of different sizes, an output is a tensor for each of them.
    """

    @staticmethod
    def forward(
        ctx: Any, renderer: BatchRenderer, names: tuple[str, ...], *values: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        ctx.renderer, ctx.names = renderer, names
        ctx.kinds = [(value.device, value.dtype) for value in values]
        inputs = {name: _array(value) for name, value in zip(names, values, strict=True)}
        ctx.frames = frames = draw(renderer, inputs)
        # Another render may replace an asset before this one's turn comes.
        is_fragile = any(name in ASSETS for name in names)
        ctx.inputs = {name: value.copy() for name, value in inputs.items()} if is_fragile else None

        outputs = [
            (name, picture)
            for name in (*renderer._layout.outputs, "diverged")
            for picture in _split(getattr(frames, name))
        ]
        ctx.outputs = [(name, picture.shape) for name, picture in outputs]
        device = next((v.device for v in values if v.device.type != "cpu"), torch.device("cpu"))
        tensors = [torch.from_numpy(picture).to(device) for _, picture in outputs]
        pairs = zip(outputs, tensors, strict=True)
        ctx.mark_non_differentiable(*(t for (name, _), t in pairs if name not in DIFFERENTIABLE))
        ctx.set_materialize_grads(False)
        return tuple(tensors)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *given: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        pairs = list(zip(ctx.outputs, given, strict=True))
        used = {name for (name, _), gradient in pairs if gradient is not None}
        pixels: dict[str, list[Any]] = {name: [] for name in DIFFERENTIABLE if name in used}
        for (name, shape), gradient in pairs:
            if name in pixels:
                pixels[name].append(np.zeros(shape) if gradient is None else _array(gradient))
        needs = zip(ctx.names, ctx.needs_input_grad[2:], strict=True)
        wanted = [name for name, is_needed in needs if is_needed]
        found = {}
        if pixels:
            with ctx.renderer._handle.lock:
                frames = ctx.frames if ctx.inputs is None else draw(ctx.renderer, ctx.inputs)
                joined = {name: _joined(pictures) for name, pictures in pixels.items()}
                found = pull_back(ctx.renderer, frames, joined, wanted)
        gradients = [
            torch.from_numpy(found[name]).to(*kind) if name in found else None
            for name, kind in zip(ctx.names, ctx.kinds, strict=True)
        ]
        return None, None, *gradients


def _array(tensor: torch.Tensor) -> Any:
    """NumPy has no bfloat16."""
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)


def _split(pictures: Any) -> tuple[Any, ...]:
    return pictures if isinstance(pictures, tuple) else (pictures,)


def _joined(pictures: list[Any]) -> Any:
    return pictures[0] if len(pictures) == 1 else tuple(pictures)
