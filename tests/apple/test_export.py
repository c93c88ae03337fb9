"""Each format of an Apple trace."""

import pytest

from apple.support import save, trace_of
from apple.writer import Recorder, logs_chunks, v1
from apple.writer.demo import demo
from export_support import check_manual, export, folded, perfetto, sqlite
from support import CORPUS, needs_corpus, tickscope

OPEN, READ = 5, 3
ONE_TO_ONE = ["--timebase", "1/1"]


@pytest.fixture
def small(tmp_path):
    """Records are 10 ticks apart, from 1000. The thread gets its name only at the end."""
    recorder = Recorder(step=10).switch(700).call(OPEN, paths=["/no;pe"], errno=2)
    recorder.enter(READ, 3).fault(0x4000, 70).leave(READ, 5).wake(701).switch(701)
    stack = [0x2010, 0x1000, 0x3000]  # the last word is the link register
    recorder.sample(71, stack).sample(71, stack).switch(700).name_thread("main").enter(READ, 4)
    log = {"cm": "one\ntwo", "p": "demo", "lt": 16, "mct": 1055, "tid": 700, "pid": 70}
    return save(tmp_path, trace_of(recorder.emit(0x2B000000), logs_chunks([log])))


@pytest.fixture
def photos(tmp_path):
    return save(tmp_path, demo(frames=4), "demo.atrc")


def test_perfetto_by_hand(small):
    trace = perfetto(small, *ONE_TO_ONE)
    calls = trace.of("Failed call", "BSD call", "Page fault")
    assert [(x.category, x.time, x.duration) for x in calls] == [
        ("Failed call", 1010, 20),
        ("BSD call", 1040, 40),
        ("Page fault", 1050, 20),
        ("BSD call", 1230, 10),
    ]
    assert {x.track.path for x in calls} == {("demo", "main 700")} and calls[0].track.parent.pid == 70
    assert calls[0].name == "open" and '"/no;pe"' in calls[0].arguments["text"] and "end" in calls[3].arguments
    assert [(x.name, x.time, x.duration) for x in trace.of("CPU")] == [
        ("main 700", 1000, 100),
        ("thread 701", 1100, 110),
        ("main 700", 1210, 30),
    ]
    assert [(start.time, end.time, end.track.parent.name) for start, end in trace.flows] == [(1090, 1100, "other")]
    assert [x.arguments["stack"] for x in trace.of("Sample")] == ["0x2010 < 0x1000"] * 2
    assert [(x.name, x.time) for x in trace.of("log")] == [("one\ntwo", 1055)]
    assert trace.counter("busy CPUs") == [(1000, 1), (1100, 1), (1210, 1)]
    assert trace.shown() == ["System", "demo", "other"] and trace.shown("System") == ["CPUs", "Logs"]
    assert trace.shown("demo", "Tracks") == ["main 700 running", "main 700"]


def test_sqlite_by_hand_and_as_the_manual_says(small):
    ask = sqlite(small, *ONE_TO_ONE)
    assert ask("SELECT time, duration, ticks, tid, pid, name FROM events WHERE category LIKE '% call'") == [
        (10, 20, 1010, 700, 70, "open"),
        (40, 40, 1040, 700, 70, "read"),
        (230, None, 1230, 700, 70, "read"),
    ]
    assert ask("SELECT e.time, depth, place FROM frames JOIN events e ON e.id = event")[2:] == [
        (160, 0, "0x2010"),
        (160, 1, "0x1000"),
    ]
    assert ask("SELECT time, level, message FROM logs") == [(55, "error", "one\ntwo")]
    assert check_manual(ask, "Apple traces") == [[("open", 2, 1)], [("demo", 130), ("other", 110)], [(701, 10)]]


def test_folded_samples(small):
    assert folded(small) == {("other(71)", "0x1000", "0x2010"): 2}
    assert "no usable CPU Trace" in export(small, "folded", "-", "--stacks", "cpu-trace", status=1).err


