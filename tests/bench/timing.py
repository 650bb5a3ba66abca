"""Times a contender in fresh processes of its own."""

import multiprocessing
import os
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Barrier, BrokenBarrierError
from unittest import mock

import numpy as np
from contenders import Contender, Job

# A prime, so that an environment sees many states before one comes round again.
_STATES_SKIPPED_PER_CALL = 101


@dataclass(frozen=True)
class Timing:
    frames_per_s: float  # summed over the processes
    first_frame_s: float  # making the renderer, and its first call
    peak_bytes: int  # resident in host memory, summed over the processes
    steady_peak_bytes: int  # the same, without what only the start needed


def time_contender(
    kind: type[Contender],
    job: Job,
    seconds: float,
    variables: Mapping[str, str],
    process_count: int = 1,
) -> Timing:
    """Renders for about `seconds` in all processes at once. With 0, only the first frame.

    `variables` are added to the processes' environment. What a process raises is raised here.
    """
    # OpenCL does not survive a fork, and libraries read their variables when they are loaded.
    context = multiprocessing.get_context("spawn")
    with (
        mock.patch.dict(os.environ, variables),
        ProcessPoolExecutor(
            process_count, context, _keep_start_line, (context.Barrier(process_count),)
        ) as pool,
    ):
        futures = [
            pool.submit(_run, kind, job, seconds, rank * len(job.states) // process_count)
            for rank in range(process_count)
        ]
    for error in (future.exception() for future in futures):
        if error is not None and not isinstance(error, BrokenBarrierError):
            raise error
    timings = [future.result() for future in futures]
    return Timing(
        sum(timing.frames_per_s for timing in timings),
        max(timing.first_frame_s for timing in timings),
        sum(timing.peak_bytes for timing in timings),
        sum(timing.steady_peak_bytes for timing in timings),
    )


_start_line: Barrier


def _keep_start_line(barrier: Barrier) -> None:
    """A barrier can only be handed to a process when that starts."""
    global _start_line
    _start_line = barrier


def _run(kind: type[Contender], job: Job, seconds: float, first_state: int) -> Timing:
    indices = first_state + np.arange(job.env_count)

    def timed_call() -> float:
        np.remainder(indices + _STATES_SKIPPED_PER_CALL, len(job.states), out=indices)
        contender.take_states(indices)
        began = time.perf_counter()
        contender.render()
        return time.perf_counter() - began

    try:
        contender = kind(job.scene.load(), job)
        began = time.perf_counter()
        contender.start()
        first_frame_s = time.perf_counter() - began + timed_call()
        start_peak_bytes = _peak_bytes()
        if seconds == 0:
            return Timing(0.0, first_frame_s, start_peak_bytes, 0)
        _forget_peak()
        timed_call()
    except BaseException:
        _start_line.abort()
        raise

    _start_line.wait()
    call_count, busy_s = 0, 0.0
    while busy_s < seconds:
        busy_s += timed_call()
        call_count += 1
    frames_per_s = call_count * job.env_count / busy_s
    return Timing(frames_per_s, first_frame_s, max(start_peak_bytes, _peak_bytes()), _peak_bytes())


def _forget_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")  # see proc(5)


def _peak_bytes() -> int:
    # getrusage would report the parent's peak where that is higher.
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.split("VmHWM:")[1].split()[0])
