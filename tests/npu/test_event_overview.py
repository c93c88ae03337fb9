"""The viewer's overview of an event trace."""

import pytest

from npu.test_event_view import CORE, kernel, table, track_named, write, write_core
from npu.writer.event_demo import write_event_demo
from npu.writer.events import Unit
from overview_support import (
    Overview,
    assert_all_rows_lead_somewhere,
    assert_figures_are_those_of_explain,
    assert_versions_lead_to_their_diffs,
    blocks_of,
)
from support import CORPUS, tickscope
from viewer_client import viewer

REAL = sorted(CORPUS.glob("aie-events/*/trace.*")) if CORPUS else []


def check_against_explain(client, trace):
    overview = Overview(client)
    assert overview.verdict in " ".join(tickscope("explain", trace).out.split())
    assert_figures_are_those_of_explain(overview, trace, but=["Where the time of core"])
    for core in tickscope("explain", trace, "--format", "json").json["cores"]:
        heading = f"Where the time of core ({core['column']}, {core['row']}) goes"
        if heading in overview.cards:
            parts, window = {row["style"]: row["bar"] for row in overview.rows(heading)}, core["window"]
            assert sum(parts.values()) == window["cycles"]
            assert parts.get("waiting", 0) == sum(
                window["stalls"][cause] or 0 for cause in ("lock", "stream", "cascade")
            )
            assert parts.get("memory stall or conflict", 0) == (window["stalls"]["memory"] or 0)
    assert_all_rows_lead_somewhere(client)
    assert all("place" in row for each in client.ask("status")["tables"] for row in table(client, each["title"]))
    return overview


def test_one_core_gets_its_verdict_its_time_its_calls_and_its_ports(tmp_path):
    with viewer(trace := write_core(tmp_path)) as client:
        overview = check_against_explain(client, trace)
        assert overview.verdict == "Core (1, 2) is bound by input"
        heading = "Where the time of core (1, 2) goes"
        assert [(name, cycles) for name, _, cycles in overview.cells(heading)] == [
            ("vector instructions", "120"),
            ("other work", "152"),
            ("waiting for buffers", "100"),
            ("memory stalls", "30"),
        ]
        lanes = [track_named(client, name)["id"] for name in ("INSTR_VECTOR", "Calls", "LOCK_STALL", "MEMORY_STALL")]
        assert [row["link"]["place"]["track"] for row in overview.rows(heading)] == lanes
        assert overview.cells("Kernel calls") == [["calls", "74.6%", "3", "100"]]
        assert [row[0] for row in overview.cells("The busiest ports")] == ["DMA input 0"]
        assert "2. The core waits for input (24.9%)" in overview.texts("Findings", "finding")


def test_of_many_cores_the_worst_come_first(tmp_path):
    write_event_demo(tmp_path)
    with viewer(tmp_path) as client:
        overview = check_against_explain(client, tmp_path)
        assert overview.verdict.startswith("16 cores: 4 bound by compute")
        working = sorted(float(row["cells"][5]) for row in table(client, "Cores"))
        assert [row[1] for row in overview.cells("The cores that work least")] == [f"{x}%" for x in working[:6]]
        worst = overview.texts("Findings")[0].split(", the worst")[0].removeprefix("Core ")
        assert f"Where the time of core {worst} goes" in overview.cards


def test_waits_that_no_slot_watches_are_not_called_work(tmp_path):
    unit = Unit("core", 1, 2, ["INSTR_EVENT_0", "INSTR_EVENT_1", "INSTR_VECTOR"])
    with viewer(trace := write_core(tmp_path, unit)) as client:
        overview = check_against_explain(client, trace)
        assert overview.verdict == "What bounds core (1, 2) is not known"
        assert overview.cells("Where the time of core (1, 2) goes")[1][0] == "other work, or waits that no slot watches"


def test_without_a_design_there_is_no_verdict(tmp_path):
    with viewer(trace := write(tmp_path, (CORE, kernel().frames(CORE)), has_design=False)) as client:
        overview = check_against_explain(client, trace)
        assert overview.verdict.endswith("so there is no verdict. Give --design FILE.")
        assert list(overview.cards) == ["The slots that hold longest"]


def test_the_rows_of_a_diff_lead_to_the_calls(tmp_path):
    before, after = (
        write_core(tmp_path / "before", lengths=[200] * 6),
        write_core(tmp_path / "after", lengths=[100] * 6),
    )
    with viewer(after, waits=False) as client:
        client.ask("baseline", path=str(before))
        client.wait()
        tracks = [block["link"]["place"]["track"] for block in blocks_of(client, "diff") if block["kind"] == "row"]
        assert tracks == [track_named(client, "Calls")["id"]] * 2


def test_a_version_leads_to_its_own_diff(tmp_path):
    lengths = (400, 300, 200, 100)
    assert_versions_lead_to_their_diffs(*(write_core(tmp_path / str(n), lengths=[n] * 6) for n in lengths))


@pytest.mark.skipif(not REAL, reason="NO CORPUS: the overview was not tried on real event traces")
@pytest.mark.parametrize("trace", REAL, ids=[path.parent.name for path in REAL])
def test_real_captures(trace):
    with viewer(trace) as client:
        overview = check_against_explain(client, trace)
        assert overview.cards
        # A design would not help these, so the overview must not ask for one.
        is_untimed = trace.parent.name in ("addone-event-pc-overrun", "addone-execution")
        assert overview.verdict.startswith("No core was traced in event-time mode") == is_untimed
