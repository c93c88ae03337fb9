"""Finding the dispatches at a path. All captures are synthetic."""

import os

import pytest

from gpu.capture import (
    MUL,
    WAVE,
    code,
    hits,
    put,
    put_capture,
    put_decoded,
    put_object,
    put_results,
    put_stream,
    stats_csv,
    stream,
    totals,
)
from support import dispatches, stats, tickscope


@pytest.fixture
def two_processes(tmp_path):
    """Both have a code object 1, with different code at the same addresses."""
    host = tmp_path / "pass_1/node-3"
    for agent, engine, dispatch in [(7, 0, 1), (7, 1, 1), (7, 0, 12), (8, 0, 3)]:
        put_capture(host, prefix="my_run_100", agent=agent, engine=engine, dispatch=dispatch)
    put_capture(host, code(MUL, "shift"), "my_run_200", agent=9)
    return tmp_path


def test_a_folder_means_every_capture_below_it(two_processes):
    found = dispatches(two_processes, "--strict")
    assert [[each[key] for key in ["dispatch", "process", "agent", "engines", "kernel"]] for each in found] == [
        [1, "my_run_100", 7, 2, "scale"],
        [1, "my_run_200", 9, 1, "shift"],
        [3, "my_run_100", 8, 1, "scale"],
        [12, "my_run_100", 7, 1, "scale"],
    ]
    result = stats(two_processes)
    assert hits(result) == totals(4) + totals(1, MUL)
    assert "adds up several dispatches" in result.err


def test_an_att_file_means_its_whole_dispatch(two_processes):
    file = next(two_processes.rglob("*_7_shader_engine_1_1.att"))
    assert hits(stats(file, "--strict")) == totals(2)
    assert hits(stats(file.name, cwd=file.parent)) == totals(2)


def test_dispatches_are_picked_by_number_and_kernel(two_processes):
    assert hits(stats(two_processes, "--dispatch", 3, "--dispatch=12")) == totals(2)
    assert hits(stats(two_processes, "--kernel", "^sh.ft$")) == totals(1, MUL)
    assert hits(stats(two_processes, "--kernel", "cal", "--dispatch", 1)) == totals(2)


def test_a_choice_that_matches_nothing_names_what_there_is(two_processes):
    assert "The dispatches are: 1, 3, 12" in stats(two_processes, "--dispatch", 2, status=1).err
    assert "The kernels are: scale, shift" in stats(two_processes, "--kernel", "gemm", status=1).err
    assert "no regular expression" in stats(two_processes, "--kernel", "(", status=2).err


def test_a_kernel_is_also_picked_by_its_mangled_name(tmp_path):
    put_capture(tmp_path, code(name="_Z5scalePf"))
    put_capture(tmp_path / "other", code(MUL), dispatch=2)
    assert hits(stats(tmp_path, "--kernel", "_Z5scalePf")) == totals()
    assert hits(stats(tmp_path, "--kernel", "scale(float*)")) == totals()


def test_a_kernel_choice_tells_of_dispatches_that_it_cannot_name(tmp_path):
    put_capture(tmp_path)
    put_stream(tmp_path, b"no trace here", dispatch=2)
    result = stats(tmp_path, "--kernel", "scale")
    assert (hits(result), result.codes) == (totals(), {"NOT_A_TRACE"})
    put_stream(tmp_path, stream(waves=f"dispatch 0x5000; {WAVE}"), dispatch=3)
    assert "dispatch 3 in" in stats(tmp_path, "--kernel", "scale").err


def test_dispatches_of_one_number_are_told_apart_by_their_folders(tmp_path):
    for run in ["before", "after"]:
        put_capture(tmp_path / run)
    text = tickscope("stats", tmp_path).out
    assert f"in {tmp_path}/before" in text and f"in {tmp_path}/after" in text


def test_raw_and_decoded_count_once(tmp_path):
    put_capture(tmp_path / "host")
    put_decoded(tmp_path)
    put_decoded(tmp_path, dispatch=2)
    for dispatch in [1, 2, 3]:
        put(tmp_path / f"stats_ui_output_agent_7_dispatch_{dispatch}.csv", stats_csv())
    assert [each["form"] for each in dispatches(tmp_path)] == ["raw", "decoded", "totals"]
    assert sum(row[1] for row in hits(stats(".", "--strict", cwd=tmp_path))) == 3 * 2


@pytest.mark.parametrize("listing", ["code.json", "csv"])
@pytest.mark.parametrize("start", ["", "host", "host/synthetic_7_shader_engine_0_1.att"])
def test_the_listing_above_the_raw_files_is_found(listing, start, tmp_path):
    put_stream(tmp_path / "host")
    if listing == "csv":
        put(tmp_path / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv())
    else:
        put_decoded(tmp_path)
    assert hits(stats(tmp_path / start, "--strict")) == totals()


