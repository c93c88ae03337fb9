"""The XRT plugin, in a host that stands in for XRT. tests/npu/xrt/real_xrt.py has the tests with XRT itself."""

import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

import faults
from npu.writer import Instance, Kind, build_elf, layers
from support import PROGRAM, REPOSITORY, tickscope

NAME = "libxdp_aie_dtrace_plugin{}.so.2"
HOOKS = {
    "updateAIEDtraceDevice",
    "aieDtraceRunConstructor",
    "aieDtraceRunStart",
    "aieDtraceRunWait",
    "endAIEDtracePoll",
}
METRICS = "AIE_dtrace_settings.tile_based_interface_tile_metrics"
A = Instance({0: layers("a.asm", ["conv", None])}, "a")
B = Instance({0: layers("a.asm", ["gemm", None], first_line=70)}, "b")


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.command = [PROGRAM.parent / "xrt/xrt_dlopen_host", PROGRAM.parent / "xrt/module" / NAME.format("")]
        assert self.command[0].exists(), "configure with -DTICKSCOPE_TESTS=ON"

    def elf(self, name, instances, **layout):
        """Writes the file, and its sections as XRT would hand them out."""
        elf = build_elf(instances, **layout)
        (self.folder / name).write_bytes(elf)
        (self.folder / f"{name}.d").mkdir()
        sections = list(struct.iter_unpack("<10I", elf[struct.unpack_from("<I", elf, 32)[0] :]))[1:]
        for at, _, _, _, offset, size, *_ in sections:
            section = elf[sections[0][4] + at :].split(b"\0")[0].decode()
            (self.folder / f"{name}.d" / section).write_bytes(elf[offset : offset + size])

    def start(self, *steps, **settings):
        env = os.environ | {"Debug.aie_dtrace": "true"} | settings
        return subprocess.Popen([*self.command, *steps], cwd=self.folder, env=env, stdout=subprocess.PIPE, text=True)

    def run(self, *steps, **settings):
        with self.start(*steps, **settings) as process:
            self.output = process.communicate(timeout=60)[0]
        assert process.returncode == 0
        return attached(self.output)

    def events(self):
        (log,) = self.folder.glob("aie_dtrace_runs_*.jsonl")
        return [json.loads(line) for line in log.read_text().splitlines()]


def attached(output):
    """Each run's last script, which was whole when it was attached."""
    last = {int(uid): (int(size), Path(path)) for uid, size, path in re.findall(r"attach (\d+) (\d+) (.*)", output)}
    assert all(size == path.stat().st_size for size, path in last.values())
    return {uid: path for uid, (_, path) in last.items()}


def lines(path):
    return re.findall(r":line(.*)", path.read_text())


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path)
    host.elf("a", [A])
    return host


def test_each_run_gets_the_script_of_the_command_line_and_is_logged(host, tmp_path):
    scripts = host.run("context,3,2", "elf,a", "run,DPU,4", "run,XDP_KERNEL_x,4", "run,DPU,5", "run,DPU,0")
    assert [path.name for path in scripts.values()] == [f"aie_dtrace_ctx_3_run_{uid}.ct" for uid in (0, 2, 3)]
    expected = tickscope("aie", "ct", tmp_path / "a", "--columns", 2, "-o", tmp_path / "cli").out.strip()
    assert {path.read_text() for path in scripts.values()} == {Path(expected).read_text()}
    assert [x["event"] for x in host.events()] == [*["create", "start", "wait"] * 2, "create", "start", "end"]
    assert [x["ert_state"] for x in host.events() if x["event"] == "wait"] == [4, 5]


def test_it_is_off_unless_asked_for(host, tmp_path):
    assert not host.run("context,1,4", "elf,a", "run,DPU,4", **{"Debug.aie_dtrace": "false"})
    assert not list(tmp_path.glob("aie_*"))


@pytest.mark.parametrize("dump", ["plain", "zlib", "zstd"])
def test_an_elf_in_memory_is_parsed_once(host, dump):
    host.elf("two", [A, B], dump=dump)
    scripts = host.run("context,1,0", "elf,,two.d", "run,DPU:b,4", "run,DPU:a,4", "context,1,0", "run,DPU:b,4")
    assert [lines(path) for path in scripts.values()] == [["70,72"], ["10,12"], ["70,72"]]
    assert host.output.count("section .dump.1") == 1


