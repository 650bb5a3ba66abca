"""Compares mjcl's pictures with mujoco.Renderer's, at each model's own settings."""

import argparse
import copy
import os
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ.setdefault("MUJOCO_GL", "osmesa")  # read when mujoco is imported

import arguments
import mujoco
import numpy as np
from markdown_table import print_header, print_row
from numpy.typing import NDArray
from PIL import Image
from scenes import Scene, rollout, scenes_named

import mjcl

FAR_OFF_LEVELS = 24
DEPTH_TOLERANCE = 0.01
DIFFERENCE_GAIN = 4
SHEET_CELL_PX = 384


@dataclass(frozen=True)
class ColorLikeness:
    ours: NDArray[np.uint8]  # (state, height, width, 3)
    theirs: NDArray[np.uint8]

    @property
    def difference(self) -> NDArray[np.int16]:
        signed: NDArray[np.int16] = self.ours.astype(np.int16) - self.theirs
        return np.abs(signed)

    @property
    def error(self) -> float:
        """The mean absolute difference, in levels of 255."""
        return float(self.difference.mean())

    @property
    def far_off_share(self) -> float:
        """Of pixels with any channel off by more than FAR_OFF_LEVELS."""
        return float((self.difference.max(axis=-1) > FAR_OFF_LEVELS).mean())

    def write_sheet(self, path: Path) -> None:
        """A row for each state: mjcl, MuJoCo, and their difference made brighter."""
        difference = np.minimum(DIFFERENCE_GAIN * self.difference, 255).astype(np.uint8)
        sheet = np.concatenate(np.concatenate((self.ours, self.theirs, difference), axis=2))
        zoom = max(1, SHEET_CELL_PX // self.ours.shape[1])
        Image.fromarray(sheet.repeat(zoom, axis=0).repeat(zoom, axis=1)).save(path)


@dataclass(frozen=True)
class GeometryLikeness:
    same_object_share: float  # of all pixels
    same_depth_share: float  # of those, within DEPTH_TOLERANCE


class Comparison:
    """Some states of one scene, for both renderers to draw."""

    def __init__(self, scene: Scene, state_count: int = 3, size_px: int | None = None) -> None:
        self._camera = scene.camera
        self._size_px = size_px or scene.size_px
        self._model = scene.load()
        states = rollout(self._model, state_count)
        self._datas = [mujoco.MjData(self._model) for _ in range(state_count)]
        for index, data in enumerate(self._datas):
            states.pose(self._model, data, index)
            mujoco.mj_forward(self._model, data)  # a tendon's colour depends on its constraint
        self._references: dict[str, NDArray[Any]] = {}

    def color(self, lanes: int | None = None) -> ColorLikeness:
        option = mujoco.MjvOption()
        option.flags[mujoco.mjtVisFlag.mjVIS_RANGEFINDER] = False
        option.flags[mujoco.mjtVisFlag.mjVIS_ISLAND] = False  # on by default in MuJoCo 3.3.0
        frames = self._render(option, outputs=("rgb",), lanes=lanes)
        return ColorLikeness(frames.rgb[:, 0], self._reference("rgb", option))

    def geometry(self, lanes: int | None = None) -> GeometryLikeness:
        """Without sites, tendons and rangefinder lines, and at one sample a pixel."""
        option = mujoco.MjvOption()
        option.flags[mujoco.mjtVisFlag.mjVIS_RANGEFINDER] = False
        option.flags[mujoco.mjtVisFlag.mjVIS_TENDON] = False
        option.sitegroup[:] = 0
        frames = self._render(option, outputs=("depth", "segmentation"), samples=1, lanes=lanes)
        same_object = np.all(frames.segmentation[:, 0] == self._reference("objects", option), -1)
        depth = self._reference("depth", option)
        same_depth = np.abs(frames.depth[:, 0] - depth) <= DEPTH_TOLERANCE * depth
        return GeometryLikeness(float(same_object.mean()), float(same_depth[same_object].mean()))

    def _render(self, option: mujoco.MjvOption, **settings: Any) -> mjcl.Frames:
        with mjcl.BatchRenderer(
            self._model,
            width=self._size_px,
            height=self._size_px,
            cameras=[self._camera],
            scene_option=option,
            **settings,
        ) as renderer:
            return renderer.render(self._datas)

    def _reference(self, output: str, option: mujoco.MjvOption) -> NDArray[Any]:
        if output in self._references:
            return self._references[output]
        model = copy.copy(self._model)
        model.vis.global_.offwidth = model.vis.global_.offheight = self._size_px
        if output != "rgb":
            model.vis.quality.offsamples = 0
            model.vis.quality.shadowsize = 0
        pictures = []
        with mujoco.Renderer(model, self._size_px, self._size_px) as renderer:
            if output == "depth":
                renderer.enable_depth_rendering()
            elif output == "objects":
                renderer.enable_segmentation_rendering()
            for data in self._datas:
                # Twice, because an infinite plane is centred on the camera of the call before.
                renderer.update_scene(data, self._camera, option)
                renderer.update_scene(data, self._camera, option)
                pictures.append(renderer.render())
        self._references[output] = np.stack(pictures)
        return self._references[output]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    arguments.add_scenes(parser)
    add("--size", type=int, help="pixels a side (default: each scene's own)")
    add("--states", type=int, default=3, help="for each scene (default: %(default)s)")
    arguments.add_lanes(parser)
    add("--no-geometry", action="store_true", help="skip segmentation and depth")
    add(
        "--sheets",
        type=Path,
        metavar="FOLDER",
        help=f"write SCENE.png there: mjcl | MuJoCo | {DIFFERENCE_GAIN} x their difference",
    )
    options = parser.parse_args()
    if options.sheets:
        options.sheets.mkdir(parents=True, exist_ok=True)

    print(f"Against mujoco.Renderer {mujoco.__version__}, over {options.states} states:")
    titles = [] if options.no_geometry else ["Same object", f"Depth within {DEPTH_TOLERANCE:.0%}"]
    print_header("Scene", "Error", f"Off by more than {FAR_OFF_LEVELS}", *titles)
    errors = []
    for scene in scenes_named(options.scenes):
        comparison = Comparison(scene, options.states, options.size)
        color = comparison.color(options.lanes)
        errors.append(color.error)
        cells = [scene.name, f"{color.error:.2f}", f"{color.far_off_share:.2%}"]
        if not options.no_geometry:
            geometry = comparison.geometry(options.lanes)
            cells += [f"{geometry.same_object_share:.2%}", f"{geometry.same_depth_share:.2%}"]
        print_row(*cells)
        if options.sheets:
            color.write_sheet(options.sheets / f"{scene.name}.png")
    print(f"\nThe mean error is {statistics.mean(errors):.2f}, and the largest {max(errors):.2f}.")


if __name__ == "__main__":
    main()
