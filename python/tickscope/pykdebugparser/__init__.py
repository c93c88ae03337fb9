"""pykdebugparser's modules, for programs such as pymobiledevice3. docs/python.md says what differs."""

from .kd_buf_parser import RAW_VERSION2_BYTES, RAW_VERSION3_BYTES
from .kevent import Kevent
from .pykdebugparser import PyKdebugParser

__all__ = ["RAW_VERSION2_BYTES", "RAW_VERSION3_BYTES", "Kevent", "PyKdebugParser"]
