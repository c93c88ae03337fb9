"""The viewer's overview, its table by kernel, and where the links of reports lead."""

import time

import pytest

from gpu.runs import put_run, training_step
from gpu.timed import ADD, DS_READ, LOAD, MFMA, Wave, looped, put_timed
from support import CORPUS, needs_code_objects, tickscope
from viewer_client import viewer

KERNEL = looped(
    f"{MFMA}\n{LOAD} ! stall=40\n{LOAD} ! stall=80\n"
    f"s_waitcnt vmcnt(0) ! stall=200\n{DS_READ} ! stall=20\n{ADD} ! gap=12"
)
# The second wave is late to the barrier, for its load.
LATE = looped(f"{LOAD}\ns_waitcnt vmcnt(0) ! stall=400 if wave == 1 else 8\ns_barrier\n{ADD}")


def charts(blocks):
    """The rows of each kind of chart, by their first cell."""
    found, rows = {}, {}
    for block in blocks:
        if block["kind"] == "table":
            rows = found[block.get("chart")] = {}
        elif block["kind"] == "row":
            rows[block["text"].split("\t")[0]] = block
    return found


def linked(client, block):
    """The name of the link's track, and the slice that ends its place."""
    place = block["link"]["place"]
    (name,) = [track["name"] for track in client.tracks() if track["id"] == place["track"]]
    return name, client.ask("hit", track=place["track"], level=0, time=place["to"] - 1, reach=0).get("slice")


def check_overview(path):
    (explained,) = tickscope("explain", path, "--format", "json").json["dispatches"]
    loop = next(each for each in explained["loops"] if each["main"])
    with viewer(path) as client:
        status = client.ask("status")
        assert status["hasOverview"] and "overview" not in dict(status["sections"])
        blocks = client.ask("report", section="overview")["blocks"]
    assert (blocks[0]["kind"], blocks[0]["text"]) == ("title", f"The main loop {loop['verdict']}")
    shares, bars = charts(blocks)["shares"], charts(blocks)["bars"]
    budget = sorted((each["cycles"] for each in explained["budget"]), reverse=True)
    assert sum(row["bar"] for row in shares.values()) == sum(budget)
    assert [row["bar"] for row in shares.values()][:4] == budget[:4]
    assert bars["matrix pipe"]["bar"] == pytest.approx(loop["least_cycles"]["matrix"], abs=0.01)
    assert all("link" in row or "section" in row for row in [*shares.values(), *bars.values()])
    at = next(at for at, block in enumerate(blocks) if block["kind"] == "finding")
    finding = explained["findings"][0]
    assert finding["title"] in blocks[at]["text"]
    assert f"at most {finding['gain_at_most_percent']:.1f}%" in blocks[at + 1]["text"]
    return bars


def test_the_overview_has_the_figures_of_explain(tmp_path):
    assert "HBM, without caches" not in check_overview(put_timed(tmp_path, KERNEL))


@needs_code_objects
def test_the_overview_of_a_real_gemm_shows_the_bandwidth_that_bounds_it():
    bars = check_overview(CORPUS / "att/gfx950-mxfp4-gemm")
    assert bars["HBM, without caches"]["bar"] / bars["as it ran"]["bar"] == pytest.approx(19.5 / 14.2, abs=0.01)


def test_a_row_of_the_budget_leads_to_the_costliest_instruction_of_its_cause(tmp_path):
    with viewer(put_timed(tmp_path, KERNEL, [Wave(launch=400)])) as client:
        blocks = client.ask("report", section="budget")["blocks"]
        rows = {block["text"].split("\t")[-1]: block for block in blocks if block["kind"] == "row"}
        assert all("link" in row for row in rows.values())
        for cause, mnemonic, stall in [
            ("stalled at a memory instruction", "global_load_dword", 80),
            ("waiting for vector memory", "s_waitcnt", 200),
            ("stalled at an LDS instruction", "ds_read_b32", 20),
            ("in a gap between instructions", "v_add_f32_e32", 0),
        ]:
            _, found = linked(client, rows[cause])
            assert (found["title"].split()[0], found["stall"]) == (mnemonic, stall)
            assert found["label"] == rows[cause]["link"]["label"]
    launch = rows["before the first instruction"]["link"]
    assert launch == {"place": {"track": launch["place"]["track"], "from": 100, "to": 500}}


def test_the_cause_of_a_barrier_is_in_the_wave_that_was_late(tmp_path):
    with viewer(put_timed(tmp_path, LATE, [Wave(simd=0), Wave(simd=1)])) as client:
        findings = client.ask("report", section="findings", allRows=True)["blocks"]
        at = next(at for at, block in enumerate(findings) if block["kind"] == "code" and "s_barrier" in block["text"])
        barriers = client.ask("report", section="barriers")["blocks"]
        (sentence,) = [block for block in barriers if "The last wave" in block["text"]]
        assert linked(client, findings[at])[0] == "sm0 sl0"
        assert "because of" in findings[at + 1]["text"]
        for block in findings[at + 1], sentence:
            name, wait = linked(client, block)
            assert (name, wait["stall"]) == ("sm1 sl0", 400)
            assert [link["label"] for link in wait["waitsFor"]] == [block["link"]["label"]]


def test_the_rows_that_a_table_left_out_can_be_asked_for(tmp_path):
    with viewer(put_timed(tmp_path, "\n".join([f"{LOAD} ! stall=8"] * 70 + ["s_endpgm"]))) as client:
        few, every = (client.ask("report", section="stalls", allRows=each)["blocks"] for each in (False, True))
    left_out = sum(int(block["text"].split()[1]) for block in few if block.get("isRest"))
    rows = [sum(block["kind"] == "row" for block in blocks) for blocks in (few, every)]
    assert left_out >= 20 and rows[1] == rows[0] + left_out
    assert not any(block.get("isRest") for block in every)


def survey_of(client):
    while not (survey := client.ask("survey"))["isDone"]:
        time.sleep(0.005)
    assert survey["failure"] == ""
    return survey["blocks"]


def test_the_table_by_kernel_is_that_of_the_command_line_and_leads_to_dispatches(tmp_path):
    put_run(tmp_path, training_step(slow_rank=5), dispatches=12)
    printed = tickscope("stats", tmp_path, "--by", "kernel").out.split("\n")
    with viewer(tmp_path) as client:
        assert client.ask("status")["survey"] == {"title": "Kernels", "comesFirst": True}
        client.ask("survey")
        client.ask("selectView", view=3)  # which interrupts it
        blocks = survey_of(client)
        names = client.wait(lambda status: not status["isNaming"])["views"]
    kernels = [block for block in blocks if block["kind"] == "row" and "%" in block["text"]]
    assert len(kernels) == 3
    for row in kernels:
        assert row["text"].split() in [line.split() for line in printed]
        assert row["text"].split("\t")[-1] in names[row["link"]["view"]]
    (slow,) = [block for block in blocks if block["text"].startswith("Slow rank")]
    assert "synthetic4105" in slow["text"] and "synthetic4105" in names[slow["link"]["view"]]
    assert not any("--" in block["text"] for block in blocks)


def test_few_dispatches_do_not_open_on_that_table_and_one_has_none(tmp_path):
    put_run(tmp_path / "few", training_step(), ranks=1, dispatches=2)
    with viewer(tmp_path / "few") as client:
        assert client.ask("status")["survey"]["comesFirst"] is False
        assert survey_of(client)[0]["text"].startswith("2 dispatches")
    with viewer(put_timed(tmp_path / "one", KERNEL)) as client:
        assert "survey" not in client.ask("status") and "error" in client.ask("survey")
