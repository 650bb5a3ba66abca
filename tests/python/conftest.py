"""Settings and fixtures for every test. The shared functions are in support.py."""

import pytest

pytest.register_assert_rewrite("support")


def pytest_configure(config):
    # Not in pyproject.toml, which would import MuJoCo before MUJOCO_GL is set.
    config.addinivalue_line("filterwarnings", "error::mjcl.RenderWarning")


@pytest.fixture(params=[1, 16], ids="{}-lane".format)
def lanes(request):
    """Runs a test with the kernels' GPU shape and with their CPU shape."""
    return request.param


@pytest.fixture
def renderer(model):
    """Of the test module's own `model` fixture."""
    from support import make_renderer  # not above, before its asserts are registered

    with make_renderer(model) as made:
        yield made