def test_a_range(small):
    flags = [*ONE_TO_ONE, "--from", "40ns", "--to", 1160]
    assert sqlite(small, *flags)("SELECT min(ticks), max(ticks), count(error) FROM events") == [(1040, 1140, 0)]
    trace = perfetto(small, *flags)
    assert [x.time for x in trace.of("CPU", "log")] == [1055, 1100] and trace.counter("busy CPUs") == [(1100, 1)]
    assert sum(folded(small, *flags).values()) == 1
    assert perfetto(small, "--from", 1095).flows == perfetto(small, "--from", 1095).of("log") == []
    assert export(small, "perfetto", small.with_name("a"), "--from", "9s").codes == {"EMPTY_RANGE"}
    assert "must end after" in export(small, "sqlite", small.with_name("b"), "--from", 9, "--to", 9, status=2).err


def test_a_range_takes_a_log_where_its_date_places_it(tmp_path):
    """The machine has slept for 100 s, which the log's ticks count and the records' do not."""
    after_1ms = {"sec": 1753350000, "usec": 251000}
    log = {"cm": "awake", "mct": 1000 + 24 * 100_001_000, "ud": after_1ms}
    path = save(tmp_path, trace_of(Recorder(step=48_000).call(READ), logs_chunks([log])))
    assert sqlite(path)("SELECT time FROM logs") == [(1_000_000,)]
    assert sqlite(path, "--to", "2ms")("SELECT time FROM logs") == [(1_000_000,)]
    assert sqlite(path, "--from", "2ms")("SELECT time FROM logs") == []


def test_the_demo_agrees_with_the_other_commands(photos):
    trace, ask, calls = perfetto(photos), sqlite(photos), tickscope("dump", photos, "calls").rows
    assert all(name.endswith(" (synthetic)") for name in trace.tops)
    assert len(trace.of("guessed call")) == len(calls) == ask("SELECT count(time) FROM guessed_calls")[0][0] > 0
    assert len(trace.flows) == len(trace.of("wake-up")) == ask("SELECT count(wakeup) FROM runs")[0][0] > 0
    stacks = folded(photos)
    assert {stack[:2] for stack in stacks} == {("synthetic", "CPU Trace (guessed calls)")}
    assert sum(stacks.values()) == tickscope("dump", photos, "ranges").total("cycles")
    samples = folded(photos, "--stacks", "samples")
    assert sum(samples.values()) == len(trace.of("Sample")) and {stack[2] for stack in samples} == {"Photos+0x1224"}
    assert "cannot be cut" in export(photos, "folded", "-", "--to", "1ms", status=2).err


def test_a_guessed_timebase_is_labelled(tmp_path):
    trace = save(tmp_path, v1(Recorder().call(READ).records))
    assert export(trace, "perfetto", tmp_path / "a").err.count("TIMEBASE_GUESSED") == 1
    assert all(name.endswith(" (guessed timebase)") for name in perfetto(trace).tops)
    assert sqlite(trace)("SELECT value FROM metadata WHERE key = 'timebase_guessed'") == [(1,)]


def test_a_formula_stays_text_in_csv(tmp_path):
    trace = save(tmp_path, Recorder().switch(700).name_thread("=1+1").switch(701))
    assert "'=1+1" in [row["name"] for row in tickscope("stats", trace, "--format", "csv").rows]


def test_a_cut_file_gives_what_came_before(tmp_path):
    whole = trace_of(Recorder().call(OPEN).call(READ))
    trace = save(tmp_path, whole[:-100])
    assert export(trace, "perfetto", tmp_path / "a").codes and [x.name for x in perfetto(trace).slices] == ["open"]


@needs_corpus
@pytest.mark.release_only
def test_real_traces(tmp_path):
    traces = [path for path in CORPUS.glob("kdebug/real-i*/*") if path.is_file() and path.stem.startswith("trace")]
    assert len(traces) == 4
    for number, trace in enumerate(traces):
        (link := tmp_path / str(number)).symlink_to(trace)
        [(drawn,)] = sqlite(link)("SELECT count(*) FROM events WHERE category != 'Bookkeeping'")
        categories = ["BSD call", "Mach call", "Failed call", "Page fault", "Sample", "Other event"]
        assert len(perfetto(link).of(*categories)) == drawn