def test_a_runlist_takes_its_instance_from_a_setting(host):
    host.elf("two", [A, B])
    steps = "context,1,4", "elf,two", "run,DPU:b,-1"
    assert lines(host.run(*steps)[0]) == [] and "kernel_instance" in host.output
    assert lines(host.run(*steps, **{"AIE_dtrace_settings.kernel_instance": "DPU:b"})[0]) == ["70,72"]


def test_reused_addresses_slots_and_kernel_names_do_not_mix(host):
    host.elf("b", [B])
    steps = [
        "context,1,1",
        "elf,a",
        "run,DPU,4",
        "remove,a",
        "run,DPU,4",
        "elf,b",
        "run,DPU,4",
        "context,1,3",
        "run,DPU,4",
    ]
    found = [(lines(path), path.read_text().count("read_reg")) for path in host.run(*steps).values()]
    assert found == [(["10,12"], 4), (["10,12"], 4), (["70,72"], 4), (["70,72"], 12)]


def test_a_file_that_was_replaced_after_loading_is_not_believed(host):
    host.elf("b", [B])
    assert lines(host.run("context,1,4", "elf,a,b.d", "run,DPU,4")[0]) == ["70,72"]


def test_only_the_first_context_if_asked(host):
    steps = "elf,a", "context,1,4", "run,DPU,4", "context,2,4", "run,DPU,4"
    assert list(host.run(*steps, **{"AIE_dtrace_settings.config_one_partition": "true"})) == [0]


def test_many_threads_and_processes_share_a_folder(host, tmp_path):
    processes = [host.start(f"context,1,{columns}", "elf,a", "threads,6,10,DPU") for columns in (1, 2, 3)]
    for columns, process in enumerate(processes, 1):
        scripts = attached(process.communicate(timeout=60)[0])
        assert process.returncode == 0 and sorted(scripts) == list(range(60))
        assert {path.read_text().count("read_reg") for path in scripts.values()} == {4 * columns}
    assert len(list(tmp_path.glob("*.ct"))) == 180 and not list(tmp_path.glob(".*"))
    logs = [log.read_text().splitlines() for log in tmp_path.glob("*.jsonl")]
    assert [len([json.loads(line) for line in log]) for log in logs] == [181] * 3


@pytest.mark.parametrize(
    ("layout", "step", "settings", "message"),
    [
        ({"dump": "none"}, "elf,x", {}, "no .dump"),
        ({"kind": Kind.AIE2P}, "elf,x", {}, "AIE2P"),
        ({"instances": [Instance({0: layers("a.asm", [None] * 1300)})]}, "elf,x", {}, "hangs"),
        ({}, "elf,", {}, "has no ELF"),
        ({}, "elf,gone", {}, "cannot read"),
        ({}, "elf,x", {METRICS: "all:nonsense"}, "all:nonsense"),
        ({}, "elf,x", {"ATTACH_THROWS": "1"}, "refused by the stand-in"),
    ],
)
def test_a_failure_is_logged_and_the_run_goes_on(host, layout, step, settings, message):
    host.elf("x", **({"instances": [A]} | layout))
    assert not host.run("context,1,4", step, "run,DPU,4", **settings)
    assert re.search(f"^log .*not traced.*{message}", host.output, re.MULTILINE)


