"""From the hook to the report, through real XRT. `./dev test-xrt` builds the host and runs these."""

import json
import os
import shutil
import subprocess

import pytest

from npu.writer import Instance, Kind, build_elf, layers
from npu.writer.xclbin import build_xclbin
from support import CORPUS, tickscope

NAMES = ["conv", "pool", "gemm", None]
A = Instance({0: layers("aie_runtime_control.asm", NAMES), 2: layers("aie_runtime_control1.asm", NAMES)}, "a")
B = Instance({0: layers("aie_runtime_control.asm", ["other", "last", None], first_line=11, work=2)}, "b")


def run_host(folder, elf, *steps, how="file", ini="[Debug]\naie_dtrace=true\n"):
    """As root, XRT reads xrt.ini only beside the program."""
    shutil.copy(os.environ["TICKSCOPE_XRT_HOST"], folder / "host")
    (folder / "xrt.ini").write_text(ini)
    (folder / "control.elf").write_bytes(elf)
    command = [folder / "host", how, "control.elf", *steps]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def report(folder, *flags):
    return tickscope("aie", "report", folder, "--format", "json", *flags).json


def names(program):
    return [layer["name"] for layer in program["layers"]]


@pytest.mark.parametrize("how", ["file", "memory"])
@pytest.mark.parametrize("kind", [Kind.FULL, Kind.MERGED])
def test_each_run_gets_a_script_and_a_result(tmp_path, how, kind):
    run_host(tmp_path, build_elf([A], kind), "DPU,twice", "DPU,fail", "DPU,list", how=how)
    assert sorted(path.name for path in tmp_path.glob("*.ct")) == [f"aie_dtrace_ctx_7_run_{i}.ct" for i in range(3)]
    assert len(list(tmp_path.glob("dtrace_dump_*.json"))) == 4
    found = report(tmp_path)
    outcomes = [(run["uid"], run["outcome"], run["silent_probes"]) for run in found["runs"]]
    assert outcomes == [(0, "completed", 0), (0, "completed", 0), (1, "failed", 4), (2, "unknown", 0)]
    (program,) = found["programs"]
    assert names(program) == NAMES[:-1] and [layer["runs"] for layer in program["layers"]] == [4, 3, 3]
    # 4 columns, 2 channels, 100 cycles, 8 bytes, in 5000 ticks.
    assert {(x["time_us"], x["read"]["total"]["bytes"]) for x in program["layers"]} == {(4, 6400)}


@pytest.mark.parametrize("how", ["file", "memory"])
def test_each_instance_gets_its_own_lines(tmp_path, how):
    run_host(tmp_path, build_elf([A, B]), "DPU:b,twice", "DPU:a,once", how=how)
    programs = report(tmp_path)["programs"]
    assert [(p["kernel"], names(p), len(p["runs"])) for p in programs] == [
        ("DPU:b", ["other", "last"], 2),
        ("DPU:a", NAMES[:-1], 1),
    ]


@pytest.mark.parametrize("how", ["file", "memory"])
def test_a_single_program_beside_an_xclbin(tmp_path, how):
    (tmp_path / "design.xclbin").write_bytes(build_xclbin(columns=6))
    run_host(tmp_path, build_elf([A], Kind.SINGLE), "DPU,once", how=how)
    (program,) = report(tmp_path)["programs"]
    assert names(program) == NAMES[:-1] and program["layers"][0]["read"]["total"]["bytes"] == 9600


def test_a_runlist_takes_its_instance_from_a_setting(tmp_path):
    ini = "[Debug]\naie_dtrace=true\n[AIE_dtrace_settings]\nkernel_instance=DPU:b\n"
    run_host(tmp_path, build_elf([A, B]), "DPU:b,list", ini=ini)
    assert names(report(tmp_path)["programs"][0]) == ["other", "last"]


def test_processes_in_one_folder_keep_their_own_scripts(tmp_path):
    for way in "read", "write":
        metrics = f"[AIE_dtrace_settings]\ntile_based_interface_tile_metrics=all:peak_{way}_bandwidth\n"
        run_host(tmp_path, build_elf([A]), "DPU,once", "DPU,list", ini="[Debug]\naie_dtrace=true\n" + metrics)
    programs = report(tmp_path, "--per-run")["programs"]
    assert [p["layers"][0]["read"] is None for p in programs] == [False, False, True, True]


def instrumentation(more="", **members):
    return (
        f"[Debug]\naie_dtrace=true\nprofiling_runtime_config={json.dumps({'control_instrumentation': members})}\n{more}"
    )


def captured(layer):
    channels = [f"{way} {ch}" for way in ("read", "write") for ch in ("ch0", "ch1") if layer[way] and layer[way][ch]]
    return channels + ["core"] * (layer["core"] is not None)


FOUR_SETS = [["read ch0", "core"], ["read ch1"], ["write ch0"], ["write ch1"]]


@pytest.mark.parametrize("more", ["", "dtrace_output_json_format=false\n"], ids=["JSON", "Python"])
@pytest.mark.parametrize("steps", [["DPU,4"], ["DPU,7", "DPU,once"], ["DPU,once", "DPU,twice", "DPU,twice"]])
def test_profile_runs_captures_the_four_detailed_sets_in_one_process(tmp_path, steps, more):
    output = run_host(tmp_path, build_elf([A]), *steps, ini=instrumentation(more, profile_runs="compute_io_bound"))
    assert set(output.splitlines()) == {"state 4"}
    scripts = [f"aie_dtrace_ctx_7_DPU_inference_{number}.ct" for number in (1, 2, 3, 4)]
    assert sorted(path.name for path in tmp_path.glob("*inference*.ct")) == scripts
    found = report(tmp_path)
    assert [(os.path.basename(run["ct"]), run["outcome"]) for run in found["runs"][:4]] == [
        (x, "completed") for x in scripts
    ]
    (program,) = found["programs"]
    # 4 columns, 2 channels, 100 cycles, 8 bytes.
    assert {(x["read"]["total"]["bytes"], x["write"]["total"]["bytes"]) for x in program["layers"]} == {(6400, 6400)}
    for _with_log in True, False:
        result = tickscope("aie", "report", tmp_path, "--format", "json", "--per-run")
        assert [captured(p["layers"][0]) for p in result.json["programs"]] == FOUR_SETS and not result.err
        for log in tmp_path.glob("*.jsonl"):
            log.unlink()


