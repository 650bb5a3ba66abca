"""A render that has been submitted."""

from mjcl._frames import Frames
from mjcl._library import CData, DeviceError, call, lib


class Pending:
    """What `BatchRenderer.submit` returns, for `BatchRenderer.wait`."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._failure: Exception | None = None

    def _finish(self, core: CData) -> None:
        try:
            call(lib.mjcl_wait, core)
        except (ValueError, DeviceError, MemoryError, OSError) as failure:
            self._failure = failure
        except KeyboardInterrupt:
            self._failure = RuntimeError(
                "the wait for this render was interrupted; submit it again"
            )
            raise

    def _result(self) -> Frames:
        if self._failure is not None:
            raise self._failure
        return self._frames
