"""What `stats` and `info` print for a thread trace. All captures are synthetic."""

import json

import pytest

from gpu.capture import ADD, WAIT, code_json, entry, listing_rows, put, put_capture, put_decoded, stats_csv
from support import stats, tickscope


@pytest.fixture
def listing(tmp_path):
    """Two functions, which share the line inner.h:3."""
    other = [
        [2, 256, "; _Z4tailv", 0, 0, 0, 0, "tail()"],
        [2, 256, "s_barrier_wait -1", 4, 1916, 0, 7, "/src/inner.h:3"],
    ]
    return put(tmp_path / "stats.csv", stats_csv(listing_rows() + other))


def text_rows(*arguments):
    lines = tickscope("stats", *arguments).out.splitlines()
    return [" ".join(line.split()) for line in lines[lines.index("") + 1 :]]


def test_text_ranks_by_latency_so_that_barriers_without_stall_show(listing):
    assert text_rows(listing) == [
        "Share Latency Stall Idle Hits Per hit Address Instruction Source",
        "95.8% 1,916 0 7 4 479.0 2:0x100 s_barrier_wait -1 inner.h:3",
        f"3.2% 64 64 0 1 64.0 1:{entry() + 4:#x} {WAIT} k.hip:11",
        f"1.0% 20 16 20 1 20.0 1:{entry():#x} {ADD} inner.h:3",
    ]
    assert text_rows(listing, "--top", 1)[2:] == ["4.2% 84 80 20 2 42.0 2 more (--top 0 shows all)"]


def test_text_by_line_and_function(listing):
    assert text_rows(listing, "--by", "line")[1:] == [
        "96.8% 1,936 16 27 5 387.2 /src/inner.h:3",
        "3.2% 64 64 0 1 64.0 /src/k.hip:11",
    ]
    assert text_rows(listing, "--by", "function")[1:] == [
        "95.8% 1,916 0 7 4 479.0 tail()",
        "4.2% 84 80 20 2 42.0 scale",
    ]


def test_csv_by_line_and_function(listing):
    assert stats(listing, "--by", "line").out.splitlines() == [
        "Source,Hitcount,Latency,Stall,Idle",
        '"/src/inner.h:3",5,1936,16,27',
        '"/src/k.hip:11",1,64,64,0',
    ]
    assert stats(listing, "--by", "function").out.splitlines() == [
        "CodeObj,Vaddr,Function,Hitcount,Latency,Stall,Idle",
        f'1,{entry()},"scale",2,84,80,20',
        '2,256,"tail()",4,1916,0,7',
    ]


def test_json_by_instruction_line_and_function(listing):
    found = {
        by: tickscope("stats", listing, "--format", "json", "--by", by).json["dispatches"][0]
        for by in ["instruction", "line", "function"]
    }
    assert all(each["total"] == {"hits": 6, "latency": 2000, "stall": 80, "idle": 27} for each in found.values())
    frames = [
        {"file": "/src/inner.h", "line": 3, "function": None},
        {"file": "/src/k.hip", "line": 10, "function": None},
    ]
    assert found["instruction"]["rows"][0] == (
        {"code_object": 1, "vaddr": entry(), "function": "scale", "instruction": ADD, "source": frames}
        | {"hits": 1, "latency": 20, "stall": 16, "idle": 20}
    )
    assert found["line"]["rows"][1] == {
        "file": "/src/k.hip",
        "line": 11,
        "hits": 1,
        "latency": 64,
        "stall": 64,
        "idle": 0,
    }
    assert found["function"]["rows"][1] == (
        {"code_object": 2, "vaddr": 256, "function": "tail()", "symbol": "_Z4tailv"}
        | {"hits": 4, "latency": 1916, "stall": 0, "idle": 7}
    )


def test_code_without_lines_says_how_to_get_them(tmp_path):
    rows = text_rows(put_capture(tmp_path), "--by", "line")
    assert rows[1] == "100.0% 84 80 20 2 42.0 (no source line)" and "compile it with -g" in rows[-1]


def test_info(tmp_path):
    lines = tickscope("info", ".", cwd=put_capture(tmp_path)).out.splitlines()
    assert lines[0] == "Dispatch 1 (synthetic): scale"
    assert [" ".join(line.split()) for line in lines[2:]] == [
        "chip gfx950",
        "engines 1, 1 with traced waves",
        "waves 1 traced",
        "records 2",
        "events 2 occupancy",
        "code ./synthetic_gfx950_code_object_id_1.out",
        "warnings none",
    ]


def test_totals_alone_have_no_table_to_dump(listing):
    result = tickscope("dump", listing, "records")
    assert result.rows == [] and "NO_RECORDS" in result.codes


@pytest.mark.parametrize("command", [["info"], ["stats"], ["stats", "--format", "csv"], ["stats", "--by", "line"]])
def test_control_characters_never_reach_the_terminal(command, tmp_path):
    evil = "\x1b]0;x\x07\x9b2J\n"
    changes = {
        "code.json": code_json(listing_rows(ADD + evil, evil, evil)),
        "occupancy.json": {"0": [[100, 1, 0, 0, 1, 1]], "dispatches": {"1": evil}},
        "se0_sm1_sl0_wv0.json": "{",
    }
    put_decoded(tmp_path / evil, changes)
    put_capture(tmp_path, prefix=evil, dispatch=2)
    result = tickscope(command[0], tmp_path, *command[1:])
    assert "?]0;x???2J?" in result.out and "?]0;x???2J?" in result.err
    assert (result.out + result.err).replace("\n", "").isprintable()


def test_json_stays_valid_whatever_the_names(tmp_path):
    folder = put_capture(tmp_path / 'a"\\\n\udcff')
    assert tickscope("info", folder, "--format", "json").json["dispatches"][0]["path"].endswith('a"\\\n\ufffd')


def test_a_formula_stays_text_in_csv(tmp_path):
    listing = put(tmp_path / "code.json", json.dumps(code_json(listing_rows('=cmd("x")', "@f", "+k.hip"))))
    rows = stats(listing).rows
    assert (rows[1]["Instruction"], rows[2]["Source"]) == ('\'=cmd("x")', "'+k.hip:11")
    assert stats(listing, "--by", "function").rows[0]["Function"] == "'@f"
    assert stats(listing, "--by", "line").rows[0]["Source"] == "'+k.hip:11"
    saved = put(tmp_path / "saved/stats.csv", stats(listing).out)
    assert tickscope("stats", saved, "--format", "json").json["dispatches"][0]["rows"][0]["instruction"] == '=cmd("x")'
    for formula in ("\uff1d1+1", "-2+3"):
        listing.write_text(json.dumps(code_json(listing_rows(formula))))
        assert stats(listing).rows[1]["Instruction"] == f"'{formula}"
