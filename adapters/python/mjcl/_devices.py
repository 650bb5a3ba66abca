"""The OpenCL devices of this machine."""

from dataclasses import dataclass

from mjcl._library import CData, call, ffi, lib, text

_KINDS = {lib.MJCL_DEVICE_CPU: "cpu", lib.MJCL_DEVICE_GPU: "gpu", lib.MJCL_DEVICE_OTHER: "other"}


@dataclass(frozen=True)
class Device:
    """An OpenCL device. Its `index`, its `kind` or a part of its `name` selects it as `device=`."""

    index: int
    kind: str  # "cpu", "gpu" or "other"
    name: str
    platform: str
    driver: str
    compute_units: int
    vector_width: int  # floats in a native vector
    lanes: int  # pixels that a work item draws at once
    memory_bytes: int


def read_device(info: CData) -> Device:
    return Device(
        index=info.index,
        kind=_KINDS[info.kind],
        name=text(info.name),
        platform=text(info.platform),
        driver=text(info.driver),
        compute_units=info.compute_units,
        vector_width=info.vector_width,
        lanes=info.lanes,
        memory_bytes=info.memory_bytes,
    )


def devices() -> list[Device]:
    """Starts OpenCL and lists its devices. With none, a DeviceError says what to install."""
    count = ffi.new("uint32_t*")
    call(lib.mjcl_devices, ffi.NULL, 0, count)
    infos = ffi.new("mjcl_device_info[]", count[0])
    call(lib.mjcl_devices, infos, len(infos), count)
    return [read_device(info) for info in infos]
