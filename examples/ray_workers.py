"""Collects pixel observations on Ray, with one renderer in each worker.

It needs Gymnasium and Ray, and on each node mjcl and an OpenCL driver. Without --address it starts
a cluster of its own, which uses only the loopback interface.
"""

import argparse
import contextlib
import os
import site
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np

import mjcl

TASK = "Hopper-v5"


class Collector:
    """A renderer cannot be pickled, so each worker makes its own."""

    def __init__(self, env_count: int, seed: int, size: int) -> None:
        envs = gymnasium.make_vec(TASK, env_count, vectorization_mode="sync")
        self.envs = mjcl.gym.PixelObservation(envs, size, size)
        self.envs.reset(seed=seed)
        self.envs.action_space.seed(seed)

    def describe(self) -> str:
        return f"process {os.getpid()} on {self.envs.renderer.device.name}"

    def collect(self, steps: int) -> np.ndarray:
        """(steps, env_count, size, size, 3), under random actions."""
        return np.stack([self.envs.step(self.envs.action_space.sample())[0] for _ in range(steps)])


@contextlib.contextmanager
def local_cluster(workers: int) -> Iterator[dict]:
    """Sets the variables that keep Ray on this machine, and gives the arguments of ray.init."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    # Even so, Ray asks the clouds' metadata servers where it runs, unless it finds this file in
    # HOME. So it gets a HOME of its own, while packages and the kernel cache stay where they are.
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ["HOME"] = home
        yield {"address": "local", "num_cpus": workers, "include_dashboard": False}


def collect(arguments: argparse.Namespace, cluster: dict) -> np.ndarray:
    import ray  # late, since it reads those variables when it is imported

    with ray.init(**cluster):
        # On nodes with GPUs, num_gpus=1 gives each worker one of its own.
        worker = ray.remote(num_cpus=1)(Collector)
        workers = [
            worker.remote(arguments.envs, rank * arguments.envs, arguments.size)
            for rank in range(arguments.workers)
        ]
        for rank, text in enumerate(ray.get([each.describe.remote() for each in workers])):
            print(f"worker {rank}: {text}")
        parts = ray.get([each.collect.remote(arguments.steps) for each in workers])
        return np.concatenate(parts, axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", help='of a running cluster, such as "auto"')
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--envs", type=int, default=8, help="environments in each worker")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--size", type=int, default=84)
    parser.add_argument("--video", type=Path, default=Path("workers.mp4"))
    arguments = parser.parse_args()

    if arguments.address:
        frames = collect(arguments, {"address": arguments.address})
    else:
        with local_cluster(arguments.workers) as cluster:
            frames = collect(arguments, cluster)
    with mjcl.VideoWriter(arguments.video) as video:
        for pictures in frames:
            video.write(pictures)
    print(f"wrote {arguments.video}, from frames of shape {frames.shape}")


if __name__ == "__main__":
    main()
