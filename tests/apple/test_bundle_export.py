"""Exports of written bundles, and text from a bundle staying text in each."""

import pytest

from apple.bundle_support import MAIN, MS, profile, program, report, save_bundle, save_xml, signpost, small_run, stacks
from apple.writer.bundle import DEVICE_NAME, ENVIRONMENT
from apple.writer.stores import DEVICE_ID
from apple.writer.tables import Column, Process, RecordedThread, Run, Table, table
from export_support import export, exported, folded, perfetto, sqlite
from support import tickscope


@pytest.fixture
def trace(tmp_path):
    return save_bundle(tmp_path, small_run())


def test_folded(trace):
    assert stacks(trace) == {
        "demo(70);main;parse": 4 * MS,
        "demo(70);main;parse;parse;strlen": 3 * MS,
        "demo(70);look_up;hash_[i]": 2 * MS,
        "daemon(71);read": MS,
    }
    assert {stack[0] for stack in folded(trace)} == {"synthetic"}


@pytest.mark.parametrize("start", ["4ms", "2023-11-14T22:13:20.004Z"])
def test_a_range_has_its_start_and_lacks_its_end(trace, start):
    flags = ["--from", start, "--to", "7ms"]
    assert stacks(trace, *flags) == {"demo(70);main;parse": MS, "demo(70);main;parse;parse;strlen": 2 * MS}
    assert sqlite(trace, *flags)("SELECT time FROM time_profile") == [(4 * MS,), (5 * MS,), (6 * MS,)]
    assert [item.time for item in perfetto(trace, *flags).of("time-profile")] == [4 * MS, 5 * MS, 6 * MS]


def test_sqlite(trace):
    ask = sqlite(trace)
    assert ask("SELECT * FROM processes ORDER BY pid") == [(70, "demo"), (71, "daemon")]
    assert ask("SELECT * FROM threads ORDER BY tid") == [
        (700, 70, "Main Thread", 1),
        (701, 70, "worker", 0),
        (710, 71, "server", 0),
    ]
    own = (
        "SELECT function, file, line, inlined, sum(weight) FROM time_profile JOIN frames USING (stack) WHERE depth = 0"
    )
    assert ask(f"{own} GROUP BY function ORDER BY 5 DESC") == [
        ("parse", "/src/parse.c", 20, 0, 4 * MS),
        ("strlen", None, None, 0, 3 * MS),
        ("hash", "/src/hash.h", 5, 1, 2 * MS),
        ("read", None, None, 0, MS),
    ]
    assert ask("SELECT * FROM os_log") == [(3 * MS, 701, "Error", "com.example", "work", "no such key")]
    assert ask("SELECT fps FROM core_animation_fps_estimate") == [(60.0,), (29.5,)]
    assert ask("SELECT count(*) FROM syscall") == [(0,)]
    metadata = dict(ask("SELECT * FROM metadata"))
    assert (metadata["instruments_run"], metadata["synthetic"]) == (1, 1)


def test_perfetto(trace):
    timeline = perfetto(trace)
    app = "demo (synthetic)"
    others = timeline.of("os-signpost", "os-log", "life-cycle-period")
    assert sorted((item.time, item.duration, item.name, item.track.path) for item in others) == [
        (MS, 5 * MS, "Launching - UIKit Initialization", (app, "life cycle")),
        (2 * MS, 4 * MS, "Load", (app, "Main Thread 700 signposts")),
        (3 * MS, 0, "no such key", ("Run (synthetic)", "logs")),
    ]
    assert timeline.shown(app, "Tracks") == ["life cycle", "Main Thread 700", "Main Thread 700 signposts", "worker 701"]
    (load,) = timeline.of("os-signpost")
    assert (load.arguments["message"], load.arguments["end"]) == ("a.txt", "ok")
    assert [(item.name, item.track.name) for item in timeline.of("time-profile")] == [
        *[("parse", "Main Thread 700")] * 4,
        *[("strlen", "Main Thread 700")] * 3,
        *[("hash", "worker 701")] * 2,
        ("read", "server 710"),
    ]
    assert timeline.counter("fps (core-animation-fps-estimate)") == [(0, 60), (5 * MS, 29.5)]


def test_signposts_that_overlap_or_never_end_all_show(tmp_path):
    steps = [(1, "Begin", "A", 1), (2, "Begin", "A", 2), (3, "End", "A", 1), (5, "End", "A", 2), (6, "Begin", "B", 1)]
    trace = save_bundle(tmp_path, Run([table("os-signpost", [signpost(*step) for step in steps])]))
    items = sorted(perfetto(trace).of("os-signpost"), key=lambda item: item.time)
    assert [(item.name, item.time, item.duration) for item in items] == [
        ("A", MS, 2 * MS),
        ("A", 2 * MS, 3 * MS),
        ("B", 6 * MS, 0),
    ]
    assert items[2].arguments["end"] == "not in the trace"


