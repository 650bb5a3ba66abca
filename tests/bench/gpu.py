"""Times mjcl beside MuJoCo Warp on one GPU, with plain settings.

Both start from poses in host memory, and run one after the other in processes of their own.
With `--device cpu --warp-device cpu` it checks itself on a machine without a GPU.
"""

import argparse
import statistics
import sys
from dataclasses import replace

import arguments
from benchmark import NO_OPENGL, print_setup
from contenders import Job, Mjcl, Warp
from markdown_table import print_header, print_row
from scenes import rollout, scenes_named
from timing import time_contender

DESTINATIONS = {"left on the device": False, "read back": True}
TARGET_RATIO = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    arguments.add_scenes(parser)
    add("--envs", type=int, default=4096)
    add("--size", type=int, default=64)
    add("--warp-device", default="cuda:0")
    arguments.add_seconds(parser, 2)
    arguments.add_device(parser)
    arguments.add_lanes(parser)
    parser.set_defaults(device="gpu", no_peers=False, scaling=False)
    options = parser.parse_args()

    print_setup(options)
    print(f"- {options.envs:,} environments of {options.size}x{options.size}, in frames per second")
    print_header("Scene", "Frames", "mjcl", "MuJoCo Warp", "Ratio")
    groups: dict[tuple[str, str], list[float]] = {}
    failures = []
    for scene in scenes_named(options.scenes):
        states = rollout(scene.load(), 2 * options.envs)
        size = (options.size, options.size)
        for destination, readback in DESTINATIONS.items():
            job = Job(
                scene, "plain", states, options.envs, options.device, options.lanes, size, readback
            )
            rates = []
            for kind, device in ((Mjcl, options.device), (Warp, options.warp_device)):
                try:
                    own = replace(job, device=device)
                    rates.append(time_contender(kind, own, options.seconds, NO_OPENGL).frames_per_s)
                except Exception as error:  # the other scenes are still worth having
                    failures.append(f"{kind.__name__} cannot run {scene.name}: {error!r}")
                    rates.append(0.0)
            ratio = rates[0] / rates[1] if all(rates) else None
            cells = [f"{rate:,.0f}" if rate else "cannot run" for rate in rates]
            print_row(scene.name, destination, *cells, f"{ratio:.2f}" if ratio else "-")
            if ratio:
                groups.setdefault((scene.group, destination), []).append(ratio)

    print_header("Group", "Frames", "Scenes", "Geometric mean of the ratios", "Target")
    for names, ratios in groups.items():
        mean = statistics.geometric_mean(ratios)
        print_row(*names, str(len(ratios)), f"{mean:.2f}", str(TARGET_RATIO))
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
