"""Finds the poses in a state of Brax or MJX, and turns them into those that a render takes."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from typing import Any, TypeAlias

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, real_array
from mjcl._library import call, ffi, lib

Rows: TypeAlias = NDArray[np.float32]
# From the model and a state's concrete positions and quaternions to a render's xpos and xquat.
ToBodies: TypeAlias = Callable[[mujoco.MjModel, Any, Any], tuple[Rows, Rows]]


@dataclass(frozen=True)
class Poses:
    """A state's (*batch, row, 3) positions and (*batch, row, 4) quaternions, perhaps traced."""

    pos: Any
    quat: Any
    to_bodies: ToBodies

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return tuple(self.pos.shape[:-2])


def find_poses(model: mujoco.MjModel, state: Any) -> Poses:
    """Reads only shapes, so that a wrong state fails while JAX traces it."""
    # A state of Brax's mjx pipeline has both, and MJX's own functions update only these.
    if hasattr(state, "xpos") and hasattr(state, "xquat"):
        _check_shapes(state.xpos, state.xquat, ("xpos", "xquat"))
        _check_body_count(model, state.xpos.shape[-2])
        return Poses(state.xpos, state.xquat, _from_bodies)
    if hasattr(state, "x") and hasattr(state.x, "pos") and hasattr(state.x, "rot"):
        _check_shapes(state.x.pos, state.x.rot, ("x.pos", "x.rot"))
        _check_link_count(model, state.x.pos.shape[-2])
        return Poses(state.x.pos, state.x.rot, _from_links)
    advice = ", such as its pipeline_state" if hasattr(state, "pipeline_state") else ""
    raise TypeError(
        f"state is {describe(state)}; it must be an mjx.Data or a Brax pipeline state{advice}"
    )


def _check_shapes(pos: Any, quat: Any, names: tuple[str, str]) -> None:
    if pos.ndim < 2 or pos.shape[-1] != 3 or quat.shape != (*pos.shape[:-1], 4):
        raise ValueError(
            f"state.{names[0]} has shape {pos.shape} and state.{names[1]} {quat.shape}; "
            "they must be (..., n, 3) and (..., n, 4), with the same leading axes"
        )


def _check_body_count(model: mujoco.MjModel, body_count: int) -> None:
    if body_count != model.nbody:
        raise ValueError(
            f"state has {body_count} bodies, but the renderer's model has {model.nbody}; make the "
            "renderer from the model that is simulated, which in Brax is sys.mj_model"
        )


def _check_link_count(model: mujoco.MjModel, link_count: int) -> None:
    empty_batch = ffi.new("mjcl_brax_links*", {"link_count": link_count})
    call(lib.mjcl_brax_poses, empty_batch, model.nbody, ffi.NULL, ffi.NULL)


def _flatten(value: Any) -> Rows:
    array = real_array("state", value, np.float32)
    return array.reshape(prod(array.shape[:-2]), *array.shape[-2:])


def _from_bodies(_model: mujoco.MjModel, pos: Any, quat: Any) -> tuple[Rows, Rows]:
    xquat = _flatten(quat)
    if not xquat[:, -1].any(axis=-1).all():
        raise ValueError(
            "state.xquat is zero, as in a new mjx.Data; call mjx.kinematics or mjx.forward first"
        )
    return _flatten(pos), xquat


def _from_links(model: mujoco.MjModel, pos: Any, rot: Any) -> tuple[Rows, Rows]:
    pos, rot = _flatten(pos), _flatten(rot)
    env_count, link_count, _ = pos.shape
    xpos = np.empty((env_count, model.nbody, 3), np.float32)
    xquat = np.empty((env_count, model.nbody, 4), np.float32)
    pos_in, rot_in, pos_out, quat_out = (
        ffi.from_buffer("float[]", array) for array in (pos, rot, xpos, xquat)
    )
    links = ffi.new("mjcl_brax_links*", (env_count, link_count, pos_in, rot_in))
    call(lib.mjcl_brax_poses, links, model.nbody, pos_out, quat_out)
    return xpos, xquat
