"""Runs of many dispatches on several ranks: the overview, and what stands out. All runs here are synthetic."""

import json
import random
import re
import shlex
import shutil
import subprocess

import pytest

from export_support import perfetto
from gpu.capture import put_decoded, put_stream, stream
from gpu.runs import Job, as_agents, as_folders, as_hosts, as_processes, put_run, training_step
from support import CORPUS, PROGRAM, needs_code_objects, tickscope
from viewer_client import viewer

SLOW = "process synthetic4105 agent 24885"


def by_kernel(folder, *flags):
    return tickscope("stats", folder, "--by", "kernel", "--format", "json", "--strict", *flags).json


def outliers(folder):
    """The agents of the ranks that are slow in any way, and (agent, number) of the slow dispatches."""
    report = by_kernel(folder)
    ranks = report["slow_ranks"] + [rank for kernel in report["kernels"] for rank in kernel["slow_ranks"]]
    dispatches = [each for kernel in report["kernels"] for each in kernel["slow_dispatches"]]
    return {rank["agent"] for rank in ranks}, {(each["agent"], each["dispatch"]) for each in dispatches}


def agent(rank):
    return as_processes(rank)[2]


def summary(*arguments, **options):
    """The end of the text, on one line."""
    return " ".join(tickscope(*arguments, **options).out.split("\nSummary\n")[1].split())


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return put_run(tmp_path_factory.mktemp("healthy"), training_step(), dispatches=12)


@pytest.fixture(scope="module")
def slow(tmp_path_factory):
    return put_run(tmp_path_factory.mktemp("slow"), training_step(slow_rank=5), dispatches=12)


def test_two_thousand_dispatches_fit_on_two_screens_and_name_the_slow_rank(tmp_path):
    put_run(tmp_path, training_step(slow_rank=5), dispatches=250)
    text = tickscope("explain", tmp_path, "--strict").out
    assert text.startswith("2,000 dispatches (synthetic) of 3 kernels on 8 ranks\n") and text.count("\n") <= 100
    assert re.findall(r"Slow rank: (process \S+ agent \d+)", text) == [SLOW]
    assert re.findall(r"^Dispatch .*: (\w+)$", text, re.MULTILINE) == ["gather", "gemm", "reduce"]


def test_a_healthy_twin_names_no_rank(healthy):
    assert outliers(healthy) == (set(), set())
    for command in ("info", "explain"):
        assert "No rank stands out" in summary(command, healthy) and "Slow" not in summary(command, healthy)


def test_the_figures_of_a_kernel(tmp_path):
    put_run(tmp_path, lambda rank, number: Job(stall=[400, 392, 408][number - 1] + 200 * rank), ranks=2, dispatches=3)
    each = tickscope("diff", tmp_path, tmp_path, "--format", "json").json["kernels"]
    cycles = sorted(pair["elapsed_cycles_after"] for pair in each)
    assert [later - cycles[0] for later in cycles] == [0, 80, 160, 2000, 2080, 2160]
    (kernel,) = by_kernel(tmp_path)["kernels"]
    expected = {"kernel": "gather", "dispatches": 6, "ranks": 2, "sizes": 1, "bound_by": "memory", "share": 1}
    expected |= {"cycles": sum(cycles), "min": cycles[0], "median": cycles[2], "max": cycles[-1], "synthetic": True}
    assert {key: kernel[key] for key in expected} == expected
    percent = 100 * (cycles[4] / cycles[1] - 1)
    rank = {"folder": "", "process": "synthetic4101", "agent": agent(1), "compared": 3}
    assert kernel["slow_ranks"] == [rank | {"slower_percent": pytest.approx(percent)}]
    (row,) = tickscope("stats", tmp_path, "--by", "kernel", "--format", "csv").rows
    expected = {"Kernel": "gather", "Cycles": str(sum(cycles)), "Median": str(cycles[2]), "BoundBy": "memory"}
    expected |= {"SlowRankAgent": str(agent(1)), "SlowRankPercent": f"{percent:.1f}", "SlowDispatch": ""}
    assert {key: row[key] for key in expected} == expected and row["Synthetic"] == "1"


