"""The NPU commands against what AMD's tools make of the corpus."""

import json
import re
import shutil

import pytest

from support import CORPUS, read_csv, tickscope

CASES = CORPUS / "aie" if CORPUS and (CORPUS / "aie").is_dir() else None
pytestmark = pytest.mark.skipif(not CASES, reason="NO CORPUS: NPU output was not compared with AMD's tools")
SOUND = [
    "gen-head-default-1uc",
    "gen-head-ddr-layers",
    "gen-head-detailed-read-compute",
    "gen-head-peak-write-stopped",
    "gen-head-merged-pages",
    "gen-pr35-ddr-2uc",
    "gen-pr35-all-modules",
]
WITH_RESULTS = [name for name in SOUND if "merged" not in name] + ["gen-head-first-uc-silent", "gen-pr35-csv-gap"]


def write_ct(name, folder, *flags, status=0):
    case = CASES / name
    facts = json.loads((case / "case.json").read_text())
    source = [case / facts["elf"]] if "elf" in facts else ["--csv", case / "aie_profile_timestamps.csv"]
    counters = ["--counters", case / "case.json"] if "counters" in facts else ["--ini", case / "xrt.ini"]
    numbers = ["--slot", facts["slot"], "--run", facts["run_uid"], "--columns", facts["num_cols"]]
    naming = ["--kernel", facts["kernel"], "--dialect", facts["generator"]]
    return tickscope("aie", "ct", *source, *counters, *numbers, *naming, "-o", folder, *flags, status=status)


