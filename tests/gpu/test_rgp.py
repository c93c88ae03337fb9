"""Radeon GPU Profiler captures. All are synthetic."""

import random
import struct

import pytest

from gpu.capture import ADD, MUL, put
from gpu.capture import WAVE as GFX9_WAVE
from gpu.containers import BASE, NO_INSTRUCTIONS, OTHER_BASE, kernel, pipeline, run_at, run_of, small_rgp, vector_hits
from gpu.writer import random_run, rgp
from support import dispatches, tickscope

PLAIN = {"TICKSCOPE_VECTORS": "off"}


def save(folder, *chunks):
    return put(folder / "synthetic.rgp", rgp.capture(*chunks))


def test_a_capture_is_one_dispatch(tmp_path):
    path = put(tmp_path / "synthetic.rgp", small_rgp())
    (found,) = dispatches(path, "--strict")
    assert (found["dispatch"], found["kernels"], found["chip"]) == (1, ["_amdgpu_cs_main"], "gfx1100")
    assert (found["path"], found["synthetic"], found["load_address_guessed"]) == (str(path), True, False)
    assert vector_hits(path) == [(1, ADD, 2)]


def test_load_events_find_their_objects_by_hash(tmp_path):
    objects = rgp.code_objects(pipeline(7, ADD), pipeline(2**64 - 1, MUL), pipeline(9, MUL))
    # The GPU's addresses have 48 bits, which a driver may extend by their sign.
    loads = rgp.load_events((2**64 - 1, BASE), (12345, BASE + 512), (7, OTHER_BASE | 0xFFFF << 48))
    unloads = rgp.load_events((9, BASE), kind=1)
    streams = [*rgp.engine(0, run_at(BASE)), *rgp.engine(5, run_at(OTHER_BASE)), *rgp.engine(2, run_at(OTHER_BASE))]
    path = save(tmp_path, rgp.Chunk(200, b"new"), loads, unloads, *streams, objects, rgp.Chunk(128, bytes(99)))
    assert sorted(vector_hits(path, "--strict")) == [(1, ADD, 2), (2, MUL, 1)]
    assert {row["se"] for row in tickscope("dump", path, "records").rows} == {"0", "2", "5"}


def test_objects_of_one_hash_are_used_in_turn(tmp_path):
    objects = rgp.code_objects(pipeline(7, ADD), pipeline(7, MUL))
    loads = rgp.load_events((7, BASE), (7, OTHER_BASE), (7, BASE + 4096))
    streams = [*rgp.engine(0, run_at(BASE)), *rgp.engine(1, run_at(OTHER_BASE)), *rgp.engine(2, run_at(BASE + 4096))]
    assert sorted(vector_hits(save(tmp_path, objects, loads, *streams))) == [(1, ADD, 1), (2, MUL, 2)]


def test_objects_without_a_hash_follow_their_first_loads(tmp_path):
    """As tinygrad's converter stores them."""
    objects = rgp.code_objects(kernel(ADD).image, kernel(MUL).image)
    stream = rgp.engine(0, run_of(kernel(MUL), OTHER_BASE))
    loads = rgp.load_events((90, BASE), (90, BASE + 2**20), (3, OTHER_BASE))
    assert vector_hits(save(tmp_path, objects, *stream, loads), "--strict") == [(2, MUL, 1)]
    too_few = save(tmp_path, objects, *stream, rgp.load_events((3, OTHER_BASE)))
    assert tickscope("stats", too_few).codes == {"NO_CODE"}


def test_an_address_beside_every_object_gets_no_code(tmp_path):
    path = save(tmp_path, rgp.code_objects(pipeline()), rgp.load_events((1, BASE)), *rgp.engine(0, run_at(BASE + 256)))
    result = tickscope("info", path, "--format", "json")
    assert result.json["dispatches"][0]["records_with_pc"] == 0
    assert result.codes == {"NO_CODE"} and "the file lacks" in result.err


