"""What the viewer is told of a thread trace, against what the command line says."""

import json
import struct
from collections import defaultdict

import pytest

from gpu.capture import put, put_capture, put_object, put_stream, stats_csv, stream
from gpu.writer import parse_script, write_demo, write_long, write_script
from support import CORPUS, needs_corpus, stats, tickscope
from viewer_client import viewer

# In its second round the wait is for the load below it, which the order of the listing does not show.
LOOP = """chip gfx950
[kernel]
      global_load_dword v1, v[2:3], off
loop: s_waitcnt vmcnt(0)
      global_load_dword v1, v[2:3], off offset:4
      s_cbranch_scc1 loop
      s_endpgm
[trace]
signature; load 1; dispatch kernel
@100 wave_start; +4 issue; inst 14; @200 immed; +4 issue; inst 14; +4 issue; inst 12
@400 immed; +4 issue; inst 14; +4 issue; inst 13; +4 issue; inst 15; @500 wave_end
"""


@pytest.fixture(scope="module", params=["gfx950", "gfx1201"])
def demo(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, chip=request.param, iterations=3)
    return folder


def totals(client, **scope):
    """Hits, latency, stall and idle by address."""
    functions = client.ask("code")["functions"]
    client.ask("totals", **scope)
    return {
        int(row[0], 16): [
            int(value) for value in struct.unpack_from("<4d", client.binary, 40 * (function["firstLabel"] + index))
        ]
        for function in functions
        for index, row in enumerate(function["rows"])
    }


def expected_totals(path):
    rows = [row for row in stats(path).rows if not row["Instruction"].startswith(";")]
    return {int(row["Vaddr"]): [int(row[name]) for name in ("Hitcount", "Latency", "Stall", "Idle")] for row in rows}


def test_totals_are_those_of_stats(demo):
    with viewer(demo) as client:
        assert totals(client) == expected_totals(demo)


def test_ranges_and_waves_add_up_to_the_whole(demo):
    with viewer(demo) as client:
        status, whole = client.ask("status"), totals(client)
        cut = (status["start"] + status["end"]) // 3
        waves = [
            {"track": lane["id"], "wave": wave["index"]}
            for lane in client.tracks("lane")
            for wave in client.slices(lane, 2)
        ]
        assert len(waves) == len(tickscope("dump", demo, "waves").rows)
        for scopes in ([{"to": cut}, {"from": cut}], waves):
            parts = [totals(client, **scope) for scope in scopes]
            assert parts[0] != whole
            assert {
                address: [sum(values) for values in zip(*(part[address] for part in parts), strict=True)]
                for address in whole
            } == whole


def test_a_lane_holds_the_records_of_dump(demo):
    rows = tickscope("dump", demo, "records").rows
    first = [row for row in rows if all(row[key] == rows[0][key] for key in ("se", "simd", "slot"))]
    with viewer(demo) as client:
        slices = list(client.slices(client.tracks("lane")[0]))
    assert [(each["start"], each["duration"], each["stall"]) for each in slices] == [
        (int(row["time"]), int(row["duration"]), int(row["stall"])) for row in first
    ]


