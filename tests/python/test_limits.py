"""Past a limit the refusal comes at once. tests/core/test_errors.c has those of the C core."""

import tracemalloc

import numpy as np
import pytest

import mjcl
from support import make_renderer, make_robot

MODEL = make_robot()
TOO_MANY = 2**24 + 1


def repeated(row, count=TOO_MANY):
    """Takes no memory until it is copied."""
    return np.broadcast_to(row, (count, *np.shape(row)))


@pytest.mark.parametrize(
    "inputs",
    [
        lambda: {"qpos": repeated(MODEL.qpos0)},
        lambda: {"qpos": repeated(MODEL.qpos0, 2**50)},
        lambda: {"qpos": [MODEL.qpos0], "envs": repeated(0)},
        lambda: {"xpos": repeated(MODEL.body_pos), "xquat": repeated(MODEL.body_quat)},
    ],
)
def test_too_many_environments_are_refused_before_any_copy(inputs):
    with make_renderer(MODEL) as renderer:
        tracemalloc.start()
        try:
            with pytest.raises(ValueError, match="limit is 16777216"):
                renderer.render(**inputs())
            assert tracemalloc.get_traced_memory()[1] < 2**20
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"width": 16385}, "16384|16,384"),
        ({"height": 2**32 + 8}, "16384|16,384"),
        ({"cameras": ["side"] * 1025}, "1024"),
        ({"cameras": ["side"] * 8, "width": 16384, "height": 16384}, "2147483647"),
    ],
)
def test_too_many_pixels_are_refused(options, limit):
    with pytest.raises(ValueError, match=limit):
        mjcl.BatchRenderer(MODEL, **options)