@pytest.mark.parametrize("layout", [as_processes, as_agents, as_folders, as_hosts])
def test_the_advice_picks_a_dispatch_of_the_slow_rank_however_ranks_are_laid_out(layout, tmp_path):
    put_run(tmp_path, lambda rank, _: Job().slowed(1.3 if rank == 5 else 1), dispatches=3, layout=layout)
    report = by_kernel(tmp_path)
    assert len(report["ranks"]) == 8
    assert [(rank["folder"], rank["process"], rank["agent"]) for rank in report["slow_ranks"]] == [layout(5)]
    text = tickscope("explain", tmp_path).out
    assert "extra cycles waiting for vector memory" in " ".join(text.split())
    flags = shlex.split(re.search("explain with (.*)", text)[1])
    name = re.search(r"Slow rank: (.*?) takes", text)[1]
    assert re.findall("^Dispatch .*", tickscope("explain", tmp_path, *flags).out, re.MULTILINE) == [
        f"Dispatch 2 on {name} (synthetic): gather"
    ]


def test_a_name_from_the_trace_stays_one_word_in_the_advice(tmp_path):
    def layout(rank):
        return "", f"synthetic it's $(x) {rank}", 7

    text = tickscope("info", put_run(tmp_path, lambda *_: Job(), ranks=2, dispatches=3, layout=layout)).out
    assert re.fullmatch(r"synthetic it's \$\(x\) [01]", shlex.split(re.search("explain with (.*)", text)[1])[1])


@pytest.mark.parametrize("dispatches", [1, 3, 12])
def test_one_slow_dispatch_is_not_a_slow_rank(dispatches, tmp_path):
    put_run(tmp_path, lambda rank, number: Job().slowed(20 if (rank, number) == (2, 1) else 1), dispatches=dispatches)
    assert outliers(tmp_path) == (set(), {(agent(2), 1)})
    text = summary("explain", tmp_path)
    assert f"Slow dispatch: dispatch 1 on process synthetic4102 agent {agent(2)} takes 19." in text
    assert "Slow rank" not in text and "Uneven" not in text


def test_a_slow_dispatch_shows_beside_slow_ranks(tmp_path):
    factors = {1: 2, 6: 1.3}
    put_run(tmp_path, lambda rank, number: Job().slowed(2 if (rank, number) == (3, 4) else factors.get(rank, 1)))
    assert outliers(tmp_path) == ({agent(1), agent(6)}, {(agent(3), 4)})


def test_a_fast_rank_makes_no_other_slow(tmp_path):
    put_run(tmp_path, lambda rank, _: Job(stall=400 if rank == 0 else 800), ranks=3)
    assert outliers(tmp_path) == (set(), set())


def test_all_ranks_of_a_slow_host_are_named(tmp_path):
    put_run(tmp_path, lambda rank, _: Job().slowed(1.3 if rank >= 4 else 1), dispatches=3, layout=as_hosts)
    assert [rank["folder"] for rank in by_kernel(tmp_path)["slow_ranks"]] == ["host1"] * 4
    assert "1 more rank is slow too." in summary("info", tmp_path)


def test_a_rank_that_runs_each_kernel_once_is_judged_over_the_whole_run(tmp_path):
    jobs = [Job(), Job("reduce"), Job(trips=30)]
    put_run(tmp_path, lambda rank, number: jobs[number - 1].slowed(2 if rank == 5 else 1), dispatches=3)
    assert outliers(tmp_path) == ({agent(5)}, set())


def test_a_rank_that_is_slow_in_one_kernel_is_named_with_it(tmp_path):
    put_run(tmp_path, lambda r, n: Job() if n > 3 else Job("reduce").slowed(1.3 if r == 5 else 1), dispatches=10)
    assert by_kernel(tmp_path)["slow_ranks"] == []
    assert re.search(f"Slow rank: {SLOW} takes 29% longer .* over 3 dispatches of reduce", summary("info", tmp_path))


@pytest.mark.parametrize(
    "large", [Job(trips=30), Job(other_waves=3, other_cycles=12_000)], ids=["longer waves", "more waves"]
)
def test_larger_dispatches_are_not_slow(large, tmp_path):
    once = put_run(tmp_path / "once", lambda rank, number: large if (rank, number) == (2, 3) else Job(), dispatches=20)
    assert outliers(once) == (set(), set()) and by_kernel(once)["kernels"][0]["sizes"] == 2
    assert "Uneven" not in summary("info", once)
    always = put_run(tmp_path / "always", lambda rank, _: large if rank == 5 else Job())
    assert outliers(always) == (set(), set())
    assert f"Uneven work: {SLOW}" in summary("info", always)
    assert "Whether 1 of the ranks is slow is not known" in summary("info", always)


