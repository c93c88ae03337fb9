"""The viewer on the results of CT scripts: the overview, its links, and what qualifies a figure."""

import json
import shutil

import pytest

from npu.test_event_view import notes, table, track_named
from npu.test_explain import COMPUTING, STARVED, capture
from npu.writer.demo import write_demo
from npu.writer.incomplete import write_incomplete
from overview_support import (
    Overview,
    assert_all_rows_lead_somewhere,
    assert_figures_are_those_of_explain,
    assert_versions_lead_to_their_diffs,
    blocks_of,
)
from support import CORPUS, PROGRAM, tickscope
from viewer_client import viewer

ONE_CHANNEL = "reads are of channel 1 alone: the other was not captured"


@pytest.fixture(scope="module")
def incomplete(tmp_path_factory):
    write_incomplete(folder := tmp_path_factory.mktemp("incomplete"), PROGRAM)
    return folder


def slice_at(client, block):
    place = block["link"]["place"]
    found = client.ask("hit", track=place["track"], time=(place["from"] + place["to"]) / 2)["slice"]
    assert (found["start"], found["start"] + found["duration"]) == (place["from"], place["to"])
    return found


def named_rows(client, title):
    (columns,) = [each["columns"] for each in client.ask("status")["tables"] if each["title"] == title]
    names = [column["name"] for column in columns]
    return [dict(zip(names, row["cells"], strict=True)) | {"place": row["place"]} for row in table(client, title)]


def test_the_overview_has_the_verdict_the_time_the_bandwidth_and_the_findings(tmp_path):
    folder = capture(tmp_path, {"conv": (25_000, COMPUTING), "fc": (100_000, STARVED)})
    with viewer(folder) as client:
        overview = Overview(client)
        assert overview.verdict == "The model is bound by DDR for 80% of its layers' time."
        assert overview.cells("Where a run's time goes") == [
            ["bound by compute", "20.0%", "20.00 us"],
            ["bound by DDR", "79.9%", "80.00 us"],
            ["in no layer", "0.2%", "0.16 us"],
        ]
        # Two ports of 10 GB/s each run for a tenth of conv and a fifth of fc.
        assert overview.cells("DDR bandwidth")[:3] == [
            ["reads on average", "3.60", "18%"],
            ["reads in fc", "4.00", "20%"],
            ["peak of 2 read ports", "20.00", ""],
        ]
        assert overview.texts("Findings", "finding") == ["1. Reads wait for DDR", "2. The cores are the limit"]
        assert overview.texts("Findings")[0] == "80.00 us, 80% of a run. A fix can save about 48.00 us at most."
        assert_figures_are_those_of_explain(overview, folder)
        assert_all_rows_lead_somewhere(client)


def test_a_link_leads_to_a_slice_with_the_name_and_the_verdict_of_its_row(tmp_path):
    """Only the runs that watch the reads can tell that a layer is bound by them."""
    write_demo(tmp_path, PROGRAM)
    with viewer(tmp_path) as client:
        overview = Overview(client)
        for row in overview.rows("The longest layers"):
            found = slice_at(client, row)
            facts = dict(found["facts"])
            assert found["title"] == row["text"].split("\t")[0] and "Outlier" not in facts
            assert row["style"] == "bound by " + facts["Bound by"].split(":")[0]
        findings = {x["text"][3:]: x for x in blocks_of(client, "findings", allRows=True) if x["kind"] == "finding"}
        assert slice_at(client, findings["Reads wait for DDR"])["title"] == "classifier"
        assert (
            "_run_5_" in dict(slice_at(client, findings["Some runs are much slower in these layers"])["facts"])["Run"]
        )
        assert "Some runs are much slower" not in json.dumps(blocks_of(client, "findings"))
        assert any(note.startswith("Where a run captured one channel alone") for note in notes(client))
        assert_figures_are_those_of_explain(overview, tmp_path)


