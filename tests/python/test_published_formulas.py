"""A viewer's renderer draws an environment's distance fields and noise as the run's does."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from mjcl._library import call, ffi, lib
from sdf_scene import SOURCE, Stage, case
from support import OUTPUTS, posed
from viewer_support import new_name


class Watcher:
    """Does what the viewer does to open an environment."""

    def __init__(self, name):
        watch, core = ffi.new("mjcl_watch**"), ffi.new("mjcl_renderer**")
        call(lib.mjcl_watch_open, name.encode(), watch)
        call(lib.mjcl_renderer_create, ffi.new("mjcl_device_desc*"), core)
        self.watch, self.core = watch[0], core[0]
        self.snapshot, self.revision = ffi.new("mjcl_snapshot*"), ffi.new("uint64_t*")

    def close(self):
        lib.mjcl_snapshot_free(self.snapshot)
        lib.mjcl_renderer_destroy(self.core)
        lib.mjcl_watch_close(self.watch)

    def assert_draws(self, frames, env):
        call(lib.mjcl_watch_read, self.watch, env, self.snapshot)
        assert ffi.string(self.snapshot.missing) == b""
        call(lib.mjcl_watch_load_assets, self.watch, self.core, self.revision)
        call(lib.mjcl_snapshot_load_formulas, self.snapshot, self.core)
        call(lib.mjcl_renderer_set_scene, self.core, ffi.addressof(self.snapshot[0], "scene"))
        drawn = {name: np.zeros_like(getattr(frames, name)[env]) for name in (*OUTPUTS, "color")}
        target = {name: ffi.cast("void*", array.ctypes.data) for name, array in drawn.items()}
        batch = ffi.addressof(self.snapshot[0], "batch")
        call(lib.mjcl_render, self.core, batch, ffi.new("mjcl_frames*", target))
        for name, array in drawn.items():
            assert_array_equal(array, getattr(frames, name)[env], name)


@pytest.fixture
def stage():
    made = Stage()
    with made.renderer, mjcl.viewer.publish(made.renderer, new_name()) as viewer:
        made.watcher = Watcher(viewer.name)
        yield made
        made.watcher.close()


def check_both(stage):
    call(lib.mjcl_publish_next_whole, stage.renderer._handle.core())
    frames = stage.renderer.render([posed(stage.model)] * 2, time=[0.0, 0.1])
    for env in 1, 0:
        stage.watcher.assert_draws(frames, env)
    return frames.rgb


def test_params_time_grids_and_noise_follow_the_run(stage):
    renderer = stage.renderer
    plain = check_both(stage)
    renderer.set_sdf("field", SOURCE, params=[case("torus", 0.3, 0.1), case("growing_sphere", 0.5)])
    renderer.set_noise("floor", seed=[1, 2], scale=0.5)
    changed = [check_both(stage)]
    renderer.set_volume("field", SOURCE, params=case("constant", 2))
    changed.append(check_both(stage))
    rng = np.random.default_rng(0)
    for fill, shape in (renderer.set_terrain, (5, 6)), (renderer.set_sdf, (7, 6, 5)):
        fill("field", rng.uniform(-0.2, 0.2, shape))
        changed.append(check_both(stage))
    assert all((picture != plain).any() for picture in changed)
    stage.reset()
    assert_array_equal(check_both(stage), plain)