@pytest.mark.parametrize("chip", ["gfx950", "gfx1201"])
def test_a_long_trace_is_queried_while_it_loads_and_ends_the_same_on_every_path(tmp_path, chip):
    """With two threads the model is filled on a second one. ThreadSanitizer has its work in this test."""
    write_long(tmp_path, megabytes=4, chip=chip)

    def explore(client):
        status, answers = client.ask("status"), []
        rows = [each for track in client.tracks() for level in range(3) for each in (track["id"], level)]
        for share in (0.3, 0.9):
            time = status["start"] + share * (status["end"] - status["start"])
            for query, members in [
                ("frame", {"from": time, "to": time + 5000, "width": 500, "rows": rows}),
                ("totals", {"from": time}),
                ("find", {"text": "s_wait", "from": {"start": time}}),
                ("occurrences", {"label": status["codeRows"] // 2, "offset": 7, "count": 9}),
            ]:
                answers.append((client.ask(query, **members), client.binary))
        assert not any("error" in reply for reply, _ in answers)
        return status["state"], answers

    with viewer(tmp_path, "--threads", 2, waits=False) as client:
        while (threaded := explore(client))[0] == "loading":
            pass
        assert totals(client) == expected_totals(tmp_path)
    with viewer(tmp_path, "--threads", 1, env={"TICKSCOPE_VECTORS": "off"}) as client:
        assert explore(client) == threaded


def test_waits_follow_the_executed_order(tmp_path):
    write_script(parse_script(LOOP), tmp_path)
    rows = tickscope("dump", tmp_path, "waits").rows
    assert [
        (
            row["wait_index"],
            row["counter"],
            row["count"],
            row["index"],
            int(row["vaddr"]) - int(row["wait_vaddr"]),
            row["certain"],
        )
        for row in rows
    ] == [
        ("1", "vmcnt", "0", "0", -8, "1"),
        ("4", "vmcnt", "0", "2", 4, "1"),
    ]
    with viewer(tmp_path) as client:
        links = {
            each["index"]: [link["index"] for link in each["waitsFor"]]
            for each in client.slices(client.tracks("lane")[0])
            if "waitsFor" in each
        }
    assert links == {1: [0], 4: [2]}


@needs_corpus
@pytest.mark.parametrize("name", ["mi350-attention-4-waves", "mi350-mqa-fp4-4-waves"])
def test_waits_agree_with_those_that_rocprofv3_wrote(name):
    folder = next((CORPUS / "rocprofv3" / name).glob("ui_output*"))
    address = {row[2]: row[5] for row in json.loads((folder / "code.json").read_text())["code"]}
    ours = defaultdict(list)
    for row in tickscope("dump", folder, "waits").rows:
        if row["certain"] == "1":
            ours[row["simd"]].append((int(row["wait_vaddr"]), int(row["vaddr"])))
    for file in folder.glob("se*_wv*.json"):
        wave = json.loads(file.read_text())["wave"]
        theirs = [(address[wait], address[line]) for wait, lines in wave["waitcnt"] for line, _ in lines]
        assert len(theirs) > 10 and sorted(ours[str(wave["simd"])]) == sorted(theirs)


def wave_starts(client):
    return [next(client.slices(lane, 2))["start"] for lane in client.tracks("lane")]


def test_engines_are_aligned_by_real_time(tmp_path):
    # Ten cycles to a tick. Both waves start at cycle 100 of their engine, whose origins are 30 ticks apart.
    for engine, ticks in enumerate([5000, 5030]):
        waves = (
            f"@40 realtime {ticks}; @100 wave_start; +4 issue; inst valu; @220 wave_end; @1040 realtime {ticks + 100}"
        )
        put_stream(put_object(tmp_path).parent, stream(waves=waves), engine=engine)
    with viewer(tmp_path) as client:
        assert wave_starts(client) == [100, 400]
        assert not any("guess" in note["text"] for note in client.ask("status")["notes"])


def test_alignment_without_real_time_is_called_a_guess(tmp_path):
    put_stream(put_capture(tmp_path), stream(waves="@900 wave_start; +4 issue; inst valu; @1000 wave_end"), engine=1)
    with viewer(tmp_path) as client:
        assert wave_starts(client) == [100, 100]
        assert any("is a guess" in note["text"] for note in client.ask("status")["notes"])


def test_dispatches_are_named_by_kernel_and_picked(tmp_path):
    put_stream(put_capture(tmp_path), stream(waves="@100 wave_start cu=3; @200 wave_end cu=3"), dispatch=2)
    with viewer(tmp_path) as client:
        first = client.wait(lambda status: not status["isNaming"])
        assert first["views"] == ["Dispatch 1 (synthetic): scale", "Dispatch 2 (synthetic): scale"]
        client.ask("selectView", view=1 - first["view"])
        assert client.ask("tracks", generation=first["generation"]) == {"stale": True}
        client.ask("selectView", view=1)
        assert any("--att-target-cu 3" in note["text"] for note in client.wait()["notes"])


def test_the_event_limit_is_kept_and_told(demo):
    with viewer(demo, "--max-events", 100) as client:
        assert sum(len(list(client.slices(lane))) for lane in client.tracks("lane")) == 100
        status = client.ask("status")
    assert status["state"] == "done" and any("first 100 instructions" in note["text"] for note in status["notes"])


def test_a_stats_file_alone_gives_a_listing(tmp_path):
    file = put(tmp_path / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv())
    with viewer(file) as client:
        assert totals(client) == expected_totals(file)


def test_requests_that_make_no_sense_are_survived(demo):
    names = ["frame", "hit", "slice", "find", "table", "flame", "totals", "laneCounts", "occurrences", "source"]
    keys = [
        "from",
        "to",
        "width",
        "track",
        "level",
        "index",
        "time",
        "reach",
        "label",
        "depth",
        "offset",
        "count",
        "wave",
        "table",
        "flame",
    ]
    with viewer(demo) as client:
        for value in [None, "x", -1, 0, 3, 1e300, -1e300, 2**53, [1e300, -5]]:
            for name in names:
                client.ask(name, **dict.fromkeys(keys, value), rows=[value, value], tracks=[value])
        for start, end in [(-1e300, 1e300), (1e17, 1e17 + 64), (0, 1)]:
            rows = [each for track in client.tracks() for each in (track["id"], 0)]
            assert "error" not in client.ask("frame", **{"from": start, "to": end}, width=777, rows=rows)
        assert "no query" in client.ask("nonsense")["error"]
        assert "open already" in client.ask("open", path="/")["error"]
