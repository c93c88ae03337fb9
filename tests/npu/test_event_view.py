"""What the viewer gets of an event trace: tracks, the map, tables, and the Explain tab."""

import csv
import gzip
import shutil
from dataclasses import replace

import pytest

from npu.event_support import with_design
from npu.writer.event_demo import write_event_demo
from npu.writer.event_designs import core_elf, lowered_mlir
from npu.writer.events import EVENT_PC, Activity, Frames, Port, Unit, interleave, to_binary, to_text
from support import CORPUS
from viewer_client import viewer

CORE_EVENTS = ["INSTR_EVENT_0", "INSTR_EVENT_1", "INSTR_VECTOR", "MEMORY_STALL", "LOCK_STALL", "PORT_RUNNING_0"]
CORE = Unit("core", 1, 2, CORE_EVENTS, [Port(0, True)])
MEMORY = Unit("mem", 1, 2, ["CONFLICT_DM_BANK_1"])
MEMORY_TILE = Unit("memtile", 1, 1, ["PORT_RUNNING_0", "PORT_RUNNING_1", "PORT_STALLED_0"], [Port(0, True)] * 2)


def kernel(lengths=(100, 100, 100), wait=50):
    """Each call has 40 cycles of vector instructions and 10 of memory stalls. The first begins at 1 + `wait`."""
    activity = Activity()
    for length in lengths:
        activity.hold(wait, "LOCK_STALL", "PORT_RUNNING_0").hold(1, "INSTR_EVENT_0").hold(40, "INSTR_VECTOR")
        activity.hold(10, "MEMORY_STALL", "CONFLICT_DM_BANK_1").hold(length - 51).hold(1, "INSTR_EVENT_1")
    return activity.hold(20)


def write(folder, *sent, has_design=True):
    folder.mkdir(exist_ok=True)
    (folder / "trace.txt").write_text(to_text(interleave(sent) + [0] * 8))
    if has_design:
        (folder / "aie.mlir").write_text(lowered_mlir([unit for unit, _ in sent]))
    return folder / "trace.txt"


def write_core(folder, unit=CORE, **options):
    return write(folder, (unit, kernel(**options).frames(unit)))


def track_named(client, name, group=""):
    (found,) = [track for track in client.tracks() if track["name"] == name and track["group"].startswith(group)]
    return found


def spans(client, track):
    return [(found["start"], found["start"] + found["duration"]) for found in client.slices(track)]


def notes(client):
    return [note["text"] for note in client.ask("status")["notes"]]


def table(client, title):
    titles = [each["title"] for each in client.ask("status")["tables"]]
    return client.ask("table", table=titles.index(title), offset=0, count=500)["rows"]


def shares(client):
    reply = client.ask("tileMap")
    names = [measure["name"] for measure in reply["measures"]]
    return {
        (tile["column"], tile["row"]): {name: value["share"] for name, value in zip(names, tile["values"], strict=True)}
        for tile in reply["tiles"]
    }


def section_text(client, key):
    return "\n".join(block["text"] for block in client.ask("report", section=key)["blocks"])


def test_a_tile_is_one_group_and_tiles_are_in_the_order_of_the_array(tmp_path):
    interface = Unit("shim", 1, 0, ["DMA_MM2S_0_START_TASK"])
    units = [replace(CORE, column=10), MEMORY, CORE, MEMORY_TILE, interface]
    with viewer(write(tmp_path, *[(unit, kernel().frames(unit)) for unit in units])) as client:
        groups = {}
        for track in client.tracks():
            groups.setdefault(track["group"].split(":")[0], []).append(track["name"])
            assert not track["folded"]
    assert list(groups) == ["Interface tile (1, 0)", "Memory tile (1, 1)", "Tile (1, 2)", "Tile (10, 2)"]
    assert groups["Tile (1, 2)"] == [
        "Calls",
        *CORE_EVENTS[:-1],
        "PORT_RUNNING_0 (DMA input 0)",
        "memory: CONFLICT_DM_BANK_1",
    ]


def test_units_share_one_clock(tmp_path):
    later = replace(CORE, row=3)
    path = write(tmp_path, (CORE, kernel().frames(CORE, timer=5000)), (later, kernel().frames(later, timer=5007)))
    with viewer(path) as client:
        assert client.ask("status")["unit"] == "cycles"
        for group, shift in ("Tile (1, 2)", 0), ("Tile (1, 3)", 7):
            begins = [51 + shift, 202 + shift, 353 + shift]
            assert spans(client, track_named(client, "Calls", group)) == [(at, at + 100) for at in begins]
            assert spans(client, track_named(client, "INSTR_VECTOR", group)) == [(at + 1, at + 41) for at in begins]


