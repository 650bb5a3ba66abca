"""Videos from Python, from a training run, from the program and from Ray's workers."""

import json
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from numpy.testing import assert_array_equal

import mjcl
from feed_support import SIZE, Goal
from test_program import PENDULUM, ROOT, files_here, read_png, run


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_video(path):
    """The frames, and the frames per second as a fraction."""
    source = ["-v", "error", "-i", f"file:{path}"]
    report = subprocess.check_output(["ffprobe", *source, "-show_streams", "-of", "json"])
    stream = json.loads(report)["streams"][0]
    raw = subprocess.check_output(["ffmpeg", *source, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
    frames = np.frombuffer(raw, np.uint8).reshape(-1, stream["height"], stream["width"], 3)
    return frames, stream["r_frame_rate"]


def two_by_two(pictures):
    """The mosaics of (frames, 3 or 4, H, W, 3)."""
    tiles = [*np.moveaxis(pictures, 1, 0), 0 * pictures[:, 0]]
    return np.concatenate([np.concatenate(tiles[i : i + 2], axis=2) for i in (0, 2)], axis=1)


def write(path, frames, **options):
    with mjcl.VideoWriter(path, **options) as video:
        for frame in frames:
            video.write(frame)


def test_a_lossless_video_holds_the_mosaics_under_any_name():
    pictures = np.random.default_rng(0).integers(0, 256, (4, 3, 7, 9, 3), np.uint8)
    name = "-y 'a b':%d;$x.mkv"
    write(name, pictures, fps=12.5)
    frames, rate = read_video(name)
    assert_array_equal(frames, two_by_two(pictures))
    assert (rate, files_here()) == ("25/2", {name})


@pytest.mark.parametrize("ending", ["mp4", "webm", "gif"])
def test_other_formats_keep_the_colours_of_pictures_with_odd_sides(ending):
    colours = np.array([(200, 40, 40), (40, 200, 40), (40, 40, 200)], np.uint8)
    write(f"out.{ending}", np.broadcast_to(colours[:, None, None], (3, 33, 47, 3)), fps=10)
    frames, _ = read_video(f"out.{ending}")
    assert frames.shape[1:3] == ((33, 47) if ending == "gif" else (34, 48))
    assert np.abs(frames[:, 10, 10].astype(int) - colours).max() <= 4


def test_a_failure_leaves_the_old_file():
    Path("out.mp4").write_text("old")
    with pytest.raises(ValueError, match=r"must be \(8, 8, 3\), as the first"):
        write("out.mp4", [np.zeros((side, 8, 3), np.uint8) for side in (8, 9)])
    assert (Path("out.mp4").read_text(), files_here()) == ("old", {"out.mp4"})


@pytest.mark.parametrize(
    ("path", "frames", "error", "message"),
    [
        ("out.avi", [], ValueError, "ends in .mp4"),
        ("out.mp4", [], ValueError, "no frames"),
        ("out.mp4", np.zeros((1, 8, 8, 3)), TypeError, "must be uint8"),
        ("missing/out.mp4", np.zeros((1, 8, 8, 3), np.uint8), OSError, "cannot write"),
    ],
)
def test_a_wrong_video_is_refused(path, frames, error, message):
    with pytest.raises(error, match=message):
        write(path, frames)
    assert not files_here()


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "apt install ffmpeg"), ("#!/bin/sh\necho no encoder >&2\nexit 1", "no encoder")],
)
def test_a_missing_or_failing_ffmpeg_is_reported(script, message, tmp_path, monkeypatch):
    if script:
        Path("ffmpeg").write_text(script)
        Path("ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OSError, match=message):
        write("out.mp4", np.zeros((2, 512, 512, 3), np.uint8))
    assert files_here() <= {"ffmpeg"}


def observe(camera, steps, **options):
    envs = mjcl.gym.PixelObservation(SyncVectorEnv([Goal] * 4), camera=camera, **SIZE | options)
    envs.reset(seed=0)
    observed = np.stack([envs.step(np.zeros((4, 1)))[0] for _ in range(steps)])
    envs.close()
    return observed


def test_the_recorder_films_clips_of_what_is_observed():
    observed = observe("side", 7, record=mjcl.Recorder("clips/run.mkv", every=5, length=3))
    assert len(list(Path("clips").iterdir())) == 2
    for name, steps in (("000000", slice(0, 3)), ("000005", slice(5, 7))):
        frames, rate = read_video(f"clips/run-{name}.mkv")
        assert_array_equal(frames, two_by_two(observed[steps]))
        assert rate == "10/1"


def test_the_recorder_can_have_a_view_of_its_own():
    recorder = mjcl.Recorder("run.mkv", envs=[2], camera="top", width=64, height=48)
    observe("side", 6, grey=True, record=recorder)
    expected = observe("top", 6, width=64, height=48)[:, 2]
    assert_array_equal(read_video("run-000000.mkv")[0], expected)


def test_the_programs_video_has_a_frame_for_each_step_that_is_asked_for():
    common = ("render", PENDULUM, "--envs", 3, "--size", "48x32", "--steps", 25)
    run(*common, "-o", "last.png")
    run(*common, "-o", "all.mkv")
    run(*common, "-o", "some.mkv", "--every", 10, "--fps", 5)
    run(*common, "-o", "all.mp4")
    frames, rate = read_video("all.mkv")
    assert (len(frames), rate) == (25, "30/1")
    assert (frames[0] != frames[-1]).any()
    assert_array_equal(frames[-1], read_png("last.png"))
    assert_array_equal(read_video("some.mkv")[0], frames[[9, 19, 24]])
    assert read_video("some.mkv")[1] == "5/1"
    assert np.abs(read_video("all.mp4")[0].astype(int) - frames).mean() < 4


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("-o", "out.png", "--fps", 5), 2, "are for a video"),
        (("-o", "out.mp4", "--fps", 5000), 2, "from 0.01 to 1000"),
        (("-o", "out.mp4", "--camera", "rear"), 1, "rear"),
    ],
)
def test_the_program_leaves_no_video_after_a_failure(arguments, status, message):
    assert message in run("render", PENDULUM, *arguments, status=status).stderr
    assert not files_here()


def test_rays_workers_give_the_frames_of_one_process():
    options = ("--envs", 2, "--steps", 3, "--size", 32, "--video", "out.mkv")
    printed = run(ROOT / "examples/ray_workers.py", *options, program=sys.executable).stdout
    assert len({line.split()[3] for line in printed.splitlines() if line.startswith("worker")}) == 2

    halves = []
    for seed in (0, 2):
        envs = mjcl.gym.PixelObservation(gymnasium.make_vec("Hopper-v5", 2, "sync"), 32, 32)
        envs.reset(seed=seed)
        envs.action_space.seed(seed)
        halves.append([envs.step(envs.action_space.sample())[0] for _ in range(3)])
    assert np.ptp(halves) > 100
    assert_array_equal(read_video("out.mkv")[0], two_by_two(np.concatenate(halves, axis=1)))
