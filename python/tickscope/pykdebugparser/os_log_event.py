"""What PyKdebugParser.os_log_events() gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any

from ..kdebug import _date

__all__ = ["OsLogEvent", "OsLogType"]


class OsLogType(Enum):
    DEFAULT = 0
    INFO = 1
    DEBUG = 2
    ERROR = 16
    FAULT = 17


@dataclass
class OsLogEvent:
    """A message. What the trace does not give is empty or zero."""

    composed_message: str = ""
    type_: int = 0
    size: int = 0
    thread_identifier: int = 0
    continuous_nanoseconds_since_boot: int = 0
    mach_continuous_timestamp: int = 0
    boot_uuid: bytes = b""
    process_image_uuid: bytes = b""
    unix_date: datetime | None = None
    unix_timezone: dict[str, int] = field(default_factory=dict)
    process_image_path: str = ""
    process: str = ""
    sender_image_path: str = ""
    sender: str = ""
    sender_image_offset: int = 0
    sender_image_uuid: bytes = b""
    log_type: OsLogType | None = None
    time_to_live: int = 0
    process_identifier: int = 0
    subsystem: str = ""
    category: str = ""
    format_string: str = ""
    activity_identifier: int = 0
    parent_activity_identifier: int = 0
    creator_activity_identifier: int = 0
    creator_process_unique_identifier: int = 0
    signpost_identifier: int = 0
    signpost_name: str = ""
    signpost_type: int = 0
    signpost_scope: int = 0
    loss_start_mach_continuous_timestamp: int = 0
    loss_end_mach_continuous_timestamp: int = 0
    backtrace: list[dict[str, Any]] = field(default_factory=list)


# Each maps a field to its key in the trace.
_TEXTS = {
    "composed_message": "cm",
    "process_image_path": "pip",
    "process": "p",
    "sender_image_path": "sip",
    "sender": "send",
    "subsystem": "sub",
    "category": "cat",
    "format_string": "f",
    "signpost_name": "sn",
}
_UUIDS = {"boot_uuid": "b", "process_image_uuid": "piu", "sender_image_uuid": "siu"}
_NUMBERS = {
    "type_": "t",
    "size": "s",
    "thread_identifier": "tid",
    "continuous_nanoseconds_since_boot": "ns",
    "mach_continuous_timestamp": "mct",
    "sender_image_offset": "sio",
    "time_to_live": "ttl",
    "process_identifier": "pid",
    "activity_identifier": "aid",
    "parent_activity_identifier": "paid",
    "creator_activity_identifier": "cai",
    "creator_process_unique_identifier": "cpui",
    "signpost_identifier": "si",
    "signpost_type": "st",
    "signpost_scope": "ss",
    "loss_start_mach_continuous_timestamp": "lsmct",
    "loss_end_mach_continuous_timestamp": "lemct",
}
_LEVELS = {level.value: level for level in OsLogType}
_FILE_HEADER, _EVENTS, _STRINGS = "0x55aa0300", "0x8011", "0x8012"


def _event(raw: Mapping[str, Any], texts: Mapping[int, str]) -> OsLogEvent:
    fields: dict[str, Any] = {name: raw[key] for name, key in _NUMBERS.items() if key in raw}
    fields |= {name: texts.get(raw[key], "") for name, key in _TEXTS.items() if key in raw}
    fields |= {name: bytes.fromhex(raw[key]) for name, key in _UUIDS.items() if key in raw}
    event = OsLogEvent(**fields, log_type=_LEVELS.get(raw.get("lt", -1)))
    if date := raw.get("ud"):
        event.unix_date = _date(date["sec"] * 10**6 + date["usec"])
    if zone := raw.get("utz"):
        event.unix_timezone = {"minutes_west": zone["mw"], "dst_time": zone["dt"]}
    for frame in raw.get("bt", ()):
        event.backtrace.append({"image_uuid": bytes.fromhex(frame["iu"]), "image_offset": frame["io"]})
    return event


def _events_in(chunks: Iterable[Mapping[str, Any]]) -> Iterator[OsLogEvent]:
    """Takes the JSON of `kdebug chunks`. Each nested file numbers its own texts, which may follow its events."""
    open_files: list[tuple[int, dict[int, str]]] = []
    found: list[tuple[Mapping[str, Any], dict[int, str]]] = []
    for chunk in chunks:
        while len(open_files) > 1 and open_files[-1][0] > chunk["depth"]:
            open_files.pop()
        content = chunk.get("content") or {}
        if chunk["tag"] == _FILE_HEADER:
            open_files.append((chunk["depth"], {}))
        elif chunk["tag"] == _STRINGS:
            open_files[-1][1].update((number, text) for text, number in content.get("StringIndex", {}).items())
        elif chunk["tag"] == _EVENTS:
            found += [(raw, open_files[-1][1]) for raw in content.get("Events", ())]
    return (_event(raw, texts) for raw, texts in found)
