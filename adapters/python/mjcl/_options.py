"""Turns a renderer's options into an mjcl_mujoco_desc."""

from typing import TypeAlias

import mujoco

from mjcl import _arguments
from mjcl._camera import Fields, as_camera, camera_fields, is_movable, reference_fields
from mjcl._devices import Device
from mjcl._library import CData, ffi
from mjcl._scene_option import decorations, scene_option_fields

# The cameras and the scene option at one moment.
Snapshot: TypeAlias = tuple[list[Fields], Fields | None]


def sample_count(samples: object) -> int:
    """To MuJoCo 0 is one sample, and to C it is the model's number."""
    return 0 if samples is None else max(_arguments.integer("samples", samples, 0), 1)


def device_fields(device: object, lanes: object, chunk_bytes: object) -> Fields:
    """The mjcl_device_desc."""
    fields: Fields = {}
    if isinstance(device, list | tuple):
        fields["names"] = [_device_name(*item) for item in _named_items("device", device)]
    else:
        fields["name"] = _device_name("device", device)
    if lanes is not None:
        fields["lanes"] = _arguments.integer("lanes", lanes, 1)
    if chunk_bytes is not None:
        fields["chunk_bytes"] = _arguments.integer("chunk_bytes", chunk_bytes, 1, 2**63 - 1)
    return fields


def _device_name(name: str, device: object) -> str:
    return str(device.index if isinstance(device, Device) else _arguments.name_or_id(name, device))


def device_desc(fields: Fields, memory: list[CData]) -> Fields:
    """The fields with C's strings, which are added to `memory`."""
    strings = [ffi.new("char[]", name.encode()) for name in fields.get("names") or [fields["name"]]]
    memory += [*strings, ffi.new("char*[]", strings)]
    if "name" in fields:
        return fields | {"name": strings[0]}
    return fields | {"names": memory[-1], "name_count": len(strings)}


class Options:
    """A renderer's options. The caller may edit the MjvCamera and MjvOption objects among them."""

    def __init__(
        self, plain: Fields, device: Fields, cameras: object, foreground: object, option: object
    ) -> None:
        self._plain = plain
        self._device = device
        self._cameras = [as_camera(*item) for item in _named_items("cameras", cameras)]
        self._foreground = [
            reference_fields(*item) for item in _named_items("foreground", foreground)
        ]
        self._option = getattr(option, "ptr", option)  # dm_control's wrapper
        if option is not None and not isinstance(self._option, mujoco.MjvOption):
            raise TypeError(
                f"scene_option is {_arguments.describe(option)}; it must be a mujoco.MjvOption"
            )
        self._reported_decorations: set[str] = set()
        self.can_change = option is not None or any(map(is_movable, self._cameras))

    def snapshot(self) -> Snapshot:
        """The options that can change, as they are now."""
        option = None if self._option is None else scene_option_fields(self._option)
        return [camera_fields(camera) for camera in self._cameras], option

    def desc(self, snapshot: Snapshot) -> tuple[CData, list[CData]]:
        """An mjcl_mujoco_desc, and the memory it points to, which must be kept while C reads it."""
        cameras, option = snapshot
        memory: list[CData] = []

        def allocate(ctype: str, value: object) -> CData:
            memory.append(ffi.new(ctype, value))
            return memory[-1]

        def with_c_name(fields: Fields) -> Fields:
            if "name" not in fields:
                return fields
            return fields | {"name": allocate("char[]", fields["name"].encode())}

        desc = ffi.new(
            "mjcl_mujoco_desc*", self._plain | {"device": device_desc(self._device, memory)}
        )
        if cameras:
            desc.cameras = allocate("mjcl_mujoco_camera[]", list(map(with_c_name, cameras)))
            desc.camera_count = len(cameras)
        if self._foreground:
            desc.foreground = allocate("mjcl_body_ref[]", list(map(with_c_name, self._foreground)))
            desc.foreground_count = len(self._foreground)
        if option is not None:
            desc.scene_option = allocate("mjcl_scene_option*", option)
        return desc, memory

    def new_warnings(self) -> list[str]:
        """Names each decoration that the MjvOption asks for, once."""
        if self._option is None:
            return []
        new = [name for name in decorations(self._option) if name not in self._reported_decorations]
        self._reported_decorations.update(new)
        return [
            f"scene_option.{name} asks for decorations, which a batch leaves out" for name in new
        ]


def _named_items(name: str, value: object) -> list[tuple[str, object]]:
    items = [] if value is None else _arguments.one_or_more(name, value)
    return [(f"{name}[{index}]", item) for index, item in enumerate(items)]
