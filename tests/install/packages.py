"""Installs each package of build/package/ as a user would, and uses it. ./dev test and ./dev test-install run this.

In the clean root the order matters: what must stand alone comes before anything is installed there.
"""

import csv
import io
import os
import platform
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from machine import CACHE, ROOT, Machine

from apple.support import save
from apple.writer import Recorder
from gpu.capture import ADD, WAIT, put_capture, put_decoded
from support import REPOSITORY, tickscope

PACKAGES = Path(os.environ.get("TICKSCOPE_PACKAGES", REPOSITORY / "build/package"))
SYSROOTS = sorted(CACHE.glob("portable-*/*/sysroot"))
VERSION = tickscope("--version").out.split()[1]
TARBALL = f"tickscope-{VERSION}-linux-{platform.machine()}"
STANDALONE = [f"{TARBALL}.tar.gz", "*.whl", "*.vsix"]
HOT_SPOT = "dispatch 1, scale: 64 of 84 cycles in s_waitcnt vmcnt(0)\n"
needs_portable = pytest.mark.skipif(not SYSROOTS, reason="NO MICROMAMBA: nothing was built for glibc 2.28")


def package(pattern):
    (path,) = PACKAGES.glob(pattern)
    return path


@pytest.fixture
def machine(tmp_path):
    """Has synthetic traces: `raw` needs LLVM, and `decoded` does not."""
    home = tmp_path / "a user"
    put_capture(home / "raw")
    put_decoded(home / "decoded")
    save(home, Recorder().call(6, 9), "apple.ktrace")
    subprocess.run(["gzip", home / "apple.ktrace"], check=True)
    return Machine(home)


def unpack(path, folder):
    if path.suffix == ".gz":
        subprocess.run(["tar", "-xf", path, "-C", folder], check=True)
        return
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, folder), entry.external_attr >> 16)


def check_program(machine, program, has_llvm=not ROOT):
    trace = "raw" if has_llvm else "decoded"
    rows = csv.DictReader(io.StringIO(machine.run(f"{program} stats {trace} --format csv")))
    assert [(row["Instruction"], row["Latency"]) for row in rows if row["Hitcount"] != "0"] == [
        (ADD, "20"),
        (WAIT, "64"),
    ]
    assert machine.run(f"{program} kdebug traces apple.ktrace.gz").endswith(" close(9)\n")
    assert machine.run(f"{program} export {trace} --format sqlite -o trace.db && head -c 6 trace.db") == "SQLite"
    with machine.viewer(program, trace) as fetch:
        assert b"viewer.js" in fetch("") and len(fetch("viewer.js")) > 10_000
        status = fetch("query", query="status")
        assert b'"state":"done"' in status and b"scale" in status


def check_examples(machine, prefix):
    """Builds the installed examples through pkg-config and through CMake."""
    machine.need("gcc libc6-dev make cmake pkg-config")
    examples = f"{prefix}/share/doc/tickscope/examples"
    machine.run(f"""export PKG_CONFIG_PATH={prefix}/lib/pkgconfig
        cc {examples}/hot_spots.c $(pkg-config --cflags --libs tickscope) -Wl,-rpath,{prefix}/lib -o hot_spots
        cmake -S {examples} -B built -DCMAKE_PREFIX_PATH="$(realpath {prefix})" && cmake --build built""")
    assert machine.run("./hot_spots decoded") == machine.run("built/hot_spots decoded") == HOT_SPOT
    assert machine.run("built/system_calls apple.ktrace.gz") == "demo: close(9)\n"


def test_the_checkout_is_out_of_reach(machine):
    if machine.command("")[0] != "unshare":
        pytest.skip("NO MOUNT NAMESPACES")
    assert machine.run(f"ls {REPOSITORY}/dev 2>/dev/null || echo gone") == "gone\n"


def test_the_extension_s_program(machine):
    """vscode/test runs the same file in an editor."""
    unpack(package("*.vsix"), machine.home)
    check_program(machine, "extension/bin/tickscope")
    assert f'"version": "{VERSION}"' in (machine.home / "extension/package.json").read_text()


def test_the_tarball_runs_from_any_folder(machine):
    unpack(package(f"{TARBALL}.tar.gz"), machine.home)
    machine.run(f"mv {TARBALL} moved && ln -s moved/bin/tickscope linked")
    check_program(machine, "./linked")
    loaded = re.findall(r"(\S+) => (.*) \(", machine.run("ldd moved/bin/tickscope"))
    assert {name for name, path in loaded if "/moved/" not in path} <= {
        *("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1")
    }
    check_examples(machine, "moved")


@pytest.mark.parametrize("pattern", STANDALONE)
def test_each_library_has_its_licence(pattern, tmp_path):
    unpack(package(pattern), tmp_path)
    (listing,) = tmp_path.glob("*/share/doc/tickscope/licenses/bundled-libraries.txt")
    origins = dict(re.findall(r"^(\S+): (\S+)", listing.read_text(), re.MULTILINE))
    assert len(origins) > 8 and sorted(origins) == sorted(path.name for path in tmp_path.glob("*/lib/tickscope/*"))
    assert {name for name in origins.values() if not any(listing.with_name(name).glob("*"))} <= {"libsqlite"}
    assert "MIT" in listing.with_name("preact.txt").read_text()


@needs_portable
@pytest.mark.parametrize("pattern", STANDALONE)
def test_glibc_2_28_is_enough(pattern, machine):
    unpack(package(pattern), machine.home)
    binaries = [*machine.home.glob("*/bin/*"), *machine.home.rglob("*.so*")]
    symbols = subprocess.check_output(["objdump", "-T", *binaries], text=True)
    assert 17 <= max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols))) <= 28
    assert not re.search(r"GLIBCXX_|CXXABI_|\bGCC_\d", symbols)
    (loader,), program = SYSROOTS[0].glob("lib64/ld-linux*"), binaries[0]
    old_glibc = [loader, "--inhibit-cache", "--library-path", loader.parent, program]
    stats = subprocess.check_output(
        [*old_glibc, "stats", machine.home / "decoded"], env={"LD_BIND_NOW": "1"}, text=True
    )
    assert WAIT in stats


