"""Runs the snippets of the README and the manual, each page in a process of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np
import pytest
from PIL import Image

import mjcl

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


WITHOUT_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}


def snippets(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


# tests/brax runs Brax's page, in Brax's own environment.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if snippets(page) and page.stem != "brax"], ids=lambda p: p.stem
)
def test_snippets_run(page, tmp_path):
    start = (
        f"from surroundings import surroundings\nglobals().update(surroundings({page.stem!r}))\n"
    )
    variables = dict(WITHOUT_DISPLAY)
    variables["PYTHONPATH"] = os.pathsep.join([str(HERE), *filter(None, sys.path)])
    variables["MUJOCO_GL"] = "disable"
    command = [sys.executable, "-c", start + "".join(snippets(page))]
    result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", [p for p in PAGES if snippets(p, "c")], ids=lambda p: p.stem)
def test_c_snippets_run(page, tmp_path):
    renderer = "core" if page.stem in ("shaders", "distance-fields") else "adapter"
    body = "".join(snippets(page, "c"))
    # In a block of their own, since some declare a renderer and an error themselves.
    (tmp_path / "main.c").write_text(f"""
        #include "surroundings.h"
        int main(void) {{
          surround();
          __auto_type renderer = {renderer};
          {{\n{body}}}
          fputs(error.message, stdout);
        }}""")
    wheel = Path(mujoco.__file__).parent
    libraries = [Path(mjcl.__file__).parent / "lib" / "libmjcl.so", *wheel.glob("libmujoco.so*")]
    includes = [HERE, wheel / "include", ROOT / "plugin/include", ROOT / "adapters/mujoco/include"]
    flags = [f"-I{path}" for path in includes] + [
        f"-Wl,-rpath,{p.resolve().parent}" for p in libraries
    ]
    subprocess.run(["cc", "-Werror", "main.c", *flags, *libraries], cwd=tmp_path, check=True)
    shutil.copy(HERE / "robot.xml", tmp_path)
    printed = subprocess.check_output("./a.out", cwd=tmp_path, env=WITHOUT_DISPLAY, text=True)
    assert "display" in printed if page.stem == "viewer" else printed == ""


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_cube_example_draws_both_colours(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "cube.py"], cwd=tmp_path, check=True)
    red, _, blue = np.asarray(Image.open(tmp_path / "cube.png")).astype(int).T
    assert (red > blue + 50).mean() > 0.03
    assert (blue > red + 50).mean() > 0.03
