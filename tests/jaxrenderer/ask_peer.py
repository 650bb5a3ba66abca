"""Runs peer.py in the environment that `./run test` and `./run bench` make for it."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
PYTHON = HERE.parents[1] / ".venv-jaxrenderer" / "bin" / "python"


def ask_peer(job, **arrays):
    with tempfile.TemporaryDirectory() as folder:
        question, answer = Path(folder, "question.npz"), Path(folder, "answer.npz")
        np.savez(question, **arrays)
        subprocess.run(
            [PYTHON, "-W", "ignore", HERE / "peer.py", job, question, answer], check=True
        )
        return dict(np.load(answer))