def test_calls_are_named_and_coloured_by_group_and_stalls_differ_from_work(tmp_path):
    with viewer(write_core(tmp_path, lengths=[100, 800, 104]), "--clock-mhz", "1000") as client:
        status = client.ask("status")
        styles = status["styles"]
        calls = list(client.slices(track_named(client, "Calls")))
        assert [call["title"] for call in calls] == ["call of group 1", "call of group 2", "call of group 1"]
        assert [styles[call["style"]]["name"] for call in calls] == [call["title"] for call in calls]
        assert dict(calls[2]["facts"]) == {
            "time": "0.104 µs at 1000 MHz",
            "call": "3 of 3 on core (1, 2)",
            "gap before": "51 cycles",
            "its group": "2 calls of 100 to 104 cycles; the median is 102",
            "vector use": "39.2% over its group",
        }
        shown = {track["name"]: styles[next(client.slices(track))["style"]] for track in client.tracks()}
    assert shown["LOCK_STALL"]["name"] == "waiting"
    assert shown["MEMORY_STALL"]["name"] == "memory stall or conflict"
    assert shown["INSTR_VECTOR"]["name"] == "vector instruction"
    assert all(style["inLegend"] for style in shown.values())
    assert status["facts"][:2] == [["", "AIE2P"], ["MHz", "1000"]]


def pixels_of_row(data):
    """A frame's only row, which has no slices and one layer."""
    assert data[:3] == b"\0\0\1"
    pixels, at = [], 3
    while at < len(data):
        length = data[at] + 1 if data[at] < 128 else 1
        pixels += data[at + 1 : at + 1 + length] * max(data[at] - 127, 1)
        at += 1 + length
    return pixels


def test_crowded_spans_show_as_their_share_of_the_time(tmp_path):
    stall = 0b1000
    frames = Frames().start().event(stall, gap=9).repeat(9999).event(stall, gap=1).repeat(49_999)
    frames.event(stall, gap=50_500).stop(49_500)
    with viewer(write(tmp_path, (CORE, frames))) as client:
        rows = [track_named(client, "MEMORY_STALL")["id"], 0]
        client.ask("frame", to=300_000, width=300, rows=rows, **{"from": 0})
        pixels = pixels_of_row(client.binary)
    assert pixels[1:97] == pytest.approx([255 / 10] * 96, abs=2)
    assert pixels[103:197] == pytest.approx([255 / 2] * 94, abs=2)
    assert pixels[203:] == [0] * 47 + [1] + [0] * 49


def test_several_runs_get_a_track(tmp_path):
    frames = kernel().frames(CORE, timer=900)
    frames.data += kernel(lengths=[100]).frames(CORE, timer=90_000).data
    with viewer(write(tmp_path, (CORE, frames))) as client:
        first, second = client.slices(track_named(client, "Runs"))
        assert (first["title"], second["title"]) == ("Run 1", "Run 2")
        assert second["start"] == first["start"] + first["duration"]
        assert spans(client, track_named(client, "Calls"))[-1] == (second["start"] + 51, second["start"] + 151)
        assert any("back to back" in note for note in notes(client))
    with viewer(write_core(tmp_path)) as client:
        assert "Runs" not in [track["name"] for track in client.tracks()]


def test_the_map_has_each_tiles_shares_and_leads_to_its_group(tmp_path):
    ports = Activity().hold(100, "PORT_RUNNING_0").hold(300, "PORT_RUNNING_1").hold(200, "PORT_STALLED_0").hold(398)
    path = write(tmp_path, (CORE, kernel().frames(CORE)), (MEMORY_TILE, ports.frames(MEMORY_TILE)))
    window, stalled = 3 * 100 + 2 * 51, 3 * 10 + 2 * 50
    with viewer(path) as client:
        found = shares(client)
        assert found[1, 2] == pytest.approx({"Use": 1 - stalled / window, "Vector": 0.4, "Stall": stalled / window})
        assert found[1, 1] == pytest.approx({"Use": 0.3, "Vector": None, "Stall": 0.2}, abs=0.001)
        groups = {track["id"]: track["group"] for track in client.tracks()}
        memory_tile, core = client.ask("tileMap")["tiles"]
    assert groups[memory_tile["track"]] == "Memory tile (1, 1)"
    assert "PORT_RUNNING_1" in memory_tile["values"][0]["text"]
    assert groups[core["track"]] == "Tile (1, 2): bound by input"
    assert core["verdict"].startswith("Bound by input. It waits for 24.9%")


