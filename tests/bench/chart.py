"""Draws the benchmark's ratios as bars."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

TITLES = {
    "plain": "Plain: times the faster of\nMuJoCo Warp and mujoco.Renderer",
    "default": "Default look:\ntimes mujoco.Renderer",
}


class Bar(NamedTuple):
    scene: str
    frames_per_s: float
    ratio: float


def draw_chart(looks: Mapping[str, Sequence[Bar]], path: str) -> None:
    # Not above, since every timed process imports the benchmark's modules.
    from matplotlib.figure import Figure

    most_bars = max(map(len, looks.values()))
    figure = Figure(figsize=(5 * len(looks), 1.2 + 0.35 * most_bars), layout="constrained")
    panels = figure.subplots(ncols=len(looks), squeeze=False)[0]
    for axes, (look, bars) in zip(panels, looks.items(), strict=True):
        drawn = axes.barh([bar.scene for bar in bars], [bar.ratio for bar in bars], color="#2a6fb0")
        labels = [f"{bar.ratio:,.1f}x, {bar.frames_per_s:,.0f} frames/s" for bar in bars]
        axes.bar_label(drawn, labels, padding=4, fontsize=8)
        axes.set_title(TITLES[look], loc="left", fontsize=10)
        axes.margins(x=0.65)  # for the labels
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
