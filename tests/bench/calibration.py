"""Measures calibration on Menagerie arms, from 10 masks of 640x480 that mujoco.Renderer draws.

Each arm has one set of views. Every run has its own first guess and, where masks are spoiled, its
own noise. SciPy's least squares gets the same masks and the first of the nearer guesses.
"""

import argparse
import copy
import os
import time
from dataclasses import dataclass

os.environ.setdefault("MUJOCO_GL", "osmesa")  # read when mujoco is imported

import arguments
import arms
import numpy as np
from arms import ARMS, CAMERA
from markdown_table import print_header, print_row
from numpy.typing import NDArray
from scipy import ndimage, optimize

import mjcl

VIEW_COUNT, WIDTH, HEIGHT = 10, 640, 480
CHI_SQUARE_99 = 16.81  # of six degrees of freedom
# A name, the reach of the first guesses in metres and degrees, and whether the masks are spoiled.
STUDIES = (
    ("10 cm, 10°", 0.1, 10, False),
    ("30 cm, 30°", 0.3, 30, False),
    ("10 cm, 10°, spoiled masks", 0.1, 10, True),
)


@dataclass(frozen=True)
class Run:
    error: NDArray  # a shift and a rotation vector
    seconds: float
    fit: mjcl.Fit | None = None

    @property
    def millimetres(self) -> float:
        return 1000 * np.linalg.norm(self.error[:3])

    @property
    def degrees(self) -> float:
        return np.degrees(np.linalg.norm(self.error[3:]))

    @property
    def is_within_covariance(self) -> bool:
        return self.error @ np.linalg.solve(self.fit.covariance, self.error) < CHI_SQUARE_99


class Views:
    def __init__(self, arm: arms.Arm, device: str) -> None:
        self.arm, self.device, self.model = arm, device, arm.load()
        self.camera = self.model.camera(CAMERA)
        self.truth = copy.deepcopy((self.camera.pos, self.camera.quat))
        self.qpos = arm.poses(self.model, VIEW_COUNT, np.random.default_rng(0))
        self.photographer = arms.Photographer(self.model, arm.base, WIDTH, HEIGHT)
        self.masks = self.photographer.masks(self.qpos)

    def run_mjcl(self, first_step: NDArray, masks: NDArray) -> Run:
        self.camera.pos, self.camera.quat = arms.displace(*self.truth, first_step)
        began = time.perf_counter()
        fit = mjcl.calibrate(
            self.model,
            CAMERA,
            qpos=self.qpos,
            masks=masks,
            foreground=self.arm.base,
            device=self.device,
        )
        seconds = time.perf_counter() - began
        return Run(arms.difference(fit.pos, fit.quat, *self.truth), seconds, fit)

    def run_scipy(self, first_step: NDArray) -> tuple[Run, int]:
        """Also returns how often it drew the views. Blurred masks give it a slope to follow."""
        first = arms.displace(*self.truth, first_step)
        target, draw_count = _soften(self.masks), 0

        def residuals(x: NDArray) -> NDArray:
            nonlocal draw_count
            draw_count += 1
            self.camera.pos, self.camera.quat = arms.displace(*first, x - 1)
            return _soften(self.photographer.masks(self.qpos)) - target

        began = time.perf_counter()
        # Its difference steps and tolerance are relative, so x is near 1: 2 mm, and about 0.2 mm.
        x = optimize.least_squares(residuals, np.ones(6), diff_step=2e-3, xtol=1e-4).x
        seconds = time.perf_counter() - began
        return Run(arms.difference(*arms.displace(*first, x - 1), *self.truth), seconds), draw_count


def _soften(masks: NDArray) -> NDArray:
    blocks = masks.reshape(len(masks), HEIGHT // 8, 8, WIDTH // 8, 8).sum(2).sum(3) / 64
    return ndimage.gaussian_filter(blocks, (0, 2, 2)).ravel()


def print_study(arm: str, study: str, runs: list[Run]) -> None:
    millimetres = np.array([run.millimetres for run in runs])
    print_row(
        arm,
        study,
        f"{np.median(millimetres):.2f}",
        f"{np.median([run.degrees for run in runs]):.3f}",
        f"{millimetres.max():.2f}",
        *(
            f"{sum(flags)} of {len(runs)}"
            for flags in (
                millimetres < 2,
                [run.fit.converged for run in runs],
                [run.is_within_covariance for run in runs],
            )
        ),
        f"{np.median([run.seconds for run in runs]):.2f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--runs", type=int, default=3, help="of each study (default: 3)")
    parser.add_argument("--scipy", nargs="*", choices=ARMS, default=["ur5e"], help="its arms")
    arguments.add_device(parser)
    options = parser.parse_args()

    print_header(
        *("Arm", "First guess within", "Median mm", "Median °", "Worst mm", "Under 2 mm"),
        *("Converged", "In the 99% ellipsoid", "Median s"),
    )
    races = []
    for name in options.arms:
        views = Views(ARMS[name], options.device)
        views.run_mjcl(np.zeros(6), views.masks)  # fills the driver's cache of programs
        for seed, (study, metres, degrees, is_spoiled) in enumerate(STUDIES):
            random = np.random.default_rng(seed)
            steps = [arms.random_step(random, metres, degrees) for _ in range(options.runs)]
            runs = [
                views.run_mjcl(step, arms.spoil(views.masks, random) if is_spoiled else views.masks)
                for step in steps
            ]
            print_study(name, study, runs)
            if seed == 0 and name in options.scipy:
                races.append((name, runs[0], *views.run_scipy(steps[0])))
        views.photographer.close()

    if races:
        print_header("Arm", "mjcl s", "mjcl mm", "SciPy s", "SciPy mm", "SciPy's draws", "Ratio")
    for name, own, peer, draw_count in races:
        cells = (own.seconds, own.millimetres, peer.seconds, peer.millimetres)
        ratio = f"{peer.seconds / own.seconds:.1f}"
        print_row(name, *(f"{cell:.2f}" for cell in cells), str(draw_count), ratio)


if __name__ == "__main__":
    main()