def test_a_share_that_is_not_known_is_not_zero(tmp_path):
    blind = replace(CORE, row=3, events=["INSTR_EVENT_0", "INSTR_EVENT_1", "MEMORY_STALL"])
    scalar = Activity().hold(1, "INSTR_EVENT_0").hold(99).hold(1, "INSTR_EVENT_1")
    starved = replace(CORE, row=4)
    waiting = Activity().hold(1000, "LOCK_STALL")
    sent = (CORE, scalar.frames(CORE)), (blind, kernel().frames(blind)), (starved, waiting.frames(starved))
    with viewer(write(tmp_path, *sent)) as client:
        found = shares(client)
        assert found[1, 2] == {"Use": 1, "Vector": 0, "Stall": 0}
        assert found[1, 3] == {"Use": None, "Vector": None, "Stall": None}
        assert found[1, 4] == pytest.approx({"Use": 0, "Vector": None, "Stall": 1}, abs=0.01)
        assert table(client, "Cores")[1]["cells"][2:] == ["3", "100", "", "", "", "7.5"]


def test_slots_without_a_design_are_numbered_and_warned_of_once(tmp_path):
    with viewer(write(tmp_path, (CORE, kernel().frames(CORE)), has_design=False)) as client:
        assert [track["name"] for track in client.tracks()] == [f"SLOT_{slot}" for slot in range(6)]
        assert shares(client) == {(1, 2): {"Use": None, "Vector": None, "Stall": None}}
        assert sum("--design" in note for note in notes(client)) == 1
        assert any("numbered" in note for note in notes(client))
        assert client.ask("status")["tables"] == []


def test_a_core_in_event_pc_mode_gets_a_table_and_a_note(tmp_path):
    unit = replace(CORE, mode=EVENT_PC)
    frames = Frames().start(mode=EVENT_PC).address(0b100, 0x120, 30).address(0b10000, 0x400, 70).stop()
    path = write(tmp_path, (unit, frames))
    (tmp_path / "core.elf").write_bytes(core_elf({"multiply": (0x100, 0x80)}))
    with viewer(path, "--elf", tmp_path / "core.elf") as client:
        assert [row["cells"] for row in table(client, "Addresses")] == [
            ["(1, 2)", "0x0400", "", "70", "LOCK_STALL 70"],
            ["(1, 2)", "0x0120", "multiply", "30", "INSTR_VECTOR 30"],
        ]
        assert [track["name"] for track in client.tracks()] == ["no times in event-PC mode"]
        assert any("event-PC" in note for note in notes(client))
        assert "multiply" in section_text(client, "addresses")
        picked = client.ask("tableRow", table=len(client.ask("status")["tables"]) - 1, row=0)["row"]
        assert "place" not in picked and picked["track"] == client.tracks()[0]["id"] and "no time" in picked["lead"]


def test_rows_of_tables_lead_to_the_timeline(tmp_path):
    idle, last = replace(CORE, row=3), replace(CORE, row=4)
    recorded = (CORE, kernel()), (idle, kernel(lengths=[])), (last, kernel(lengths=[200], wait=9))
    with viewer(write(tmp_path, *[(unit, activity.frames(unit)) for unit, activity in recorded])) as client:
        first_track, last_track = (track_named(client, "Calls", f"Tile (1, {row})")["id"] for row in (2, 4))
        calls, cores = table(client, "Calls"), table(client, "Cores")
    assert [row["cells"] for row in calls[2:]] == [
        ["(1, 2)", "3", "1", "1", "353", "100", "51"],
        ["(1, 4)", "1", "1", "1", "10", "200", ""],
    ]
    assert calls[3]["place"] == {"track": last_track, "start": 10, "duration": 200}
    assert cores[0]["cells"] == ["(1, 2)", "input", "3", "100", "40.0", "67.7", "24.9", "7.5"]
    assert cores[0]["place"] == {"track": first_track, "start": 51, "duration": 402}


def test_explain_has_sections_whose_links_lead_to_tracks(tmp_path):
    with viewer(write_core(tmp_path, lengths=[100, 110, 100])) as client:
        keys = [key for key, _ in client.ask("status")["sections"]]
        assert keys == ["findings", "calls", "stalls", "ports", "events", "addresses", "diff"]
        assert len({section_text(client, key) for key in keys}) == len(keys)
        assert "Core (1, 2) is bound by input" in section_text(client, "findings")
        assert section_text(client, "addresses") == "The trace has no core in event-PC mode."
        assert "There is no baseline" in section_text(client, "diff")
        places = {
            key: [block["link"]["place"] for block in client.ask("report", section=key)["blocks"] if "link" in block]
            for key in ("calls", "ports")
        }
        track = track_named(client, "Calls")["id"]
        assert places["calls"] == [{"track": track, "from": 202, "to": 312}, {"track": track, "from": 151, "to": 202}]
        assert places["ports"][0]["track"] == track_named(client, "PORT_RUNNING_0 (DMA input 0)")["id"]


