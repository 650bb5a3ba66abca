"""mjcl calibrate and the files that it reads, as people and other programs save them."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import mjcl

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tests" / "bench"))
import arms  # noqa: E402

ARM = ROOT / "examples" / "arm.xml"
# Users keep such files. It is never written anew: a later format gets a file of its own.
FORMAT_1 = Path(__file__).parent / "data" / "calibration_format_1.yaml"
PROGRAM = Path(mjcl.__file__).parent / "bin" / "mjcl"
TRUE_POS = (0.9, -0.8, 0.7)
QPOS = np.array([[0.25, -0.5, -0.5, 0], [0.5, 0.5, 0.125, 0.25], [-0.5, 0.25, -0.25, 0.5]])
NAMES = ("view8", "view9", "view010")
CLEAN = "pan,shoulder,elbow,wrist\n0.25,-0.5,-0.5,0\n0.5,0.5,0.125,0.25\n-0.5,0.25,-0.25,0.5\n"
HEADER, *ROWS = CLEAN.splitlines()
MATRIX = np.array([[500.5, 0, 320.25], [0, 510, 240.75], [0, 0, 1]])
TERMS = np.array([-0.2, 0.05, 0.001, -0.002, 0.01])
ROS = """\
image_width: 640
image_height: 480
camera_name: front
camera_matrix: {rows: 3, cols: 3, data: [500.5, 0, 320.25, 0, 510, 240.75, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.2, 0.05, 1e-3, -0.002, 0.01]
"""
CAMERA_INFO = """\
header: {stamp: {sec: 1}, frame_id: front}
height: 480
width: 640
distortion_model: "plumb_bob"
d: [-0.2, 0.05, 0.001, -0.002, 0.01]
k: [[500.5, 0, 320.25], [0, 510, 240.75], [0, 0, 1]]
roi: {width: 0, height: 0}
---
width: 1
"""


@pytest.fixture(scope="module")
def pictures():
    model = mujoco.MjModel.from_xml_path(str(ARM))
    photographer = arms.Photographer(model, "base", 240, 180)
    taken = {kind: getattr(photographer, kind)(QPOS, "front") for kind in ("masks", "depth", "rgb")}
    photographer.close()
    return SimpleNamespace(model=model, **taken)


@pytest.fixture(scope="module")
def clean_pos(pictures):
    return mjcl.calibrate(pictures.model, "front", qpos=QPOS, masks=pictures.masks, starts=1).pos


@pytest.fixture(autouse=True)
def _in_a_folder_with_masks(tmp_path, monkeypatch, pictures):
    monkeypatch.chdir(tmp_path)
    save("masks", pictures.masks)
    Path("joints.csv").write_text(CLEAN)


def save(folder, images, ending="png"):
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir()
    for name, image in zip(NAMES, images, strict=True):
        Image.fromarray(image).save(f"{folder}/{name}.{ending}")


def run(options="", *, model=ARM, status=0, usual="--camera front --masks masks --starts 1"):
    words = f"--joints joints.csv -o fit.yaml {usual} {options}".split()
    result = subprocess.run(
        [PROGRAM, "calibrate", model, *words], capture_output=True, text=True, check=False
    )
    assert result.returncode == status, result.stderr
    return result


def saved_pos():
    return mjcl.Fit.load("fit.yaml").pos


def test_the_command_finds_a_camera_from_masks_depth_colour_and_a_camera_file(pictures):
    save("depth", np.minimum(pictures.depth * 5000 + 0.5, 65535).astype(np.uint16))
    save("rgb", pictures.rgb, "JPG")
    Path("rgb/notes.txt").write_text("not a picture")
    Path("rough.xml").write_text(
        ARM.read_text().replace('"0.9 -0.8 0.7"', '"1 -0.7 0.6" fovy="70"')
    )
    focal = 90 / np.tan(np.radians(22.5))
    lens = f"K: [{focal}, 0, 119.5, 0, {focal}, 89.5, 0, 0, 1]\nD: []"
    Path("lens.yaml").write_text(lens)
    printed = run(
        "--depth depth --depth-unit 0.0002 --rgb rgb --lens lens.yaml --overlays overlays",
        model="rough.xml",
        usual="--camera front --masks masks --foreground base",
    ).stdout
    fit = mjcl.Fit.load("fit.yaml")
    assert fit.converged
    assert fit.mjcf in printed
    assert_allclose(fit.pos, TRUE_POS, atol=1e-3)
    for name in NAMES:
        assert Image.open(f"overlays/{name}.overlay.png").size == (240, 180)

    run("--guess fit.yaml --fit focal", model="rough.xml", usual="--masks masks --starts 1")
    assert_allclose(saved_pos(), TRUE_POS, atol=5e-3)
    assert mjcl.Fit.load("fit.yaml").intrinsics_deviation[0] > 0


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


TABLES = {
    "german": "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t").replace("-", "\u2212"),
    "numpy": "# " + CLEAN.replace(",", "  "),
    "no header": lines(*ROWS),
    "title and gaps": lines("Arm, on Monday", "", HEADER, ROWS[0], ",,,", "", "# moved", *ROWS[1:]),
    "any order": lines(
        '"Wrist ", ELBOW,time,Shoulder,pan',
        *(f"{d},{c},12:00,{b},{a}," for a, b, c, d in QPOS),
    ),
    "degrees": lines(
        "pan (deg),shoulder [°],elbow (rad),wrist",
        *(f"{np.degrees(a)},{np.degrees(b)},{c},{d}" for a, b, c, d in QPOS),
    ),
    "files": lines(
        f"File Name,{HEADER}", *(f"C:\\run\\{NAMES[i]}.jpg,{ROWS[i]}" for i in (0, 1, 2))
    ),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_as_people_save_it_gives_the_result_of_the_arrays(table, clean_pos):
    Path("joints.csv").write_text(TABLES[table], newline="")
    if table == "files":
        shutil.copy("masks/view9.png", "masks/spare.png")
    assert run().stderr == ""
    assert_array_equal(saved_pos(), clean_pos)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            CLEAN.replace("elbow", "elbwo"),
            "name no joint (elbwo), and none for some joints (elbow)",
        ),
        (CLEAN.replace("wrist", "Pan"), "'pan' and 'Pan' are for one joint"),
        (CLEAN.replace("pan", "pan (mm)"), "a unit that does not fit"),
        (CLEAN.replace("0.125", "n/a"), "line 3: elbow is 'n/a'"),
        (CLEAN.replace("\n0.5,", "\n#REF!,"), "line 3: pan is '#REF!'"),
        (CLEAN.replace("0.125", "45"), "give --angles deg"),
        (CLEAN.replace(".", ","), "line 2 has 7 cells, and the header has 4"),
        (lines("a,b,c,d", *ROWS), "no header that names the model's joints (pan, shoulder,"),
        (lines(HEADER, *ROWS[1:]), "has 3 PNG or JPEG files, and the table has 2 rows"),
        (lines(f"file,{HEADER}", f"lost.png,{ROWS[0]}"), "names 'lost.png'"),
        (lines(HEADER), "no rows of joint positions"),
        (CLEAN.replace("p", "p\0"), "save it as CSV UTF-8"),
    ],
    ids=range(12),
)
def test_a_table_that_is_wrong_or_ambiguous_is_refused_with_the_cause(table, message):
    Path("joints.csv").write_text(table)
    assert message in run(status=1).stderr
    assert not Path("fit.yaml").exists()


def test_a_joint_without_a_column_is_warned_of():
    Path("joints.csv").write_text(lines(*(row.rsplit(",", 1)[0] for row in (HEADER, *ROWS))))
    assert "stay as in the model: wrist" in run("--tolerance 0.1").stderr


@pytest.mark.parametrize("kind", ["labels", "cut-out", "JPEG"])
def test_masks_of_any_kind_give_the_same_result(kind, pictures, clean_pos):
    masks = pictures.masks.astype(np.uint8)
    if kind == "labels":
        save("masks", masks * (1 + np.arange(240, dtype=np.uint16) % 5))
    elif kind == "cut-out":
        save("masks", np.concatenate([pictures.rgb, 255 * masks[..., None]], -1))
    else:
        save("masks", 255 * masks, "jpeg")
    run()
    assert_array_equal(saved_pos(), clean_pos)


def test_pictures_that_cannot_be_used_are_named(pictures):
    save("depth", pictures.rgb[..., 0])
    assert "view8.png is not a 16-bit grey PNG" in run("--depth depth", status=1).stderr
    Path("ros.yaml").write_text(ROS)
    assert "is for pictures of 640x480" in run("--lens ros.yaml", status=1).stderr
    Image.new("L", (20, 20)).save("masks/view9.png")
    assert "view9.png is 20x20" in run(status=1).stderr
    Path("masks/view9.png").write_text("no picture")
    assert "cannot read masks/view9.png" in run(status=1).stderr


def test_a_fit_that_does_not_converge_fails_and_still_leaves_its_evidence():
    Path("joints.csv").write_text(lines(HEADER, *ROWS[1:], ROWS[0]))
    assert "did not converge" in run("--overlays overlays", status=1).stderr
    assert not mjcl.Fit.load("fit.yaml").converged
    assert len(list(Path("overlays").iterdir())) == 3


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("-o joints.csv", 2, "must end in .yaml"),
        ("--fit zoom", 2, "--fit is 'zoom'"),
        ("--angles grad", 2, "must be rad or deg"),
        ("--guess old.yaml", 2, "use one of them"),
        ("--overlays ./masks", 1, "holds the pictures"),
        ("--lens ros.yaml -o ./ros.yaml", 1, "would replace the camera file"),
    ],
)
def test_a_wrong_command_line_is_refused(options, status, message):
    Path("ros.yaml").write_text(ROS)
    assert message in run(options, status=status).stderr


@pytest.mark.parametrize(
    "name", ["ros.yaml", "info.yaml", "old.yml", "cv.yml", "cv.xml", "cv.json"]
)
def test_a_camera_file_gives_its_intrinsics(name):
    storage = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    for key, value in (("image_width", 640), ("image_height", 480)):
        storage.write(key, value)
    storage.write("cameraMatrix", MATRIX)
    storage.write("dist_coeffs", TERMS[:, None])
    storage.release()
    old = "%YAML:1.0\n" + Path(name).read_text().split("\n", 1)[1]  # before OpenCV 5
    texts = {"ros.yaml": "\ufeff" + ROS, "info.yaml": CAMERA_INFO, "old.yml": old}
    if name in texts:
        Path(name).write_text(texts[name])
    lens = mjcl.read_camera_file(name)
    assert_array_equal(lens["matrix"], MATRIX)
    assert_array_equal(lens["distortion"], np.r_[TERMS, 0, 0, 0])
    assert (lens["width"], lens["height"], lens["fisheye"]) == (640, 480, False)
    mjcl.Camera("front", **lens)


def test_a_fisheye_is_one_only_if_the_file_says_so():
    four = ROS.replace(", 0.01]", "]")
    Path("lens.yaml").write_text(four.replace("plumb_bob", "equidistant"))
    assert mjcl.read_camera_file("lens.yaml")["fisheye"]
    Path("lens.yaml").write_text(four.replace("distortion_model: plumb_bob", ""))
    with pytest.raises(ValueError, match="may be a fisheye's"):
        mjcl.read_camera_file("lens.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("500.5", "500,5", "line 4: camera_matrix has 10 values"),
        ("500.5", "fx", '"fx", which is not a number'),
        ("500.5, 0,", "500.5, 2,", r"must be \[fx, 0, cx"),
        ("plumb_bob", "omni", 'distortion model "omni"'),
        ("distortion_coefficients", "kc", "has no distortion_coefficients"),
        ("0.01]", "0.01, 0, 0, 0, 0.5, 0, 0, 0]", "coefficient 9 is 0.5"),
        ("camera_name: front", "image_width: 1", "image_width twice"),
        ("  rows", "\trows", "line 7"),
    ],
)
def test_a_wrong_camera_file_is_refused_with_the_cause(old, new, message):
    Path("lens.yaml").write_text(ROS.replace(old, new))
    with pytest.raises(ValueError, match=message):
        mjcl.read_camera_file("lens.yaml")


def test_the_first_format_opens_and_a_later_one_is_refused():
    fit = mjcl.Fit.load(FORMAT_1)
    assert (fit.converged, fit.body, fit.width, fit.height) == (True, "world", 160, 120)
    assert_allclose(fit.pos, TRUE_POS, atol=1e-3)
    assert_allclose(fit.extrinsics @ [*fit.pos, 1], 0, atol=1e-12)

    Path("later.yaml").write_text(FORMAT_1.read_text().replace("calibration: 1", "calibration: 2"))
    for read in (mjcl.Fit.load, mjcl.read_camera_file):
        with pytest.raises(ValueError, match=r"has the format 2.*upgrade mjcl"):
            read("later.yaml")
    Path("ros.yaml").write_text(ROS)
    with pytest.raises(ValueError, match="has no mjcl_calibration"):
        mjcl.Fit.load("ros.yaml")
