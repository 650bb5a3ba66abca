"""Binds the render callback."""

import itertools
import threading
from collections.abc import Callable
from types import TracebackType

import mujoco

from mjcl._late_raise import raising_on_return
from mjcl._library import CData, call, ffi, lib
from mjcl._plugin import plugin_library

# By the number that C knows them by. This keeps an attachment alive until it ends.
_attachments: dict[int, "Attachment"] = {}
_numbers = itertools.count(1)


class Attachment:
    """An mjcl_callback, which calls `on_states` with each period's mjcl_mujoco_states."""

    def __init__(
        self,
        renderer: CData,
        datas: list[mujoco.MjData],
        on_states: Callable[[CData], None],
        every: int,
        max_lead: int,
    ) -> None:
        self._memory: object = (renderer, datas)
        self._on_states = on_states
        self._number = next(_numbers)
        self._failure: BaseException | None = None  # until it has been raised
        self._delivering_thread: int | None = None
        self._ends_after_delivery = False
        desc = {
            "every": every,
            "max_lead": max_lead,
            "context": ffi.cast("void*", self._number),
            "on_states": _ON_STATES,
            "on_failure": _ON_FAILURE,
        }
        created = ffi.new("mjcl_callback**")
        call(
            plugin_library().mjcl_callback_attach,
            renderer,
            ffi.cast("struct mjModel_*", datas[0].model._address if datas else 0),
            [ffi.cast("struct mjData_*", data._address) for data in datas],
            len(datas),
            ffi.new("mjcl_callback_desc*", desc),
            created,
        )
        self._owned = [created[0]]  # of several threads that detach, only one can pop it
        _attachments[self._number] = self

    @property
    def is_running(self) -> bool:
        return bool(self._owned)

    def detach(self) -> None:
        """Ends it, and raises a failure that no mj_step has raised."""
        if self._delivering_thread == threading.get_ident():
            # The function may yet raise, and only a callback that is attached can report that.
            self._ends_after_delivery = True
            return
        self._end()
        failure, self._failure = self._failure, None
        if failure is not None:
            raise failure

    def _deliver(self, states: CData) -> None:
        self._delivering_thread = threading.get_ident()
        try:
            self._on_states(states)
        finally:
            self._delivering_thread = None
        if self._ends_after_delivery:
            self._end()

    def _end(self) -> None:
        try:
            pointer = self._owned.pop()
        except IndexError:
            return
        try:
            call(plugin_library().mjcl_callback_detach, pointer)
        except (ValueError, MemoryError) as error:
            if self._failure is None:
                self._failure = error
        finally:
            del _attachments[self._number], self._memory, self._on_states

    def _end_with_failure(self) -> Callable[[], BaseException] | None:
        self._end()
        failure = self._failure
        if failure is None:
            return None  # another thread is detaching, and raises it

        def take_failure() -> BaseException:
            self._failure = None
            return failure

        return take_failure


def _attachment(context: CData) -> Attachment:
    return _attachments[int(ffi.cast("uintptr_t", context))]


def _on_states(context: CData, states: CData, _error: CData) -> int:
    _attachment(context)._deliver(states)
    return int(lib.MJCL_OK)


def _keep_exception(_kind: type, exception: BaseException, traceback: TracebackType) -> None:
    """A `try` in _on_states would miss Ctrl-C, which is raised before its first line."""
    context = traceback.tb_frame.f_locals["context"]
    _attachment(context)._failure = exception.with_traceback(traceback)


_FIELDS = dict(ffi.typeof("mjcl_callback_desc").fields)
_ON_STATES = ffi.callback(
    _FIELDS["on_states"].type, _on_states, error=lib.MJCL_ERROR_ARGUMENT, onerror=_keep_exception
)
_ON_FAILURE = ffi.callback(
    _FIELDS["on_failure"].type,
    raising_on_return(lambda context: _attachment(context)._end_with_failure()),
)
