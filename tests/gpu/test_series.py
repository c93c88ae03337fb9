"""`explain` and `diff` on real kernels, against what their authors measured and found."""

import itertools
import json
import shutil
import statistics

import pytest

from gpu.timed import explained, findings, pick
from support import CORPUS, needs_code_objects, needs_corpus, tickscope

HAS_SERIES = CORPUS and (CORPUS / "series/series.json").exists()
SERIES = json.loads((CORPUS / "series/series.json").read_text()) if HAS_SERIES else {"cases": {}, "pairs": []}
needs_series = pytest.mark.skipif(
    not (HAS_SERIES and any(CORPUS.glob("series/*/*.out"))),
    reason="NO CODE OBJECTS in corpus/series: advice was not checked on real edits (run the corpus's complete.py)",
)


def case(name):
    return CORPUS / SERIES["cases"][name]["folder"]


def gemm(step):
    return case(f"gfx950-mxfp4-{step}")


def compared(before, after):
    (pair,) = tickscope("diff", before, after, "--format", "json", "--fail-above", "3").json["kernels"]
    return pair


@needs_series
@pytest.mark.parametrize("name", SERIES["cases"])
def test_the_limit_the_lds_and_the_bytes_are_the_authors(name):
    wanted, dispatch = SERIES["cases"][name], explained(case(name))
    limit = {"lds": "LDS", "vgprs": "vector registers"}[wanted["limited_by"]]
    keys = "waves_per_simd_limit", "lds_allocated_bytes", "workgroup_size", "elapsed_cycles"
    ours = "limit", "guessed", "waves_per_simd", "lds_bytes", "workgroup_size", "longest_engine_cycles"
    assert pick(dispatch["occupancy"], *ours) == (limit, False, *pick(wanted, *keys))
    loops = [pick(loop, "bytes_per_iteration", "bound_by") for loop in dispatch["loops"]]
    assert loops == ([(wanted["bytes_per_iteration"], "memory")] if wanted["bytes_per_iteration"] else [])


@needs_series
def test_the_change_in_time_is_the_authors():
    misses = []
    for pair in SERIES["pairs"]:
        ours, theirs = compared(case(pair["before"]), case(pair["after"])), pair["author_time_change_percent"]
        assert ours["time_change_percent"] == pytest.approx(pair["elapsed_change_percent"], abs=0.06)
        if theirs is not None:
            assert ours["verdict"] == ("faster" if theirs < -3 else "same")
            misses.append(abs(ours["time_change_percent"] - theirs))
    assert len(misses) == 6 and statistics.mean(misses) < 3


@needs_series
@pytest.mark.parametrize("step", ["pingpong", "skinny", "2stage-before"])
def test_the_engines_of_one_capture_do_not_differ(step, tmp_path):
    for engine in (0, 2):
        (tmp_path / str(engine)).mkdir()
        for file in [*gemm(step).glob("*.out"), *gemm(step).glob(f"*_engine_{engine}_*.att")]:
            shutil.copyfile(file, tmp_path / str(engine) / file.name)
    for sides in itertools.permutations([tmp_path / "0", tmp_path / "2"]):
        pair = compared(*sides)
        assert pair["verdict"] == "same" and abs(pair["change_percent"]) < pair["noise_percent"]


@needs_series
@pytest.mark.parametrize(
    ("before", "after"), [("2stage-before", "2stage-after"), ("skinny", "skinny-after"), ("grouped", "staggered")]
)
def test_the_first_finding_is_the_authors_edit_and_its_ceiling_holds(before, after):
    gained = -compared(gemm(before), gemm(after))["change_percent"]
    first = explained(gemm(before))["findings"][0]
    assert first["finding"] == ("memory_issue" if before == "grouped" else "drain_before_barrier")
    assert gained <= first["gain_at_most_percent"] <= 2.5 * gained


@needs_series
def test_the_advice_on_a_real_gemm_fits_its_operands():
    found = findings(gemm("gemm"))
    assert "wider" not in found["memory_issue"]["advice"] and "lds_conflicts" not in found
    assert "full rate" in found["lds_issue"]["detail"]
    assert "24 ds_read_u8, each of 1 byte a lane. They have 42% of the stall" in found["narrow_accesses"]["detail"]


@needs_code_objects
def test_a_real_kernel_that_is_bound_by_vector_work():
    dispatch = explained(CORPUS / "att/gfx950-torch", "--dispatch", "1")
    keys = [finding["finding"] for finding in dispatch["findings"]]
    assert (dispatch["bound_by"], keys[0]) == ("vector", "vector_bound") and not {"tail", "uneven_waves"} & set(keys)


@needs_code_objects
def test_real_conflicts_and_a_real_conservative_wait():
    found = findings(CORPUS / "att/gfx950-wave-gemm")
    # This capture was published to show that wait.
    assert next(iter(found)) == "lds_dma_wait"
    # By the listing, v9 and v12 address rows of 128 bytes without a swizzle; v10 and v11 have one.
    reads = [x["because_of"] or x for x in found["lds_conflicts"]["evidence"]]
    assert {read["instruction"].split()[2] for read in reads} <= {"v9", "v12"}


@needs_corpus
def test_real_attention():
    few, many = (CORPUS / "rocprofv3" / f"mi350-attention-{x}" for x in ("4-waves", "32-waves-a"))
    found = findings(many)
    waits = {0x2CB8, 0x2D90, 0x3C84, 0x3D38}
    naming = {key: {x["vaddr"] for x in finding["evidence"]} & waits for key, finding in found.items()}
    assert {key: named for key, named in naming.items() if named} == {"lds_dma_wait": waits}
    assert "expanded_exp2" in found and explained(many)["occupancy"]["lds_bytes"] is None
    pair = compared(few, many)
    assert pick(pair, "verdict", "time_measure") == ("faster", "throughput") and pair["change_percent"] > 17