def test_without_load_events_the_only_object_is_a_guess(tmp_path):
    path = save(tmp_path, rgp.code_objects(pipeline()), *rgp.engine(0, run_at(BASE)))
    assert dispatches(path)[0]["load_address_guessed"] and vector_hits(path) == [(1, ADD, 1)]


def test_a_damaged_object_costs_only_its_own_code(tmp_path):
    objects = rgp.code_objects(pipeline(1)[:101], pipeline(2, MUL))
    path = save(tmp_path, objects, rgp.load_events((1, BASE), (2, OTHER_BASE)), *rgp.engine(0, run_at(OTHER_BASE)))
    assert vector_hits(path) == [(2, MUL, 1)]
    assert "code_object_1 is a damaged or cut ELF file" in tickscope("info", path).err


def test_resources_come_from_the_stage_that_ran(tmp_path):
    stages = [
        rgp.Stage(kernel(MUL), "ps", vgprs=8),
        rgp.Stage(kernel(), vgprs=192, sgprs=50, lds_bytes=2048, scratch_bytes_per_wave=1024, wave_size=64),
    ]
    objects = rgp.code_objects(rgp.pipeline_object(1, *stages))
    path = save(tmp_path, objects, rgp.load_events((1, BASE)), *rgp.engine(0, run_at(BASE + 256)))
    result = tickscope("explain", path, "--format", "json")
    found = result.json["dispatches"][0]["occupancy"]
    assert [found[key] for key in ("vgprs", "sgprs", "lds_bytes", "scratch_bytes")] == [192, 50, 2048, 16]
    # A SIMD of gfx1100 has 768 registers for waves of 64.
    assert (found["waves_per_simd"], found["vgpr_spills"]) == (4, None)
    assert result.codes == {"GUESSED"} and "graphics" in result.err
    assert "Spilled" not in tickscope("explain", path, "--show", "all").out


@pytest.mark.parametrize("has_header", [False, True])
def test_a_gfx9_stream_gets_a_header_that_is_called_a_guess(has_header, tmp_path):
    stream = run_at(BASE, GFX9_WAVE, "gfx90a")
    cu = struct.unpack_from("<I", stream)[0] >> 20 & 31
    assert cu != 0
    objects = rgp.code_objects(rgp.pipeline_object(1, rgp.Stage(kernel(chip="gfx90a"), wave_size=64)))
    chunks = rgp.engine(0, stream if has_header else stream[8:], "gfx9", cu)
    path = save(tmp_path, objects, rgp.load_events((1, BASE)), *chunks)
    result = tickscope("dump", path, "records")
    assert [(row["time"], row["duration"], row["vaddr"]) for row in result.rows] == [
        ("120", "20", "0"),
        ("140", "64", "4"),
    ]
    assert result.codes == (set() if has_header else {"GUESSED"})
    assert tickscope("explain", path, "--format", "json").json["dispatches"][0]["chip"] == "gfx90a"


def test_advice_is_for_radv(tmp_path):
    assert "INSTRUCTION_TIMING" in tickscope("info", save(tmp_path, *rgp.engine(0, run_at(BASE, NO_INSTRUCTIONS)))).out
    unfinished = save(tmp_path, *rgp.engine(0, run_at(BASE, "@100 wave_start; @120 valu")))
    assert "RADV_THREAD_TRACE_BUFFER_SIZE" in tickscope("info", unfinished).err


def changed(content, offset, value):
    return content[:offset] + struct.pack("<I", value) + content[offset + 4 :]


