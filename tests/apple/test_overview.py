"""The viewer's overview of an Apple trace."""

import itertools
import math
import re

import pytest

from apple.bundle_support import APP, MAIN, MS, SERVER, library, profile, program, report, save_bundle, save_xml
from apple.support import save
from apple.writer import Recorder
from apple.writer.bundle_demo import demo_run
from apple.writer.demo import demo
from apple.writer.tables import Run, table
from overview_support import (
    Overview,
    assert_all_rows_lead_somewhere,
    assert_figures_are_those_of_explain,
    assert_versions_lead_to_their_diffs,
    blocks_of,
)
from support import CORPUS, tickscope
from viewer_client import viewer

NEW_THREAD = 0x07000004
CODE, SYSTEM = program(), library()
PATTERNS = [
    "instruments/*/profile.trace*",
    "instruments/*/*.xml",
    "kdebug/real-*/trace.*",
    "kdebug/*/file-aligned.atrc",
]
REAL = [path for pattern in PATTERNS for path in sorted(CORPUS.glob(pattern))] if CORPUS else []


def run_of(*parts):
    return Run([profile(*parts)], [CODE, SYSTEM], target=APP, duration=1000 * MS)


def linked_call(client, block):
    """The node of the call tree that the viewer selects."""
    call = block["link"]["call"]
    way = {} if "key" not in call else {"path": [call["key"]]} if call["bottomUp"] else {"find": call["key"]}
    reply = client.ask("calls", bottomUp=call["bottomUp"], onlyRunning=True, **way)
    return next(node for node in reply["nodes"] if node["id"] == reply["focus"])


def assert_rows_select_what_they_name(client):
    for section in ("overview", "cpu"):
        for block in blocks_of(client, section):
            if block["kind"] == "table":
                headings = block["text"].split("\t")
            if block["kind"] != "row" or block.get("tab") != "Call tree":
                continue
            row, node = dict(zip(headings, block["text"].split("\t"), strict=True)), linked_call(client, block)
            if "(no stack)" in row.values():
                assert node["name"] == "all"
            elif "Function" in row:
                start = re.split(r"\(?\.\.\.", row["Function"])[0]
                assert node["name"].startswith(start) and node["total"] == block["bar"]
            elif "Image" in row:
                assert (node["image"] or "(no image)") == row["Image"]
            else:
                assert (node["name"], node["total"]) == (row["Process"], block["bar"])


def assert_rows_are_on_the_timeline(client):
    status = client.ask("status")
    for index in range(len(status["tables"])):
        first = client.ask("table", table=index, count=5)
        last = client.ask("table", table=index, offset=max(first["count"] - 5, 0), count=5)
        for row in first["rows"] + last["rows"]:
            if "place" in row and not status["start"] <= row["place"]["start"] <= status["end"]:
                assert "after the end" in client.ask("tableRow", table=index, row=row["id"])["row"]["lead"], row


def assert_named_colours_are_not_those_by_name(client):
    def rgb(style):
        return tuple(bytes.fromhex(style["color"][1:]))

    styles = client.ask("status")["styles"]
    by_name = [style for style in styles if style["name"].startswith("colour ")]
    # The viewer gives these two a shape and colours of their own.
    named = [style for style in styles if style not in by_name and style["name"] not in ("Waiting", "Runnable")]
    for one, other in itertools.product(named, by_name):
        assert math.dist(rgb(one), rgb(other)) > 60, (one, other)


def checked_overview(path):
    with viewer(path) as client:
        overview = Overview(client)
        assert_all_rows_lead_somewhere(client)
        assert_rows_select_what_they_name(client)
        assert_rows_are_on_the_timeline(client)
        assert_named_colours_are_not_those_by_name(client)
    assert overview.verdict in " ".join(tickscope("explain", path).out.split())
    assert_figures_are_those_of_explain(overview, path)
    assert len(overview.cards) <= 4
    return overview


@pytest.mark.parametrize("saver", [save_bundle, save_xml])
def test_the_time_of_one_process_goes_by_image(tmp_path, saver):
    main = CODE.at("main")
    run = run_of(
        (150, MAIN, [CODE.at("parse"), main]), (50, MAIN, [SYSTEM.at("strlen"), main]), (9, SERVER, [main], "Blocked")
    )
    overview = checked_overview(saver(tmp_path, run))
    assert overview.verdict == "parse takes 75.0% of CPU time"
    assert overview.cells("Where CPU time goes") == [
        ["demo", "75.0%", "150.00 ms"],
        ["libsystem_c.dylib", "25.0%", "50.00 ms"],
    ]
    assert overview.cells("The heaviest functions") == [
        ["parse", "75.0%", "150.00 ms"],
        ["strlen", "25.0%", "50.00 ms"],
    ]


def test_the_time_of_several_processes_goes_by_process(tmp_path):
    overview = checked_overview(save_bundle(tmp_path, run_of((10, MAIN, [CODE.at("a")]), (30, SERVER, [CODE.at("a")]))))
    assert overview.cells("Where CPU time goes") == [
        ["daemon(71)", "75.0%", "30.00 ms"],
        ["demo(70)", "25.0%", "10.00 ms"],
    ]


@pytest.mark.parametrize(
    ("functions", "verdict"),
    [
        (100, "Nothing stands out."),
        (99, "No verdict on CPU time: that needs 100 samples of running threads, and the trace has 99."),
        (0, "No verdict: the trace has no samples of running threads, context switches, system calls or disk I/O."),
    ],
)
def test_only_a_trace_that_can_be_judged_is_called_fine(tmp_path, functions, verdict):
    run = run_of(*[(1, MAIN, [CODE.at(f"f{number}")]) for number in range(functions)])
    overview = checked_overview(save_bundle(tmp_path, run))
    assert overview.verdict == verdict and "Findings" not in overview.cards