@pytest.mark.parametrize(("elf", "dump"), [("elf,../two", "zlib"), ("elf,,../two.d", "zlib"), ("elf,../two", "zstd")])
def test_each_allocation_read_and_write_may_fail(elf, dump, host, tmp_path):
    """A run gets its right script, or the log names the cause. It never gets a wrong one."""
    host.elf("two", [A, B], dump=dump)
    host.command[1] = PROGRAM.with_name("libplugin_with_faults.so")
    host.folder, log = tmp_path / "work", tmp_path / "sites"

    def scripts(**variables):
        shutil.rmtree(host.folder, ignore_errors=True)
        host.folder.mkdir()
        settings = {METRICS: "all:peak_write_bandwidth", **variables}
        found = host.run("context,1,2", elf, "run,DPU:a,4", "run,DPU:b,4", "run,DPU:a,4", **settings)
        assert not list(host.folder.glob(".*"))
        return {uid: path.read_text() for uid, path in found.items() if "jprobe" in path.read_text()}

    clean = scripts(TICKSCOPE_FAULT_LOG=str(log))
    sites = [line.split()[0] for line in log.read_text().splitlines() if not line.startswith("shrink")]
    assert len(clean) == 3 and len(sites) > 20
    for site in sites[:: faults.step_for(host.command[1])]:
        found = scripts(TICKSCOPE_FAULT=site)
        assert found.items() <= clean.items(), site
        assert found == clean or re.search(faults.CAUSES[site.partition("-")[0]], host.output), (site, host.output)


PROFILE_RUNS = {"Debug.profiling_runtime_config": '{"control_instrumentation":{"profile_runs":"compute_io_bound"}}'}


def started_with(host):
    return [x["ct"] for x in host.events() if x["event"] == "start" and "ct" in x]


def test_profile_runs_gives_each_inference_the_script_of_the_command_line(host, tmp_path):
    host.run("context,3,2", "elf,a", "starts,DPU,3", "starts,DPU,3", "run,DPU,4", CAN_DETACH="1", **PROFILE_RUNS)
    names = [f"aie_dtrace_ctx_3_DPU_inference_{number}.ct" for number in (1, 2, 3, 4)]
    assert started_with(host) == names
    given = [(int(uid), Path(path).name) for uid, path in re.findall(r"attach (\d+) \S+ (.*)", host.output)]
    assert given == [*[(0, name) for name in names[:3]], (1, names[3])] and host.output.count("detach 1") == 1
    ((key, value),) = PROFILE_RUNS.items()
    (tmp_path / "xrt.ini").write_text(f"[Debug]\n{key.removeprefix('Debug.')}={value}\n")
    tickscope("aie", "ct", "a", "--ini", "xrt.ini", "--columns", 2, "--slot", 3, "-o", "cli", cwd=tmp_path)
    ours, theirs = ({path.name: path.read_text() for path in x.glob("*.ct")} for x in (tmp_path, tmp_path / "cli"))
    assert ours == theirs and len(set(ours.values())) == 4


def test_start_inference_alone_traces_all_later_ones(host):
    host.run("context,3,2", "elf,a", "starts,DPU,4", **{"AIE_dtrace_settings.start_inference": "3"})
    assert started_with(host) == ["aie_dtrace_ctx_3_run_0.ct"] * 2 + ["aie_dtrace_ctx_3_DPU_inference_3.ct"] * 2


def test_where_xrt_cannot_detach_a_script_later_inferences_are_only_timed(host, tmp_path):
    host.run("context,3,2", "elf,a", "starts,DPU,6", **PROFILE_RUNS)
    assert started_with(host)[3:] == ["aie_dtrace_ctx_3_DPU_inference_4.ct", *["aie_dtrace_ctx_3_run_0.ct"] * 2]
    assert lines(tmp_path / "aie_dtrace_ctx_3_run_0.ct") == [] and host.output.count("attach") == 5


def test_too_few_inferences_are_warned_of(host):
    host.run("context,3,2", "elf,a", "starts,DPU,2", **PROFILE_RUNS)
    assert re.search("^log .*started 2 times.*up to inference 4", host.output, re.MULTILINE)


def test_threads_share_the_inferences_out(host):
    runs = {"AIE_dtrace_settings.profile_runs": json.dumps([{"interface_tile": "ddr_bandwidth"}] * 40)}
    host.run("context,3,2", "elf,a", "threads,6,10,DPU", CAN_DETACH="1", **runs)
    assert sorted(started_with(host)) == sorted(f"aie_dtrace_ctx_3_DPU_inference_{n}.ct" for n in range(1, 41))


