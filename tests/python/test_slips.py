"""What users get wrong without meaning to is taken as meant, warned of, or refused."""

import subprocess
from pathlib import Path

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from field_scenes import QPOS, SIZE, compile_with
from support import make_renderer

PROGRAM = Path(mjcl.__file__).parent / "bin" / "mjcl"


@pytest.fixture
def renderer():
    with make_renderer(compile_with(), **SIZE) as made:
        yield made


def draw(renderer):
    return renderer.render(qpos=[QPOS] * 3).rgb


def test_flags_may_be_real_numbers(renderer):
    before = draw(renderer)
    visible = np.ones((3, renderer.model.ngeom))
    visible[1] = 0
    renderer.set_fields(geom_visible=visible.astype(bool))
    expected = draw(renderer)
    assert (expected != before).any()
    renderer.set_fields(geom_visible=None)
    renderer.set_fields(geom_visible=visible)
    assert_array_equal(draw(renderer), expected)
    with pytest.raises(ValueError, match=r"geom_visible is 0\.5; it must be 0 or 1"):
        renderer.set_fields(geom_visible=visible / 2)


def test_a_light_needs_a_direction(renderer):
    with pytest.raises(ValueError, match=r"light_dir\[0\] is zero"):
        renderer.set_fields(light_dir=np.zeros((3, renderer.model.nlight, 3)))


def test_colours_that_go_to_255_are_warned_of(renderer):
    renderer.set_fields(mat_rgba=np.full((3, renderer.model.nmat, 4), 255, np.uint8))
    with pytest.warns(mjcl.RenderWarning, match="mat_rgba.*not to 255"):
        draw(renderer)


@pytest.mark.parametrize(
    "setter",
    [
        lambda r, envs: r.set_fields(envs=envs, cam_pos=[r.model.cam_pos] * 3),
        lambda r, envs: r.set_models([r.model] * 3, envs=envs),
        lambda r, envs: r.set_background(None, envs=envs),
    ],
)
def test_a_mask_of_integers_is_warned_of(renderer, setter):
    setter(renderer, [2, 0, 1])
    assert renderer._handle.new_warnings() == []
    setter(renderer, [1, 0, 1])
    with pytest.warns(mjcl.RenderWarning, match="a mask must be of bool"):
        draw(renderer)


def test_a_resumed_run_can_keep_its_clips(renderer, tmp_path):
    def film(**options):
        recorder = mjcl.Recorder(tmp_path / "run.mkv", **options)
        feed = mjcl.rollout.PixelObservation([model], camera=0, record=recorder, **SIZE)
        feed.observe(state[None])
        feed.close()

    model, kind = renderer.model, mujoco.mjtState.mjSTATE_FULLPHYSICS
    state = np.zeros(mujoco.mj_stateSize(model, kind))
    mujoco.mj_getState(model, mujoco.MjData(model), state, kind)
    film()
    film(first_step=700)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run-000000.mkv", "run-000700.mkv"]
    with pytest.warns(RuntimeWarning, match="will be replaced.*first_step"):
        film()


def test_viewing_a_model_without_a_display_offers_no_run_to_attach_to(
    renderer, tmp_path, monkeypatch
):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    mujoco.mj_saveModel(renderer.model, str(tmp_path / "scene.mjb"))
    result = subprocess.run(
        [PROGRAM, "view", tmp_path / "scene.mjb"], capture_output=True, text=True, timeout=300
    )
    assert "`mjcl view MODEL`" in result.stderr
    assert "--attach" not in result.stderr
