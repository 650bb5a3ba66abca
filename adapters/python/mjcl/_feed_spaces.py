"""A feed's observation space, in Gymnasium's terms."""

from typing import Any

from gymnasium import spaces

from mjcl._feed import Feed


def observation_space(feed: Feed, state: spaces.Space[Any]) -> spaces.Space[Any]:
    boxes = {
        key: spaces.Box(0, stack.highest, stack.shape, stack.dtype.type)
        for key, stack in feed.stacks.items()
    }
    space: spaces.Space[Any] | dict[str, spaces.Space[Any]] = feed.combine(boxes, state)
    return spaces.Dict(space) if isinstance(space, dict) else space