def test_each_step_of_profile_runs_may_fail(host, tmp_path):
    """All scripts are right, or there are none and the log names the cause."""
    host.elf("two", [A, B])
    host.command[1] = PROGRAM.with_name("libplugin_with_faults.so")
    host.folder, log = tmp_path / "work", tmp_path / "sites"

    def scripts(**variables):
        shutil.rmtree(host.folder, ignore_errors=True)
        host.folder.mkdir()
        settings = PROFILE_RUNS | {"AIE_dtrace_settings.start_inference": "2"} | variables
        host.run("context,1,2", "elf,../two", "starts,DPU:b,6", **settings)
        return {path.name: path.read_text() for path in host.folder.glob("*inference*.ct")}

    clean = scripts(TICKSCOPE_FAULT_LOG=str(log))
    sites = [line.split()[0] for line in log.read_text().splitlines() if not line.startswith("shrink")]
    assert len(clean) == 4 and len(sites) > 20
    for site in sites[:: faults.step_for(host.command[1])]:
        found = scripts(TICKSCOPE_FAULT=site)
        assert found in (clean, {}), site
        assert found or re.search(faults.CAUSES[site.partition("-")[0]], host.output), (site, host.output)


def test_the_csv_fallback(host, tmp_path):
    (tmp_path / "aie_profile_timestamps.csv").write_text('a,b,c\nx,aie_runtime_control.asm,"3,8"\n')
    assert lines(host.run("context,1,4", "elf,", "run,DPU,4")[0]) == ["3,8"]


def check_library(path, tools=""):
    symbols = subprocess.check_output([f"{tools}nm", "-D", "--defined-only", path], text=True)
    assert {line.split()[-1] for line in symbols.splitlines()} == HOOKS
    # zlib and zstd are inside it, so a host's own builds of them are neither needed nor called.
    wanted = subprocess.check_output([f"{tools}nm", "-D", "--undefined-only", path], text=True)
    assert " U malloc" in wanted and not re.search(r" U (inflate|crc32|adler32|ZSTD_)", wanted)
    needed = re.findall(r"NEEDED.*\[([a-z+_]+)", subprocess.check_output(["readelf", "-d", path], text=True))
    assert needed and set(needed) <= {"libc", "libm", "libstdc++", "libgcc_s", "ld"}


@pytest.mark.release_only
def test_it_installs_under_xrts_names_and_shows_only_its_hooks(tmp_path):
    install = ["cmake", "--install", PROGRAM.parent, "--component", "xrt_plugin", "--prefix", tmp_path]
    subprocess.run(install, check=True, capture_output=True)
    for build in "", "_xdna", "_npu3":
        (path,) = tmp_path.glob(f"**/xrt/module/{NAME.format(build)}")
        check_library(path)


@pytest.mark.release_only
@pytest.mark.skipif(
    not all(map(shutil.which, ["aarch64-linux-gnu-g++", "qemu-aarch64", "apt-get"])),
    reason="NO ARM TOOLS: the plugin was not built for aarch64 (needs Debian, g++-aarch64-linux-gnu, qemu-user)",
)
def test_it_works_on_arm(host, tmp_path):
    host.elf("two", [A, B], dump="zlib")
    host.elf("one", [A], dump="zstd")
    steps = "context,9,4", "elf,,two.d", "run,DPU:b,4", "threads,3,2,DPU:a", "elf,one", "run,DPU,4"
    expected = [path.read_text() for _, path in sorted(host.run(*steps).items())]
    # scripts/package builds the plugin here too, and what it has compiled is kept.
    build, toolchain = PROGRAM.parent / "xrt-aarch64", REPOSITORY / "cmake/aarch64-linux-gnu.cmake"
    flags = ["-G", "Ninja", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", "-DTICKSCOPE_TESTS=ON"]
    libraries = subprocess.check_output(["scripts/arm-libraries", "plugin"], cwd=REPOSITORY, text=True).strip()
    flags.append(f"-DCMAKE_PREFIX_PATH={libraries}/usr")
    subprocess.run(["cmake", "-S", REPOSITORY / "plugins/xrt", "-B", build, *flags], check=True, capture_output=True)
    subprocess.run(["ninja", "-C", build], check=True)
    plugin = build / "xrt/module" / NAME.format("_xdna")
    check_library(plugin, "aarch64-linux-gnu-")
    host.command = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", build / "xrt/xrt_dlopen_host", plugin]
    assert len(expected) == 8 and [path.read_text() for _, path in sorted(host.run(*steps).items())] == expected
