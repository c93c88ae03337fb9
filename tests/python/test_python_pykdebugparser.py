"""The modules of pykdebugparser 1.10 that pymobiledevice3 imports, and the parser's objects."""

import io
import json
import random
import re
from datetime import UTC, datetime
from uuid import UUID

import pytest

import support
from apple.support import THREADS, save, trace_of
from apple.writer import Recorder, chunk, logs_chunks, v2, v3
from support import CORPUS, needs_corpus
from tickscope.pykdebugparser.callstacks_parser import Callstack, Frame
from tickscope.pykdebugparser.highlight import highlight
from tickscope.pykdebugparser.kd_buf_parser import RAW_VERSION2_BYTES
from tickscope.pykdebugparser.line_filter import MATCH_HELP, LineFilter, emphasize
from tickscope.pykdebugparser.os_log_event import OsLogType
from tickscope.pykdebugparser.pykdebugparser import PyKdebugParser
from tickscope.pykdebugparser.selection import GROUP_HELP, GROUPS, captured_events, parse_live_selection
from tickscope.pykdebugparser.trace_codes import (
    SYSCALL_GROUPS,
    default_trace_codes,
    event_eventids,
    from_trace_codes_file,
    group_mach_traps,
    parsed_events,
    syscall_eventids,
    syscall_names,
)

cli = support.tickscope
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
IMAGE = bytes(range(16))


def story():
    recorder = Recorder().call(5, paths=["/etc/hosts"], result=3).on(701).call(6, 9, errno=9).trap(10, 1, 2)
    recorder.emit(0x29000044, 1).disk_request(0xB0, 155).disk_done(0xB0)
    return recorder.map_image(IMAGE, 0x4000).sample(71, [0x4010, 0x20, 0x30])


def stream():
    return io.BytesIO(v2(story().records, THREADS))


def parser_with(**attributes):
    parser = PyKdebugParser()
    for name, value in {"color": False, **attributes}.items():
        setattr(parser, name, value)
    return parser


def test_traces_are_objects():
    parser = parser_with(filter_class=[4])
    opened, closed = parser.traces(stream())
    assert str(opened) == 'open("/etc/hosts", O_RDONLY), fd: 3' and stream().read(4) == RAW_VERSION2_BYTES
    assert [(record.func_qualifier, record.tid, record.values[0]) for record in closed.ktraces] == [
        (1, 701, 9),
        (2, 701, 9),
    ]
    assert (dict(parser.threads_pids), parser.pids_names[71]) == ({700: 70, 701: 71}, "other")
    assert parser.trace_dict(closed) == list(parser.dict_traces(stream()))[1]
    assert [str(trace)[:8] for trace in parser_with(all=True, filter_class=[3]).traces(stream())][1] == "P_WrData"


def test_dicts():
    clock = {"numer": 125, "denom": 3, "mach_absolute_time": 1000, "usecs_since_epoch": 10**6, "timezone": UTC}
    [found] = parser_with(line_filter=LineFilter(["demo(70)", "open"]), **clock).dict_traces(stream())
    assert json.loads(json.dumps(found)) == {
        "timestamp": 1000,
        "time": "1970-01-01T00:00:01+00:00",
        "tid": 700,
        "pid": 70,
        "process": "demo",
        "event": "BSC_open",
        "fields": {"arguments": [0, 0, 0, 0], "results": [0, 3, 0, 0]},
        "text": 'open("/etc/hosts", O_RDONLY), fd: 3',
    }


def test_callstacks_are_objects():
    [found] = PyKdebugParser().callstacks(stream())
    assert isinstance(found, Callstack) and found.tid == 701
    assert found.frames[:2] == [Frame(0x4010, UUID(bytes=IMAGE), 0x10), Frame(0x20, None, None)]


def test_logs_are_objects_with_the_texts_of_their_own_file():
    outer = logs_chunks([{"cm": "outer", "p": "demo", "pid": 70, "tid": 700, "mct": 1024, "lt": 16, "b": IMAGE}])
    inner = v3(logs_chunks([{"cm": "inner", "tid": 701, "mct": 2000, "bt": [{"iu": IMAGE, "io": 4}]}]))
    data = v3(chunk(0x5203, inner), outer)
    nested, own = PyKdebugParser().os_log_events(io.BytesIO(data))
    assert (nested.composed_message, nested.backtrace) == ("inner", [{"image_uuid": IMAGE, "image_offset": 4}])
    assert (own.composed_message, own.process, own.log_type, own.boot_uuid) == ("outer", "demo", OsLogType.ERROR, IMAGE)
    assert own.unix_date == datetime(2025, 7, 24, 9, 40, 0, 250001, UTC) and own.unix_timezone["minutes_west"] == -120
    for attributes in ({"filter_process": "70"}, {"filter_process": "demo"}, {"filter_tid": 700}):
        assert list(parser_with(**attributes).os_log_events(io.BytesIO(data))) == [own]
    assert list(PyKdebugParser().os_log_events(stream())) == []


@pytest.mark.parametrize("name", ["filter_proces", "threads_pids", "dyld_addresses"])
def test_an_attribute_without_effect_is_refused(name):
    with pytest.raises(AttributeError):
        setattr(PyKdebugParser(), name, {})


