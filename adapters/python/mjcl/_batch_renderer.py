"""The batch renderer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl import _arguments
from mjcl._arguments import choice, describe, flag, integer
from mjcl._calibration import Calibration, read_calibration
from mjcl._camera import CameraInfo, CameraLike, Fields, picture_side
from mjcl._devices import Device, read_device
from mjcl._fields import OwnFields
from mjcl._frame_layout import FrameLayout, Pictures
from mjcl._frames import OUTPUTS, Frames
from mjcl._gradients import Gradients
from mjcl._handle import ModelHandle
from mjcl._library import CData, call, ffi, lib
from mjcl._memory import OpenCLHandles, read_handles
from mjcl._model_view import ModelView, object_id, unwrap_model
from mjcl._options import Options, device_fields, sample_count
from mjcl._owner import pickling_error
from mjcl._pending import Pending
from mjcl._scene import Scene
from mjcl._sdf import DistanceFields
from mjcl._shader import Shader
from mjcl._shading import Shading, extra_channels, resolve_shader
from mjcl._states import States, check_sizes, list_of_datas
from mjcl._transfer import Transfers
from mjcl._world_meshes import WorldMeshes, make_world_meshes

if TYPE_CHECKING:
    from mjcl._callback import Attachment


class BatchRenderer(OwnFields, DistanceFields, Shading, Transfers, Gradients):
    """Renders what the cameras of many environments of one model see, in one call.

    An edit to the model's geom, site, material, light or camera arrays shows in the next render,
    and so does an edit to an MjvCamera or MjvOption given here. Threads may share a renderer; they
    take turns.

    Args:
        model: A mujoco.MjModel, or an mjcl.Scene.
        width, height: The size of each picture, in pixels.
        cameras: Names, ids, MjvCamera or mjcl.Camera objects. Default: all of the model's cameras,
            else its free camera.
        outputs: The fields of `Frames` to fill.
        samples: Per pixel: 1 (or 0), 2, 4, 8 or 16. Default: the model's offsamples.
        shadows, reflections, skybox, haze, fog: As MuJoCo's mjRND flags.
        unlimited_shadows: Casts shadows outside MuJoCo's shadow window too.
        lighting: "vertex", as MuJoCo lights, or "pixel".
        scene_option: A mujoco.MjvOption, for its groups and flags. Decorations are left out.
        foreground: The bodies whose subtrees count as `coverage`. Default: each top-level tree
            with a joint.
        shader: "mujoco", the name of a built-in shader, an mjcl.Shader, or "sh" for light from an
            environment map.
        device: "auto" (the fastest), "cpu", "gpu", an index, or a part of a name in `devices()`.
            With a list of them, each draws a share of the batch.
        lanes: The pixels that a work item draws at once, 1 or 16. Default: chosen for the device.
        chunk_bytes: The device memory that one part of a batch may take. Default: likewise.
    """

    def __new__(cls, model: object = None, *_: object, **__: object) -> "BatchRenderer":
        from mjcl._scene_renderer import SceneRenderer  # late, because it derives from this class

        return object.__new__(SceneRenderer if isinstance(model, Scene) else cls)

    def __init__(
        self,
        model: mujoco.MjModel | Scene,
        *,
        width: int = 84,
        height: int = 84,
        cameras: Iterable[CameraLike] | CameraLike | None = None,
        outputs: Iterable[str] | str = ("rgb",),
        samples: int | None = None,
        shadows: bool = True,
        reflections: bool = True,
        skybox: bool = True,
        haze: bool = True,
        fog: bool = False,
        unlimited_shadows: bool = False,
        lighting: Literal["vertex", "pixel"] = "vertex",
        scene_option: mujoco.MjvOption | None = None,
        foreground: Iterable[str | int] | str | int | None = None,
        shader: str | Shader = "mujoco",
        device: str | int | Device | Sequence[str | int | Device] = "auto",
        lanes: int | None = None,
        chunk_bytes: int | None = None,
    ) -> None:
        shader = resolve_shader(shader)
        output_names = {
            choice(f"outputs[{index}]", name, OUTPUTS): None
            for index, name in enumerate(_arguments.one_or_more("outputs", outputs))
        }
        plain = {
            "width_px": picture_side("width", width),
            "height_px": picture_side("height", height),
            "samples": sample_count(samples),
            "disable_shadows": not flag("shadows", shadows),
            "disable_reflections": not flag("reflections", reflections),
            "disable_skybox": not flag("skybox", skybox),
            "disable_haze": not flag("haze", haze),
            "fog": flag("fog", fog),
            "unlimited_shadows": flag("unlimited_shadows", unlimited_shadows),
            "pixel_lighting": choice("lighting", lighting, ("vertex", "pixel")) == "pixel",
        }
        objects = {"cameras": cameras, "foreground": foreground, "scene_option": scene_option}
        device_choice = device_fields(device, lanes, chunk_bytes)
        self._open(model, plain, device_choice, objects | {"shader": shader})
        self._device = read_device(lib.mjcl_renderer_device(self._handle.core()))
        sizes = [(camera.height, camera.width) for camera in _read_cameras(self._scene())]
        self._start_shader(shader)
        self._layout = FrameLayout(sizes, list(output_names), extra_channels(shader))
        self._attachment: Attachment | None = None
        self._submitted: list[Pending] = []
        self._warn()

    @property
    def model(self) -> mujoco.MjModel:
        """The model that is drawn."""
        return self._model

    @property
    def device(self) -> Device:
        """The device that draws it, or the first of several."""
        return self._device

    @property
    def opencl(self) -> OpenCLHandles:
        """What your own kernels need to read frames that stay on the device."""
        with self._handle.lock:
            return read_handles(self._handle.core())

    @property
    def cameras(self) -> tuple[CameraInfo, ...]:
        """Each camera's size and clipping planes, as the next render will have them."""
        with self._handle.lock:
            return _read_cameras(self._scene(reimport=True))

    def render(
        self,
        datas: mujoco.MjData | Iterable[mujoco.MjData] | None = None,
        *,
        qpos: ArrayLike | None = None,
        mocap_pos: ArrayLike | None = None,
        mocap_quat: ArrayLike | None = None,
        xpos: ArrayLike | None = None,
        xquat: ArrayLike | None = None,
        envs: ArrayLike | None = None,
        time: ArrayLike | None = None,
        out: Frames | None = None,
        readback: bool = True,
    ) -> Frames:
        """Renders N environments, given as `datas`, as `qpos`, or as `xpos` with `xquat`.

        Args:
            datas: One MjData or a sequence of them, from any models of the renderer's sizes. Their
                poses are drawn as they are; one that is new or just reset is drawn from its qpos.
            qpos: (N, nq).
            mocap_pos, mocap_quat: (N, nmocap, 3) and (N, nmocap, 4), with `qpos`. Default: the
                model's.
            xpos, xquat: (N, nbody, 3) and (N, nbody, 4), the bodies' poses in the world.
            envs: Indices into the N, or a mask. The frames hold only these, in this order.
            time: Seconds, one number or (N,), for formulas that move. Default: each MjData's, or 0.
            out: Frames to write into and return, in place of new ones.
            readback: False leaves the pictures on the device, each output as a DeviceArray.
        """
        states = self._states(
            "render",
            datas=datas,
            qpos=qpos,
            mocap_pos=mocap_pos,
            mocap_quat=mocap_quat,
            xpos=xpos,
            xquat=xquat,
            envs=envs,
            time=time,
        )
        frames = self._render_states(states.pointer, states.frame_count, out, readback)
        self._warn()
        return frames

    def submit(
        self,
        datas: mujoco.MjData | Iterable[mujoco.MjData] | None = None,
        *,
        qpos: ArrayLike | None = None,
        mocap_pos: ArrayLike | None = None,
        mocap_quat: ArrayLike | None = None,
        xpos: ArrayLike | None = None,
        xquat: ArrayLike | None = None,
        envs: ArrayLike | None = None,
        time: ArrayLike | None = None,
        out: Frames | None = None,
        readback: bool = True,
    ) -> Pending:
        """Starts a `render`, and returns once the states have been read; `wait` gives the frames.

        You may step the environments meanwhile. Any other use of the renderer waits for it first.
        """
        states = self._states(
            "submit",
            datas=datas,
            qpos=qpos,
            mocap_pos=mocap_pos,
            mocap_quat=mocap_quat,
            xpos=xpos,
            xquat=xquat,
            envs=envs,
            time=time,
        )
        with self._handle.lock:
            self._render_states(states.pointer, states.frame_count, out, readback, no_wait=True)
            pending = self._handle.running[0]
            self._submitted.append(pending)
        self._warn()
        return pending

    def wait(self, pending: Pending | None = None) -> Frames:
        """The frames of a `submit`: of `pending`, else of the earliest not yet waited for."""
        with self._handle.lock:
            if pending is None and not self._submitted:
                raise ValueError("there is nothing to wait for; call submit first")
            pending = self._submitted[0] if pending is None else pending
            if pending not in self._submitted:
                raise ValueError(
                    f"pending is {describe(pending)}; it must be a result of this renderer's "
                    "submit that has not been waited for yet"
                )
            if pending in self._handle.running:
                self._handle.settle()
            self._submitted.remove(pending)
        return pending._result()

    def world_meshes(
        self,
        datas: mujoco.MjData | Iterable[mujoco.MjData] | None = None,
        *,
        qpos: ArrayLike | None = None,
        mocap_pos: ArrayLike | None = None,
        mocap_quat: ArrayLike | None = None,
        xpos: ArrayLike | None = None,
        xquat: ArrayLike | None = None,
        envs: ArrayLike | None = None,
    ) -> WorldMeshes:
        """All that `render` would show of these states, as triangles in the world frame."""
        states = self._states(
            "world_meshes",
            datas=datas,
            qpos=qpos,
            mocap_pos=mocap_pos,
            mocap_quat=mocap_quat,
            xpos=xpos,
            xquat=xquat,
            envs=envs,
        )
        with self._handle.lock:
            meshes = self._world_meshes(states)
        self._warn()
        return meshes

    def attach(
        self,
        datas: mujoco.MjData | Iterable[mujoco.MjData],
        on_frames: Callable[[Frames], object],
        every: int = 1,
        *,
        max_lead: int = 32,
    ) -> None:
        """Calls `on_frames` with new frames whenever all of `datas` have taken `every` more steps.

        It is called inside the mj_step that completes the period, on that thread. Each environment
        shows as `render` would have drawn it right after its own mj_step. An exception ends the
        callback, and comes out of that mj_step.

        Args:
            datas: Of a model that has the plugin mjcl.camera: see `mjcl.add_hook`. None of them
                may be in a step during this call.
            max_lead: The periods that an environment may finish ahead of the slowest. Beyond that
                its mj_step waits for the others, and raises once they stand still for a second.
        """
        # Imported late, because making C callbacks needs memory that some systems refuse.
        from mjcl._callback import Attachment

        if not callable(on_frames):
            raise TypeError(f"on_frames is {describe(on_frames)}; it must be a function of Frames")
        every = integer("every", every, 1)
        max_lead = integer("max_lead", max_lead, 1, lib.MJCL_MAX_LEAD)
        datas = list_of_datas(datas)
        check_sizes(self._model, datas)

        def on_states(states: CData) -> None:
            frames = self._render_states(states, states.env_count, None)
            self._warn()
            on_frames(frames)

        with self._handle.lock:
            if self._attachment is not None and self._attachment.is_running:
                raise ValueError("the renderer is attached already; call detach first")
            self.detach()
            self._attachment = Attachment(self._handle.pointer(), datas, on_states, every, max_lead)

    def detach(self) -> None:
        """Ends the callback, if there is one, and raises a failure that no mj_step has raised.

        It waits for a batch that another thread is delivering, and drops unfinished periods.
        """
        attachment = self._attachment
        if attachment is not None:
            attachment.detach()

    def calibration(self, frames: Frames) -> Calibration:
        """The OpenCV intrinsics and extrinsics of the cameras that took `frames`."""
        return read_calibration(_calibration_of(frames))

    def point_cloud(self, frames: Frames) -> Pictures:
        """Each pixel's point in the world, NaN where nothing was hit. It needs the depth output.

        The result is float32, shaped as `frames.normal` would be.
        """
        calibration = np.ascontiguousarray(_calibration_of(frames))
        if frames.depth is None:
            raise ValueError('frames.depth is None; make the renderer with "depth" in outputs')
        depth = self._layout.join_depth("frames.depth", frames.depth, len(calibration))
        self._layout.check_calibration(calibration)
        points = np.empty((len(calibration), self._layout.pixel_count, 3), np.float32)
        with self._handle.lock:
            core = self._handle.core()
            if points.size:
                call(
                    lib.mjcl_point_cloud,
                    core,
                    calibration.size,
                    ffi.from_buffer("mjcl_calibration[]", calibration),
                    ffi.from_buffer("float[]", depth),
                    ffi.from_buffer("float[]", points),
                )
        return self._layout.split(points)

    def upload_mesh(self, mesh: str | int) -> None:
        """Reads a mesh from the model again, after you have edited it."""
        self._upload(lib.MJCL_ASSET_MESH, object_id(self._model, "mesh", mesh))

    def upload_texture(self, texture: str | int) -> None:
        """Reads a texture from the model again, after you have edited it."""
        self._upload(lib.MJCL_ASSET_TEXTURE, object_id(self._model, "texture", texture))

    def upload_hfield(self, hfield: str | int) -> None:
        """Reads a height field from the model again, after you have edited it."""
        self._upload(lib.MJCL_ASSET_HFIELD, object_id(self._model, "hfield", hfield))

    def close(self) -> None:
        """Detaches, and frees the device's memory once a render in another thread has ended."""
        try:
            self.detach()
        finally:
            self._handle.close()

    def __enter__(self) -> "BatchRenderer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise pickling_error("BatchRenderer")

    def _open(
        self, model: Any, plain: Fields, device: Fields, objects: Mapping[str, object]
    ) -> None:
        self._model = unwrap_model(model)
        options = Options(
            plain, device, objects["cameras"], objects["foreground"], objects["scene_option"]
        )
        self._handle = ModelHandle(ModelView(self._model), options)

    def _scene(self, *, reimport: bool = False) -> CData:
        return lib.mjcl_mujoco_scene(self._handle.refresh(reimport=reimport))

    def _world_meshes(self, states: States) -> WorldMeshes:
        pointer = self._handle.refresh()
        topology = ffi.new("mjcl_topology*")
        call(lib.mjcl_mujoco_tessellate_envs, pointer, states.envs(), topology)
        return make_world_meshes(topology, states, lib.mjcl_mujoco_world_meshes, pointer)

    def _states(self, method: str, **inputs: Any) -> States:
        return States(method, self._model, **inputs)

    def _draw(self, pointer: CData, states: CData, target: CData, frames: Frames) -> None:
        call(lib.mjcl_mujoco_render_states, pointer, states, target)

    def _render_states(
        self,
        states: CData,
        count: int,
        out: Frames | None,
        readback: bool = True,
        no_wait: bool = False,
    ) -> Frames:
        if not flag("readback", readback) and out is not None:
            raise ValueError("out is given, which is on the host; it needs readback=True")
        with self._handle.lock:
            pointer = self._handle.refresh()
            layout = self._layout
            if out is None:
                frames = layout.allocate(self._handle.core(), count, readback)
            else:
                frames = layout.check_out(out, count)
            target = layout.bind(frames, count)
            if no_wait:
                target.no_wait = True
                # Before the call, which may fail with a part of the batch under way.
                self._handle.running.append(Pending(frames))
            if count:
                self._draw(pointer, states, target, frames)
        return frames

    def _upload(self, asset: int, asset_id: int) -> None:
        with self._handle.lock:
            call(lib.mjcl_mujoco_upload, self._handle.refresh(), asset, asset_id)


def _read_cameras(scene: CData) -> tuple[CameraInfo, ...]:
    return tuple(
        CameraInfo(camera.width_px, camera.height_px, camera.near_m, camera.far_m)
        for camera in scene.cameras[0 : scene.camera_count]
    )


def _calibration_of(frames: object) -> NDArray[np.void]:
    if not isinstance(frames, Frames):
        raise TypeError(f"frames is {describe(frames)}; it must be the mjcl.Frames of a render")
    if frames._calibration is None:
        raise ValueError("frames has not been rendered into; it must be the result of a render")
    return frames._calibration
