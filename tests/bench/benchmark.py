"""Times mjcl against MuJoCo Warp and mujoco.Renderer, from poses to rgb, both in host memory.

Plain is one sample a pixel with shadows and no mirror, against the faster of the two peers.
Default is the model's own look, against mujoco.Renderer. A peer gets one process on each core.
"""

import argparse
import importlib.metadata
import os
import statistics
import tempfile
from dataclasses import dataclass, replace
from typing import get_args

import arguments
import mujoco
from chart import Bar, draw_chart
from contenders import Contender, Job, Look, Mjcl, OpenGl, Warp
from markdown_table import print_header, print_row
from scenes import SCENE_SETS, rollout, scenes_named
from timing import Timing, time_contender

import mjcl

CORE_COUNT = len(os.sched_getaffinity(0))
SCALING_ENV_COUNTS = (256, 1024, 4096, 16384)
# On a CPU, Warp's rate is flat from about this batch size on, and a larger one only takes longer.
WARP_ENVS_PER_CORE = 32

NO_OPENGL = {"MUJOCO_GL": "disable"}
# Every core has a process already, so llvmpipe's own threads would only compete.
OPENGL = {"MUJOCO_GL": os.environ.get("MUJOCO_GL", "osmesa"), "LP_NUM_THREADS": "0"}


@dataclass(frozen=True)
class Result:
    job: Job
    mjcl: Timing
    cold_first_frame_s: float | None
    peers: dict[str, Timing]
    failures: dict[str, str]  # why a peer could not run

    @property
    def ratio(self) -> float | None:
        best = max((timing.frames_per_s for timing in self.peers.values()), default=None)
        return self.mjcl.frames_per_s / best if best else None


