"""A Brax wrapper that adds pixels to the observation."""

from collections.abc import Iterable, Mapping
from typing import Any

import jax.numpy as jnp
from brax.envs.base import Wrapper

from mjcl._batch_renderer import BatchRenderer
from mjcl._camera import CameraLike
from mjcl._jax_render import render

# A key of State.info. Its value is None, so it is part of the tree's structure and never traced.
_STATE_IS_BARE = "mjcl/observation_is_an_array"


class PixelObservation(Wrapper):  # type: ignore[misc]
    """Adds each camera's picture to the observation, under the keys that Brax's networks read.

    The observation becomes a dict, where "pixels/view_0", "pixels/view_1", ... are uint8
    (..., height, width, 3). An observation that was one array is under "state".

    Args:
        env: A Brax environment, batched or not. If a DomainRandomizationVmapWrapper is in it, each
            environment shows its own system.
        width, height: The size of each picture, in pixels.
        camera: One or several, as `BatchRenderer` takes `cameras`. Default: all of the model's.
        options: Other options of `BatchRenderer`, except `outputs`.

    Attributes:
        renderer: The BatchRenderer that draws the pictures.
    """

    def __init__(
        self,
        env: Any,
        *,
        width: int = 84,
        height: int = 84,
        camera: Iterable[CameraLike] | CameraLike | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env)
        self.renderer = BatchRenderer(
            env.sys.mj_model, width=width, height=height, cameras=camera, outputs="rgb", **options
        )
        # DomainRandomizationVmapWrapper has no public name for its batched system.
        if (systems := getattr(env, "_sys_v", None)) is not None:
            self.renderer.set_models(systems)
        self._picture_shapes = {
            f"pixels/view_{index}": (info.height, info.width, 3)
            for index, info in enumerate(self.renderer.cameras)
        }

    def reset(self, rng: Any) -> Any:
        return self._add_pixels(self.env.reset(rng))

    def step(self, state: Any, action: Any) -> Any:
        return self._add_pixels(self.env.step(self._remove_pixels(state), action))

    @property
    def observation_size(self) -> dict[str, Any]:
        inner = self.env.observation_size
        sizes = inner if isinstance(inner, Mapping) else {"state": (inner,)}
        return {**sizes, **self._picture_shapes}

    def _add_pixels(self, state: Any) -> Any:
        if not isinstance(state.obs, Mapping):
            state = state.replace(
                obs={"state": state.obs}, info=state.info | {_STATE_IS_BARE: None}
            )
        if taken := sorted(self._picture_shapes.keys() & state.obs.keys()):
            raise ValueError(f"env's observation has {taken} already; it must leave them to this")
        rgb = render(self.renderer, state.pipeline_state).rgb
        views = rgb if isinstance(rgb, tuple) else jnp.unstack(jnp.asarray(rgb), axis=-4)
        pixels = dict(zip(self._picture_shapes, map(jnp.asarray, views), strict=True))
        return state.replace(obs={**state.obs, **pixels})

    def _remove_pixels(self, state: Any) -> Any:
        """The state as the wrapped environment made it: its scans need the same structure back."""
        info = {key: value for key, value in state.info.items() if key != _STATE_IS_BARE}
        if _STATE_IS_BARE in state.info:
            return state.replace(obs=state.obs["state"], info=info)
        obs = {key: value for key, value in state.obs.items() if key not in self._picture_shapes}
        return state.replace(obs=obs, info=info)
