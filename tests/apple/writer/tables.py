"""What a run of Instruments holds, before it is written as a bundle or as XML."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .images import Image, Place
from .records import Record

MILLISECOND = 1_000_000


class Process(NamedTuple):
    pid: int
    name: str


class RecordedThread(NamedTuple):
    tid: int
    process: Process
    name: str = ""
    is_main: bool = False


# Innermost first. A plain number is an address that has no symbol.
Stack = Sequence[Place | int]


class Type(NamedTuple):
    in_xml: str
    form: str
    bits: int = 32


# By their names in a bundle, without XR and TypeID. Any other is a number of 64 bits.
TYPES = {
    "SampleTimestamp": Type("sample-time", "time", 64),
    "RecordedEventTimestamp": Type("event-time", "time", 64),
    "StartTime": Type("start-time", "time", 64),
    "Duration": Type("duration", "number", 64),
    "TimeSampleWeight": Type("weight", "number", 64),
    "CycleWeight": Type("cycle-weight", "number", 64),
    "SizeInBytes": Type("size-in-bytes", "number", 64),
    "KDebugArgument": Type("kdebug-arg", "number", 64),
    "KDebugStringID": Type("kdebug-string-id", "number", 64),
    "OSSignpostIdentifier": Type("os-signpost-identifier", "number", 64),
    "CPUCore": Type("core", "number"),
    "Boolean": Type("boolean", "number"),
    "ErrnoValue": Type("errno-value", "number"),
    "KDebugClass": Type("kdebug-class", "number"),
    "KDebugSubclass": Type("kdebug-subclass", "number"),
    "KDebugCode": Type("kdebug-code", "number"),
    "KDebugFunction": Type("kdebug-func", "number"),
    "FramesPerSecond": Type("fps", "fixed point", 64),
    "Percentage": Type("percent", "fixed point", 64),
    "PrototypeString": Type("string", "text"),
    "RawString": Type("raw-string", "text"),
    "ThreadState": Type("thread-state", "text"),
    "ApplicationPeriod": Type("app-period", "text"),
    "SignpostName": Type("signpost-name", "text"),
    "OSLogEvent": Type("event-type", "text"),
    "OSLogSubsystem": Type("subsystem", "text"),
    "OSLogCategory": Type("category", "text"),
    "SystemCallName": Type("syscall", "text"),
    "FilePath": Type("file-path", "text"),
    "DiskIOOperation": Type("disk-io-operation", "text"),
    "DeviceSession": Type("device-session", "text"),
    "ThreadName": Type("thread-name", "thread name", 64),
    "OSLogMetadata": Type("os-log-metadata", "message"),
    "Thread": Type("thread", "thread"),
    "Process": Type("process", "process"),
    "Backtrace": Type("backtrace", "backtrace"),
    "TaggedBacktrace": Type("tagged-backtrace", "tagged backtrace"),
    "CoreProfileCallstack": Type("kperf-bt", "callstack"),
    "TextSymbol": Type("text-symbol", "symbol"),
    "ReturnLocation": Type("return-location", "location", 64),
}
# The columns of Instruments' own tables that say something here, each as MNEMONIC:TYPE.
SCHEMAS = {
    "time-profile": "time:SampleTimestamp thread:Thread process:Process core:CPUCore thread-state:ThreadState "
    "weight:TimeSampleWeight stack:Backtrace",
    "time-sample": "time:SampleTimestamp thread:Thread core-index:CPUCore thread-state:ThreadState "
    "cp-kernel-callstack:CoreProfileCallstack cp-user-callstack:CoreProfileCallstack",
    "thread-info": "time:RecordedEventTimestamp thread:Thread name:ThreadName main-thread:Boolean",
    "life-cycle-period": "start:StartTime duration:Duration process:Process period:ApplicationPeriod",
    "os-signpost": "time:RecordedEventTimestamp thread:Thread event-type:OSLogEvent name:SignpostName "
    "identifier:OSSignpostIdentifier scope:PrototypeString subsystem:OSLogSubsystem category:OSLogCategory "
    "message:OSLogMetadata",
    "os-log": "time:RecordedEventTimestamp thread:Thread message-type:OSLogEvent subsystem:OSLogSubsystem "
    "category:OSLogCategory message:OSLogMetadata",
    "core-animation-fps-estimate": "interval:StartTime period:Duration fps:FramesPerSecond",
    "kdebug": "time:RecordedEventTimestamp thread:Thread core-index:CPUCore class:KDebugClass subclass:KDebugSubclass "
    "code:KDebugCode function:KDebugFunction arg1:KDebugArgument arg2:KDebugArgument arg3:KDebugArgument "
    "arg4:KDebugArgument",
    "kdebug-strings": "time:RecordedEventTimestamp raw-string:RawString raw-string-id:KDebugStringID",
    "syscall": "start:StartTime duration:Duration thread:Thread call:SystemCallName errno:ErrnoValue path:FilePath",
    "thread-state": "start:StartTime duration:Duration thread:Thread state:ThreadState made-runnable-by-thread:Thread",
    "disk-io-routine": "start:StartTime duration:Duration thread:Thread operation:DiskIOOperation bytes:SizeInBytes "
    "path:FilePath",
}


class Column(NamedTuple):
    name: str
    type_name: str

    @property
    def type(self) -> Type:
        return TYPES.get(self.type_name, Type(self.type_name.lower(), "number", 64))


@dataclass
class Table:
    """One store. Its first column is its time. None in a row is no value."""

    name: str
    columns: list[Column]
    rows: list[Sequence[Any]]


def table(name: str, rows: Sequence[Sequence[Any]] = (), columns: str = "") -> Table:
    """`columns` is as in SCHEMAS, which has those of the known tables."""
    return Table(name, [Column(*column.split(":")) for column in (columns or SCHEMAS[name]).split()], list(rows))


def sample(time: int, thread: RecordedThread, stack: Stack | None, state: str = "Running") -> Sequence[Any]:
    """A row of time-profile, worth a millisecond."""
    return (time, thread, thread.process, 0, state, MILLISECOND, stack)


def kdebug_table(records: Sequence[Record], threads: Sequence[RecordedThread]) -> Table:
    by_tid = {thread.tid: thread for thread in threads}
    rows = []
    for time, cpu, tid, debugid, arguments in records:
        parts = (debugid >> 24, debugid >> 16 & 0xFF, debugid >> 2 & 0x3FFF, debugid & 3)
        rows.append((time, by_tid[tid], cpu, *parts, *arguments))
    return table("kdebug", rows)


@dataclass
class Run:
    """Each process has all of `images`. The processes and threads are those in the rows."""

    tables: list[Table]
    images: Sequence[Image] = ()
    number: int = 1
    target: Process | None = None
    duration: int = 0
    model: str = "Synthetic (made-up data)"
    kernel_images: Sequence[Image] = ()

    def values_of(self, form: str) -> list[Any]:
        found: dict[Any, None] = {}
        for each in self.tables:
            for index, column in enumerate(each.columns):
                if column.type.form == form:
                    found |= dict.fromkeys(row[index] for row in each.rows if row[index] is not None)
        return list(found)

    def processes(self) -> list[Process]:
        of_threads = [thread.process for thread in self.values_of("thread")]
        return list(dict.fromkeys([*self.values_of("process"), *of_threads]))


def address_of(frame: Place | int) -> int:
    return frame if isinstance(frame, int) else frame.address


def process_of(row: Sequence[Any]) -> Process | None:
    owners = (value for value in row if isinstance(value, RecordedThread | Process))
    owner = next(owners, None)
    return owner.process if isinstance(owner, RecordedThread) else owner
