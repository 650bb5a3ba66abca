"""Recovers a room's light from one picture of known objects, by gradient descent.

python examples/recover_room_light.py [ROOM.hdr] [-o OUT.png]
"""

import argparse

import mujoco
import numpy as np
from scipy.optimize import minimize

import mjcl

BANDS = 5
XML = """
<mujoco>
  <asset>
    <material name="steel" rgba="0.9 0.9 0.9 1"/>
    <material name="clay" rgba="0.8 0.6 0.5 1"/>
  </asset>
  <worldbody>
    <camera pos="0 -6 1.5" xyaxes="1 0 0 0 0.25 1" fovy="24"/>
    <geom size="1" pos="-1.1 0 0" material="steel"/>
    <geom size="1" pos="1.1 0 0" material="clay"/>
  </worldbody>
</mujoco>
"""


def made_up_room() -> np.ndarray:
    """Pale walls, a dark floor, a window and a lamp, as an equirectangular map."""
    room = np.full((64, 128, 3), 0.3)
    room[40:] = 0.15, 0.1, 0.06
    room[16:34, 100:124] = 2.0, 2.6, 3.4
    room[6:14, 30:60] = 4.0, 2.8, 1.4
    return room


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("room", nargs="?", help="an HDR, EXR or PNG map (default: a made-up room)")
    parser.add_argument("-o", "--output", help="a PNG of the picture, the start and the result")
    options = parser.parse_args()

    model = mujoco.MjModel.from_xml_string(XML)
    data = mujoco.MjData(model)
    renderer = mjcl.BatchRenderer(
        model, shader="sh", width=128, height=64, samples=1, outputs=("rgb", "color")
    )
    renderer.set_brdf("steel", mjcl.brdf.GGX(metallic=1, roughness=0.45))
    renderer.set_environment(options.room or made_up_room(), BANDS)
    truth, photograph = renderer.environment, renderer.render(data)

    def draw(light: np.ndarray) -> mjcl.Frames:
        renderer.set_environment(light.reshape(-1, 3))
        return renderer.render(data)

    def loss_and_gradient(light: np.ndarray) -> tuple[float, np.ndarray]:
        frames = draw(light)
        miss = frames.color - photograph.color
        gradient = renderer.backward(frames, color=2 * miss, wrt="environment")["environment"]
        return np.square(miss, dtype=float).sum(), gradient.ravel().astype(float)

    start = np.zeros_like(truth)
    start[0] = 1
    fit = minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B")
    error = np.linalg.norm(fit.x - truth.ravel()) / np.linalg.norm(truth)
    print(f"{truth.size} coefficients, {fit.nfev} renders: {error:.2%} from the room's own light")

    if options.output:
        from PIL import Image

        pictures = [frames.rgb[0, 0] for frames in (photograph, draw(start), draw(fit.x))]
        Image.fromarray(np.hstack(pictures)).save(options.output)


if __name__ == "__main__":
    main()