def time_mjcl(job: Job, options: argparse.Namespace) -> tuple[Timing, float | None]:
    """Its timing with the driver's cache full, and its first frame with that empty."""
    if options.no_cold:
        time_contender(Mjcl, job, 0, NO_OPENGL)
        return time_contender(Mjcl, job, options.seconds, NO_OPENGL), None
    with tempfile.TemporaryDirectory() as cache:
        variables = NO_OPENGL | {"POCL_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache}
        cold = time_contender(Mjcl, job, 0, variables)
        return time_contender(Mjcl, job, options.seconds, variables), cold.first_frame_s


def time_peer(kind: type[Contender], job: Job, options: argparse.Namespace) -> Timing:
    if kind is OpenGl:
        return time_contender(kind, replace(job, env_count=1), options.seconds, OPENGL, CORE_COUNT)
    job = replace(job, device=options.warp_device)
    if job.device != "cpu":
        return time_contender(kind, job, options.seconds, NO_OPENGL)
    job = replace(job, env_count=WARP_ENVS_PER_CORE)
    return time_contender(kind, job, options.seconds, NO_OPENGL, CORE_COUNT)


def peers_of(look: Look, options: argparse.Namespace) -> dict[str, type[Contender]]:
    if options.no_peers:
        return {}
    if look == "plain":
        return {"MuJoCo Warp": Warp, "mujoco.Renderer": OpenGl}
    return {"mujoco.Renderer": OpenGl}


def measure(job: Job, options: argparse.Namespace) -> Result:
    timing, cold_first_frame_s = time_mjcl(job, options)
    peers, failures = {}, {}
    for name, kind in peers_of(job.look, options).items():
        try:
            peers[name] = time_peer(kind, job, options)
        except Exception as error:  # a peer may fail in any way, and the other still counts
            failures[name] = f"{type(error).__name__}: {error}"
    return Result(job, timing, cold_first_frame_s, peers, failures)


def print_setup(options: argparse.Namespace) -> None:
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    with mjcl.BatchRenderer(model, device=options.device, lanes=options.lanes) as renderer:
        device = renderer.device
    print(f"- Device: {device.name}, {device.compute_units} compute units")
    print(f"- Driver: {device.platform} {device.driver}")
    print(f"- Lanes: {device.lanes}; native vector width: {32 * device.vector_width} bits")
    print(f"- MuJoCo {mujoco.__version__}; {options.seconds:g} s a timing")
    if not options.no_peers and not options.scaling:
        print(
            f"- Peers: {CORE_COUNT} cores; OpenGL through {OPENGL['MUJOCO_GL']}; "
            f"MuJoCo Warp {importlib.metadata.version('mujoco-warp')} on {options.warp_device}"
        )


def compare_speed(look: Look, jobs: list[Job], options: argparse.Namespace) -> list[Result]:
    peers = peers_of(look, options)
    print(f"\n## {look.capitalize()}: frames per second")
    print_header("Scene", "Size", "Environments", "mjcl", *peers, *(["Ratio"] if peers else []))
    results = []
    for job in jobs:
        result = measure(job, options)
        results.append(result)
        cells = [job.scene.name, str(job.scene.size_px), f"{job.env_count:,}"]
        cells.append(f"{result.mjcl.frames_per_s:,.0f}")
        for name in peers:
            timing = result.peers.get(name)
            cells.append(f"{timing.frames_per_s:,.1f}" if timing else "cannot run")
        if peers:
            cells.append(f"{result.ratio:,.1f}" if result.ratio else "-")
        print_row(*cells)
    for result in results:
        for name, reason in result.failures.items():
            print(f"\n{name} cannot run {result.job.scene.name}. {reason}")
    return results


def print_geometric_means(results: list[Result]) -> None:
    groups: dict[str, list[float]] = {}
    for result in results:
        if result.ratio:
            groups.setdefault(result.job.scene.group, []).append(result.ratio)
    if len(groups) > 1:
        groups["all"] = [ratio for ratios in groups.values() for ratio in ratios]
    if groups:
        print_header("Group", "Scenes", "Geometric mean of the ratios")
    for group, ratios in groups.items():
        print_row(group, str(len(ratios)), f"{statistics.geometric_mean(ratios):,.1f}")


def print_costs(results: list[Result], peers: list[str]) -> None:
    def first_frame_and_memory(timing: Timing | None) -> str:
        return f"{timing.first_frame_s:.2f} s, {timing.peak_bytes / 1e6:,.0f} MB" if timing else "-"

    print("\nTime from making a renderer to its first batch, and peak memory of all its processes:")
    print_header("Scene", "mjcl, cold", "mjcl, cached", *peers)
    for result in results:
        print_row(
            result.job.scene.name,
            f"{result.cold_first_frame_s:.2f} s" if result.cold_first_frame_s else "-",
            first_frame_and_memory(result.mjcl),
            *(first_frame_and_memory(result.peers.get(name)) for name in peers),
        )


def run_speed(options: argparse.Namespace) -> None:
    jobs = []
    for scene in scenes_named(options.scenes):
        env_count = options.envs or (1024 if scene.group == "primitives" else 256)
        states = rollout(scene.load(), 2 * env_count)
        jobs.append(Job(scene, "plain", states, env_count, options.device, options.lanes))
    ratios = {}
    for look in options.looks:
        results = compare_speed(look, [replace(job, look=look) for job in jobs], options)
        print_geometric_means(results)
        print_costs(results, list(peers_of(look, options)))
        ratios[look] = [
            Bar(result.job.scene.name, result.mjcl.frames_per_s, result.ratio)
            for result in results
            if result.ratio
        ]
    if options.chart:
        draw_chart(ratios, options.chart)


def run_scaling(options: argparse.Namespace) -> None:
    (scene,) = SCENE_SETS["humanoid"]
    # Every size gets the same states, so that they take the same memory.
    states = rollout(scene.load(), 2 * max(SCALING_ENV_COUNTS))
    for look in options.looks:
        print(f"\n## {look.capitalize()}: {scene.name} at {scene.size_px} pixels")
        print_header(
            "Environments",
            "Microseconds a frame",
            "Against the first",
            "MB beyond the frames",
            "KB more for each added environment",
        )
        first = None
        for env_count in SCALING_ENV_COUNTS:
            job = Job(scene, look, states, env_count, options.device, options.lanes)
            time_contender(Mjcl, job, 0, NO_OPENGL)  # keeps the compiler's memory out of the peak
            timing = time_contender(Mjcl, job, options.seconds, NO_OPENGL)
            frame_us = 1e6 / timing.frames_per_s
            beyond_bytes = timing.steady_peak_bytes - env_count * scene.size_px**2 * 3
            first = first or (env_count, frame_us, beyond_bytes)
            first_count, first_us, first_bytes = first
            added = env_count - first_count
            print_row(
                f"{env_count:,}",
                f"{frame_us:.1f}",
                f"{frame_us / first_us - 1:+.0%}",
                f"{beyond_bytes / 1e6:,.0f}",
                f"{(beyond_bytes - first_bytes) / added / 1e3:.1f}" if added else "-",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    arguments.add_scenes(parser)
    add("--looks", nargs="+", choices=get_args(Look), default=get_args(Look))
    arguments.add_seconds(parser, 1.5)
    add("--envs", type=int, help="in mjcl's batch (default: 1024 for primitives, else 256)")
    arguments.add_device(parser)
    arguments.add_lanes(parser)
    add("--warp-device", default="cpu", help="such as cuda:0; there Warp gets mjcl's batch")
    add("--no-peers", action="store_true", help="time only mjcl")
    add("--no-cold", action="store_true", help="skip the first frame with an empty kernel cache")
    add("--scaling", action="store_true", help="time and memory against the batch's size instead")
    add("--chart", metavar="FILE", help="also draw the ratios, as a PNG or SVG file")
    options = parser.parse_args()
    if options.chart and (options.no_peers or options.scaling):
        parser.error("--chart needs the peers' rates, so not --no-peers or --scaling")

    print_setup(options)
    if options.scaling:
        run_scaling(options)
    else:
        run_speed(options)


if __name__ == "__main__":
    main()