@pytest.mark.parametrize(
    ("streams", "code_object"),
    [
        (["gemm_v0_se0.att", "gemm_v0_se1.att"], "gemm.hsaco"),
        (["shader_engine_0_warm.att", "shader_engine_1_warm.att"], "codeobj_1.out"),
        (["RUN_7_SHADER_ENGINE_0_1.ATT", "RUN_7_SHADER_ENGINE_1_1.ATT"], "RUN_GFX950_CODE_OBJECT_ID_1.OUT"),
        (["7_shader_engine_0_1.att", "7_shader_engine_1_1.att"], "gfx950_code_object_id_1.out"),
        (["trace.att"], "kernel.out"),
    ],
)
def test_other_file_names(streams, code_object, tmp_path):
    for name in streams:
        put(tmp_path / name, stream())
    put(tmp_path / code_object, code().image)
    assert [each["engines"] for each in dispatches(tmp_path)] == [len(streams)]
    result = stats(tmp_path / streams[0])
    assert hits(result) == totals(len(streams))
    assert ("is a guess" in result.err) == ("1" not in code_object)


def test_a_stream_is_known_by_its_content(tmp_path):
    put_object(tmp_path)
    assert hits(stats(put(tmp_path / "attachment.bin", stream()), "--strict")) == totals()


def test_odd_paths_links_and_litter(tmp_path):
    folder = put_capture(tmp_path / "-café 100% [x]?#", prefix="naïve run")
    put_results(folder, "db", prefix="naïve run")
    (folder / "loop").symlink_to(tmp_path)
    (folder / "nowhere").symlink_to("gone")
    (tmp_path / "latest").symlink_to(folder)
    put(folder / "._naïve run_7_shader_engine_1_1.att", b"\0\5\26\7 AppleDouble")
    put(folder / "slurm_1.out", "a job's log")
    put(folder / "bench_results.json", "[]")
    put(folder / "web/code.json", "{}")
    os.mkfifo(folder / "pipe.att")
    assert hits(stats(tmp_path, "--strict")) == totals()
    assert hits(tickscope("stats", "--format=csv", "--strict", "--", f"{folder.name}//", cwd=tmp_path)) == totals()


def test_a_link_to_a_file_that_is_gone_is_a_warning(tmp_path):
    (put_capture(tmp_path) / "synthetic_7_shader_engine_1_1.att").symlink_to("gone")
    result = stats(tmp_path)
    assert (hits(result), result.codes) == (totals(), {"UNREADABLE"})


def test_a_read_only_folder_is_read_and_left_as_it_is(tmp_path):
    put_stream(tmp_path, stream(announces_load=False))
    put_object(tmp_path)
    database = put_results(tmp_path, "db")
    # This marks it as in write-ahead mode, in which even a reader would make files beside it.
    put(database, database.read_bytes()[:18] + b"\2\2" + database.read_bytes()[20:])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}, tmp_path.stat().st_mtime_ns
    tmp_path.chmod(0o555)
    assert not dispatches(tmp_path, "--strict")[0]["load_address_guessed"]
    assert ({path: path.read_bytes() for path in tmp_path.iterdir()}, tmp_path.stat().st_mtime_ns) == before


def test_what_is_no_trace_is_refused_with_the_reason(tmp_path):
    assert "holds no trace. Expected" in stats(tmp_path, status=1).err
    assert "No such file" in stats(tmp_path / "gone", status=1).err
    assert "is not a trace. Expected" in stats(put(tmp_path / "notes.txt", "hello"), status=1).err
    assert "is an ELF file, not a trace" in stats(put_object(tmp_path), status=1).err
    assert "is a results file, not a trace" in stats(put_results(tmp_path, "db"), status=1).err
    assert "holds no trace" in stats(tmp_path, status=1).err


def test_results_and_warnings_do_not_depend_on_threads(two_processes):
    for dispatch in range(20, 30):
        for engine in range(4):
            cut = stream()[: 150 + 8 * engine]
            put_stream(two_processes, stream() if dispatch % 2 else cut, engine=engine, dispatch=dispatch)
    for command, *flags in [["stats", "--format", "json"], ["stats", "--format", "csv"], ["dump", "records"]]:
        alone = tickscope(command, two_processes, *flags, "--threads", 1)
        assert len(alone.codes) >= 2
        assert tickscope(command, two_processes, *flags, "--threads", 7) == alone