def test_a_rank_whose_clock_is_held_down_is_slow_in_the_same_cycles(tmp_path):
    put_run(tmp_path, lambda rank, _: Job(clock_mhz=1600 if rank == 5 else 2000), dispatches=3)
    (kernel,) = by_kernel(tmp_path)["kernels"]
    assert kernel["min"] == kernel["max"] and kernel["slow_ranks"][0]["slower_percent"] == pytest.approx(25)
    assert re.search(f"Slow rank: {SLOW} .* Its clock ran at 1600 MHz, against 2000", summary("explain", tmp_path))


@pytest.mark.parametrize("seed", range(6))
def test_scatter_alone_names_nothing_and_does_not_hide_a_slow_rank(seed, tmp_path):
    generator = random.Random(seed)
    ranks, dispatches = generator.choice([2, 3, 8]), generator.choice([12, 30])

    def run(name, has_slow_rank):
        def job_of(rank, _):
            steps = round(generator.gauss(0, 1.2))
            return Job(stall=(600 if rank == 1 and has_slow_rank else 400) + 20 * steps)

        return put_run(tmp_path / name, job_of, ranks, dispatches)

    assert outliers(run("healthy", False)) == (set(), set())
    assert outliers(run("slow", True))[0] == {agent(1)}


def test_each_gives_every_dispatch_its_page_and_the_json_keeps_them_all(slow):
    for command in (["info"], ["explain"], ["diff", slow]):
        titles = re.findall("^Dispatch .*", tickscope(*command, slow, "--each").out, re.MULTILINE)
        assert len(set(titles)) == 96 and f"Dispatch 1 on {SLOW} (synthetic): gather" in titles
    assert len(tickscope("explain", slow, "--format", "json").json["dispatches"]) == 96


def test_a_few_dispatches_and_a_single_kernel_are_explained_in_full(slow):
    few = tickscope("explain", slow, "--agent", agent(5), "--kernel", "gemm").out
    assert few.startswith(f"Dispatch 4 on {SLOW}") and few.count("Where wave time goes") == 3
    one = tickscope("explain", slow, "--kernel", "gather").out
    assert one.count("Where wave time goes") == 1 and f"Slow rank: {SLOW}" in one
    assert tickscope("info", slow, "--agent", agent(5)).out.startswith(
        f"12 dispatches (synthetic) of 3 kernels on {SLOW}"
    )
    assert tickscope("explain", slow, "--show", "loops").out.count("(main)") == 3


def test_damaged_and_empty_dispatches_are_counted_and_warned_of_once(tmp_path):
    put_run(tmp_path, lambda *_: Job(), ranks=1)
    put_stream(tmp_path, b"no trace at all", "synthetic4100", agent(0), dispatch=7)
    put_stream(
        tmp_path, stream(waves="@100 wave_start cu=3; @200 wave_end cu=3"), "synthetic4100", agent(0), dispatch=8
    )
    (tmp_path / "synthetic4100_gfx950_code_object_id_2.out").unlink()
    result = tickscope("explain", tmp_path)
    text = " ".join(result.out.split())
    assert "1 dispatch has no usable file" in text and "no traced instruction. The first is dispatch 8." in text
    assert "NO_CODE in 6 dispatches" in text and "not known" in text
    lines = result.err.splitlines()
    assert len(lines) == len(set(lines)) > 0


def test_info_says_why_a_whole_run_is_empty(tmp_path):
    for number in range(1, 7):
        put_stream(tmp_path, bytes(64), dispatch=number)
    assert "6 dispatches have no traced instruction" in summary("info", tmp_path)
    assert "no usable trace" in tickscope("explain", tmp_path, status=1).err


