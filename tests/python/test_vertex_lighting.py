"""Planes and boxes are lit at the corners of MuJoCo's cells, unless lighting is per pixel."""

import numpy as np
import pytest

from support import draw, draw_with_mujoco, level_difference, make_model

SIZE = 96
SHAPES = {
    "finite plane": '<geom type="plane" size="2.3 1.7 0.35" euler="0 0 20"/>',
    "infinite plane": '<geom type="plane" size="0 0 1"/>',
    **{
        f"box turned by {euler}": f'<geom type="box" size="2 2 2" pos="0 0 -2" euler="{euler}"/>'
        for euler in ("0 0 0", "180 0 0", "90 0 0", "-90 0 0", "0 90 0", "0 -90 0")
    },
}


def spot_lit(shape, height=3):
    return make_model(f"""
      <light pos="0.3 0.2 1.6" dir="0.1 0 -1" cutoff="40" diffuse="1 0.8 0.6"/>
      <camera pos="0.2 -0.3 {height}"/> {shape}""")


# From high up a packet spans more cells than are lit together, which takes another path.
@pytest.mark.parametrize("height", [3, 40])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_spot_light_looks_as_in_mujoco(lanes, shape, height):
    model = spot_lit(SHAPES[shape], height)
    ours, theirs = draw(model, lanes, SIZE, SIZE), draw_with_mujoco(model, SIZE, SIZE)
    on_shape = (ours.ids == 0) & (theirs.ids == 0)
    assert np.ptp(theirs.rgb[on_shape]) > 20
    assert level_difference(ours.rgb, theirs.rgb)[on_shape].max() <= 3


def test_lighting_per_pixel_is_that_of_very_fine_cells(lanes):
    coarse = spot_lit('<geom type="plane" size="2 2 1"/>')
    fine = draw_with_mujoco(spot_lit('<geom type="plane" size="2 2 0.01"/>'), SIZE, SIZE).rgb
    per_pixel = draw(coarse, lanes, SIZE, SIZE, lighting="pixel").rgb
    assert level_difference(per_pixel, fine).mean() < 0.5
    assert level_difference(draw(coarse, lanes, SIZE, SIZE).rgb, fine).mean() > 5
