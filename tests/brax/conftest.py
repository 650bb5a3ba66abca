"""These tests run in .venv-brax, for the reason in requirements/brax.txt."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
pytest.register_assert_rewrite("support")


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::mjcl.RenderWarning")
    config.addinivalue_line("filterwarnings", "ignore:Brax System.*not actively being maintained")
