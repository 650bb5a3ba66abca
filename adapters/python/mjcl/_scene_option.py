"""Reads an MjvOption: the part that a batch follows, and the decorations that it leaves out."""

import mujoco

from mjcl._camera import Fields
from mjcl._library import ffi

_FLAG_INDEX = {
    name: int(flag)
    for name, flag in mujoco.mjtVisFlag.__members__.items()
    if name.startswith("mjVIS_")
}
_SHOW_BIT = {
    name.replace("MJCL_SHOW_", "mjVIS_"): bit
    for name, bit in ffi.typeof("mjcl_show").relements.items()
}
_GROUPS = [name for name, _ in ffi.typeof("mjcl_scene_option").fields if name.endswith("group")]
_DEFAULT_FLAGS = mujoco.MjvOption().flags.tolist()
_DECORATIONS = [
    name
    for name, index in _FLAG_INDEX.items()
    if name not in _SHOW_BIT and not _DEFAULT_FLAGS[index]
]


def scene_option_fields(option: mujoco.MjvOption) -> Fields:
    """The mjcl_scene_option."""
    flags = option.flags.tolist()
    fields: Fields = {group: getattr(option, group).tolist() for group in _GROUPS}
    fields["show"] = sum(bit for name, bit in _SHOW_BIT.items() if flags[_FLAG_INDEX[name]])
    return fields


def decorations(option: mujoco.MjvOption) -> list[str]:
    """The settings that ask for more decorations than MuJoCo draws by default."""
    flags = option.flags.tolist()
    asked = [f"flags[{name}]" for name in _DECORATIONS if flags[_FLAG_INDEX[name]]]
    return asked + [name for name in ("label", "frame") if getattr(option, name)]