@pytest.mark.parametrize("group", GROUPS)
def test_a_group_is_that_of_the_command_line(group, tmp_path):
    selection = parse_live_selection(groups=[group], syscalls=["close"], dyld=True)
    flags = [f"--{group}", "-s", "close", "--dyld"]
    assert captured_events(selection) == cli("kdebug", "events", *flags).out.splitlines()
    parser = parser_with(filter_class=selection.classes, filter_eventid=selection.eventids)
    wanted = cli("kdebug", "traces", save(tmp_path, trace_of(story())), *flags).out.splitlines()
    assert list(parser.formatted_traces(stream())) == wanted and len(wanted) >= 3 and GROUP_HELP[group]


def test_selections():
    selection = parse_live_selection(bsc=True, subclass_filters=[0x140], events=["MACH_SCHED"], groups=["mem"])
    assert (selection.classes, selection.subclasses) == ([], [0x140, 0x40C])
    assert (
        selection.event_ids == {0x1400000} | event_eventids(group_mach_traps("mem")) and len(selection.event_ids) == 6
    )
    assert (
        captured_events(parse_live_selection()) == []
        and SYSCALL_GROUPS["mach"] == ()
        and "mmap" in SYSCALL_GROUPS["mem"]
    )
    for kind in ("syscalls", "events", "groups"):
        with pytest.raises(ValueError, match=r"unknown \w+: nosuch"):
            parse_live_selection(**{kind: ["nosuch"]})
    assert [record.eventid for record in parser_with(filter_eventid={0x29000044}).kevents(stream())] == [0x29000044]


def test_trace_codes(tmp_path):
    assert default_trace_codes()[0x40C0014] == "BSC_open"
    assert "BSC_open" in parsed_events() and "XPC_connection_send_message" not in parsed_events()
    assert syscall_eventids(["open"]) == {0x40C0014, 0x40C0638, 0x40C0360}
    text = "\ufeff0x4\tBSC_a  #Params: x\r\n\r\n0X8 BSC_a_nocancel\r\nc BSC_b_nocancel\n0x10 BSC_#4\n"
    codes = from_trace_codes_file(save(tmp_path, text.encode(), "trace.codes"))
    assert list(codes) == [4, 8, 12, 16] and syscall_names(codes) == ["a", "b_nocancel"]
    assert syscall_eventids(["a"], codes) == {4, 8}


@pytest.mark.parametrize(
    "options",
    [
        {"match": ["o", "demo"]},
        {"invert_match": ["demo", "PERF"]},
        {"match_insensitive": ["perf_"], "invert_match_insensitive": ["udata"]},
        {"regex": [r"fd: \d"], "insensitive_regex": ["^[0-9]+ OTHER.*errno"]},
    ],
)
def test_a_line_filter_is_that_of_the_command_line(options, tmp_path):
    flags = [
        word for name, texts in options.items() for text in texts for word in ("--" + name.replace("_", "-"), text)
    ]
    wanted = cli("kdebug", "traces", save(tmp_path, trace_of(story())), *flags).out.splitlines()
    parser = parser_with(line_filter=LineFilter(**options))
    assert list(parser.formatted_traces(stream())) == wanted != [] and set(options) <= set(MATCH_HELP)
    parser.color = True
    assert [COLOUR.sub("", line) for line in parser.formatted_traces(stream())] == wanted


def test_what_was_found_is_marked():
    assert not LineFilter() and LineFilter(regex=["x*"], match=["b"]).spans("abxxb") == [(1, 2), (2, 4), (4, 5)]
    assert LineFilter(["a"]).kept_spans("b") is None
    *_, line = parser_with(color=True, line_filter=LineFilter(["etc"])).formatted_traces(stream())
    assert '\x1b[32m"/\x1b[1;4metc\x1b[0m\x1b[32m/hosts"' in line


@pytest.mark.parametrize("seed", range(3))
def test_exactly_the_spans_are_marked(seed):
    chance = random.Random(seed)
    for _ in range(200):
        plain = "".join(chance.choices('aB_ "(7', k=30))
        spans = [tuple(sorted(chance.sample(range(31), 2))) for _ in range(chance.randrange(3))]
        marked = emphasize(highlight(plain), spans)
        hidden = re.sub(r"\x1b\[1;4m([^\x1b]*)", lambda run: "#" * len(run[1]), marked)
        wanted = ["#" if any(start <= at < end for start, end in spans) else plain[at] for at in range(30)]
        assert (COLOUR.sub("", marked), COLOUR.sub("", hidden)) == (plain, "".join(wanted))


@needs_corpus
def test_real_logs():
    path = CORPUS / "kdebug/real-pykdebugparser-tests/trace.ktrace"
    first, second = PyKdebugParser().os_log_events(io.BytesIO(path.read_bytes()))
    lines = cli("kdebug", "logs", path).out.splitlines()
    assert lines[0].endswith(first.composed_message) and first.process in lines[0] and first.log_type == OsLogType.INFO
    assert (second.activity_identifier, second.backtrace[0]["image_offset"]) == (442, 1264156)
