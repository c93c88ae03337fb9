"""tickscope.kdebug, and the class that stands in for pykdebugparser's."""

import gzip
import io
import os
import re
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta, timezone
from itertools import islice
from types import SimpleNamespace
from uuid import UUID

import pytest

import support
import tickscope
from apple.support import THREADS, save, trace_of
from apple.writer import Recorder, v2
from support import CORPUS, REPOSITORY, needs_corpus
from tickscope import kdebug
from tickscope.pykdebugparser import RAW_VERSION2_BYTES, Kevent, PyKdebugParser

cli = support.tickscope
READ, OPEN, CLOSE = 3, 5, 6
IMAGE = bytes(range(16))
LINK_REGISTER = 0x4444


def calls():
    return Recorder().call(OPEN, paths=["/etc/hosts"], result=3).on(701).call(CLOSE, 9, errno=9).on(5).trap(26)


class Device:
    """As pymobiledevice3's stream: read(size) waits for all of `size`. Here a wait that would never end fails."""

    def __init__(self, data):
        self.arrived = io.BytesIO(data)

    def read(self, size):
        piece = self.arrived.read(size)
        if len(piece) < size:
            raise TimeoutError("the device has sent no more")
        return piece


def test_records_and_events(tmp_path):
    recorder = calls()
    path = save(tmp_path, recorder)
    wanted = [(time, *arguments, tid, debugid, cpu) for time, cpu, tid, debugid, arguments in recorder.records]
    assert list(kdebug.open(path).records()) == wanted
    opened, closed = kdebug.open(path, classes=4).events()
    assert opened[:5] == (1000, 700, 70, "demo", 'open("/etc/hosts", O_RDONLY), fd: 3')
    assert (closed.first.arg1, closed.last.arg1, closed.last.timestamp, closed.frames) == (9, 9, 1012, None)
    assert list(kdebug.open(path).events())[-1][2:4] == (-1, None)


@pytest.mark.parametrize(
    ("options", "times"),
    [
        ({"tid": 701}, [1009]),
        ({"tid": 0}, []),
        ({"process": 70, "subclasses": [0x040C]}, [1000]),
        ({"process": "other"}, [1009]),
        ({"start": 1001, "end": "0.6us"}, [1003, 1009]),
    ],
)
def test_filters(options, times):
    assert [event.timestamp for event in kdebug.open(io.BytesIO(trace_of(calls())), **options).events()] == times


def test_stacks_unfinished_calls_and_the_clock(tmp_path):
    recorder = Recorder().map_image(IMAGE, 0x4000).sample(70, [0x4010, 0x20, LINK_REGISTER], [0xFFFF0]).enter(READ, 1)
    start = datetime(2025, 7, 24, 11, 40, tzinfo=timezone(timedelta(hours=2)))
    codes = save(tmp_path, b"0x2f000004 MINE\n", "trace.codes")
    with kdebug.open(io.BytesIO(v2(recorder.records, THREADS)), all=True, start_time=start, codes=codes) as reader:
        *_, sample, unfinished = reader.events()
        frames = [(0xFFFF0, None, None, True), (0x4010, UUID(bytes=IMAGE), 0x10, False), (0x20, None, None, False)]
        assert sample.frames == frames and unfinished.last is None
        assert (reader.nanoseconds(24), reader.wall_time(1024)) == (1000, start + timedelta(microseconds=1))
        assert (reader.name_of(0x2F000005), reader.name_of(0x2F000008)) == ("MINE", None)
        assert reader.process_of(10) == (0, "kernel_task")
        with pytest.raises(ValueError, match="one pass"):
            reader.records()
    with pytest.raises(ValueError, match="closed"):
        reader.name_of(1)


class OnlyRead(io.BufferedIOBase):
    def __init__(self, data):
        self.read = io.BytesIO(data).read


def test_any_file_object_or_pipe_gives_the_same(tmp_path):
    data = trace_of(calls())
    wanted = list(kdebug.open(save(tmp_path, data)).events())
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[data], daemon=True).start()
    packed = gzip.compress(data)
    with open(tmp_path / "trace.ktrace", "rb") as buffered, open(tmp_path / "trace.ktrace", "rb", 0) as raw:
        streams = [buffered, raw, OnlyRead(data), io.BytesIO(packed), gzip.GzipFile(fileobj=io.BytesIO(packed))]
        for source in [tmp_path / "pipe", *streams]:
            with kdebug.open(source) as reader:
                assert list(reader.events()) == wanted
        assert len(wanted) == 4 and not buffered.closed


def test_bad_streams(tmp_path):
    for source, error, message in [
        (io.BytesIO(b"hello, this is no trace at all" * 9), tickscope.InputError, "kdebug"),
        (io.BytesIO(), tickscope.InputError, "empty"),
        (io.StringIO("text"), ValueError, '"rb"'),
        (SimpleNamespace(read=lambda size: bytes(size + 1)), ValueError, "gave 33 bytes when asked for 32"),
        (SimpleNamespace(read=lambda size: None), BlockingIOError, "no data yet"),
        (tmp_path / "gone", OSError, "gone"),
    ]:
        with pytest.raises(error, match=message):
            list(kdebug.open(source).records())


def test_a_cut_file_gives_what_is_whole_and_a_warning():
    with pytest.warns(tickscope.TraceWarning, match="TRUNCATED") as caught:
        records = list(kdebug.open(io.BytesIO(v2(calls().records, THREADS)[:-10])).records())
    assert len(records) == len(calls().records) - 1 and caught[0].filename == __file__


