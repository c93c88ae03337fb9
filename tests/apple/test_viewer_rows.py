"""What the rows of an Apple trace's tables say and where they lead. 24 ticks are a microsecond."""

import json
import random
from collections import Counter

import pytest

from apple.bundle_support import signpost
from apple.support import save, trace_of
from apple.test_viewer import IMAGE, by_name, cells, scene
from apple.test_viewer_profile import APP, BUSY, MAIN, WORKER, saved
from apple.writer import CALL, MANIFEST, RETURN, Range, Recorder, atrc, logs_chunks, pack_marks, pack_ranges
from apple.writer import tables as recorded
from apple.writer.demo import demo
from apple.writer.images import Image
from apple.writer.tables import MILLISECOND as MS
from apple.writer.tables import sample
from support import CORPUS, needs_corpus, tickscope
from viewer_client import viewer

READ, PREAD = 3, 153


def index_of(client, title):
    return [found["title"] for found in client.ask("status")["tables"]].index(title)


def all_rows(client, title, **request):
    index, rows = index_of(client, title), []
    while page := client.ask("table", table=index, offset=len(rows), count=500, **request)["rows"]:
        rows += page
    return rows


def picked(client, title, **request):
    """The details of each row, with its cells and the slice that it leads to."""
    index = index_of(client, title)
    for row in all_rows(client, title, **request):
        details = client.ask("tableRow", table=index, row=row["id"])["row"]
        found = client.ask("slice", **details["sliceId"])["slice"] if "sliceId" in details else None
        yield row | details | {"slice": found}


def linked(client, link):
    order = {"sort": link["sort"], "descending": True} if "sort" in link else {}
    rows = all_rows(client, link["table"], onlyColumn=link["column"], onlyValue=link["value"], **order)
    return [row["cells"] for row in rows]


def nanoseconds(microseconds):
    return int(microseconds.replace(".", "") or 0)


def test_an_event_without_a_slice_has_details_and_borrows_no_slice(tmp_path):
    # The switch and the run that it begins start at the same time on the same track.
    with viewer(save(tmp_path, scene())) as client:
        switch = next(picked(client, "Events", filter="MACH_SCHED"))
        assert switch["slice"] is None and "no slices" in switch["lead"]
        assert [value for _, value in switch["facts"][:7]] == switch["cells"]
        assert switch["place"] == {"track": by_name(client)["CPU 0"]["id"], "start": 0, "duration": 0}


def test_rows_of_one_time_each_have_their_own_slice(tmp_path):
    recorder = Recorder(step=0)
    for number in range(40):
        recorder.emit(0x21000000, number)
    logs = logs_chunks([{"cm": text, "mct": 1000} for text in "abc"])
    with viewer(save(tmp_path, trace_of(recorder, logs))) as client:
        events = list(picked(client, "Events"))
        assert len({row["cells"][6] for row in events}) == 40
        assert all(dict(row["slice"]["facts"])["event"] == row["cells"][6] for row in events)
        assert [row["slice"]["title"] for row in picked(client, "Logs")] == ["a", "b", "c"]


def test_a_sample_tells_its_whole_stack(tmp_path):
    with viewer(save(tmp_path, Recorder(tid=10).sample(71, range(1, 21), tid=701))) as client:
        [row] = [row for row in picked(client, "Events") if row["slice"]]
        # The last word of a user stack is no frame.
        assert [value for _, value in row["facts"][-19:]] == [hex(address) for address in range(1, 20)]


def test_a_system_call_leads_to_its_longest_call_and_lists_only_its_own(tmp_path):
    recorder = Recorder(step=24).on(700)
    for number, ticks in [(READ, 24), (PREAD, 2400), (READ, 240), (READ, 48)]:
        recorder.enter(number).wait(ticks).leave(number)
    recorder.enter(READ).wait(24000).on(701).enter(5).on(702).emit(0x21000000)
    with viewer(save(tmp_path, recorder)) as client:
        calls = {row["cells"][0]: row for row in picked(client, "System calls")}
        assert (calls["read"]["lead"], calls["read"]["slice"]["duration"]) == ("Its longest call", 11000)
        assert [(row[5], row[1]) for row in linked(client, *calls["read"]["links"])] == [
            ("read", duration) for duration in ("11.000", "3.000", "2.000", "")
        ]
        assert calls["open"]["slice"]["title"] == "open" and "none ends" in calls["open"]["lead"]


