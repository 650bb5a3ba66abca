"""The stand-in for mujoco.Renderer."""

import warnings
from typing import Any, NamedTuple, NoReturn

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe
from mjcl._camera import picture_side
from mjcl._library import CData, RenderWarning, call, ffi, lib, text
from mjcl._model_view import ModelView, object_id, unwrap_model
from mjcl._options import device_fields
from mjcl._owner import Owner, pickling_error
from mjcl._scene_layout import SceneLayout, scene_address


class _Mode(NamedTuple):
    name: str
    output: int  # mjcl_visual_output
    channels: tuple[int, ...]
    dtype: type[np.generic]


_RGB = _Mode("RGB", lib.MJCL_VISUAL_RGB, (3,), np.uint8)
_DEPTH = _Mode("depth", lib.MJCL_VISUAL_DEPTH, (), np.float32)
_SEGMENTATION = _Mode("segmentation", lib.MJCL_VISUAL_SEGMENTATION, (2,), np.int32)


class Renderer:
    """Stands in for mujoco.Renderer, with no OpenGL and no limit from offwidth or offheight.

    It draws `scene`, so the scene's flags, and geoms and lights that you add to it, all show.

    Args:
        model: A mujoco.MjModel.
        height, width: The size of the picture, in pixels.
        max_geom: The most geoms that the scene can hold.
        font_scale: Unused, as text is not drawn.
        device, lanes: As for BatchRenderer.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        height: int = 240,
        width: int = 320,
        max_geom: int = 10000,
        font_scale: mujoco.mjtFontScale = mujoco.mjtFontScale.mjFONTSCALE_150,
        *,
        device: str | int = "auto",
        lanes: int | None = None,
    ) -> None:
        self._model = unwrap_model(model)
        self._height = picture_side("height", height)
        self._width = picture_side("width", width)
        # Scripts reach for these two on mujoco.Renderer, so they have the same names.
        self._scene = mujoco.MjvScene(self._model, maxgeom=max_geom)
        self._scene_option = mujoco.MjvOption()
        self._scene_pointer = ffi.cast("void*", scene_address(self._scene))
        self._mode = _RGB
        self._view = ModelView(self._model)
        self._owner = _create(self._view, self._width, self._height, device, lanes)

    @property
    def model(self) -> mujoco.MjModel:
        """The model that is drawn."""
        return self._model

    @property
    def scene(self) -> mujoco.MjvScene:
        """What `update_scene` fills and `render` draws."""
        return self._scene

    @property
    def height(self) -> int:
        """Of the picture, in pixels."""
        return self._height

    @property
    def width(self) -> int:
        """Of the picture, in pixels."""
        return self._width

    def enable_depth_rendering(self) -> None:
        """`render` gives float32 (H, W): metres along the optical axis."""
        self._mode = _DEPTH

    def disable_depth_rendering(self) -> None:
        """Goes back from depth to RGB."""
        self._mode = _RGB if self._mode is _DEPTH else self._mode

    def enable_segmentation_rendering(self) -> None:
        """`render` gives int32 (H, W, 2): object id and mjtObj type, or -1 and -1."""
        self._mode = _SEGMENTATION

    def disable_segmentation_rendering(self) -> None:
        """Goes back from segmentation to RGB."""
        self._mode = _RGB if self._mode is _SEGMENTATION else self._mode

    def update_scene(
        self,
        data: mujoco.MjData,
        camera: int | str | mujoco.MjvCamera = -1,
        scene_option: mujoco.MjvOption | None = None,
    ) -> None:
        """Fills `scene` from `data`, as a camera sees it. Camera -1 is the default free one."""
        viewer = camera if isinstance(camera, mujoco.MjvCamera) else _find(self._model, camera)
        option = self._scene_option if scene_option is None else scene_option
        with self._owner.lock:
            mujoco.mjv_updateScene(
                self._model, data, option, None, viewer, mujoco.mjtCatBit.mjCAT_ALL, self._scene
            )

    def render(self, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Draws `scene`: as uint8 (H, W, 3), unless depth or segmentation is enabled.

        Args:
            out: An array of that shape to fill and return. The pixels are cast to its type.
        """
        mode = self._mode
        shape = (self._height, self._width, *mode.channels)
        with self._owner.lock:
            pointer = self._refresh("render")
            if out is not None:
                _check_out(out, shape, mode)
            fits = out is not None and out.dtype == mode.dtype and out.flags.carray
            pixels = out if out is not None and fits else np.empty(shape, mode.dtype)
            target = ffi.from_buffer(pixels)
            call(lib.mjcl_visual_render, pointer, self._scene_pointer, mode.output, target)
            while message := lib.mjcl_visual_next_warning(pointer):
                warnings.warn(text(message), RenderWarning, stacklevel=2)
        if out is None or fits:
            return pixels
        np.copyto(out, pixels, casting="unsafe")
        return out

    def upload_mesh(self, mesh: str | int) -> None:
        """Reads a mesh from the model again, as mjr_uploadMesh does."""
        self._upload(lib.MJCL_ASSET_MESH, "mesh", mesh)

    def upload_texture(self, texture: str | int) -> None:
        """Reads a texture from the model again, as mjr_uploadTexture does."""
        self._upload(lib.MJCL_ASSET_TEXTURE, "texture", texture)

    def upload_hfield(self, hfield: str | int) -> None:
        """Reads a height field from the model again, as mjr_uploadHField does."""
        self._upload(lib.MJCL_ASSET_HFIELD, "hfield", hfield)

    def close(self) -> None:
        """Frees the device's memory, once a render in another thread has ended."""
        self._owner.close()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise pickling_error("Renderer")

    def _refresh(self, method: str) -> CData:
        """Returns the pointer, once C knows of every edit to the model."""
        pointer = self._owner.owned
        if pointer is None:
            raise RuntimeError(f"{method} cannot be called after close.")
        self._view.refresh()
        return pointer

    def _upload(self, asset: int, kind: str, name_or_id: str | int) -> None:
        with self._owner.lock:
            pointer = self._refresh(f"upload_{kind}")
            call(lib.mjcl_visual_upload, pointer, asset, object_id(self._model, kind, name_or_id))


