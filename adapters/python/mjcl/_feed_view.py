"""A renderer that draws a table's rows, each with its own model's fields."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._batch_renderer import BatchRenderer
from mjcl._feed_table import POSES, STATE, Rows, Table, read_field
from mjcl._frames import Frames

_WRAPS = (int(mujoco.mjtWrap.mjWRAP_SPHERE), int(mujoco.mjtWrap.mjWRAP_CYLINDER))


class View:
    def __init__(self, model: mujoco.MjModel, table: Table, **options: Any) -> None:
        self.renderer = BatchRenderer(model, **options)
        # Poses do not say how a tendon wraps.
        wraps = np.isin(model.wrap_type, _WRAPS).any()
        self._inputs = POSES if table.has_poses and not wraps else STATE
        columns = table.layout.fields
        self._names = np.array(columns.names)
        self._first_bytes = [columns.fields[name][1] for name in self._names]  # type: ignore[index]
        self._shown = Table(table.layout, table.count).now
        for name in self._names:
            self._shown.fields[name] = read_field(model, name)

    def render(self, rows: Rows, envs: NDArray[np.int64] | None) -> Frames:
        self._follow(rows, envs)
        inputs = {name: rows.poses[name] for name in self._inputs}
        return self.renderer.render(None, **inputs, envs=envs, out=None, readback=True)

    def _follow(self, rows: Rows, envs: NDArray[np.int64] | None) -> None:
        """Sets the fields that differ from those of the last render, and no others."""
        chosen = slice(None) if envs is None else envs
        new, old = rows.field_bytes, self._shown.field_bytes
        differs = (new[chosen].view(np.uint64) != old[chosen].view(np.uint64)).any(axis=1)
        if not differs.any():
            return
        changed = np.flatnonzero(differs) if envs is None else envs[differs]
        changed_bytes = (new[changed] != old[changed]).any(axis=0)
        names = self._names[np.logical_or.reduceat(changed_bytes, self._first_bytes)]
        fields = {name.replace(".", "_"): rows.fields[name][changed] for name in names.tolist()}
        self.renderer.set_models(fields, envs=changed)
        old[changed] = new[changed]