def unique_keys(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def meaning(path):
    """Each uC's probes with their statements, and the metadata."""
    head, metadata, tail = re.split(r"^# COUNTER_METADATA_(?:BEGIN|END)$", path.read_text(), flags=re.MULTILINE)
    text = re.sub(r"0x[0-9a-f]+", lambda number: str(int(number[0], 16)), re.sub(r"(?m)^\s*#.*", "", head + tail))
    probes = {}
    for header, body in re.findall(r"(\S+)\s*\{([^}]*)\}", text):
        _, file, uc, lines = header.split(":") if ":" in header else ("", header, "uc0", "line0")
        probes.setdefault(uc, []).extend((file, int(line), body.split()) for line in lines[4:].split(","))
    return probes, json.loads(metadata.replace("#", ""), object_pairs_hook=unique_keys)


def places(path, uc="uc0"):
    return [f"{file}:{line}" for file, line, _ in meaning(path)[0][uc] if line]


def columns_read(path):
    return {
        key: sorted({entry["col"] for entry in entries}) for key, entries in meaning(path)[1].items() if key.isdigit()
    }


def only_script(folder):
    (script,) = folder.glob("*.ct")
    return script


def locations(elf):
    return tickscope("aie", "locations", elf, "--format", "json").json["locations"]


@pytest.mark.parametrize("name", SOUND)
def test_script_and_buffer_equal_upstreams(name, tmp_path):
    write_ct(name, tmp_path)
    ours, theirs = only_script(tmp_path), only_script(CASES / name / "expected")
    assert ours.name == theirs.name
    assert meaning(ours) == meaning(theirs)
    for script in ours, theirs:
        tickscope("aie", "compile", script, "--elf", CASES / name / "control.elf", "-o", tmp_path / "buffer")
        assert (tmp_path / "buffer").read_bytes() == (CASES / name / "expected/buffer.bin").read_bytes()
        tickscope("aie", "check", script, "--elf", CASES / name / "control.elf")


@pytest.mark.parametrize(
    "name", [*SOUND, "gen-head-two-instances", "gen-head-two-files-one-uc", "gen-head-first-uc-silent"]
)
def test_locations_equal_upstreams(name):
    expected = [
        (instance["instance"], column["column"], entry)
        for instance in json.loads((CASES / name / "expected/op_locations.json").read_text())
        for column in instance["columns"]
        for entry in column["entries"]
    ]
    assert [
        (x["instance"], x["uc"], f"{x['file']}:{x['line']}") for x in locations(CASES / name / "control.elf")
    ] == expected


@pytest.mark.parametrize("name, elf", [("gen-head-no-dump", "control.elf"), ("gen-head-merged-pages", "no-dump.elf")])
def test_walking_finds_what_the_dump_would_list(name, elf):
    expected = [
        (x["column"], x["page_index"], x["page_offset"] % 8192, int(x["operation"].split()[1]))
        for x in json.loads((CASES / name / "expected/map.json").read_text())["debug"]
        if x["operation"].startswith("save_timestamps")
    ]
    assert expected and [(x["uc"], x["page"], x["offset"], x["id"]) for x in locations(CASES / name / elf)] == expected


def test_every_elf_walks_to_the_places_of_its_dump(tmp_path):
    def positions(elf):
        return [(x["instance"], x["uc"], x["page"], x["offset"], x["id"]) for x in locations(elf)]

    elves = list(CASES.glob("*/*.elf"))
    assert len(elves) >= 14
    for elf in elves:
        (tmp_path / "hidden.elf").write_bytes(elf.read_bytes().replace(b".dump", b".hide"))
        assert positions(tmp_path / "hidden.elf") == positions(elf), elf


@pytest.mark.parametrize("name", ["single-col", "multi-col", "duplicate-filename", "profile"])
def test_upstreams_scripts_compile_to_its_buffers(name, tmp_path):
    case = CASES / f"compile-upstream-{name}"
    tickscope(
        "aie", "compile", case / "script.ct", "--map", case / "map.json", "--address", "0x200000", "-o", tmp_path / "b"
    )
    assert (tmp_path / "b").read_bytes() == (case / "expected/buffer.bin").read_bytes()


def test_upstreams_elf_serves_as_its_map(tmp_path):
    case = CASES / "compile-upstream-multi-col"
    if not (case / "multi_uc_6.elf").exists():
        pytest.skip("NO UPSTREAM ELF in the corpus: aiebu's own test ELF was not read (run its complete.py)")
    tickscope("aie", "compile", case / "script.ct", "--elf", case / "multi_uc_6.elf", "-o", tmp_path / "b")
    assert (tmp_path / "b").read_bytes() == (case / "expected/buffer.bin").read_bytes()


@pytest.mark.parametrize("name", WITH_RESULTS)
@pytest.mark.parametrize("form", ["filled.bin", "expected/result.py.txt", "expected/result.json"])
def test_deltas(name, form):
    case = CASES / name
    expected = read_csv((case / "expected/deltas.csv").read_text())
    result = tickscope("dump", case / form, "deltas", "--ct", only_script(case / "expected"))
    if "pr35" in name and form.endswith("json"):
        assert "COUNTERS_LOST" in result.codes
        expected = list({(row["uc"], row["sample"]): row for row in expected}.values())
    assert result.rows == expected


@pytest.mark.parametrize("name", ["single-col", "multi-col"])
def test_all_forms_of_a_hand_written_scripts_result_agree(name):
    case = CASES / f"compile-upstream-{name}"
    flags = ["--ct", case / "script.ct", "--format", "csv"]
    forms = ["expected/result.json"]
    if (case / "multi_uc_6.elf").exists():
        flags += ["--elf", case / "multi_uc_6.elf"]
        forms += ["filled.bin", "expected/result.py.txt"]
    times = [[row["time_us"] for row in tickscope("aie", "report", case / form, *flags).rows] for form in forms]
    assert any(times[0]) and all(other == times[0] for other in times)


def test_a_run_in_both_a_single_and_a_coalesced_file_counts_once():
    script = only_script(CASES / "gen-head-detailed-read-compute/expected")
    folder = CASES / "xrt-result-files"
    both = tickscope("dump", folder, "deltas", "--ct", script).rows
    assert len({row["run"] for row in both}) == 4
    assert tickscope("dump", next(folder.glob("dtrace_dump_ctx_3_2*")), "deltas", "--ct", script).rows == both


def test_layers_are_named_from_the_elf(tmp_path):
    case = CASES / "gen-head-ddr-layers"
    shutil.copy(only_script(case / "expected"), tmp_path)
    shutil.copy(case / "expected/result.json", tmp_path / "dtrace_dump_ctx_4_run_2_2026-01-02_03-04-05-000006.json")
    rows = tickscope("aie", "report", tmp_path, "--elf", case / "control.elf", "--format", "csv").rows
    assert [row["name"] for row in rows[:3]] == ["add_0", "conv_1", "gemm_2"] and len(rows) == 24
    first = [row for row in read_csv((case / "expected/deltas.csv").read_text()) if row["sample"] == "1"]
    reads = sum(int(row["counter_increase"]) for row in first if row["address"][-2:] in ("20", "24"))
    assert float(rows[0]["read_total_bytes"]) == 8 * reads
    assert float(rows[0]["time_us"]) == pytest.approx(max(int(row["ticks_since_previous"]) for row in first) / 1250)


def test_fault_columns_before_the_first_uc_are_read(tmp_path):
    write_ct("gen-head-first-uc-silent", tmp_path)
    assert columns_read(only_script(tmp_path)) == {"1": list(range(8))}


def test_fault_each_file_keeps_its_lines(tmp_path):
    write_ct("gen-head-two-files-one-uc", tmp_path)
    (instance,) = json.loads((CASES / "gen-head-two-files-one-uc/expected/op_locations.json").read_text())
    assert places(only_script(tmp_path)) == instance["columns"][0]["entries"]


def test_fault_each_instance_has_a_script_for_the_chosen_columns(tmp_path):
    write_ct("gen-head-two-instances", tmp_path)
    a, b = sorted(tmp_path.iterdir())
    assert [place.split(":")[1] for place in places(a)] == ["5", "12", "20", "23"]
    assert [place.split(":")[1] for place in places(b)] == ["5", "13", "19", "26", "31"]
    assert columns_read(a) == columns_read(b) == {"0": [1, 2]}
    case = CASES / "gen-head-two-instances"
    merged = tickscope("aie", "check", only_script(case / "expected"), "--elf", case / "control.elf", status=1)
    assert "REPEATED_PROBE" in merged.out and 'key "0" twice' in merged.out


def test_fault_other_file_names_are_probed(tmp_path):
    write_ct("gen-head-other-file-names", tmp_path)
    (instance,) = json.loads((CASES / "gen-head-other-file-names/expected/op_locations.json").read_text())
    assert places(only_script(tmp_path)) == instance["columns"][0]["entries"]


def test_fault_no_dump_is_explained(tmp_path):
    assert "has no .dump section" in write_ct("gen-head-no-dump", tmp_path, status=1).err
    assert not list(tmp_path.iterdir())


def test_fault_a_gap_in_the_csv_is_read(tmp_path):
    assert write_ct("gen-pr35-csv-gap", tmp_path).err.count("ROW_SKIPPED") == 2
    assert columns_read(only_script(tmp_path)) == {"0": [0, 2, 5], "2": [9, 14]}