def test_an_exact_value_works_with_words_and_is_forgotten_with_its_request(tmp_path):
    recorder = Recorder(step=24).on(700).call(READ).call(PREAD).on(701).call(READ)
    with viewer(save(tmp_path, recorder)) as client:
        for request, count in [
            ({"onlyColumn": 5, "onlyValue": "read"}, 2),
            ({"onlyColumn": 5, "onlyValue": "read", "filter": "701"}, 1),
            ({"onlyColumn": 5, "onlyValue": "pread", "filter": "701"}, 0),
            ({"filter": "701"}, 1),
            ({"onlyColumn": 4, "onlyValue": "read"}, 0),
            ({"onlyColumn": 99, "onlyValue": "read"}, 3),
        ]:
            assert len(cells(client, "Events", **request)) == count, request


def check_totals(client, path):
    """Holds the tables that add up against `stats`, and each row against what it leads to."""
    stats = json.loads(tickscope("stats", path, "--format", "json", "--top", "0").out)
    calls = list(picked(client, "System calls")) if stats["system_calls"] else []
    assert [(row["cells"][0], int(row["cells"][3])) for row in calls] == [
        (call["name"], call["count"]) for call in stats["system_calls"]
    ]
    for row, call in zip(calls, stats["system_calls"], strict=True):
        assert row["slice"]["title"] == call["name"] and len(linked(client, *row["links"])) == call["count"]
        # The two ends of a slice are each rounded to a nanosecond.
        assert call["unfinished"] == call["count"] or abs(row["slice"]["duration"] - call["longest_ns"]) <= 1

    rows = list(picked(client, "CPU time")) if stats["threads"] else []
    totals = [row["cells"] for row in rows if row.get("isTotal")]
    assert [
        (name, nanoseconds(time), int(switches), nanoseconds(idle)) for name, _, time, switches, _, idle in totals
    ] == [
        (
            "unknown process" if each["pid"] is None else f"{each['process']}({each['pid']})",
            each["time_ns"],
            each["switches"],
            each["idle_ns"],
        )
        for each in stats["processes"]
    ]
    tracks = {track["id"]: track for track in client.tracks()}
    for row in rows:
        process, thread = row["cells"][:2]
        track = tracks[row["place"]["track"]]
        if row["slice"]:
            assert track["group"] == process and thread in (track["name"], "all threads")
        else:
            assert track["group"] == "CPUs" and row["cells"][5] == row["cells"][2]
    return len(calls), len(totals)


def test_the_totals_of_the_demo_are_those_of_stats(tmp_path):
    path = save(tmp_path, demo(frames=4), "demo.atrc")
    with viewer(path) as client:
        calls, processes = check_totals(client, path)
        assert calls > 5 and processes == 3


@needs_corpus
@pytest.mark.parametrize("case", ["ios-v2-coreprofile", "pykdebugparser-readme", "pykdebugparser-tests"])
def test_the_totals_of_real_traces_are_those_of_stats(case):
    [path] = (CORPUS / f"kdebug/real-{case}").glob("trace.*")
    with viewer(path) as client:
        assert sum(check_totals(client, path)) > 0


@pytest.mark.parametrize("seed", range(3))
def test_cpu_time_leads_to_the_longest_run(tmp_path, seed):
    rng, recorder = random.Random(seed), Recorder(step=0).on(10).switch(700)
    running, runs = 700, {700: [], 701: []}
    for _ in range(30):
        runs[running].append(rng.randrange(1, 500))
        recorder.wait(24 * runs[running][-1]).on(running).switch(running := 1401 - running)
    # The last run has no end, so it is no CPU time, however long it is.
    with viewer(save(tmp_path, recorder.wait(10**6).emit(0x21000000))) as client:
        rows = list(picked(client, "CPU time"))
        busier = max(runs, key=lambda tid: sum(runs[tid]))
        assert [row["cells"][1] for row in rows] == [
            name for tid in (busier, 1401 - busier) for name in ("all threads", f"thread {tid}")
        ]
        assert [row["slice"]["duration"] for row in rows[1::2]] == [
            1000 * max(runs[tid]) for tid in (busier, 1401 - busier)
        ]
        assert {row[4] for row in linked(client, *rows[1]["links"])} == {f"thread {busier}"}
        assert linked(client, rows[0]["links"][1]) == [row["cells"] for row in rows[::2]]


