"""From the flags of `parse-live` to the filters of a PyKdebugParser."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .trace_codes import (
    EVENT_GROUP_PREFIXES,
    SYSCALL_GROUPS,
    _events_of,
    event_eventids,
    group_events,
    group_mach_traps,
    syscall_eventids,
)

__all__ = ["BSC_SUBCLASS", "DBG_DYLD", "GROUPS", "GROUP_HELP", "Selection", "captured_events", "parse_live_selection"]

BSC_SUBCLASS, DBG_DYLD = 0x040C, 0x1F
GROUPS = (*SYSCALL_GROUPS, *EVENT_GROUP_PREFIXES)
GROUP_HELP: Mapping[str, str] = {
    "fs": "Calls that are given a path.",
    "net": "Calls for sockets.",
    "proc": "Calls that start, stop and wait for processes.",
    "io": "Calls that are given a file descriptor.",
    "mem": "Calls that map and protect memory.",
    "signal": "Calls for signals.",
    "cred": "Calls for identities, signatures and access to tasks.",
    "sync": "Calls that wait and wake.",
    "mach": "Mach system calls.",
    "xpc": "XPC's events; only few of them are known.",
    "dispatch": "libdispatch's events.",
    "runloop": "The events of run loops; only few of them are known.",
}


@dataclass
class Selection:
    classes: list[int]
    subclasses: list[int]
    syscall_ids: set[int]
    event_ids: set[int]

    @property
    def eventids(self) -> set[int]:
        """For `filter_eventid`."""
        return self.syscall_ids | self.event_ids


def parse_live_selection(
    *,
    bsc: bool = False,
    class_filters: Iterable[int] = (),
    subclass_filters: Iterable[int] = (),
    syscalls: Iterable[str] = (),
    events: Iterable[str] = (),
    groups: Iterable[str] = (),
    dyld: bool = False,
) -> Selection:
    """All that is given adds up. Raises ValueError for an unknown name."""
    selection = Selection(
        list(class_filters), list(subclass_filters), syscall_eventids(syscalls), event_eventids(events)
    )
    if dyld:
        selection.classes.append(DBG_DYLD)
    if bsc:
        selection.subclasses.append(BSC_SUBCLASS)
    for group in groups:
        if group in SYSCALL_GROUPS:
            selection.syscall_ids |= syscall_eventids(SYSCALL_GROUPS[group])
            selection.event_ids |= event_eventids(group_mach_traps(group))
        elif group in EVENT_GROUP_PREFIXES:
            selection.event_ids |= event_eventids(group_events(group))
        else:
            raise ValueError(f"unknown group: {group}")
    return selection


def captured_events(selection: Selection) -> list[str]:
    """The sorted names of the events that a parser with these filters prints."""
    classes, subclasses, event_ids = selection.classes, selection.subclasses, selection.eventids
    if not (classes or subclasses or event_ids):
        return []
    return sorted(set(_events_of(classes=classes, subclasses=subclasses, event_ids=event_ids).values()))