def test_decoded_folders_form_ranks_by_their_agents(tmp_path):
    for each in range(6):
        put_decoded(tmp_path, agent=7 + each % 2, dispatch=1 + each // 2)
    (kernel,) = by_kernel(tmp_path)["kernels"]
    assert (kernel["dispatches"], kernel["ranks"], kernel["cycles"]) == (6, 2, 6 * 120)


def test_diff_names_the_rank_that_lost_and_gates_over_all_pairs(healthy, slow):
    result = tickscope("diff", healthy, slow, "--fail-above", "20", status=1)
    assert result.out.startswith("96 pairs of dispatches (synthetic), of 3 kernels") and result.out.count("\n") < 40
    assert re.search(rf"\+0.0% same +48 +6 +0 +\+29% {SLOW} +gather", result.out)
    assert re.findall(r"Slow rank: (process \S+ agent \d+)", result.out) == [SLOW]
    assert "No rank stands out" in summary("diff", healthy, healthy, "--fail-above", "0")
    assert re.search(
        f"largest slowdown is .* on {SLOW}, of gather, in version 2", summary("diff", healthy, slow, healthy)
    )


def test_the_gate_sees_one_slow_pair_after_the_reader_has_gone(healthy, tmp_path):
    job_of = training_step()
    put_run(tmp_path, lambda r, n: job_of(r, n).slowed(2 if (r, n) == (7, 11) else 1), dispatches=12)
    text = summary("diff", healthy, tmp_path, "--top", "1", "--fail-above", "50", status=1)
    assert "Pairs: 1 slower, 0 faster, 95 the same" in text and "dispatch 11 on process synthetic4107" in text
    assert "Slow rank" not in text
    command = [PROGRAM, "diff", healthy, tmp_path, "--format", "json", "--fail-above", "50"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert process.returncode == 1


def test_diff_of_many_is_that_of_each_pair_and_lists_those_without_a_partner(healthy, slow, tmp_path):
    after = shutil.copytree(slow, tmp_path / "after")
    next(after.glob(f"*_{agent(5)}_*_12.att")).unlink()
    report = tickscope("diff", healthy, after, "--format", "json").json
    assert len(report["kernels"]) == 95
    assert [(each["side"], each["agent"], each["dispatch"]) for each in report["unpaired"]] == [
        ("before", agent(5), 12)
    ]
    (alone,) = tickscope("diff", healthy, after, "--agent", agent(5), "--dispatch", 1, "--format", "json").json[
        "kernels"
    ]
    assert json.dumps(alone) in map(json.dumps, report["kernels"])
    assert "Without a partner before: 1 dispatch of gemm." in summary("diff", healthy, after)


def test_the_viewer_lists_dispatches_with_their_ranks(tmp_path):
    with viewer(put_run(tmp_path, lambda *_: Job(), ranks=2, dispatches=1)) as client:
        names = json.dumps(client.ask("status"))
    assert all(f"Dispatch 1 on process {as_processes(rank)[1]} agent {agent(rank)}" in names for rank in (0, 1))


def test_perfetto_labels_each_dispatch_with_its_rank_where_there_are_several(tmp_path):
    def labels(ranks):
        run = put_run(tmp_path / str(ranks), lambda *_: Job(), ranks=ranks, dispatches=1)
        return [track.label for track in perfetto(run).tracks.values() if track.pid]

    assert labels(1) == [None]
    assert labels(2) == [f"process {as_processes(rank)[1]} agent {agent(rank)}" for rank in (0, 1)]


def test_the_csv_of_several_ranks_says_how_to_pick_one_dispatch(healthy):
    command = ["stats", healthy, "--format", "csv", "--dispatch", 1]
    assert "with --process and --agent for its rank" in tickscope(*command).err
    assert tickscope(*command, "--agent", agent(5)).err == ""


def test_the_csv_of_loops_says_once_that_it_mixes_ranks(healthy):
    command = ["stats", healthy, "--by", "loop", "--format", "csv", "--strict"]
    assert tickscope(*command).err.count("several ranks") == 1
    assert tickscope(*command, "--agent", agent(5)).err == ""


@needs_code_objects
def test_real_dispatches_have_the_time_and_the_bound_that_their_analyses_give():
    folder = CORPUS / "att/gfx950-torch"
    pairs = tickscope("diff", folder, folder, "--format", "json").json["kernels"]
    kernels = by_kernel(folder)["kernels"]
    assert {each["kernel"]: each["cycles"] for each in kernels} == {
        pair["after"]["kernel"]: pair["elapsed_cycles_after"] for pair in pairs
    }
    assert [each["bound_by"] for each in kernels] == ["vector", "memory", "memory"]
    assert " vectorized_elementwise_kernel<8, BUnaryFunctor<" in tickscope("stats", folder, "--by", "kernel").out


@needs_code_objects
def test_a_rank_that_runs_a_slower_real_build_is_named(tmp_path):
    """The run is put together from two real captures, between which the kernel's author gained 13%."""
    for rank in range(4):
        case = CORPUS / "series" / ("gfx950-mxfp4-grouped" if rank == 2 else "gfx950-mxfp4-staggered")
        folder = tmp_path / f"rank{rank}"
        folder.mkdir()
        for file in case.glob("*.out"):
            (folder / file.name).symlink_to(file)
        for file in case.glob("*.att"):
            for number in range(3):
                (folder / file.name.replace("_20.att", f"_2{number}.att")).symlink_to(file)
    (slow,) = by_kernel(tmp_path)["slow_ranks"]
    assert slow["folder"] == "rank2" and slow["slower_percent"] == pytest.approx(16.8, abs=2)
