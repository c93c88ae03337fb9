"""The headline of `diff`: the change in time, which dispatches it is between, and the table across versions."""

import os
import re
import subprocess

import pytest

from gpu.capture import put_capture, put_results, put_stream, stream
from gpu.timed import ADD, LOAD, MFMA, Wave, looped, pick, put_timed, simds, times
from gpu.writer import trace_path
from support import PROGRAM, tickscope

WAIT = "s_waitcnt vmcnt(0)"


def kernel(stall=188, trips=100, work=MFMA):
    """An iteration takes 12 cycles more than the stall."""
    return looped(f"{LOAD}\n{work}\n{WAIT} ! stall={stall}", trips)


def with_other_cus(cycles, count=7):
    return [Wave(), *(Wave(cu=2 + i, exit=cycles) for i in range(count))]


def as_if_real(folder):
    """Only its file names say that a trace is synthetic."""
    for file in folder.iterdir():
        file.rename(folder / file.name.replace("synthetic", "4711"))
    return folder


def compared(*arguments, status=0):
    (pair,) = tickscope("diff", *arguments, "--format", "json", status=status).json["kernels"]
    return pair


def test_the_time_is_that_of_all_cus_and_not_of_the_traced_one(tmp_path):
    before = put_timed(tmp_path / "a", kernel(188), with_other_cus(30000))
    unlucky = put_timed(tmp_path / "b", kernel(208), with_other_cus(30000))
    pair = compared(before, unlucky, "--fail-above", "0")
    assert pick(pair, "verdict", "time_change_percent", "change_percent") == ("same", 0, 10)
    slower = put_timed(tmp_path / "c", kernel(188), with_other_cus(33000))
    pair = compared(before, slower, "--fail-above", "9", status=1)
    assert pick(pair, "verdict", "time_measure", "time_change_percent", "change_percent") == (
        "slower",
        "elapsed",
        10,
        0,
    )
    assert tickscope("diff", before, slower).out.split("\n\n")[1].startswith("  10.0% slower")


@pytest.mark.parametrize(("cycles", "verdict"), [(102_400, "same"), (103_000, "slower"), (97_000, "faster")])
def test_real_runs_vary_by_more_than_one_capture_shows(cycles, verdict, tmp_path):
    before, after = (as_if_real(put_timed(tmp_path / str(x), kernel(), with_other_cus(x))) for x in (100_000, cycles))
    assert pick(compared(before, after), "verdict", "time_noise_percent") == (verdict, pytest.approx(2.7))


def test_a_larger_job_is_judged_by_throughput(tmp_path):
    # Each of two waves on a SIMD is a fifth slower than one alone.
    before = put_timed(tmp_path / "a", kernel(188))
    after = put_timed(tmp_path / "b", kernel(228), [Wave(), Wave(slot=1)])
    pair = compared(before, after, "--fail-above", "0")
    assert pick(pair, "verdict", "time_measure", "change_percent") == ("faster", "throughput", 20)
    assert pair["time_change_percent"] == pytest.approx(-40) and "2 times the work" in " ".join(pair["notes"])


@pytest.mark.parametrize("work", [MFMA, ADD], ids=["matrix", "plain"])
def test_the_same_job_in_fewer_waves_is_judged_by_its_time(work, tmp_path):
    before = put_timed(tmp_path / "a", kernel(trips=50, work=work), simds(2))
    after = put_timed(tmp_path / "b", kernel(trips=100, work=work), simds(1))
    pair = compared(before, after)
    assert pick(pair, "verdict", "time_measure", "change_percent") == ("slower", "elapsed", 0)


def test_wider_loads_in_fewer_iterations_are_the_same_job(tmp_path):
    wide = kernel(288, 25, times(4, ADD)).replace(LOAD, "global_load_dwordx4 v[4:7], v[0:1], off")
    pair = compared(put_timed(tmp_path / "a", kernel(work=times(4, ADD))), put_timed(tmp_path / "b", wide))
    assert pick(pair, "verdict", "time_measure", "work_ratio") == ("faster", "elapsed", 4)


def test_a_capture_that_is_cut_short_is_not_faster(tmp_path):
    before, after = (put_timed(tmp_path / x, kernel(), with_other_cus(30000)) for x in "ab")
    trace_path(after).write_bytes(trace_path(after).read_bytes()[:1000])
    pair = compared(before, after)
    assert pair["time_measure"] == "throughput" and abs(pair["time_change_percent"]) < 2
    assert "lacks the starts or ends" in " ".join(pair["notes"])