def test_each_figure_of_one_channel_says_so(incomplete):
    assert ONE_CHANNEL in tickscope("aie", "report", incomplete).out
    assert "Read GB/s (channel 1)" in tickscope("explain", incomplete).out
    with viewer(incomplete) as client:
        assert f"The {ONE_CHANNEL}. The writes were not captured." in notes(client)
        assert Overview(client).texts("DDR bandwidth") == [f"The {ONE_CHANNEL}.", "The writes were not captured."]
        row = named_rows(client, "Layers")[0]
        assert (row["Read GB/s"], row["Bytes read"]) == ("5.00 (channel 1)", "50000 (channel 1)")
        assert row["Write GB/s"] == "not captured"
        assert all(track["name"].endswith(", channel 1") for track in client.tracks("counter"))
        rate = next(client.slices(track_named(client, "read, channel 1")))
        assert dict(rate["facts"])["Channel"].startswith("1 alone")
        layer = next(client.slices(track_named(client, "uC 0")))
        assert dict(layer["facts"])["Read, all columns"].startswith("5.00 GB/s on channel 1 alone")


def test_many_warnings_do_not_hide_the_note(incomplete, tmp_path):
    folder = shutil.copytree(incomplete, tmp_path / "copy")
    for second in range(10, 60):
        (folder / f"dtrace_dump_ctx_1_run_0_2026-01-01_12-01-{second}-000000.json").write_text("{")
    with viewer(folder) as client:
        synthetic, channel, *others = notes(client)
        assert synthetic.startswith("Synthetic") and ONE_CHANNEL in channel and len(others) > 5


def test_figures_of_both_channels_are_not_qualified(tmp_path):
    with viewer(
        capture(tmp_path, {"a": (10_000, STARVED)}, "tile_based_interface_tile_metrics=all:ddr_bandwidth")
    ) as client:
        said = [notes(client), client.tracks(), table(client, "Layers"), Overview(client).blocks]
        assert "channel" not in json.dumps(said) and "outlier" not in json.dumps(said).lower()


def test_a_note_on_one_channel_names_its_kernel_among_several(tmp_path):
    capture(tmp_path, {"a": (90_000, STARVED)}, "", kernel="whole")
    half = "tile_based_interface_tile_metrics=all:detailed_ddr_read_bandwidth:1"
    capture(tmp_path, {"b": (10_000, STARVED), "c": (10_000, STARVED)}, half, kernel="half", slot=1)
    with viewer(tmp_path) as client:
        (note,) = [note for note in notes(client) if ONE_CHANNEL in note]
        overview = Overview(client)
        kernels = overview.cells("A run of each kernel")
        assert [time for _, time, _ in kernels] == ["72.16 us", "16.16 us"]
        assert note.startswith(f"In {kernels[1][0]}, the reads")
        assert overview.texts()[0] == f"This is about {kernels[0][0]}, the longest of 2 kernels."
        assert [row[0] for row in overview.cells("The longest layers")] == ["a"]
        assert slice_at(client, overview.rows("A run of each kernel")[1])["duration"] == 16_160
        assert_all_rows_lead_somewhere(client)


def test_the_outlying_run_is_named_as_the_command_line_names_it(incomplete):
    name = "dtrace_dump_ctx_1_run_2_2026-01-01_12-00-02-000000"
    assert name in tickscope("aie", "report", incomplete).out
    with viewer(incomplete) as client:
        (sentence,) = [block for block in Overview(client).head if "outlier" in block["text"]]
        assert sentence["text"] == f"The run {name} is an outlier in dense. It took 70.16 us in all."
        assert "They add 8.00 us to the mean of a run." in Overview(client).texts("Findings")
        facts = dict(slice_at(client, sentence)["facts"])
        assert (facts["Run"], facts["Outlier"]) == (name, "60.00 µs, against a median of 20.00 µs")
        assert [row["Outlying run"] for row in named_rows(client, "Layers")] == ["", name]
        assert [row["Outlier in"] for row in named_rows(client, "Runs")] == ["", "", "dense", "", "", "", ""]
        assert [(x["title"], x["duration"]) for x in client.slices(track_named(client, "Outliers"))] == [
            ("dense", 60_000)
        ]


