"""Times every feature, interface, batch size and picture size, and lists the gaps worst first.

A cost is the time for a pixel, against that of a plain frame: one sample a pixel with shadows and
no mirror, from Python's xpos and xquat. The two take turns. Features and interfaces are compared
with the same model, batch and size. The other rows say what they are compared with.
"""

import argparse
import multiprocessing
import os
import sys
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

os.environ.setdefault("MUJOCO_GL", "disable")

import arguments
import breadth_features as features
import distance_fields
from breadth_interfaces import INTERFACES
from markdown_table import print_header, print_row
from scenes import SCENE_SETS, scenes_named
from workload import SetUp, Workload, default_look, plain_frame, time_in_turns

BUILDER_COUNT = min(len(os.sched_getaffinity(0)), 4)
# Environments, width and height.
USUAL_SHAPE = (256, 84, 84)
SHAPES = (
    *((count, 32, 32) for count in (1, 16, 1024, 16384)),
    *((count, 84, 84) for count in (1, 16)),
    (16, 640, 480),
    (1, 1920, 1080),
)
DEFORMABLE_MODELS = ("dog", "flex_floppy", "flex_mixed", "tendon_sites")
RIGID_MODELS = ("kitchen", "shadow_hand", "height_field", "large")


@dataclass(frozen=True)
class Case:
    name: str
    set_up: SetUp
    work: Workload
    base: Workload | None = None  # if not `work`
    base_set_up: SetUp = plain_frame


def workload(scene: str, options: argparse.Namespace, *shape: int) -> Workload:
    return Workload(SCENE_SETS[scene][0], *shape, device=options.device)


def feature_cases(options: argparse.Namespace) -> Iterator[Case]:
    for index, scene in enumerate(scenes_named(options.scenes)):
        chosen = features.CORE_FEATURES
        if index == 0 or options.full:
            chosen = chosen | features.FURTHER_FEATURES
        for name, set_up in chosen.items():
            for count in (1, 16, 1024) if options.full else (64,):
                yield Case(name, set_up, Workload(scene, count, device=options.device))
    # These bring models of their own, and take only a name and a size from the scene.
    balls = workload("walker", options, distance_fields.ENV_COUNT)
    balls = replace(balls, scene=replace(balls.scene, name="ball"))
    for name, set_up in features.FILLINGS.items():
        yield Case(name, set_up, balls, base_set_up=features.sphere)


def calibration_cases(options: argparse.Namespace) -> Iterator[Case]:
    views = workload("panda", options, 10, 320, 240)
    yield Case("calibration, a whole fit", features.calibration, views)


def interface_cases(options: argparse.Namespace) -> Iterator[Case]:
    for name, (set_up, scene, counts) in INTERFACES.items():
        for count in counts:
            side = 32 if count > 1024 else 84
            yield Case(name, set_up, workload(scene, options, count, side, side))
    for name in ("C", "mjcl.Renderer", "plugin sensor"):
        set_up, scene, _ = INTERFACES[name]
        yield Case(name, set_up, workload(scene, options, 1, 1920, 1080))


def shape_cases(options: argparse.Namespace) -> Iterator[Case]:
    for scene in scenes_named(options.scenes):
        usual = Workload(scene, *USUAL_SHAPE, device=options.device)
        for shape in SHAPES:
            yield Case("plain", plain_frame, Workload(scene, *shape, device=options.device), usual)


def model_cases(options: argparse.Namespace) -> Iterator[Case]:
    first = scenes_named(options.scenes)[0]
    for scene in scenes_named([*DEFORMABLE_MODELS, *RIGID_MODELS]):
        name = "deformables" if scene.name in DEFORMABLE_MODELS else "plain"
        for shape in ((16, 128, 128), (1, 1920, 1080)) if scene.edit else ((16, 128, 128),):
            work = Workload(scene, *shape, device=options.device)
            yield Case(name, plain_frame, work, Workload(first, *shape, device=options.device))
            if scene.edit:
                yield Case("default look", default_look, work)


GROUPS = {
    "features": feature_cases,
    "calibration": calibration_cases,
    "interfaces": interface_cases,
    "shapes": shape_cases,
    "models": model_cases,
}


def describe(work: Workload) -> str:
    return f"{work.scene.name}, {work.env_count:,} of {work.width}x{work.height}"


def title(case: Case) -> str:
    return f"{case.name}, {describe(case.work)}"


def chosen_cases(groups: list[str], options: argparse.Namespace) -> list[Case]:
    cases = [case for group in groups for case in GROUPS[group](options)]
    return [case for case in cases if any(text in title(case) for text in options.match)]


def build_kernels(options: argparse.Namespace, rank: int) -> None:
    """Fills a share of the driver's cache. A build takes seconds, on a single core."""
    for case in chosen_cases(["features"], options)[rank::BUILDER_COUNT]:
        # A failure is reported when the case is timed.
        with suppress(Exception), case.work.cleanup:
            case.set_up(replace(case.work, env_count=1))()


def measure(case: Case, seconds: float) -> tuple[float, tuple[str, ...]]:
    """Its cost, and its row."""
    work, base = case.work, case.base or case.work
    own_s, base_s = time_in_turns([(work, case.set_up), (base, case.base_set_up)], seconds)
    cost = (own_s / work.pixel_count) / (base_s / base.pixel_count)
    cells = (f"{1e3 * own_s:,.3f}", f"{1e9 * own_s / work.pixel_count:,.1f}", f"{cost:,.2f}")
    return cost, (case.name, describe(work), *cells, describe(base) if case.base else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    arguments.add_scenes(parser, ("quadruped", "panda"))
    add("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    add("--match", nargs="+", default=[""], metavar="TEXT", help="only rows with one of these")
    add("--full", action="store_true", help="every feature on every scene, in three batch sizes")
    arguments.add_seconds(parser, 0.2)
    arguments.add_device(parser)
    options = parser.parse_args()

    if "features" in options.groups:
        print("building kernels", file=sys.stderr)
        with ProcessPoolExecutor(BUILDER_COUNT, multiprocessing.get_context("spawn")) as pool:
            list(pool.map(partial(build_kernels, options), range(BUILDER_COUNT)))
    results, failures = [], []
    for case in chosen_cases(options.groups, options):
        began = time.perf_counter()
        try:
            results.append(measure(case, options.seconds))
        except Exception:  # the other rows are still worth having
            traceback.print_exc()
            failures.append(title(case))
        else:
            spent_s = time.perf_counter() - began
            print(f"{title(case)}: cost {results[-1][0]:.2f}, in {spent_s:.1f} s", file=sys.stderr)

    print_header("Case", "Batch", "ms a call", "ns a pixel", "Cost", "Against, if another batch")
    for _, cells in sorted(results, reverse=True):
        print_row(*cells)
    if failures or not results:
        sys.exit(f"these failed: {'; '.join(failures)}" if failures else "no row matches")


if __name__ == "__main__":
    main()