# The first chunk starts at 56. After a description of 32 bytes, its stream's starts at 88.
ONE_STREAM = rgp.capture(*rgp.engine(0, bytes(40)))
REFUSED = {
    "AMD_RDF container": b"AMD_RDF " + bytes(100),
    'does not start with "B00P"': b"some notes\n" * 9,
    "is empty": b"",
    "git lfs pull": b"version https://git-lfs.github.com/spec/v1\n",
    "inside its header": ONE_STREAM[:20],
    "version 2.6": changed(ONE_STREAM, 4, 2),
    "would lie inside its header": changed(ONE_STREAM, 16, 0),
    "without a thread trace": rgp.capture(rgp.Chunk(7, bytes(96))),
    "too small a size": changed(ONE_STREAM, 56 + 8, 0),
    "no chunk describes": rgp.capture(rgp.engine(0, bytes(40))[1]),
    "outside itself": changed(ONE_STREAM, 88 + 20, 2**32 - 1),
    "limit of 4095": changed(ONE_STREAM, 56 + 16, 4096),
    "gfx8": rgp.capture(*rgp.engine(0, bytes(40), "gfx8")),
    "no room for the code objects": changed(rgp.capture(rgp.code_objects(b"four")), 56 + 28, 2**32 - 1),
    "no room for the load events": changed(rgp.capture(rgp.load_events((1, 2))), 56 + 28, 2**32 - 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause, tmp_path):
    path = put(tmp_path / "synthetic.rgp", REFUSED[cause])
    for given in (path, tmp_path):
        last_line = tickscope("info", given, status=1).err.splitlines()[-1]
        assert last_line.startswith(f"error: {path} ") and cause in last_line


def test_damage_after_a_whole_stream_is_a_warning(tmp_path):
    path = put(tmp_path / "synthetic.rgp", small_rgp() + bytes(64))
    assert vector_hits(path) == [(1, ADD, 2)] and tickscope("info", path).codes == {"DAMAGED"}


def test_an_engine_that_comes_again_starts_a_dispatch_up_to_a_limit(tmp_path):
    path = save(tmp_path, *[*rgp.engine(0, run_at(BASE)), *rgp.engine(1, run_at(BASE))] * 2100)
    result = tickscope("info", path, "--dispatch", 2048, "--format", "json")
    assert result.json["dispatches"][0]["records"] == 6 and "TOO_MANY" in result.codes
    assert "there is no dispatch 2049" in tickscope("info", path, "--dispatch", 2049, status=1).err


@pytest.mark.parametrize("seed", range(3))
def test_any_cut_keeps_the_whole_streams(seed, tmp_path):
    whole, stream = small_rgp(engines=3), run_at(BASE)
    ends = [len(whole) - later * (32 + 24 + len(stream)) for later in (2, 1, 0)]
    for size in [*random.Random(seed).sample(range(1, len(whole)), 15), ends[seed] - 1, ends[0] + 32]:
        path = put(tmp_path / "synthetic.rgp", whole[:size])
        whole_streams = sum(end <= size for end in ends)
        if whole_streams == 0:
            assert ("cut short" if size >= 4 else "B00P") in tickscope("info", path, status=1).err
            continue
        assert whole_streams <= vector_hits(path)[0][2] <= whole_streams + 1
        assert size in ends or "CUT" in tickscope("info", path).codes


@pytest.mark.parametrize("seed", range(4))
def test_any_layout_gives_the_records_of_its_streams(seed, tmp_path):
    chance = random.Random(seed)
    chip = chance.choice(["gfx1030", "gfx1100", "gfx1201"])
    chunks = []
    for number in chance.sample(range(16), 3):
        stream = random_run(chip, 10 * seed + number, waves=4, length=200).content
        put(tmp_path / f"loose/synthetic_1_shader_engine_{number}_1.att", stream)
        chunks += [rgp.Chunk(chance.randrange(12, 256), chance.randbytes(chance.randrange(200_000)))]
        chunks += rgp.engine(number, stream)
    expected = tickscope("dump", tmp_path / "loose", "records").rows
    assert len(expected) == 3 * 4 * 200
    assert tickscope("dump", save(tmp_path, *chunks), "records").rows == expected


def test_the_fast_paths_double_wave64_tokens_as_the_plain_ones_do(tmp_path):
    wave = "@100 wave_start; repeat 200; +20 valu w64=1; +20 valu; +20 inst 11 w64=1; +20 inst 11; end; +20 wave_end"
    path = save(tmp_path, *rgp.engine(0, run_at(BASE, wave)))
    for env in ({}, PLAIN):
        durations = [int(row["duration"]) for row in tickscope("dump", path, "records", env=env).rows]
        assert durations[:-1] == [2, 1, 8, 4] * 200