def test_diff_compares_with_the_baseline_and_repeats_no_warning(tmp_path):
    before = write(tmp_path / "before", (CORE, kernel([200] * 6).frames(CORE, stop=False)))
    after = write(tmp_path / "after", (CORE, kernel([100] * 6).frames(CORE, stop=False)))
    with viewer(after, waits=False) as client:
        client.ask("baseline", path=str(before))
        client.wait()
        text = section_text(client, "diff")
        assert "50.0%" in text and "faster" in text and "its tail is lost" in text
        assert sum("The tail is lost" in note for note in notes(client)) == 1
        client.ask("baseline", path=str(tmp_path / "missing"))
        client.wait()
        assert section_text(client, "diff").startswith("The baseline cannot be used: ")


def test_many_tiles_are_folded_and_synthetic_data_says_so(tmp_path):
    with viewer(write_event_demo(tmp_path)) as client:
        assert {track["group"] for track in client.tracks() if not track["folded"]} == {"Tile (0, 2): bound by compute"}
        assert len(shares(client)) == 16 + 4 + 1
        assert notes(client) == ["Synthetic data: this trace is made up, not measured."]


def write_repeats(folder, thousands):
    """One call, in which two bytes stand for each 1,023 vector instructions."""
    frames = Frames().start().event(0b1).event(0b100, gap=1).repeat(1023 * thousands - 1).event(0b10).stop()
    (folder / "trace.bin").write_bytes(to_binary(interleave([(CORE, frames)])))
    (folder / "aie.mlir").write_text(lowered_mlir([CORE]))
    return folder / "trace.bin"


def test_past_the_limit_only_calls_are_loaded(tmp_path):
    path = write_repeats(tmp_path, 1)
    with viewer(path, "--max-events", "1025") as client:
        assert len(spans(client, track_named(client, "INSTR_VECTOR"))) == 1023
        assert notes(client) == []
    with viewer(path, "--max-events", "1024") as client:
        assert [track["name"] for track in client.tracks()] == ["Calls"]
        assert "1,025 spans, and the limit is 1,024" in notes(client)[0]
    with viewer(write_repeats(tmp_path, 100_000)) as client:
        assert spans(client, track_named(client, "Calls")) == [(1, 2 + 2 * 102_300_000)]
        assert "the limit is 50,000,000" in notes(client)[0]
        assert shares(client)[1, 2]["Vector"] == pytest.approx(0.5)
        assert "bound by compute" in section_text(client, "findings")


def test_loading_shows_progress_and_can_be_cancelled(tmp_path):
    span_count = 1023 * 1_000_000 + 2
    with viewer(write_repeats(tmp_path, 1_000_000), "--max-events", span_count, waits=False) as client:
        client.wait(lambda status: status["total"] == span_count and status["done"] > 0)
        client.ask("cancel")
        status = client.wait()
        assert status["state"] == "cancelled"
        assert status["done"] < span_count
        assert len(spans(client, track_named(client, "Calls"))) == 1
        assert status["hasTileMap"]


def test_markers_belong_to_the_content_of_the_trace(tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path / "home")}
    with viewer(write_core(tmp_path / "first"), env=home) as client:
        client.ask("markers", change="add", time=123)
    shutil.move(tmp_path / "first", tmp_path / "moved")
    (tmp_path / "moved/aie.mlir").unlink()
    with viewer(tmp_path / "moved", env=home) as client:
        assert client.ask("markers")["markers"] == [123]
    with viewer(write_core(tmp_path / "other", wait=60), env=home) as client:
        assert client.ask("markers")["markers"] == []


@pytest.mark.skipif(not CORPUS, reason="NO CORPUS: the viewer is not tested on real event traces")
@pytest.mark.parametrize("name", ["matmul-phoenix-midstream", "matmul-strix-full", "vsmul-strix-cut"])
def test_a_real_capture_shows_its_expected_spans(name):
    folder = with_design(name)
    (listing,) = folder.glob("expected/spans.csv*")
    content = gzip.decompress(listing.read_bytes()) if listing.suffix == ".gz" else listing.read_bytes()
    expected = {}
    for row in csv.DictReader(content.decode().splitlines()):
        expected.setdefault(row["event"], []).append((int(row["begin"]), int(row["end"])))
    with viewer(folder) as client:
        shown = {track["name"].split(" ")[0]: spans(client, track) for track in client.tracks()}
    calls = shown.pop("Calls")
    assert {event: found for event, found in shown.items() if found} == expected
    assert {begin for begin, _ in calls} <= {begin for begin, _ in expected["INSTR_EVENT_0"]}