def test_a_run_that_nothing_timed_has_no_duration(incomplete):
    with viewer(incomplete) as client:
        (lost,) = client.slices(track_named(client, "Runs without a time"))
        assert (lost["duration"], lost["hasTimes"]) == (0, True)
        assert lost["facts"][0] == ["Duration", "not known: it left no result"] and "Probes fired" not in dict(
            lost["facts"]
        )
        *finished, stopped = client.slices(track_named(client, "Runs"))
        assert not any(run["hasTimes"] for run in finished)
        assert stopped["hasTimes"] and stopped["facts"][0] == [
            "Duration",
            "not known: its last probe fired after 10.08 µs",
        ]
        assert client.ask("find", text="run 6: failed, synthetic_net")["slice"]["start"] == stopped["start"]
        rows = named_rows(client, "Runs")
        assert [row["µs"] for row in rows[-3:]] == ["30.16", "", ""]
        assert (rows[-2]["place"]["start"], rows[-2]["place"]["duration"]) == (lost["start"], 0)
        assert "2 of 7 runs failed or lack probes" in Overview(client).texts()[-1]


def test_a_damaged_result_has_no_duration_either(incomplete, tmp_path):
    folder = shutil.copytree(incomplete, tmp_path / "copy")
    next(folder.glob("dtrace_dump_ctx_1_run_0_*")).write_text("{")
    with viewer(folder) as client:
        damaged = next(client.slices(track_named(client, "Runs without a time")))
        assert (damaged["duration"], damaged["facts"][0]) == (0, ["Duration", "not known: its result is unusable"])
        assert Overview(client).verdict.startswith("The model is bound by DDR")


def test_without_a_timed_layer_the_overview_says_so_and_rows_still_lead_to_the_run(tmp_path):
    with viewer(capture(tmp_path, {"a": (10_000, STARVED)}, "", scales=(1,), fired=1)) as client:
        overview = Overview(client)
        assert overview.verdict.startswith("No verdict: no layer has a time") and not overview.cards
        assert " us" not in json.dumps(overview.blocks)
        assert named_rows(client, "Layers")[0]["place"]["track"] == track_named(client, "Runs")["id"]


def test_the_rows_of_a_diff_lead_to_their_layers(tmp_path):
    before = capture(tmp_path / "before", {"gone": (5000, {}), "same": (5000, {}), "slower": (10_000, {})}, "")
    after = capture(tmp_path / "after", {"same": (5000, {}), "slower": (30_000, {})}, "")
    with viewer(after, waits=False) as client:
        client.ask("baseline", path=str(before))
        client.wait()
        slower, gone = [block for block in blocks_of(client, "diff") if block["kind"] == "row"]
        assert (slice_at(client, slower)["title"], slice_at(client, slower)["duration"]) == ("slower", 24_000)
        assert gone["link"]["place"]["track"] == track_named(client, "Runs")["id"]


def test_a_version_leads_to_its_own_diff(tmp_path):
    lengths = (10_000, 20_000, 25_000, 40_000)
    assert_versions_lead_to_their_diffs(*(capture(tmp_path / str(n), {"layer": (n, {})}, "") for n in lengths))


def corpus_results():
    if not CORPUS:
        return []
    scripts = sorted(CORPUS.glob("aie/gen-*/expected/*.ct"))
    older = [(script.parents[1].name, script.with_name("result.json"), ["--ct", script]) for script in scripts]
    newer = [(folder.name, folder, []) for folder in sorted(CORPUS.glob("aie-newer/*/")) if folder.is_dir()]
    return [pytest.param(path, flags, id=name) for name, path, flags in older + newer if path.exists()]


@pytest.mark.skipif(not corpus_results(), reason="NO CORPUS: the viewer was not tried on the results of AMD's tools")
@pytest.mark.parametrize(("path", "flags"), corpus_results())
def test_the_corpus_gets_the_command_lines_figures_and_notes(path, flags):
    report = tickscope("aie", "report", path, *flags).out
    with viewer(path, *flags) as client:
        overview = Overview(client)
        assert_figures_are_those_of_explain(overview, path, *flags)
        assert_all_rows_lead_somewhere(client)
        in_sight = " ".join(notes(client))
        for line in report.splitlines():
            assert "alone: the other" not in line or line.strip() in in_sight
        assert ("clock is not known" in report) == ("as if a tick were a nanosecond" in in_sight)
        assert ("A guess" in report) == ("A guess" in in_sight)
        for name, rate, share in overview.cells("DDR bandwidth") if "DDR bandwidth" in overview.cards else []:
            assert name.startswith("peak") or (float(rate) >= 0 and int(share[:-1]) <= 100)
