"""Writes the cffi module that declares libmjcl, from its public headers.

Usage: generate_declarations.py C_COMPILER OUTPUT.py INCLUDE_DIR...
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import cffi

# They need MuJoCo's own headers. All others are bound.
UNBOUND_HEADERS = ("mujoco.h", "mujoco_model.h", "mujoco_visual.h")
# cffi knows their types already, and cannot parse the system's versions.
STANDARD_HEADERS = ("stdbool.h", "stddef.h", "stdint.h")


def preprocess(compiler: str, include_dirs: list[str]) -> str:
    headers = {path.name for folder in include_dirs for path in Path(folder).glob("mjcl/*.h")}
    bound = sorted(headers.difference(UNBOUND_HEADERS))
    with tempfile.TemporaryDirectory() as empty_headers:
        for name in STANDARD_HEADERS:
            Path(empty_headers, name).touch()
        includes = [f"-I{folder}" for folder in (empty_headers, *include_dirs)]
        return subprocess.run(
            [compiler, "-E", "-P", "-nostdinc", "-D__attribute__(x)=", *includes, "-xc", "-"],
            input="".join(f"#include <mjcl/{name}>\n" for name in bound),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout


def main() -> None:
    compiler, output, *include_dirs = sys.argv[1:]
    builder = cffi.FFI()
    builder.cdef(preprocess(compiler, include_dirs))
    # With no C source nothing is compiled, so one wheel serves every Python.
    builder.set_source("mjcl._declarations", None)
    builder.emit_python_code(output)


if __name__ == "__main__":
    main()
