"""Reads Perfetto's track events as its trace processor does, and refuses what that would drop or nest wrongly."""

import struct
from collections import defaultdict
from dataclasses import dataclass, field

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CHILDREN_BY_RANK, PROCESSES_BY_RANK = 3, 1
ORDERING_GROUPS = ("Tracks", "System")


def varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def message(data):
    """The values of each field number."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        if tag & 7 == 0:
            value, at = varint(data, at)
        else:
            size, at = (8, at) if tag & 7 == 1 else varint(data, at)
            assert tag & 7 in (1, 2) and at + size <= len(data)
            value, at = data[at : at + size], at + size
        fields[tag >> 3].append(value)
    return fields


def one(fields, number, otherwise=None):
    (value,) = fields.get(number, [otherwise])
    return value


def text(fields, number):
    value = one(fields, number)
    return value if value is None else value.decode()


@dataclass
class Track:
    holder: "Track | None"  # its parent in the file
    name: str | None
    pid: int | None
    unit: str | None
    rank: int
    ranks_children: bool
    label: str | None = None

    @property
    def is_ordering_group(self):
        return not self.pid and self.name in ORDERING_GROUPS

    @property
    def parent(self):
        """Passes over the groups that only keep the order."""
        return self.holder.holder if self.holder and self.holder.is_ordering_group else self.holder

    @property
    def path(self):
        return (*(self.parent.path if self.parent else ()), self.name)


@dataclass
class Slice:
    track: Track
    time: int
    name: str
    category: str
    arguments: dict
    source: tuple | None
    duration: int = 0


@dataclass
class Trace:
    tracks: dict = field(default_factory=dict)
    slices: list = field(default_factory=list)
    samples: list = field(default_factory=list)
    flows: list = field(default_factory=list)
    ranks_processes: bool = False

    def of(self, *categories):
        return [item for item in self.slices if item.category in categories]

    def counter(self, *path_end):
        return [(time, value) for track, time, value in self.samples if track.path[-len(path_end) :] == path_end]

    @property
    def tops(self):
        return [track.name for track in self.tracks.values() if not track.parent and not track.is_ordering_group]

    def shown(self, *path):
        """The names below a path, in the order of Perfetto's page, as the source of version 58 works it out."""
        tracks = [track for track in self.tracks.values() if holder_names(track) == path]
        if not path:
            # Unless processes are ranked, the busiest comes first. For ties, this goes on to the name.
            assert self.ranks_processes or sum(bool(track.pid) for track in tracks) < 2
            tracks.sort(key=lambda track: (bool(track.pid), track.rank if track.pid else 0, track.name))
        elif all(track.holder.ranks_children and not track.holder.pid for track in tracks):
            tracks.sort(key=lambda track: track.rank)
        else:
            tracks.sort(key=lambda track: track.name)
        return list(dict.fromkeys(track.name for track in tracks))


def holder_names(track):
    return (*holder_names(track.holder), track.holder.name) if track.holder else ()


def add_track(trace, descriptor):
    if one(descriptor, 1) == 0:
        trace.ranks_processes = one(descriptor, 19) == PROCESSES_BY_RANK
        return
    process, counter = message(one(descriptor, 3, b"")), message(one(descriptor, 8, b""))
    parent = trace.tracks[one(descriptor, 5)] if 5 in descriptor else None
    name, rank = text(descriptor, 2) or text(process, 6), one(descriptor, 12, 0)
    assert rank < 2**31, "a rank has 32 bits and a sign"
    track = Track(parent, name, one(process, 1), text(counter, 6), rank, one(descriptor, 11) == CHILDREN_BY_RANK)
    known = trace.tracks.setdefault(one(descriptor, 1), track)
    assert known is track or (known.name is None and known.pid == track.pid), "only a process is named later, once"
    known.name, known.label = track.name, text(process, 8)


def make_slice(track, time, event, interned):
    arguments = {}
    for argument in map(message, event[4]):
        arguments[text(interned[3, one(argument, 1)], 2)] = one(argument, 4) if 4 in argument else text(argument, 6)
    name = text(event, 23) if 23 in event else text(interned[2, one(event, 10)], 2)
    source = interned[4, one(event, 34)] if 34 in event else None
    place = source and (text(source, 2), one(source, 4, 0))
    return Slice(track, time, name, text(interned[1, one(event, 3)], 2), arguments, place)


def flow_ids(event, number, old_number):
    ids = [int.from_bytes(value, "little") for value in event[number]]
    assert ids == event[old_number]
    return ids


def read_perfetto(data):
    trace, interned, events = Trace(), {}, []
    packets = [message(packet) for packet in message(data)[1]]
    assert one(packets[0], 13) & 1 and {one(packet, 10) for packet in packets} == {1}
    for packet in packets:
        for kind, entries in message(one(packet, 12, b"")).items():
            interned |= {(kind, one(entry, 1)): entry for entry in map(message, entries)}
        if 60 in packet:
            add_track(trace, message(one(packet, 60)))
        if 11 in packet:
            event = message(one(packet, 11))
            track, time = trace.tracks[one(event, 11)], one(packet, 8)
            item = make_slice(track, time, event, interned) if one(event, 9) in (BEGIN, INSTANT) else None
            assert time < 2**63 and (not item or one(packet, 13) & 2)
            events.append((time, track, event, item))
    running, flows = {}, {}
    for time, track, event, item in sorted(events, key=lambda entry: entry[0]):
        assert (one(event, 9) == COUNTER) == (track.unit is not None)
        if one(event, 9) == COUNTER:
            value = one(event, 30) if 30 in event else struct.unpack("<d", one(event, 44))[0]
            trace.samples.append((track, time, value))
        elif one(event, 9) == END:
            begun = running.pop(id(track))
            begun.duration = time - begun.time
        else:
            assert id(track) not in running, f"{item} overlaps {running[id(track)]}"
            if one(event, 9) == BEGIN:
                running[id(track)] = item
            trace.slices.append(item)
            trace.flows += [(flows.pop(number), item) for number in flow_ids(event, 48, 42)]
            flows |= dict.fromkeys(flow_ids(event, 47, 36), item)
    assert not running and all(track.name for track in trace.tracks.values())
    return trace