def _create(view: ModelView, width: int, height: int, device: object, lanes: object) -> Owner:
    fields = device_fields(device, lanes, None)
    fields["name"] = ffi.new("char[]", fields["name"].encode())
    desc = ffi.new("mjcl_visual_desc*", {"width_px": width, "height_px": height, "device": fields})
    layout = SceneLayout(view.model)
    created = ffi.new("mjcl_visual**")
    call(lib.mjcl_visual_create_from_view, view.pointer, layout.pointer, desc, created)
    return Owner(created[0], lib.mjcl_visual_destroy, view)


def _find(model: mujoco.MjModel, name_or_id: str | int) -> mujoco.MjvCamera:
    """The messages are mujoco.Renderer's, for callers that match them."""
    if isinstance(name_or_id, str):
        camera_id = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_CAMERA, name_or_id)
        if camera_id < 0:
            raise ValueError(f'The camera "{name_or_id}" does not exist.')
    elif -1 <= name_or_id < model.ncam:
        camera_id = name_or_id
    else:
        raise ValueError(f"The camera id {name_or_id} is out of range [-1, {model.ncam}).")
    camera = mujoco.MjvCamera()
    if camera_id < 0:
        mujoco.mjv_defaultFreeCamera(model, camera)
    else:
        camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        camera.fixedcamid = camera_id
    return camera


def _check_out(out: object, shape: tuple[int, ...], mode: _Mode) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is {describe(out)}; it must be a NumPy array of shape {shape}")
    if out.shape != shape:
        raise ValueError(
            f"Expected `out.shape == {shape}`. Got `out.shape={out.shape}` instead. "
            f"The renderer is in {mode.name} mode."
        )
