"""Settings and fixtures for every test. The shared helpers are in support.py."""

import os

import pytest

# Before anything imports MuJoCo, whose own renderer draws the reference pictures.
os.environ["MUJOCO_GL"] = "osmesa"

pytest.register_assert_rewrite("support")


def pytest_configure(config):
    # Not in pyproject.toml, which would import MuJoCo before the line above has run.
    config.addinivalue_line("filterwarnings", "error::mjcl.RenderWarning")


@pytest.fixture(params=[1, 16], ids="{}-lane".format)
def lanes(request):
    """Runs a test with the kernels' GPU shape and with their CPU shape."""
    return request.param
