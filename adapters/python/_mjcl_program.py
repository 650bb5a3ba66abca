"""Starts the `mjcl` program, which is written in C and ships inside the package.

This is no part of the package, so that the program starts without MuJoCo's and NumPy's imports, and
can explain a missing OpenCL loader.
"""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "mjcl" / "bin" / "mjcl"
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(program, [str(program), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"mjcl: cannot start {program}: {error.strerror}")