def check_python(machine, has_llvm=not ROOT):
    check_program(machine, "venv/bin/tickscope", has_llvm)
    shutil.copy(REPOSITORY / "examples/stalls_by_category.py", machine.home)
    assert machine.run("venv/bin/python stalls_by_category.py decoded") == "IMMED    64\nVALU     16\n"
    script = (
        "import sqlite3, tickscope; print(tickscope.__version__, tickscope.open('apple.ktrace.gz').stats()[0]['name'])"
    )
    assert machine.run(f'venv/bin/python -c "{script}"') == f"{VERSION} close\n"
    assert any(machine.home.glob("venv/lib/*/site-packages/tickscope/py.typed"))


def pip_install(machine, what):
    machine.need("python3-venv python3-pip python3-numpy")
    machine.run(
        f"python3 -m venv --system-site-packages --without-pip venv; venv/bin/python -m pip install --no-index {what}"
    )


def test_the_wheel(machine):
    wheel = Path(shutil.copy(package("*.whl"), machine.home))
    assert "-cp39-abi3-manylinux_2_28_" in wheel.name or not SYSROOTS
    pip_install(machine, wheel.name)
    check_python(machine)
    machine.run("venv/bin/python -m pip uninstall -y tickscope")
    assert not any(machine.home.glob("venv/**/tickscope*"))


def test_the_debian_package(machine):
    deb = Path(shutil.copy(package("*.deb"), machine.home)).name
    assert {"libdw1", "zlib1g", "libzstd1"} <= set(machine.run(f"dpkg-deb --field {deb} Depends").split())
    assert "xrt" not in machine.run(f"dpkg-deb --contents {deb}").replace("xrt-plugin.md", "")
    prefix = "/usr" if ROOT else "unpacked/usr"
    machine.run(f"apt-get install -y -qq ./{deb}" if ROOT else f"dpkg-deb --extract {deb} unpacked")
    check_program(machine, f"{prefix}/bin/tickscope", has_llvm=True)
    completions = "bash-completion/completions/tickscope zsh/vendor-completions/_tickscope fish/vendor_completions.d/*"
    machine.run(f"cd {prefix}/share; for file in man/man1/tickscope.1 {completions}; do grep -q callstacks $file; done")
    if ROOT:
        check_examples(machine, prefix)
        machine.run("apt-get purge -y -qq tickscope; test ! -e /usr/bin/tickscope")


@pytest.mark.skipif(bool(ROOT), reason="the clean root has its own build, in the test of the git URL")
def test_cmake_install(machine):
    subprocess.check_output(["cmake", "--install", REPOSITORY / "build", "--prefix", machine.home / "first"])
    machine.run("mv first prefix")
    check_program(machine, "prefix/bin/tickscope")
    check_static_library(machine, "prefix")


def check_static_library(machine, prefix):
    examples = f"{prefix}/share/doc/tickscope/examples"
    machine.run(f"""export PKG_CONFIG_PATH={prefix}/lib/pkgconfig; rm {prefix}/lib/libtickscope.so
        cc {examples}/hot_spots.c $(pkg-config --static --cflags --libs tickscope) -o hot_spots
        sed -i s/::tickscope/::static/ {examples}/CMakeLists.txt
        cmake -S {examples} -B built -DCMAKE_PREFIX_PATH="$(realpath {prefix})" && cmake --build built""")
    machine.run(f"rm -r {prefix}")
    assert machine.run("./hot_spots raw") == machine.run("built/hot_spots raw") == HOT_SPOT


@pytest.mark.parametrize(("name", "elf_machine"), [("x86_64", 62), ("aarch64", 183)])
def test_the_xrt_plugin_has_each_name_that_xrt_tries(name, elf_machine):
    """tests/npu/test_plugin.py runs both builds."""
    if name == "x86_64" != platform.machine():
        pytest.skip("only x86-64 builds for the other")
    with tarfile.open(package(f"tickscope-xrt-plugin-*-{name}.tar.gz")) as archive:
        for build in ("", "_xdna", "_npu3"):
            path = f"tickscope-xrt-plugin-{VERSION}-{name}/xrt/module/libxdp_aie_dtrace_plugin{build}.so.2"
            image = archive.extractfile(path).read()
            assert image[18] == elf_machine and b"aieDtraceRunStart" in image
        for licence, holder in ("zlib1g", b"Mark Adler"), ("libzstd", b"Yann Collet"):
            assert holder in archive.extractfile(f"tickscope-xrt-plugin-{VERSION}-{name}/licenses/{licence}.txt").read()


@pytest.mark.skipif(not ROOT, reason="SLOW: ./dev test-install builds from a git URL")
def test_pip_installs_from_a_git_url(machine):
    lists = "".join(
        path.read_text() for path in [REPOSITORY / "scripts/packages.txt", *REPOSITORY.glob("src/*/packages.txt")]
    )
    machine.need(" ".join(["git nodejs npm python3-dev", *re.findall(r"^build (.*)", lists, re.MULTILINE)]))
    subprocess.run(["git", "clone", "-q", "--bare", REPOSITORY, machine.home / "tickscope.git"], check=True)
    pip_install(machine, '"git+file://${PWD// /%20}/tickscope.git"')
    machine.run("rm -rf tickscope.git")
    check_python(machine, has_llvm=True)
