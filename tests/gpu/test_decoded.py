"""Reading ui_output folders. All are synthetic."""

import json

import pytest

from gpu.capture import code_json, entry, hits, listing_rows, put, put_decoded, stats_csv, totals, wave_json
from support import dispatches, stats, tickscope

WAVE_FILE = "se0_sm0_sl0_wv0.json"


def table(folder, name):
    return tickscope("dump", folder, name, "--strict").out.splitlines()[1:]


def backwards(value):
    return {key: backwards(value[key]) for key in reversed(value)} if isinstance(value, dict) else value


@pytest.mark.parametrize(
    "dumps",
    [
        lambda value: json.dumps(value, separators=(",", ":")),
        lambda value: json.dumps(value, separators=(" , ", " : ")),
        lambda value: "\ufeff" + json.dumps(value, indent="\t").replace("\n", "\r\n"),
        lambda value: json.dumps(backwards(value)),
        lambda value: json.dumps(value).encode("utf-16"),
        lambda value: json.dumps(json.loads(json.dumps(value), parse_int=float)),
    ],
    ids=["compact", "spaced", "indented", "backwards", "utf-16", "floats"],
)
def test_any_spelling_of_the_json(dumps, tmp_path):
    folder = put_decoded(tmp_path, dumps=dumps)
    assert table(folder, "records") == [
        f"1,0,1,0,0,100,0,120,20,16,VALU,1,{entry()}",
        f"1,0,1,0,0,100,1,140,64,64,IMMED,1,{entry() + 4}",
    ]
    assert table(folder, "waves") == ["1,0,1,0,0,100,220,2,20,20,64,16"]
    assert table(folder, "occupancy") == [f"1,0,100,1,0,0,1,1,{entry()}", f"1,0,220,1,0,0,0,1,{entry()}"]


def test_the_folder_is_found_under_any_name_and_from_a_wave_file(tmp_path):
    folder = put_decoded(tmp_path).rename(tmp_path / "kept")
    assert hits(stats(".", "--strict", cwd=folder)) == hits(stats(folder / WAVE_FILE, "--strict")) == totals()


def test_lines_are_looked_up_and_not_taken_for_places(tmp_path):
    listing, wave = code_json(), wave_json()
    for row in listing["code"]:
        row[2] = 50 - row[2]
    for row in wave["wave"]["instructions"]:
        row[4] = 50 - row[4]
    assert hits(stats(put_decoded(tmp_path, {"code.json": listing, WAVE_FILE: wave}), "--strict")) == totals()


def test_events_of_every_kind(tmp_path):
    changes = {
        "filenames.json": {"gfxip": 11, "counter_names": ["SQ_WAVES"]},
        "occupancy.json": {"2": [[5, 3, 1, 2, 1, 1, 0, 0, 0, 9, 9]], "dispatches": {"1": "4 / 0x100"}, "events": None},
        "realtime.json": {"SE0": None, "SE2": [[8, 2**47]], "metadata": {"frequency": 100_000_000}},
        "se2_perfcounter.json": {"data": [[64, 1, 2, 3, 4, 5, 1]]},
        "shaderdata_2_0.json": {"records": [[70, 2**32 - 1, 1, 2, 3, 1]]},
        "other_simd_se2_0.json": {"instructions": [[90, 4, 5], [80, 2, 3]], "wgp": 6},
    }
    folder = put_decoded(tmp_path, changes)
    assert table(folder, "occupancy") == ["1,2,5,3,1,2,1,4,256"]
    assert table(folder, "realtime") == [f"1,2,8,{2**47}"]
    assert table(folder, "perf") == ["1,2,64,5,1,1,2,3,4"]
    assert table(folder, "shaderdata") == [f"1,2,70,1,2,3,{2**32 - 1},1"]
    assert table(folder, "other_simd") == ["1,2,80,2,6,VMEM", "1,2,90,4,6,LDS"]
    assert dispatches(folder)[0]["family"] == "RDNA3"


def test_null_stands_for_empty(tmp_path):
    empty = {"wave": {"begin": 5, "cu": 1, "end": 9, "instructions": None, "timeline": None, "waitcnt": None}}
    folder = put_decoded(tmp_path, {"se0_sm1_sl0_wv0.json": empty, "se0_perfcounter.json": {"data": None}})
    assert table(folder, "waves")[1] == "1,0,1,1,0,5,9,0,0,0,0,0"
    assert hits(stats(folder, "--strict")) == totals()


def test_an_empty_capture_names_the_cus_that_ran(tmp_path):
    changes = {
        "code.json": {"code": None},
        "filenames.json": {"gfxip": 9, "wave_filenames": None},
        "occupancy.json": {"1": [[100, 5, 0, 0, 1, 0], [220, 5, 0, 0, 0, 0]], "dispatches": None},
        WAVE_FILE: None,
    }
    advice = dispatches(put_decoded(tmp_path, changes), "--strict")[0]["why_empty"]
    assert "--att-target-cu 5 --att-shader-engine-mask 0x2" in advice


def test_without_wave_files_the_listing_s_totals_are_left(tmp_path):
    result = stats(put_decoded(tmp_path, {WAVE_FILE: None}))
    assert hits(result) == totals() and "lacks 1 of its 1 wave files" in result.err


def test_missing_wave_files_show_even_without_their_list(tmp_path):
    rows = [[*row[:3], 2 * row[3], *row[4:]] for row in listing_rows()]
    result = stats(put_decoded(tmp_path, {"filenames.json": None, "code.json": code_json(rows)}))
    assert (hits(result), result.codes) == (totals(), {"CUT"}) and "counts 4 instructions" in result.err


@pytest.mark.parametrize("order", [lambda value: value, backwards])
def test_a_cut_wave_file_gives_its_first_records(order, tmp_path):
    result = stats(put_decoded(tmp_path, {WAVE_FILE: json.dumps(order(wave_json())).partition("[140")[0]}))
    assert result.codes == {"DAMAGED"} and f"{WAVE_FILE} is cut short" in result.err
    # Where the wave's begin is lost, so is the idle time before its first record.
    assert hits(result) == [(*totals()[0][:4], 0 if order is backwards else 20)]


@pytest.mark.parametrize("content", ["", "\0" * 99, "[]", '{"wave": {"begin": 1, "instructions": [[1, 2]]}}'])
def test_a_useless_wave_file_is_not_blamed_on_the_flags(content, tmp_path):
    found = dispatches(put_decoded(tmp_path, {WAVE_FILE: content}))[0]
    assert [warning["code"] for warning in found["warnings"]] == ["DAMAGED"]
    assert "cut or damaged" in found["why_empty"]


def test_a_lost_code_json_is_named_and_can_be_given(tmp_path):
    folder = put_decoded(tmp_path, {"code.json": None})
    put(tmp_path / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv())
    result = tickscope("stats", tmp_path, "--format", "json")
    assert result.codes == {"NO_CODE"} and "no usable code.json" in result.err
    assert result.json["dispatches"][0]["total"]["latency"] == 84
    listing = put(tmp_path / "kept.json", json.dumps(code_json()))
    assert hits(stats(folder, "--strict", "--listing", listing)) == totals()


def test_a_long_wave_comes_whole(tmp_path):
    wave = wave_json()
    wave["wave"]["instructions"] = [[100 + 5 * i, 6, 1, 4, 1] for i in range(30000)]
    assert hits(stats(put_decoded(tmp_path, {WAVE_FILE: wave}), "--strict"))[0][1:] == (30000, 120000, 30000, 29999)
