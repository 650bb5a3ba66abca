"""Recovers a light's colour from one picture, by gradient descent. Usage: recover_light.py"""

import mujoco
import numpy as np

import mjcl

model = mujoco.MjModel.from_xml_string("""
<mujoco>
  <worldbody>
    <light pos="1 -1 3" dir="-1 1 -3" diffuse="0.6 0.35 0.15"/>
    <camera pos="0 -2.2 1.4" xyaxes="1 0 0 0 1 2"/>
    <geom type="plane" size="2 2 0.1" rgba="0.7 0.7 0.7 1"/>
    <geom type="sphere" pos="-0.4 0 0.3" size="0.3" rgba="0.8 0.5 0.4 1"/>
    <geom type="box" pos="0.4 0 0.25" size="0.25 0.25 0.25" euler="0 0 30" rgba="0.4 0.6 0.8 1"/>
  </worldbody>
</mujoco>""")
data = mujoco.MjData(model)

with mjcl.BatchRenderer(model, width=128, height=96, outputs="color") as renderer:
    photo = renderer.render(data).color

    guess = np.full((1, model.nlight, 3), 0.4)
    for _ in range(40):
        renderer.set_fields(light_diffuse=guess)
        frames = renderer.render(data)
        # The loss is the mean squared difference.
        by_color = 2 * (frames.color - photo) / photo.size
        guess -= 5 * renderer.backward(frames, color=by_color, wrt="light_diffuse")["light_diffuse"]

print("true: ", model.light_diffuse[0].round(3))
print("found:", guess[0, 0].round(3))
