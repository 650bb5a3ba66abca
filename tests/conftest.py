"""Holds for every pytest suite, whichever is collected first."""

import os

# Before anything imports MuJoCo, whose own renderer draws the reference pictures.
os.environ["MUJOCO_GL"] = "osmesa"
