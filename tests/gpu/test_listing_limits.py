"""No small listing or ui_output folder costs more than 1 GB or 5 s: docs/limits.md."""

import json

import pytest

from gpu.capture import code_json, hits, listing_rows, put, put_decoded, totals, wave_json
from support import capped

pytestmark = pytest.mark.release_only
WAVE = "se0_sm0_sl0_wv0.json"


def capped_stats(path):
    return capped("stats", path, "--format", "csv", "--threads", 2, status=0)


def test_too_many_rows(tmp_path):
    listing = put(tmp_path / "stats.csv", "CodeObj,Vaddr,Instruction\n" + "1,4,s_nop\n" * 2_000_001)
    assert "limit of 2000000 rows" in capped("stats", listing).err
    listing = put(tmp_path / "code.json", '{"code":[' + '["s_nop",0,0,"",1,4],' * 2_000_001)
    assert "limit of 2000000 rows" in capped("stats", listing).err


def test_too_large_a_csv(tmp_path):
    with put(tmp_path / "stats.csv", "CodeObj,Vaddr,Instruction\n").open("ab") as file:
        file.truncate(2**30 + 1)
    assert "limit of 1024 MiB" in capped("stats", tmp_path / "stats.csv").err


@pytest.mark.parametrize("piece", ["a", "[", '"[\\'])
def test_long_texts(piece, tmp_path):
    listing = put(tmp_path / "code.json", json.dumps({"note": piece * 800_000} | code_json()))
    assert hits(capped_stats(listing)) == totals()
    listing = put(tmp_path / "code.json", json.dumps({"code": [[piece * 5_000_000]]}))
    assert "limit of 4 MiB" in capped("stats", listing).err


def test_inlined_frames_past_the_limit_are_dropped(tmp_path):
    listing = put(tmp_path / "code.json", json.dumps(code_json(listing_rows(file="a:1 -> " * 100_000 + "b"))))
    assert capped_stats(listing).rows[2]["Source"].count("a:1") == 256


def test_large_numbers_need_no_large_tables(tmp_path):
    code, wave = code_json(), wave_json()
    code["code"][1][2] = wave["wave"]["instructions"][0][4] = 2**24
    occupancy = {"0": [[100, 1, 0, 0, 1, 2**20]], "dispatches": {2**20: "scale", 2**60: "other"}}
    for dispatch in range(1, 201):
        put_decoded(tmp_path, {"code.json": code, WAVE: wave, "occupancy.json": occupancy}, dispatch=dispatch)
    assert hits(capped_stats(tmp_path)) == totals(200)


def test_repeated_members_are_read_once(tmp_path):
    wave = '{"wave": {' + '"timeline": [],' * 50_000 + json.dumps(wave_json()["wave"])[1:].replace('"cu": 1,', "") + "}"
    assert hits(capped_stats(put_decoded(tmp_path, {WAVE: wave}))) == totals()


@pytest.mark.parametrize("form", ["perfetto", "sqlite", "rcv", "folded"])
def test_many_kernels(form, tmp_path):
    numbers = range(1, 40_001)
    rows = [[1, 8 * n, text, 0, 0, 0, 0, ""] for n in numbers for text in (f"; kernel{n}", "s_endpgm")]
    occupancy = {"0": [[n, 1, 0, 0, 1, n] for n in numbers], "dispatches": {n: f"kernel{n}" for n in numbers}}
    wave = {"begin": 0, "cu": 1, "end": 9, "instructions": [[9 - n, 11, 0, 4 * n, 2 * n - 1] for n in numbers]}
    folder = put_decoded(tmp_path, {"code.json": code_json(rows), "occupancy.json": occupancy, WAVE: {"wave": wave}})
    assert capped("export", folder, "--format", form, "-o", tmp_path / "out", status=0).err == ""