def cpu_trace(tmp_path):
    """The program calls one function three times. The second call is the slow one."""
    ranges = []
    for call, cycles in enumerate((10, 50, 10)):
        ranges += [Range(IMAGE + 4 * call, 1, 10, CALL), Range(IMAGE + 64, 1, 10), Range(IMAGE + 80, 1, cycles, RETURN)]
    start = trace_of(Recorder().map_image(bytes(16), IMAGE, "/bin/app").wait(5000).call(36))
    marks = pack_marks([(0, 1024), (len(ranges), 1024 + 130 * 24)])
    files = {"0-Ranges.bin": pack_ranges(ranges), "0-UnitMarks.bin": marks, "manifest.json": MANIFEST}
    return save(tmp_path, atrc(start, files.items()), "t.atrc")


def test_a_hot_address_leads_to_its_longest_range_and_a_check_to_its_file(tmp_path):
    with viewer(cpu_trace(tmp_path)) as client:
        track = by_name(client)["0-Ranges.bin"]["id"]
        hottest = next(picked(client, "Hottest addresses"))
        assert hottest["cells"][:3] == ["app+0x50", "0x100000050", "70"]
        assert hottest["place"] == {"track": track, "start": 51000, "duration": 50000}
        assert [hottest["slice"][name] for name in ("title", "start", "duration")] == ["app+0x40", 41000, 60000]
        assert next(picked(client, "CPU Trace checks"))["place"] == {"track": track, "start": 1000, "duration": 130000}


def test_a_row_that_no_table_has_is_empty_and_a_table_that_is_not_there_is_refused(tmp_path):
    with viewer(save(tmp_path, scene())) as client:
        for row in (None, "x", -1, 10**6, 1e300):
            assert client.ask("tableRow", table=0, row=row) == {}
        assert "error" in client.ask("tableRow", table=99, row=0)


def test_the_end_of_a_signpost_leads_to_its_own_interval(tmp_path):
    rows = [
        signpost(1, "Begin", "load", 1, MAIN),
        signpost(2, "Begin", "load", 2, MAIN),
        signpost(5, "End", "load", 1, WORKER),
        signpost(5, "End", "load", 2, MAIN),
    ]
    with viewer(saved(tmp_path, recorded.table("os-signpost", rows))) as client:
        assert [row["slice"]["start"] for row in picked(client, "os-signpost")] == [MS, 2 * MS, MS, 2 * MS]


def test_a_row_of_a_profile_has_its_whole_stack_and_a_thread_leads_to_its_track(tmp_path):
    app = Image("/bin/app", IMAGE)
    names = [f"f{depth}" for depth in range(100)]
    samples = recorded.table("time-profile", [sample(MS, WORKER, [app.at(name) for name in names])])
    threads = [(0, thread, thread.name, thread.is_main) for thread in (WORKER, MAIN, BUSY)]
    with viewer(saved(tmp_path, samples, recorded.table("thread-info", threads), images=[app])) as client:
        [row] = picked(client, "time-profile")
        assert [value for _, value in row["facts"][-100:]] == names and ["weight (ns)", str(MS)] in row["facts"]
        worker = by_name(client)["worker 51"]
        assert worker["group"] == f"{APP.name}({APP.pid})"
        assert [(row["place"].get("track"), row["lead"]) for row in picked(client, "thread-info")][:3] == [
            (worker["id"], "Its time, on its thread's track"),
            (worker["id"], "Its time, on the first track of its process"),
            (None, "Its time (its thread has no track)"),
        ]


@pytest.mark.skipif(
    not (CORPUS and list(CORPUS.glob("instruments/xcode26-signposts/profile.trace"))),
    reason="NO BUNDLES in corpus/instruments: the rows of a real one were not followed",
)
def test_the_rows_of_a_real_bundle_lead_to_their_signposts():
    with viewer(CORPUS / "instruments/xcode26-signposts/profile.trace") as client:
        regions = list(picked(client, "region-of-interest"))
        assert len(regions) == 463
        for row in regions:
            facts, found = dict(row["facts"]), row["slice"]
            assert [facts[name] for name in ("name", "start (ns)", "duration (ns)")] == [
                str(found[name]) for name in ("title", "start", "duration")
            ]
        beginnings_and_ends = Counter(json.dumps(row["sliceId"]) for row in picked(client, "os-signpost"))
        assert set(beginnings_and_ends.values()) == {2}