def test_what_cannot_be_exported_is_refused(tmp_path, trace):
    export(trace, "rcv", tmp_path / "out", status=2)
    assert "--timebase is for raw traces" in export(trace, "folded", "-", "--timebase", "1/1", status=2).err
    assert "neither a time" in export(trace, "folded", "-", "--from", "soon", status=2).err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("form", ["old", "new", "xml"])
def test_nothing_names_the_device_or_the_environment(tmp_path, form):
    run = small_run()
    run.tables.append(table("devices", [(0, DEVICE_ID)], "time:StartTime device:DeviceSession"))
    trace = save_xml(tmp_path, run) if form == "xml" else save_bundle(tmp_path, run, xcode=10 if form == "old" else 16)
    outputs = [exported(trace, each).read_bytes() for each in ("perfetto", "sqlite", "folded")]
    outputs += [tickscope("dump", trace, each.name).out.encode() for each in run.tables]
    outputs += [str(report(command, trace)).encode() for command in ("info", "stats", "explain")]
    secrets = [DEVICE_ID, DEVICE_NAME, *ENVIRONMENT, *ENVIRONMENT.values()]
    assert [secret for secret in secrets if secret.encode() in b"".join(outputs)] == []
    stored = (trace if form == "xml" else trace / "form.template").read_bytes()
    assert DEVICE_ID.encode() in stored


HOSTILE = ['x"); DROP TABLE threads; --', "a,b\nc", "=1+1", "\x1b[2J", "<b>é</b>", "%s%n"]


def unknown_table(name, column_names, texts):
    columns = [Column("time", "StartTime"), *(Column(each, "PrototypeString") for each in column_names)]
    return Table(name, columns, [(time, *[text] * len(column_names)) for time, text in enumerate(texts)])


def test_hostile_text_stays_text(tmp_path):
    name = HOSTILE[0]
    trace = save_bundle(tmp_path, Run([unknown_table(name, [name, "=cmd"], HOSTILE)]))
    result = tickscope("dump", trace, name)
    assert list(result.rows[0]) == ["time", name, "'=cmd"]
    assert [row[name] for row in result.rows] == [name, "a,b\nc", "'=1+1", "?[2J", "<b>é</b>", "%s%n"]
    ask = sqlite(trace)
    assert [text for _, text, _ in ask("SELECT * FROM x____drop_table_threads____")] == HOSTILE
    assert ask("SELECT count(*) FROM threads") == [(0,)]
    assert [item.name for item in perfetto(trace).of(name)] == HOSTILE


def test_any_names_make_tables_of_their_own(tmp_path):
    names = ["select", "threads", "metadata", "sqlite_master", "a-b", "a_b", "A.B", "1st", "é", "", "a-b-by-time"]
    names += ["a_by_time", "a", "a-by", "x" * 100, "x" * 101, "a_b_by_time_"]
    column_names = ["from", "a-b", "a_b", "rowid", "", "TIME"]
    ask = sqlite(save_bundle(tmp_path, Run([unknown_table(name, column_names, [f"<{name}>"]) for name in names])))
    tables = [name for (name,) in ask("SELECT name FROM sqlite_master WHERE type = 'table'")]
    rows = [row for name in tables if name != "metadata" for row in ask(f'SELECT * FROM "{name}"')]
    assert sorted(rows) == sorted((0, *[f"<{name}>"] * len(column_names)) for name in names)


def test_hostile_names_of_functions_and_processes(tmp_path):
    app = program("/tmp/a;b\n")
    thread = RecordedThread(MAIN.tid, Process(70, "x;y\nz 9"), "@SUM(1)\x1b")
    stack = [app.at("f;g 1\nh"), app.at('=f("a,b")\x1b[2J', "/a\tb.c", 1)]
    trace = save_bundle(tmp_path, Run([profile((1, thread, stack))], [app]))
    ((frames, weight),) = folded(trace).items()
    assert (len(frames), weight) == (4, MS)
    functions = [row["function"] for row in tickscope("stats", trace, "--format", "csv").rows]
    assert functions == ["f;g 1?h", '\'=f("a,b")?[2J']
    for by in ("function", "line", "image", "thread"):
        text = tickscope("stats", trace, "--by", by).out + tickscope("stats", trace, "--by", by, "--format", "csv").out
        assert text.replace("\n", "").isprintable()
