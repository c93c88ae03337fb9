"""Event names, their ids and their groups. The tables are the library's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from .. import _native
from .._arguments import Numbers, packed_numbers

__all__ = [
    "EVENT_GROUP_PREFIXES",
    "SYSCALL_GROUPS",
    "default_trace_codes",
    "event_eventids",
    "from_trace_codes_file",
    "from_trace_codes_text",
    "group_events",
    "group_mach_traps",
    "parsed_events",
    "syscall_eventids",
    "syscall_names",
]

_CODE_LINE = re.compile(r"^[ \t]*((?:0x)?[0-9a-f]+)[ \t]+(\S+)", re.IGNORECASE | re.MULTILINE)
_CALL, _TRAP, _NO_CANCEL = "BSC_", "MSC_", "_nocancel"


def _events_of(
    group: str | None = None, classes: Numbers = None, subclasses: Numbers = None, event_ids: Numbers = None
) -> dict[int, str]:
    """As `tickscope kdebug events` lists them."""
    filters = {"classes": classes, "subclasses": subclasses, "event_ids": event_ids}
    packed = [packed_numbers(name, numbers) for name, numbers in filters.items()]
    return dict(_native.kdebug_list_events(group, *packed))


_listed = cache(_events_of)


def _members(group: str, prefix: str) -> tuple[str, ...]:
    return tuple(sorted({name for name in _listed(group).values() if name.startswith(prefix)}))


def from_trace_codes_text(codes_text: str) -> dict[int, str]:
    """Takes a hex id and a name from each line that has them."""
    return {int(number, 16): name for number, name in _CODE_LINE.findall(codes_text)}


def from_trace_codes_file(path: str | Path) -> dict[int, str]:
    return from_trace_codes_text(Path(path).read_text(encoding="utf-8-sig"))


def default_trace_codes() -> dict[int, str]:
    return dict(_listed())


def _ids_of(kind: str, spellings: Mapping[str, set[str]], trace_codes: Mapping[int, str] | None) -> set[int]:
    codes = _listed() if trace_codes is None else trace_codes
    known = set(codes.values())
    if unknown := [name for name, events in spellings.items() if known.isdisjoint(events)]:
        raise ValueError(f"unknown {kind}: {', '.join(unknown)}")
    wanted = {event for events in spellings.values() for event in events}
    return {event_id for event_id, event in codes.items() if event in wanted}


def event_eventids(names: Iterable[str], trace_codes: Mapping[int, str] | None = None) -> set[int]:
    """Raises ValueError for an unknown name."""
    return _ids_of("events", {name: {name} for name in names}, trace_codes)


def syscall_eventids(names: Iterable[str], trace_codes: Mapping[int, str] | None = None) -> set[int]:
    """The ids of BSD calls such as "open", with their variants. Raises ValueError for an unknown name."""
    forms = [(start, end) for start in (_CALL, _CALL + "sys_") for end in ("", _NO_CANCEL, "_dprotected_np")]
    return _ids_of("syscalls", {name: {start + name + end for start, end in forms} for name in names}, trace_codes)


def syscall_names(trace_codes: Mapping[int, str] | None = None) -> list[str]:
    """What syscall_eventids() takes, without the variants that a shorter name includes."""
    events = (_listed() if trace_codes is None else trace_codes).values()
    calls = {event.removeprefix(_CALL) for event in events if event.startswith(_CALL) and "#" not in event}
    return sorted(calls - {call + _NO_CANCEL for call in calls})


def parsed_events() -> frozenset[str]:
    """The names of the events that are decoded without being chosen by id."""
    return frozenset(_events_of(classes=range(256)).values())


def group_mach_traps(group: str) -> tuple[str, ...]:
    return _members(group, _TRAP) if group in SYSCALL_GROUPS else ()


def group_events(group: str) -> tuple[str, ...]:
    """Takes a key of EVENT_GROUP_PREFIXES."""
    return _members(group, EVENT_GROUP_PREFIXES[group])


SYSCALL_GROUPS: Mapping[str, tuple[str, ...]] = {
    group: tuple(syscall_names(_listed(group)))
    for group in ("fs", "net", "proc", "io", "mem", "signal", "cred", "sync", "mach")
}
EVENT_GROUP_PREFIXES: Mapping[str, str] = {"xpc": "XPC_", "dispatch": "DISPATCH_", "runloop": "CFRL_"}
