"""Describes the MuJoCo library that the `mujoco` package has loaded, whatever its release."""

import ctypes
import operator

import mujoco

from mjcl._library import CData, ffi

# Far more than any release's mjData has. The search ends well before, inside the struct.
_MAX_DATA_WORDS = 1 << 20


def fill_engine(engine: CData, model: mujoco.MjModel) -> None:
    """Fills an mjcl_engine."""
    engine.version = mujoco.mj_version()
    engine.model = ffi.cast("void*", model._address)
    engine.offsets = _data_offsets(model)
    # A look-up in an extension module goes on to the very libmujoco that it is linked to.
    library = ctypes.CDLL(mujoco._functions.__file__)
    for name, field in ffi.typeof("mjcl_engine").fields:
        if field.type.kind == "function" and hasattr(library, name):
            address = ctypes.cast(getattr(library, name), ctypes.c_void_p).value
            setattr(engine, name, ffi.cast(field.type, address))


def _data_offsets(model: mujoco.MjModel) -> dict[str, int]:
    """Finds where mjData points to each array, by looking for the array's address in one."""
    data = mujoco.MjData(model)
    words = ffi.cast(f"uintptr_t(*)[{_MAX_DATA_WORDS}]", data._address)[0]
    # The struct's size is unknown, so stop at an array that comes late and is never empty.
    end = operator.indexOf(words, data.cfrc_ext.ctypes.data)
    # An empty array has the address of the next one, so the last match is the right one.
    word_of_address = {address: word for word, address in enumerate(words[0:end])}

    offsets = {}
    for name, _ in ffi.typeof("mjcl_data_offsets").fields:
        array = getattr(data, name)
        if array.size == 0:
            continue
        if array.ctypes.data not in word_of_address:
            raise RuntimeError(
                f"mjcl cannot find {name} in the mjData of MuJoCo {mujoco.mj_versionString()}; "
                "install a newer mjcl or an older MuJoCo"
            )
        offsets[name] = word_of_address[array.ctypes.data] * ffi.sizeof("uintptr_t")
    return offsets