def test_code_without_names_is_not_called_fine(tmp_path):
    overview = checked_overview(save_bundle(tmp_path, run_of((200, MAIN, [0x7000_0000]))))
    assert overview.verdict == "No verdict on CPU time: most of it is in code without a name."


def test_a_launch_lists_its_longest_phase_first(tmp_path):
    overview = checked_overview(save_bundle(tmp_path, demo_run()))
    assert overview.verdict.startswith("Static initialisers are the longest phase")
    assert overview.cells("The launch takes 510.00 ms")[0] == ["Static Runtime Initialization", "240.00 ms"]
    assert sum(row["bar"] for row in overview.rows("Where CPU time goes")) == 2640 * MS


def test_a_raw_trace_gets_its_processes_from_the_context_switches(tmp_path):
    overview = checked_overview(path := save(tmp_path, demo()))
    times = {}
    for thread in report("explain", path)["threads"]:
        times[thread["pid"]] = times.get(thread["pid"], 0) + thread["cpu_ns"]
    assert [row["bar"] for row in overview.rows("Where CPU time goes")] == sorted(times.values(), reverse=True)
    assert overview.cells("Slow system calls")[0][0] == "ulock_wait"


def test_the_rows_that_a_section_or_a_diff_left_out_can_be_opened(tmp_path):
    before = save_bundle(tmp_path, run_of((1, MAIN, [CODE.at("other")])), name="before.trace")
    after = save_bundle(tmp_path, run_of(*[(10, MAIN, [CODE.at(f"f{number}")]) for number in range(60)]))
    with viewer(after, waits=False) as client:
        client.ask("baseline", path=str(before))
        client.wait()
        for section in ("cpu", "diff"):
            few, whole = blocks_of(client, section), blocks_of(client, section, allRows=True)
            assert any(block.get("isRest") for block in few) and not any(block.get("isRest") for block in whole)
            assert {block["text"].split("\t")[-1] for block in whole} >= {f"f{number}" for number in range(60)}
        assert_all_rows_lead_somewhere(client)


def test_a_row_of_a_diff_selects_its_function_in_the_later_trace(tmp_path):
    main, outer, leaf = CODE.at("main"), CODE.at("outer"), CODE.at("leaf")
    before = run_of((100, MAIN, [CODE.at("gone"), main]), (1, MAIN, [leaf, outer, main]))
    after = run_of((20, MAIN, [leaf, outer]), (300, MAIN, [leaf, outer, CODE.at("deep"), main]))
    with viewer(save_bundle(tmp_path, after), waits=False) as client:
        client.ask("baseline", path=str(save_bundle(tmp_path, before, name="before.trace")))
        client.wait()
        rows = [block for block in blocks_of(client, "diff") if block["kind"] == "row"]
        nodes = {row["text"].split("\t")[-1]: linked_call(client, row) for row in rows}
    assert {name: (node["name"], node["total"] // MS) for name, node in nodes.items()} == {
        "leaf": ("leaf", 320),
        "outer": ("outer", 300),
        "deep": ("deep", 300),
        "main": ("main", 300),
        "gone": ("all", 320),
    }


def test_a_version_leads_to_its_own_diff(tmp_path):
    runs = [run_of((count, MAIN, [CODE.at("work")])) for count in (50, 100, 200, 400)]
    assert_versions_lead_to_their_diffs(*(save_bundle(tmp_path, run, name=f"{n}.trace") for n, run in enumerate(runs)))


def test_the_timeline_reaches_to_the_rows_that_have_no_slice(tmp_path):
    recorder = Recorder(step=24).on(700).emit(NEW_THREAD).wait(2400).enter(3).leave(3).wait(2400).emit(NEW_THREAD)
    with viewer(save(tmp_path, recorder)) as client:
        assert client.ask("table", table=0, count=5)["count"] == 3
        assert_rows_are_on_the_timeline(client)
    with viewer(save_bundle(tmp_path, run_of((10, MAIN, [CODE.at("a")])))) as client:
        assert (client.ask("status")["start"], client.ask("status")["end"]) == (0, 1000 * MS)
    run = run_of((10, MAIN, [CODE.at("a")]))
    run.tables.append(table("thread-info", [(2000 * MS, MAIN, "late", False)]))
    run.tables.append(table("tick", [(9000 * MS,)], "time:SampleTimestamp"))
    with viewer(save_bundle(tmp_path, run, name="late.trace")) as client:
        assert client.ask("status")["end"] == 2000 * MS
        assert_rows_are_on_the_timeline(client)


@pytest.mark.skipif(not REAL, reason="NO CORPUS: the overview was not tried on real Apple traces")
@pytest.mark.parametrize("path", REAL, ids=[path.parent.name for path in REAL])
def test_the_corpus(path):
    overview = checked_overview(path)
    findings = report("explain", path)["findings"]
    if "Where CPU time goes" in overview.cards and overview.cards["Where CPU time goes"][0]["text"].startswith("Image"):
        by_image = sorted(
            (row["own"] for row in report("stats", path, "--by", "image", "--top", 1000)["rows"]), reverse=True
        )
        parts = [row["bar"] for row in overview.rows("Where CPU time goes")]
        assert (parts[0], sum(parts)) == (by_image[0], sum(by_image))
    assert overview.verdict == findings[0]["title"] if findings else overview.verdict.startswith("No")