def test_waves_that_barriers_tie_together_are_one_sample(tmp_path):
    def noise(name, barrier):
        source = looped(f"{ADD} ! stall=100 + 40 * (wave // 4)\n{barrier}")
        waves = [Wave(simd=i % 4, slot=i // 4, workgroup=i // 4) for i in range(8)]
        folder = put_timed(tmp_path / name, source, waves, first="launch x=256")
        return compared(folder, folder)["noise_percent"]

    # The means are 116 and 156 cycles, in two samples or in eight.
    assert noise("tied", "s_barrier") == pytest.approx(100 * 4.303 * 20 * 2**0.5 / 136, rel=1e-3)
    assert noise("free", "s_nop 0 ! stall=8") == pytest.approx(100 * 2.145 * 20 * (2 / 7) ** 0.5 / 136, rel=1e-3)


def wave_of(cycles):
    return stream(waves=f"@100 wave_start; @120 issue; inst valu; @{80 + cycles} immed; @{100 + cycles} wave_end")


def test_a_missing_engine_is_named_and_is_no_regression(tmp_path):
    for side, engines in (("a", {0: 1000, 1: 2000}), ("b", {1: 2000}), ("c", {2: 2000})):
        put_capture(tmp_path / side, engine=max(engines))
        for engine, cycles in engines.items():
            put_stream(tmp_path / side, wave_of(cycles), engine=engine)
    pair = compared(tmp_path / "a", tmp_path / "b", "--fail-above", "0")
    assert pair["time_change_percent"] == 0 and "after lacks shader engine 0" in " ".join(pair["notes"])
    assert "before lacks shader engine 0" in tickscope("diff", tmp_path / "b", tmp_path / "a").out
    assert compared(as_if_real(tmp_path / "b"), as_if_real(tmp_path / "c"))["time_noise_percent"] == 5 + 10


def test_two_files_of_one_dispatch_are_said_to_be_that(tmp_path):
    put_capture(tmp_path)
    files = [put_stream(tmp_path, wave_of(1000 * (1 + engine)), engine=engine) for engine in range(2)]
    assert "same dispatch" in " ".join(compared(*files)["notes"])
    assert "both sides are the same dispatch" in tickscope("diff", *files).out


def put_rank(folder, process, agent, cycles, node=None):
    put_capture(folder, prefix=process, agent=agent)
    put_stream(folder, wave_of(cycles), process, agent)
    if node:
        put_results(folder, node[0], process, agent, node=node[1])


def pairs_of(tmp_path):
    return tickscope("diff", tmp_path / "a", tmp_path / "b", "--format", "json").json["kernels"]


def test_ranks_pair_up_by_agent_whatever_their_pids(tmp_path):
    for side, process, agent, cycles in [
        ("a", "100", 7, 9000),
        ("a", "200", 8, 4000),
        ("b", "400", 7, 9000),
        ("b", "300", 8, 4000),
    ]:
        put_rank(tmp_path / side, process, agent, cycles)
    pairs = pairs_of(tmp_path)
    assert [(x["before"]["process"], x["after"]["process"], x["time_change_percent"]) for x in pairs] == [
        ("200", "300", 0),
        ("100", "400", 0),
    ]
    text = " ".join(tickscope("diff", tmp_path / "a", tmp_path / "b").out.split())
    assert re.search(
        r"Before: \S+/a, dispatch 1, process 200, agent 8 After: \S+/b, dispatch 1, process 300, agent 8", text
    )
    assert "is a guess" not in text


@pytest.mark.parametrize("form", ["db", "json", None])
def test_the_results_files_tell_the_gpus_apart_where_agents_are_random(form, tmp_path):
    ranks = [
        ("a", "100", 502, 9000, 2),
        ("a", "200", 903, 4000, 3),
        ("b", "400", 112, 9000, 2),
        ("b", "300", 773, 4000, 3),
    ]
    for side, process, agent, cycles, node in ranks:
        put_rank(tmp_path / side, process, agent, cycles, form and (form, node))
    pairs = pairs_of(tmp_path)
    assert [(x["before"]["gpu_node"], x["after"]["gpu_node"]) for x in pairs] == (
        [(3, 3), (2, 2)] if form else [(None, None)] * 2
    )
    assert all(("same GPU is a guess" in " ".join(x["notes"])) == (form is None) for x in pairs)


def test_a_dispatch_without_a_partner_is_listed(tmp_path):
    for side, process, agent in [("a", "100", 7), ("a", "200", 8), ("b", "300", 8)]:
        put_rank(tmp_path / side, process, agent, 1000)
    report = tickscope("diff", tmp_path / "a", tmp_path / "b", "--format", "json").json
    assert [pick(x, "side", "agent") for x in report["unpaired"]] == [("before", 7)]
    assert "Not compared" in tickscope("diff", tmp_path / "a", tmp_path / "b").out


@pytest.fixture
def versions(tmp_path):
    return [put_timed(tmp_path / f"v{i}", kernel(188), with_other_cus(x)) for i, x in enumerate([40000, 30000, 33000])]


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize(("which", "status"), [((1, 2), 1), ((2, 1), 0), ((0, 1, 2), 1)])
def test_the_gate_wins_over_a_closed_pipe(which, status, form, versions):
    reader, writer = os.pipe()
    os.close(reader)
    command = [PROGRAM, "diff", *(versions[i] for i in which), "--fail-above", "2", "--format", form]
    with open(writer, "wb") as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "10.00% slower" in done.stderr) == (status, status == 1)


def test_a_table_across_versions(versions):
    first, *later = compared(*versions)["versions"]
    assert pick(first, "version", "elapsed_cycles", "since_previous", "bound_by") == (1, 40000, None, "memory")
    changes = [[x[since]["time_change_percent"] for since in ("since_previous", "since_first")] for x in later]
    assert changes == [[-25, -25], [10, -17.5]]
    assert re.search(
        r"3 +33,000 +\+10\.0% slower +-17\.5% faster +200 +memory +late_load", tickscope("diff", *versions).out
    )


def test_small_steps_that_add_up_fail_the_gate(tmp_path):
    steps = [put_timed(tmp_path / str(x), kernel(), with_other_cus(x)) for x in (40000, 40800, 41600)]
    assert "4.00% slower" in tickscope("diff", *steps, "--fail-above", "3", status=1).err


def test_a_version_that_is_another_kernel_is_marked_and_a_missing_one_is_an_error(versions, tmp_path):
    other = put_timed(tmp_path / "other", looped(times(30, "s_mul_i32 s0, s0, s1")), name="other")
    text = tickscope("diff", other, *versions).out
    assert "not compared" in text and "look unrelated" in text and "+10.0% slower" in text
    assert "gone" in tickscope("diff", *versions, tmp_path / "gone", status=1).err
