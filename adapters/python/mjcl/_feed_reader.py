"""Copies a model and an mjData into a table's rows."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._feed_table import STATE, Layout, Table, read_field, shared_checksums


class ModelReader:
    """`buffers`, joined, are the fields of environment `env` as a row holds them."""

    def __init__(self, layout: Layout, model: mujoco.MjModel, env: int) -> None:
        self.model = model
        arrays = {name: read_field(model, name) for name in layout.fields.names or ()}
        self.buffers = _buffers(arrays, layout.fields, env)
        self._scalars = {name: array for name, array in arrays.items() if array.ndim == 0}
        for name, checksum in shared_checksums(model).items():
            if checksum != layout.checksums[name]:
                raise ValueError(
                    f"environment {env} has another {name} than the model that is drawn; all "
                    "environments must have the same bodies, meshes and textures"
                )

    def read_scalars(self) -> None:
        """Python gives no address for a scalar such as stat.extent, so `buffers` has copies."""
        for name, copy in self._scalars.items():
            copy[()] = read_field(self.model, name)


class RowWriter:
    """Writes one environment's rows, while it has this model and this mjData."""

    def __init__(self, table: Table, env: int, reader: ModelReader, data: mujoco.MjData) -> None:
        self.model, self.data = reader.model, data
        self._table, self._env, self._reader = table, env, reader
        layout = table.layout
        start = env * layout.row_bytes
        row = slice(start, start + layout.poses.itemsize + layout.fields.itemsize)
        self._now, self._final = table.now.memory[row], table.final.memory[row]
        self._scratch = mujoco.MjData(self.model)
        self._as_they_are, self._from_qpos = (
            _buffers({n: getattr(source, n) for n in layout.poses.names or ()}, layout.poses, env)
            + reader.buffers
            for source in (data, self._scratch)
        )

    def write_step(self) -> None:
        self._now[:] = b"".join(self._as_they_are)

    def keep_final(self) -> None:
        self._final[:] = self._now

    def write_start(self) -> None:
        # A reset need not run mj_forward after its last edit. Running it here on the task's own
        # mjData would change what the task sees.
        for name in STATE:
            getattr(self._scratch, name)[:] = getattr(self.data, name)
        mujoco.mj_kinematics(self.model, self._scratch)
        self._reader.read_scalars()
        self._now[:] = b"".join(self._from_qpos)
        self._table.starts[self._env] = True


def _buffers(
    arrays: dict[str, NDArray[Any]], columns: np.dtype[np.void], env: int
) -> list[memoryview]:
    for name, array in arrays.items():
        if array.shape != columns[name].shape:
            raise ValueError(
                f"environment {env} has {name} of shape {array.shape}; it must be "
                f"{columns[name].shape}, since one renderer draws models of the same sizes"
            )
    return [array.data for array in arrays.values()]
