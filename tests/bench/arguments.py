"""The command-line options that the benchmarks share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence

from scenes import SCENE_SETS


def add_scenes(parser: ArgumentParser, default: Sequence[str] = ("benchmark",)) -> None:
    parser.add_argument(
        "--scenes",
        nargs="+",
        choices=SCENE_SETS,
        default=list(default),
        metavar="SCENE",
        help="any of %(choices)s",
    )


def add_seconds(parser: ArgumentParser, default: float) -> None:
    def seconds(text: str) -> float:
        if not float(text) > 0:
            raise ArgumentTypeError("it must be above 0")
        return float(text)

    parser.add_argument(
        "--seconds", type=seconds, default=default, help="for each timing (default: %(default)s)"
    )


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="mjcl's OpenCL device")


def add_lanes(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lanes", type=int, help="pixels to a work item (default: chosen for the device)"
    )
