"""mjcl and its peers, each behind the same two calls: take new poses, and render them."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray
from scenes import FREE_CAMERA, Scene, States

Look = Literal["plain", "default"]
LOOKS: dict[Look, dict[str, Any]] = {"plain": {"samples": 1, "reflections": False}, "default": {}}


@dataclass(frozen=True)
class Job:
    scene: Scene
    look: Look
    states: States
    env_count: int
    device: str = "auto"
    lanes: int | None = None
    size: tuple[int, int] | None = None  # in place of the scene's own
    readback: bool = True  # else the frames stay on the device

    @property
    def width(self) -> int:
        return self.size[0] if self.size else self.scene.size_px

    @property
    def height(self) -> int:
        return self.size[1] if self.size else self.scene.size_px


class Contender(Protocol):
    def __init__(self, model: mujoco.MjModel, job: Job) -> None:
        """Prepares the poses and imports the renderer. Not timed."""

    def start(self) -> None:
        """Makes the renderer. This counts towards the time to the first frame."""

    def take_states(self, indices: NDArray[np.intp]) -> None:
        """Puts one of the job's states for each environment in host memory. Not timed."""

    def render(self) -> NDArray[np.uint8] | None:
        """From those poses to (environment, height, width, 3) in host memory.

        Without readback it returns nothing, once the device has finished.
        """


class Mjcl:
    def __init__(self, model: mujoco.MjModel, job: Job) -> None:
        # Imported here, as the peers are, so that no process holds another's libraries.
        import mjcl

        self._mjcl = mjcl
        self._model = model
        self._job = job
        self._all_poses = job.states.gather(model, "xpos", "xquat")

    def start(self) -> None:
        self.renderer = self._mjcl.BatchRenderer(
            self._model,
            width=self._job.width,
            height=self._job.height,
            cameras=[self._job.scene.camera],
            device=self._job.device,
            lanes=self._job.lanes,
            **LOOKS[self._job.look],
        )

    def take_states(self, indices: NDArray[np.intp]) -> None:
        self._xpos, self._xquat = (poses[indices] for poses in self._all_poses)

    def render(self) -> NDArray[np.uint8] | None:
        readback = self._job.readback
        frames = self.renderer.render(xpos=self._xpos, xquat=self._xquat, readback=readback)
        return frames.rgb[:, 0] if readback else None


class OpenGl:
    """mujoco.Renderer, which draws one environment a call."""

    def __init__(self, model: mujoco.MjModel, job: Job) -> None:
        self._model = model
        self._job = job
        self._data = mujoco.MjData(model)
        self._rgb = np.empty((1, job.height, job.width, 3), np.uint8)
        if job.look == "plain":
            model.vis.quality.offsamples = 0
            model.vis.quality.shadowsize = 1024
        # A larger buffer would be cleared and resolved for nothing.
        model.vis.global_.offwidth, model.vis.global_.offheight = job.width, job.height

    def start(self) -> None:
        self._renderer = mujoco.Renderer(self._model, self._job.height, self._job.width)
        self._renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = self._job.look != "plain"

    def take_states(self, indices: NDArray[np.intp]) -> None:
        self._job.states.pose(self._model, self._data, indices.item())

    def render(self) -> NDArray[np.uint8]:
        self._renderer.update_scene(self._data, self._job.scene.camera)
        self._renderer.render(out=self._rgb[0])
        return self._rgb


class Warp:
    """MuJoCo Warp's batch renderer.

    It is spared two jobs that mjcl does: it gets geoms, cameras and lights already in the world
    frame, and its pixels stay packed in four bytes.
    """

    _POSE_FIELDS = ("geom_xpos", "geom_xquat", "cam_xpos", "cam_xmat", "light_xpos", "light_xdir")

    def __init__(self, model: mujoco.MjModel, job: Job) -> None:
        if job.scene.camera == FREE_CAMERA:
            raise NotImplementedError("it has no free camera")
        import mujoco_warp  # type: ignore[import-untyped]
        import warp

        warp.config.log_level = warp.LOG_WARNING
        warp.set_device(job.device)
        self._mjw, self._synchronize = mujoco_warp, warp.synchronize_device
        self._model = model
        self._job = job
        fields = self._POSE_FIELDS + (("flexvert_xpos",) if model.nflex else ())
        self._all_poses = dict(zip(fields, job.states.gather(model, *fields), strict=True))

    def start(self) -> None:
        model, job = self._model, self._job
        self._warp_model = self._mjw.put_model(model)
        self._warp_data = self._mjw.make_data(model, nworld=job.env_count)
        self._context = self._mjw.create_render_context(
            model,
            nworld=job.env_count,
            cam_res=(job.width, job.height),
            cam_active=[job.scene.camera],
            render_rgb=True,
            render_depth=False,
            render_seg=False,
            use_textures=True,
            use_shadows=True,
            render_skybox=bool(np.any(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)),
        )

    def take_states(self, indices: NDArray[np.intp]) -> None:
        self._poses = {field: poses[indices] for field, poses in self._all_poses.items()}

    def render(self) -> NDArray[np.uint8] | None:
        for field, poses in self._poses.items():
            if poses.size:
                getattr(self._warp_data, field).assign(poses)
        self._mjw.refit_bvh(self._warp_model, self._warp_data, self._context)
        self._mjw.render(self._warp_model, self._warp_data, self._context)
        if not self._job.readback:
            self._synchronize()
            return None
        packed: NDArray[np.uint32] = self._context.rgb_data.numpy()
        return packed.view(np.uint8).reshape(-1, self._job.height, self._job.width, 4)[..., 2::-1]
