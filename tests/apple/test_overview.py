"""The viewer's overview of an Apple trace."""

import pytest

from apple.bundle_support import APP, MAIN, MS, SERVER, library, profile, program, report, save_bundle, save_xml
from apple.support import save
from apple.writer.bundle_demo import demo_run
from apple.writer.demo import demo
from apple.writer.tables import Run
from overview_support import Overview, assert_all_rows_lead_somewhere, assert_figures_are_those_of_explain, blocks_of
from support import CORPUS, tickscope
from viewer_client import viewer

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


def checked_overview(path):
    with viewer(path) as client:
        overview = Overview(client)
        assert_all_rows_lead_somewhere(client)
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
