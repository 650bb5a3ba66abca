"""Stands in for brax.io.image.render_array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._batch_renderer import BatchRenderer
from mjcl._camera import Camera


def render_array(
    sys: Any,
    trajectory: Any,
    height: int = 240,
    width: int = 320,
    camera: str | int | None = None,
) -> list[NDArray[np.uint8]] | NDArray[np.uint8]:
    """Draws a pipeline state as one (height, width, 3) picture, or a list of them as a list.

    Like Brax's function, it draws each state's `q` and mocap poses and not its `x`, and its default
    camera is the model's free one. The whole trajectory is one batch.
    """
    states = trajectory if isinstance(trajectory, list) else [trajectory]
    if not states:
        return []
    inputs = {"qpos": [np.asarray(state.q) for state in states]}
    for name in ("mocap_pos", "mocap_quat"):
        if hasattr(states[0], name):
            inputs[name] = [np.asarray(getattr(state, name)) for state in states]
    with BatchRenderer(
        sys.mj_model, width=width, height=height, cameras=Camera(camera)
    ) as renderer:
        frames = renderer.render(
            qpos=inputs["qpos"],
            mocap_pos=inputs.get("mocap_pos"),
            mocap_quat=inputs.get("mocap_quat"),
        )
    pictures: list[NDArray[np.uint8]] = list(frames.rgb[:, 0])
    return pictures if isinstance(trajectory, list) else pictures[0]
