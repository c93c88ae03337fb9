"""What the viewer is given for an Apple trace. A tick is 125/3 ns, so 24 ticks are a microsecond."""

import struct

from apple.support import save, trace_of
from apple.writer import (
    CALL,
    END,
    MANIFEST,
    RETURN,
    START,
    Range,
    Recorder,
    atrc,
    chunk,
    logs_chunks,
    pack_marks,
    pack_ranges,
    v1,
)
from apple.writer.demo import demo
from viewer_client import viewer

IMAGE = 0x1_0000_0000


def scene():
    """A record each microsecond. Thread 700 opens a file, wakes 701 and idles; 701 faults and is still reading."""
    recorder = Recorder(step=24).on(10).switch(700)
    recorder.enter(5).lookup("/etc/hosts").leave(5, errno=2).wake(701).switch(10).emit(0x01400024 | START)
    recorder.on(11, cpu=1).switch(701).fault(0x4000, 71).enter(3, 4).name_thread("worker")
    return recorder.emit(0x21000000 | START, 1).emit(0x21000000 | END).emit(0x21000004 | START)


def by_name(client):
    return {track["name"]: track for track in client.tracks()}


def spans(client, track, level=0):
    return [(found["title"], found["start"], found["duration"]) for found in client.slices(track, level)]


def table(client, title, **request):
    index = [found["title"] for found in client.ask("status")["tables"]].index(title)
    return client.ask("table", table=index, count=100, **request)["rows"]


def cells(client, title, **request):
    return [row["cells"] for row in table(client, title, **request)]


def flame(client, title):
    index = [name for name, _ in client.ask("status")["flames"]].index(title)
    nodes = client.ask("flame", flame=index)["nodes"]
    paths = {0: ""}
    for node, parent, label in nodes[1:]:
        paths[node] = f"{paths[parent]}/{label}"
    return {
        paths[node[0]]: total for node, (total,) in zip(nodes, struct.iter_unpack("<d", client.binary), strict=True)
    }


def notes(client):
    return " ".join(note["text"] for note in client.ask("status")["notes"])


def test_tracks_slices_and_arrows(tmp_path):
    with viewer(save(tmp_path, scene())) as client:
        assert [(track["group"], track["name"]) for track in client.tracks()] == [
            *(("CPUs", "CPU 0"), ("CPUs", "CPU 1")),
            *(("demo(70)", "thread 700"), ("other(71)", "worker 701")),
        ]
        cpu0, cpu1, first, worker = client.tracks()
        assert spans(client, cpu0) == [("demo(70) thread 700", 0, 5000)]
        assert spans(client, cpu1) == [("worker 701 of other(71)", 7000, 8000)]
        assert spans(client, first, 1) == [("open", 1000, 2000)]
        assert spans(client, first, 2) == [("VFS_LOOKUP", 2000, 0)]
        assert spans(client, worker) == [("runnable", 4000, 3000), ("on CPU 1", 7000, 8000)]
        assert spans(client, worker, 1)[:2] == [("MACH_vmfault", 8000, 2000), ("read", 11000, 4000)]
        assert spans(client, worker, 2)[0] == ("0x21000000", 13000, 1000)

        [call] = client.slices(first, 1)
        assert dict(call["facts"])["event"] == 'open("/etc/hosts", O_RDONLY), errno: ENOENT(2)'
        assert client.ask("status")["styles"][call["style"]]["name"] == "Failed call"
        assert dict(next(client.slices(worker))["facts"])["woken by"] == "thread 700 of demo(70)"
        frame = client.ask("frame", rows=[first["id"], 0], width=100, to=20000, **{"from": 0})
        assert frame["flows"] == [[first["id"], 4000, worker["id"], 7000]]


def test_tables(tmp_path):
    with viewer(save(tmp_path, scene())) as client:
        [row] = table(client, "Events", filter="HOSTS enoent")
        assert row["cells"][:6] == ["0.001000", "2.000", "0", "demo(70)", "thread 700", "open"]
        assert row["place"] == {"track": by_name(client)["thread 700"]["id"], "start": 1000, "duration": 2000}
        assert [row[6] for row in cells(client, "Events", filter="worker read(")] == ["read(4, 0x0, 0), unfinished"]
        assert len(cells(client, "Events", filter="0x21000004")) == 1
        assert cells(client, "System calls") == [
            ["open", "2.000", "2.000", "1", "1", "0"],
            ["read", "0.000", "0.000", "1", "0", "1"],
        ]
        assert cells(client, "CPU time") == [
            ["demo(70)", "all threads", "5.000", "1", "100.0", ""],
            ["demo(70)", "thread 700", "5.000", "1", "100.0", ""],
        ]