def test_a_reader_cannot_be_entered_from_its_own_stream():
    data, started = io.BytesIO(v2(calls().records, THREADS)), []
    records = kdebug.open(SimpleNamespace(read=lambda size: next(records) if started else data.read(size)))
    records = records._packed_records()
    started.append(True)
    with pytest.raises(RuntimeError, match="another read"):
        list(records)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("synthetic") / "demo.atrc"
    subprocess.run([sys.executable, "-m", "apple.writer", "-o", path], cwd=REPOSITORY / "tests", check=True)
    return path


def test_logs_and_documents(demo):
    log = next(kdebug.open(demo).logs())
    assert (log.message, log.pid, log.subsystem, log.level) == ("saved preview 0", 410, "com.example.photos", 1)
    assert log.time.isoformat().endswith("+02:00") and log.time.astimezone(UTC).hour == 9
    for name in ("processes", "images", "kexts", "chunks"):
        assert kdebug.open(demo).document(name) == cli("kdebug", name, demo).json
    assert kdebug.open(demo).document("cpu-trace") == cli("kdebug", "cpu-trace", demo, "--format=json").json


def parser_with(**attributes):
    parser = PyKdebugParser()
    vars(parser).update({"color": False} | attributes)
    return parser


def assert_lines_are_the_command_line_s(path, flags=(), commands=("kevents", "traces", "callstacks", "logs"), **given):
    for command in commands:
        with path.open("rb") as stream:
            lines = "".join(f"{line}\n" for line in getattr(parser_with(**given), f"formatted_{command}")(stream))
        wanted = subprocess.check_output(
            [support.PROGRAM, "kdebug", command, "-", *flags], input=path.read_bytes()
        ).decode()
        assert lines.split("\n") == wanted.split("\n"), command


def test_lines_are_the_command_line_s(demo):
    assert_lines_are_the_command_line_s(demo)
    assert_lines_are_the_command_line_s(demo, ["--show-tid", "--tid=5003"], show_tid=True, filter_tid=5003)
    assert_lines_are_the_command_line_s(demo, ["--color"], ["traces"], color=True)
    assert_lines_are_the_command_line_s(demo, ["--process=410"], ["traces", "callstacks", "logs"], filter_process="410")
    classes = {"filter_class": (4,), "filter_subclass": [0x0140]}
    assert_lines_are_the_command_line_s(demo, ["-cf", "4", "-sf", "0x140"], ["kevents", "traces"], **classes)


@needs_corpus
@pytest.mark.release_only
def test_lines_of_the_corpus_are_the_command_line_s():
    paths = sorted(CORPUS.glob("kdebug/*/trace.*"))
    assert paths
    for path in paths:
        assert_lines_are_the_command_line_s(path, ["--show-tid"], show_tid=True)


def test_a_live_stream_gives_each_line_before_it_waits():
    recorder = calls().sample(70, [0x10])
    data = v2(recorder.records, THREADS)
    assert data.startswith(RAW_VERSION2_BYTES)
    parser = parser_with()
    for generator, count in [
        (parser.kevents, len(recorder.records)),
        (parser.formatted_kevents, len(recorder.records)),
        (parser.formatted_traces, len(list(parser.formatted_traces(io.BytesIO(data))))),
        (parser.formatted_callstacks, 1),
    ]:
        lines = generator(Device(data))
        assert len(list(islice(lines, count))) == count
        with pytest.raises(TimeoutError):
            next(lines)


def test_the_attributes_that_pymobiledevice3_sets():
    data = v2(Recorder().call(CLOSE, 9).records, THREADS)
    arguments = (9).to_bytes(32, "little")
    assert next(parser_with().kevents(Device(data))) == Kevent(
        1000, arguments, (9, 0, 0, 0), 700, 0x40C0019, 0x40C0018, 1
    )

    def first(generator="formatted_kevents", codes=None, **attributes):
        return re.sub(" +", " ", next(getattr(parser_with(**attributes), generator)(Device(data), codes)))

    short = {"show_args": False, "show_process": False}
    assert first(**short) == "1000 BSC_sys_close (0x40c0018) DBG_FUNC_START "
    assert first(**short, codes={0x40C0018: "mine"}, show_func_qual=False) == "1000 mine (0x40c0018) "
    assert first(**short, codes={}, show_timestamp=False, show_tid=True) == "0x40c0018 DBG_FUNC_START 0x2bc "
    assert first(show_name=False, show_func_qual=False, filter_process="other") == f"1000 demo(70) {arguments!r}"
    clock = {"numer": 125, "denom": 3, "mach_absolute_time": 760, "usecs_since_epoch": 1753350000_000000}
    assert first("formatted_traces", **clock, show_process=False) == "1000 close(9)"
    dated = first("formatted_traces", **clock, timezone=timezone(timedelta(hours=2)))
    assert dated == "2025-07-24 11:40:00.000010 demo(70) close(9)"


@pytest.mark.release_only
def test_the_example():
    recorder = Recorder().call(CLOSE, 1).enter(CLOSE, 2).wait(47_997).leave(CLOSE)
    example = [sys.executable, REPOSITORY / "examples/slow_calls.py"]
    assert subprocess.check_output(example, input=trace_of(recorder)) == b"2.0 ms  demo  close(2)\n"