def test_start_inference_leaves_the_first_out(tmp_path):
    run_host(tmp_path, build_elf([A]), "DPU,8", ini=instrumentation(profile_runs="compute_io_bound", start_inference=3))
    for _with_log in True, False:
        result = tickscope("aie", "report", tmp_path, "--format", "json", "--per-run")
        assert [captured(p["layers"][0]) for p in result.json["programs"]] == FOUR_SETS and not result.err
        assert [p["runs"] for p in result.json["programs"]] == [[2], [3], [4], [5]]
        for log in tmp_path.glob("*.jsonl"):
            log.unlink()


def test_instances_and_processes_each_have_their_own_inferences(tmp_path):
    for _process in range(2):
        steps = "DPU:a,twice", "DPU:b,4", "DPU:a,twice"
        run_host(tmp_path, build_elf([A, B]), *steps, ini=instrumentation(profile_runs="compute_io_bound"))
    programs = report(tmp_path, "--per-run")["programs"]
    for kernel, layer_names in ("DPU:a", NAMES[:-1]), ("DPU:b", ["other", "last"]):
        own = [p for p in programs if p["kernel"] == kernel]
        assert [captured(p["layers"][0]) for p in own] == FOUR_SETS * 2 and names(own[0]) == layer_names


def test_xrt_takes_the_scripts_of_memory_tiles_and_plio(tmp_path):
    members = {"mem_tile": "input_ports", "memory_tile_input_ports": "{1,1:2}", "aie_tile": "func_stalls"}
    more = (
        "[AIE_dtrace_settings]\nmemory_tile_conflict_points={3,2:all}\n"
        "tile_based_interface_tile_metrics=0:plio_read_bandwidth:1\n"
    )
    assert "func_stalls" in run_host(tmp_path, build_elf([A]), "DPU,once", ini=instrumentation(more, **members))
    layer = report(tmp_path)["programs"][0]["layers"][0]
    ports = [
        f"{port} {state}" for port in ("plio(0,0) input 1", "memtile(1,1) input 2") for state in ("running", "stalled")
    ]
    expected = dict.fromkeys([*ports, "memtile(3,2) memory_conflict"], 100)
    assert {x["name"]: x["increase"] for x in layer["counters"]} == expected and layer["read"] is None


def test_the_users_wish_for_python_results_wins(tmp_path):
    run_host(tmp_path, build_elf([A]), "DPU,once", ini="[Debug]\naie_dtrace=true\ndtrace_output_json_format=false\n")
    assert len(list(tmp_path.glob("dtrace_dump_*.py"))) == 1
    assert names(report(tmp_path)["programs"][0]) == NAMES[:-1]


def test_it_is_off_unless_asked_for(tmp_path):
    assert "state 4" in run_host(tmp_path, build_elf([A]), "DPU,once", ini="[Debug]\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["control.elf", "host", "xrt.ini"]


@pytest.mark.parametrize(
    ("elf", "reason"),
    [
        (build_elf([A], dump="none"), "no .dump section"),
        (build_elf([A], Kind.AIE4), "AIE4"),
        (build_elf([Instance({0: layers("a.asm", [None] * 1300)})]), "hangs"),
    ],
    ids=["no dump", "AIE4", "too long"],
)
@pytest.mark.parametrize("how", ["file", "memory"])
def test_a_run_that_cannot_be_traced_goes_on(tmp_path, elf, reason, how):
    output = run_host(tmp_path, elf, "DPU,once", how=how)
    assert "state 4" in output and reason in output
    assert not list(tmp_path.glob("*.ct"))


@pytest.mark.parametrize(("columns", "count"), [(4, 1234), (1, 3853)])
def test_xrt_compiles_the_longest_script_that_the_plugin_attaches(tmp_path, columns, count):
    code = Instance({0: layers("a.asm", [None] * count, first_line=1_000_000)})
    run_host(tmp_path, build_elf([code], columns=columns), "DPU,once")
    assert {layer["time_us"] for layer in report(tmp_path)["programs"][0]["layers"]} == {4}


def test_the_route_without_a_plugin(tmp_path):
    (tmp_path / "control.elf").write_bytes(build_elf([A]))
    script = tickscope("aie", "ct", tmp_path / "control.elf", "-o", tmp_path).out.strip()
    run_host(tmp_path, build_elf([A]), "DPU,once", ini=f"[Debug]\ndtrace_control_file_path={script}\n")
    assert names(report(tmp_path, "--ct", script)["programs"][0]) == NAMES[:-1]


@pytest.mark.skipif(not CORPUS, reason="NO CORPUS: no ELF from AMD's assembler was run")
@pytest.mark.parametrize("how", ["file", "memory"])
def test_an_elf_from_amds_assembler(tmp_path, how):
    run_host(tmp_path, (CORPUS / "aie/gen-head-ddr-layers/control.elf").read_bytes(), "DPU,once", how=how)
    assert names(report(tmp_path)["programs"][0])[:2] == ["add_0", "conv_1"]