def test_logs_lie_on_the_records_clock_even_after_sleep(tmp_path):
    slept = {"cm": "later", "mct": 10**10, "ud": {"sec": 1753350000, "usec": 250009}}
    logs = logs_chunks([slept, {"cm": "hello", "p": "demo", "tid": 700, "mct": 1048, "lt": 16}])
    with viewer(save(tmp_path, trace_of(scene(), logs))) as client:
        assert spans(client, by_name(client)["Messages"]) == [("hello", 2000, 0), ("later", 9000, 0)]
        assert cells(client, "Logs")[0] == ["0.002000", "700", "demo", "error", "", "hello"]


def test_a_coprocessor_has_a_track_and_no_threads(tmp_path):
    cpus = chunk(0x1C00, struct.pack("<IIII32s", 0, 1, 6, 1, b"ANE"))
    with viewer(save(tmp_path, trace_of(Recorder(cpu=6).emit(0x21000000), header_chunks=cpus))) as client:
        assert list(by_name(client)) == ["CPU 6 ANE"]


def test_a_sample_lies_on_the_sampled_thread_and_tells_its_stack(tmp_path):
    with viewer(save(tmp_path, Recorder(tid=10).sample(71, range(1, 11), tid=701))) as client:
        [sample] = client.slices(by_name(client)["thread 701"])
        assert dict(sample["facts"])["event"].endswith("stack: 0x1 < 0x2 < 0x3 < 0x4 < 0x5 < 0x6 < 0x7 < 0x8 < ...")


def recording(marks):
    ranges = [Range(IMAGE, 1, 10, CALL), Range(IMAGE + 64, 1, 20, RETURN), Range(IMAGE + 4, 1, 10)]
    start = trace_of(Recorder().map_image(bytes(16), IMAGE, "/bin/app").wait(500).call(36))
    files = {"0-Ranges.bin": pack_ranges(ranges), "0-UnitMarks.bin": pack_marks(marks), "manifest.json": MANIFEST}
    return atrc(start, files.items())


def test_cpu_trace(tmp_path):
    with viewer(save(tmp_path, recording([(0, 1024), (3, 1120)]), "t.atrc")) as client:
        track = by_name(client)["0-Ranges.bin"]
        assert [spans(client, track, level) for level in (0, 1)] == [
            [("app+0x0", 1000, 4000)],
            [("app+0x40", 2000, 2000)],
        ]
        assert flame(client, "CPU Trace") == {"": 40, "/app+0x0": 40, "/app+0x0/app+0x40": 20}
        assert cells(client, "Hottest addresses")[0] == ["app+0x40", "0x100000040", "20", "1", "1"]
        assert [row[2] for row in cells(client, "CPU Trace checks")][:4] == ["passed"] * 4
        assert "reverse engineering" in notes(client)


def test_cpu_trace_on_another_clock_says_so(tmp_path):
    with viewer(save(tmp_path, recording([(0, 10**9), (3, 10**9 + 40)]))) as client:
        assert spans(client, by_name(client)["0-Ranges.bin (not on this clock)"], 1) == [("app+0x40", 10, 20)]
        assert "unknown unit" in notes(client)


def test_cpu_trace_that_fails_a_check_is_not_drawn(tmp_path):
    with viewer(save(tmp_path, recording([(9, 0)]))) as client:
        assert "the marks check failed" in notes(client)
        assert client.ask("status")["flames"] == [] and list(by_name(client)) == ["thread 700"]


def test_what_comes_before_damage_or_the_limit_is_shown(tmp_path):
    with viewer(save(tmp_path, trace_of(scene(), chunk(0x7777, b"", length=2**60)))) as client:
        assert "is damaged" in notes(client) and len(client.tracks()) == 4
    with viewer(save(tmp_path, scene()), "--max-events", "3") as client:
        assert "first 3 events" in notes(client) and len(cells(client, "Events")) == 3


def test_the_demo_fills_every_pane_and_says_that_it_is_synthetic(tmp_path):
    with viewer(save(tmp_path, demo(frames=4), "demo.atrc")) as client:
        status = client.ask("status")
        assert (status["state"], len(status["tables"]), len(status["flames"])) == ("done", 6, 1)
        assert status["hasProfile"]
        assert "synthetic" in notes(client) and not any(note["isWarning"] for note in status["notes"])


def test_a_given_timebase_replaces_the_guess(tmp_path):
    trace = save(tmp_path, v1(Recorder(step=24).enter(3).leave(3).records))
    for flags, duration in ([], 1000), (["--timebase", "2/1"], 48):
        with viewer(trace, *flags) as client:
            assert [each["duration"] for track in client.tracks("slices") for each in client.slices(track)] == [
                duration
            ]
            assert any("--timebase" in note["text"] for note in client.ask("status")["notes"]) == (not flags)
