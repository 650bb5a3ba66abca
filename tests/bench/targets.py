"""Measures the speed targets that benchmark.py does not: single frames, Python's overhead, growth
with the model, and the first frame. A row of several scenes is their geometric mean."""

import argparse
import statistics
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import arguments
from benchmark import CORE_COUNT, NO_OPENGL, OPENGL, print_setup, time_mjcl
from contenders import Job, OpenGl, Warp
from markdown_table import print_header, print_row
from scenes import SCENE_SETS, clutter, mesh_humanoid, rollout, scenes_named
from timing import time_contender
from workload import Workload, default_look, from_c, plain_frame, time_in_turns


class Row(NamedTuple):
    case: str
    target: str
    measured: str
    is_met: bool
    details: str = ""


def _rate(job: Job, options: argparse.Namespace) -> float:
    work = Workload(job.scene, 1, job.width, job.height, options.device)
    set_up = plain_frame if job.look == "plain" else default_look
    return 1 / time_in_turns([(work, set_up)], options.seconds)[0]


def _ratio_row(case: str, least: float, ratios: dict[str, float], style: str) -> Row:
    mean = statistics.geometric_mean(ratios.values())
    details = ", ".join(f"{name} {style.format(ratio)}" for name, ratio in ratios.items())
    return Row(case, style.format(least), style.format(mean), mean >= least, details)


def one_environment(options: argparse.Namespace) -> Iterator[Row]:
    ratios = {}
    for scene in scenes_named(options.scenes):
        job = Job(scene, "plain", rollout(scene.load(), 64), 1, "cpu", size=(84, 84))
        peers = [time_contender(OpenGl, job, options.seconds, OPENGL)]
        with suppress(NotImplementedError):
            peers.append(time_contender(Warp, job, options.seconds, NO_OPENGL))
        ratios[scene.name] = _rate(job, options) / max(peer.frames_per_s for peer in peers)
    case = "One environment a call, 84x84, plain, against one process of the faster peer"
    yield _ratio_row(case, 5, ratios, "{:,.1f}x")


def large_frame(options: argparse.Namespace) -> Iterator[Row]:
    ratios = {}
    for scene in scenes_named(options.scenes):
        job = Job(scene, "default", rollout(scene.load(), 64), 1, size=(1280, 720))
        peer = time_contender(OpenGl, job, options.seconds, OPENGL, CORE_COUNT)
        ratios[scene.name] = _rate(job, options) / peer.frames_per_s
    case = "One 1280x720 frame, default look, against mujoco.Renderer on every core"
    yield _ratio_row(case, 10, ratios, "{:,.1f}x")


def python_against_c(options: argparse.Namespace) -> Iterator[Row]:
    ratios = {}
    for scene in scenes_named(options.scenes):
        work = Workload(scene, 256, scene.size_px, scene.size_px, options.device)
        python_s, c_s = time_in_turns([(work, plain_frame), (work, from_c)], options.seconds)
        ratios[scene.name] = c_s / python_s
    yield _ratio_row("Python's rate against C's, 256 environments", 0.95, ratios, "{:.0%}")


def growth(options: argparse.Namespace) -> Iterator[Row]:
    for unit, make, least in (("geoms", clutter, 50), ("triangles", mesh_humanoid, 10_000)):
        counts = [least, 10 * least, 100 * least]
        works = [Workload(make(count), 64, 128, 128, options.device) for count in counts]
        seconds = time_in_turns([(work, plain_frame) for work in works], options.seconds)
        for step in (0, 1):
            before, after = seconds[step : step + 2]
            case = f"From {counts[step]:,} to {counts[step + 1]:,} {unit}, 128x128, plain"
            details = f"{64 / before:,.0f} and {64 / after:,.0f} frames/s"
            yield Row(
                case, "2.5x the time", f"{after / before:.1f}x", after <= 2.5 * before, details
            )


def first_frame(options: argparse.Namespace) -> Iterator[Row]:
    (scene,) = SCENE_SETS["humanoid"]
    job = Job(scene, "default", rollout(scene.load(), 2), 1, options.device)
    warm, cold_s = time_mjcl(job, options)
    for cache, most_s, seconds in (("warm", 1, warm.first_frame_s), ("cold", 10, cold_s)):
        case = f"First frame of the humanoid, default look, {cache} cache"
        yield Row(case, f"{most_s} s", f"{seconds:.2f} s", seconds <= most_s)


ROWS = {
    "one": one_environment,
    "large": large_frame,
    "python": python_against_c,
    "growth": growth,
    "first": first_frame,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments.add_scenes(parser)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    arguments.add_seconds(parser, 0.5)
    arguments.add_device(parser)
    parser.set_defaults(lanes=None, no_cold=False, no_peers=False, scaling=False, warp_device="cpu")
    options = parser.parse_args()

    print_setup(options)
    print_header("Case", "Target", "Measured", "Met", "Details")
    for row in (row for name in options.rows for row in ROWS[name](options)):
        print_row(row.case, row.target, row.measured, "yes" if row.is_met else "no", row.details)


if __name__ == "__main__":
    main()
