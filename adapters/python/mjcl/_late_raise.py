"""Raises an exception from a C callback in the Python code that made the outer call.

MuJoCo's own way is mju_error, which jumps out of the step. That leaves the mjData half updated, and
ends the process if the callback has used MuJoCo too. So the step finishes, and the thread is sent
an asynchronous exception, which Python raises as soon as it runs that thread's code again.
"""

import ctypes
import functools
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

# Called when the exception is about to be raised, which in a thread of C's own is never.
TakeException: TypeAlias = Callable[[], BaseException]


def raising_on_return(prepare: Callable[[Any], TakeException | None]) -> Callable[[Any], None]:
    """A function of one argument that calls `prepare`, and has its exception raised afterwards.

    No Python code may run after the exception is sent, or it would be raised there. So all the work
    is done while ctypes converts the arguments of the call that sends it.
    """

    class ThisThread:
        @staticmethod
        def from_param(_: None) -> ctypes.c_ulong:
            return ctypes.c_ulong(threading.get_ident())

    class PreparedException:
        @staticmethod
        def from_param(argument: object) -> "ctypes.py_object[type]":
            take = prepare(argument)
            return ctypes.py_object(_carrier(take)) if take else ctypes.py_object()

    send: Any = ctypes.pythonapi["PyThreadState_SetAsyncExc"]  # indexing makes a private copy
    send.argtypes = (ThisThread, PreparedException)
    send.restype = None
    return functools.partial(send, None)


def _carrier(take: TakeException) -> type:
    """Only a class can be sent. This one turns into the exception when it is instantiated."""

    def unpack(_carrier: type) -> BaseException:
        if sys.version_info < (3, 12):  # where one that is returned loses its traceback
            raise take()
        return take()

    return type("Carrier", (BaseException,), {"__new__": unpack})
