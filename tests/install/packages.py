"""Installs each package of build/package/ as a user would, and uses it. ./dev test and ./dev test-install run this.

In the clean root the order matters: what must stand alone comes before anything is installed there.
"""

import csv
import gzip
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
from machine import CACHE, ROOT, Machine, can_hide

from apple.support import save
from apple.writer import Recorder
from gpu.capture import ADD, WAIT, put_capture, put_decoded
from support import CORPUS, REPOSITORY, needs_code_objects, read_csv, stats, tickscope, zstd

PACKAGES = Path(os.environ.get("TICKSCOPE_PACKAGES", REPOSITORY / "build/package"))
SYSROOTS = sorted(CACHE.glob("portable-*/*/sysroot"))
VERSION = tickscope("--version").out.split()[1]
TARBALL = f"tickscope-{VERSION}-linux-{platform.machine()}"
SOURCE = f"tickscope-{VERSION}"
PAGE = "build/wasm/tickscope.html"
STANDALONE = [f"{TARBALL}.tar.gz", "*.whl", "*-linux-*.vsix"]
DISASSEMBLER = "libtickscope-disassembler.so"
HOT_SPOT = "dispatch 1, scale: 64 of 84 cycles in s_waitcnt vmcnt(0)\n"
needs_portable = pytest.mark.skipif(not SYSROOTS, reason="NO MICROMAMBA: nothing was built for glibc 2.28")


def package(pattern):
    (path,) = PACKAGES.glob(pattern)
    return path


@pytest.fixture
def machine(tmp_path):
    """Has synthetic traces: `raw` needs a disassembler, and `decoded` does not."""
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


def check_program(machine, program):
    rows = csv.DictReader(io.StringIO(machine.run(f"{program} stats raw --format csv")))
    assert [(row["Instruction"], row["Latency"]) for row in rows if row["Hitcount"] != "0"] == [
        (ADD, "20"),
        (WAIT, "64"),
    ]
    assert machine.run(f"{program} kdebug traces apple.ktrace.gz").endswith(" close(9)\n")
    assert machine.run(f"{program} export raw --format sqlite -o trace.db && head -c 6 trace.db") == "SQLite"
    with machine.viewer(program, "raw") as fetch:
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
    assert machine.run("./hot_spots raw") == machine.run("built/hot_spots raw") == HOT_SPOT
    # A sanitizer wraps dlopen(), which then no longer looks on the library's run path.
    machine.run(f"""cc {examples}/hot_spots.c -fsanitize=address -I{prefix}/include -L{prefix}/lib -ltickscope \
        -Wl,-rpath,{prefix}/lib -o sanitized""")
    assert machine.run("./sanitized raw") == HOT_SPOT
    assert machine.run("built/system_calls apple.ktrace.gz") == "demo: close(9)\n"


def test_the_checkout_is_out_of_reach(machine):
    if machine.command("")[0] != "unshare":
        pytest.skip("NO MOUNT NAMESPACES")
    assert machine.run(f"ls {REPOSITORY}/dev 2>/dev/null || echo gone") == "gone\n"


def test_the_extension_s_program(machine):
    """vscode/test runs the same file in an editor."""
    unpack(package("*-linux-*.vsix"), machine.home)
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


def check_llvm_licence(licenses):
    text = "".join(path.read_text() for path in licenses.glob("llvm/*"))
    assert "LLVM Exceptions to the Apache 2.0 License" in text and "TERMS AND CONDITIONS FOR USE" in text


@pytest.mark.parametrize("pattern", STANDALONE)
def test_each_library_has_its_licence(pattern, tmp_path):
    unpack(package(pattern), tmp_path)
    (listing,) = tmp_path.glob("*/share/doc/tickscope/licenses/bundled-libraries.txt")
    origins = dict(re.findall(r"^(\S+): (\S+)", listing.read_text(), re.MULTILINE))
    libraries = sorted(path.name for path in tmp_path.glob("*/lib/tickscope/*"))
    assert len(origins) > 8 and sorted([*origins, DISASSEMBLER]) == libraries
    check_llvm_licence(listing.parent)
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
    command = [*old_glibc, "stats", machine.home / "raw", "--strict"]
    done = subprocess.run(command, env={"LD_BIND_NOW": "1", "LD_DEBUG": "files"}, capture_output=True, text=True)
    assert done.returncode == 0 and WAIT in done.stdout
    loaded = re.findall(r"calling init: (.*)", done.stderr)
    assert any(path.endswith(DISASSEMBLER) for path in loaded)
    assert all(path.startswith((str(machine.home), str(loader.parent))) for path in loaded)


@needs_portable
def test_only_what_is_used_is_bundled(tmp_path):
    """A new name here means that a dependency has brought others along, as libmicrohttpd does with GnuTLS."""
    unpack(package("*-linux-*.vsix"), tmp_path)
    names = {re.match(r"lib([a-z0-9]+)", path.name)[1] for path in tmp_path.glob("*/lib/tickscope/*")}
    ours = {
        "tickscope",
        "dw",
        "elf",
        "expat",
        "jansson",
        "microhttpd",
        "minizip",
        "plist",
        "sqlite3",
        "yajl",
        "z",
        "zstd",
    }
    assert names == ours | {"bz2", "lzma"}  # libdw needs these two


@needs_portable
@pytest.mark.parametrize("pattern", STANDALONE)
def test_no_name_of_a_bundled_library_can_clash(pattern, tmp_path):
    unpack(package(pattern), tmp_path)
    for library in tmp_path.glob("*/lib/tickscope/*"):
        if library.name != DISASSEMBLER:
            listing = subprocess.check_output(["objdump", "-p", library], text=True)
            assert re.findall(r"SONAME +(\S+)", listing) == [library.name]
            assert re.search(r"-[0-9a-f]{8}\.so", library.name)
            symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
            names = set(re.findall(r" [^A] ([^@\s]+)", symbols)) - {"_init", "_fini", "_end", "_edata", "__bss_start"}
            assert names and all(name.startswith("tickscope_") for name in names), library.name


@needs_portable
def test_a_host_s_own_zlib_and_zstd_are_left_alone(machine):
    """Those of this host end the process when they are called."""
    unpack(package(f"{TARBALL}.tar.gz"), machine.home)
    functions = ["inflate", "inflateInit2_", "ZSTD_decompressStream", "ZSTD_createDCtx", "sqlite3_open_v2"]
    source = "#include <stdlib.h>\n" + "".join(f"void {name}(void) {{ abort(); }}\n" for name in functions)
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", machine.home / "host.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    plain = gzip.decompress((machine.home / "apple.ktrace.gz").read_bytes())
    (machine.home / "apple.ktrace.zst").write_bytes(zstd(plain))
    program = f"LD_PRELOAD=./host.so {TARBALL}/bin/tickscope"
    for trace in ("apple.ktrace.gz", "apple.ktrace.zst"):
        assert machine.run(f"{program} kdebug traces {trace}").endswith(" close(9)\n")
    machine.run(f"{program} export raw --format sqlite -o trace.db")


def check_python(machine):
    check_program(machine, "venv/bin/tickscope")
    shutil.copy(REPOSITORY / "examples/stalls_by_category.py", machine.home)
    assert machine.run("venv/bin/python stalls_by_category.py raw") == "IMMED    64\nVALU     16\n"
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
    assert "llvm" not in machine.run(f"dpkg-deb --field {deb} Depends Recommends")
    assert "xrt" not in machine.run(f"dpkg-deb --contents {deb}").replace("xrt-plugin.md", "")
    prefix = "/usr" if ROOT else "unpacked/usr"
    machine.run(f"apt-get install -y -qq ./{deb}" if ROOT else f"dpkg-deb --extract {deb} unpacked")
    check_program(machine, f"{prefix}/bin/tickscope")
    check_llvm_licence(Path(f"{ROOT}/usr" if ROOT else machine.home / prefix, "share/doc/tickscope/licenses"))
    completions = "bash-completion/completions/tickscope zsh/vendor-completions/_tickscope fish/vendor_completions.d/*"
    machine.run(f"cd {prefix}/share; for file in man/man1/tickscope.1 {completions}; do grep -q callstacks $file; done")
    if ROOT:
        check_examples(machine, prefix)
        machine.run("apt-get purge -y -qq tickscope; test ! -e /usr/bin/tickscope")


def unpack_programs(machine):
    """Unpacks each kind of package in a folder of its own, and gives the paths of their programs."""
    for kind, pattern in zip(("tarball", "wheel", "vsix"), STANDALONE, strict=True):
        (machine.home / kind).mkdir()
        unpack(package(pattern), machine.home / kind)
    subprocess.run(["dpkg-deb", "--extract", package("*.deb"), machine.home / "deb"], check=True)
    machine.need(dependencies_of_the_debian_package())
    programs = sorted(str(path.relative_to(machine.home)) for path in machine.home.glob("*/*/bin/tickscope"))
    assert len(programs) == 4
    return programs


def dependencies_of_the_debian_package():
    depends = subprocess.check_output(["dpkg-deb", "--field", package("*.deb"), "Depends"], text=True)
    return " ".join(entry.split()[0] for entry in depends.split(","))


@pytest.mark.skipif(not (ROOT or can_hide()), reason="NO MOUNT NAMESPACES: the system's LLVM cannot be hidden")
def test_each_package_disassembles_with_its_own_library_alone(machine):
    for program in unpack_programs(machine):
        assert WAIT in machine.run(f"{program} stats raw --strict")
        ((machine.home / program).parent.parent / "lib/tickscope" / DISASSEMBLER).unlink()
        output = machine.run(f"{program} stats raw 2>&1")
        assert WAIT not in output and "[NO_LLVM]" in output and f"{DISASSEMBLER} is missing" in output


def real_captures():
    """Those with a code object, beside the trace or in it."""
    traced = {file.parent for file in CORPUS.glob("*/*/*.att")}
    folders = {file.parent for file in CORPUS.glob("*/*/*.out")} & traced
    containers = [*CORPUS.glob("containers/*/*.rgp"), *CORPUS.glob("containers/*/*.pkl")]
    return sorted(path.relative_to(CORPUS) for path in [*folders, *containers])


@needs_code_objects
def test_each_package_disassembles_every_real_capture(machine):
    """The text of each instruction and its figures are those that the whole of LLVM 22 gives."""
    captures = real_captures()
    assert len(captures) >= 34
    expected = {capture: stats(CORPUS / capture, "--llvm", "libLLVM.so.22.1") for capture in captures}
    assert not any("NO_LLVM" in result.codes for result in expected.values())
    assert sum(len(result.rows) for result in expected.values()) > 10_000
    machine.share_corpus()
    for program in unpack_programs(machine):
        commands = [f"{program} stats corpus/{capture} --format csv; echo ====" for capture in captures]
        *outputs, _ = machine.run("\n".join(commands)).split("====\n")
        for capture, output in zip(captures, outputs, strict=True):
            assert read_csv(output) == expected[capture].rows, f"{program}: {capture}"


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
    # Of the installation, they now need only the disassembler.
    machine.run(f"find {prefix} ! -type d ! -name {DISASSEMBLER} -delete")
    assert machine.run("./hot_spots raw") == machine.run("built/hot_spots raw") == HOT_SPOT


@pytest.mark.skipif(not (REPOSITORY / PAGE).exists(), reason="NO WEBASSEMBLY: there is no page to install")
def test_the_page_is_in_each_package_but_the_extension(machine):
    unpack_programs(machine)
    unpack(package(f"{SOURCE}.tar.gz"), machine.home)
    pages = [
        *machine.home.glob("*/*/share/tickscope/tickscope.html"),
        machine.home / SOURCE / "prebuilt/tickscope.html",
    ]
    assert sorted(page.relative_to(machine.home).parts[0] for page in pages) == ["deb", "tarball", SOURCE, "wheel"]
    assert {page.read_bytes() for page in pages} == {(REPOSITORY / PAGE).read_bytes()}


@pytest.mark.skipif(bool(ROOT), reason="the clean root builds all of the archive, in a test of its own")
def test_the_source_archive_needs_neither_node_nor_llvm(machine):
    """Configures it with only these programs to be found, and builds the one part that a checkout needs Node for."""
    unpack(package(f"{SOURCE}.tar.gz"), machine.home)
    assert not any(machine.home.rglob("node_modules"))
    output = machine.run(f"""mkdir tools
        ln -s $(command -v cmake ninja cc c++ as ld ar ranlib objcopy pkg-config uname) tools
        export PATH=$PWD/tools
        cmake -S {SOURCE} -B built -G Ninja -DCMAKE_IGNORE_PATH="/bin;/usr/bin;/usr/local/bin" \
            -DTICKSCOPE_XRT_PLUGIN=OFF 2>&1
        ninja -C built bundled_viewer""")
    assert "no disassembler of its own" in output
    assert not any(machine.home.glob("built/CMakeFiles/*.dir/src/**/*.o")), "this must stay cheap"
    built, ours = machine.home / "built", REPOSITORY / "build"
    assert (built / "viewer_files.c").read_bytes() == (ours / "viewer_files.c").read_bytes()
    licences = {path.name: path.read_text() for path in built.glob("viewer/licenses/*")}
    assert {"preact.txt", "preact-signals.txt", "preact-signals-core.txt", "prismjs.txt"} <= set(licences)
    assert all("Permission is hereby granted" in text for text in licences.values())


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


def need_build_tools(machine, more=""):
    lists = "".join(
        path.read_text() for path in [REPOSITORY / "scripts/packages.txt", *REPOSITORY.glob("src/*/packages.txt")]
    )
    machine.need(" ".join(["python3-dev", more, *re.findall(r"^build (.*)", lists, re.MULTILINE)]))


@pytest.mark.skipif(not ROOT, reason="SLOW: ./dev test-install builds the source archive")
def test_pip_installs_the_source_archive_without_node(machine):
    need_build_tools(machine)
    machine.run("! command -v node npm")
    pip_install(machine, Path(shutil.copy(package(f"{SOURCE}.tar.gz"), machine.home)).name)
    check_python(machine)


@pytest.mark.skipif(not ROOT, reason="SLOW: ./dev test-install builds from a git URL")
def test_pip_installs_from_a_git_url(machine):
    need_build_tools(machine, "git nodejs npm")
    subprocess.run(["git", "clone", "-q", "--bare", REPOSITORY, machine.home / "tickscope.git"], check=True)
    pip_install(machine, '"git+file://${PWD// /%20}/tickscope.git"')
    machine.run("rm -rf tickscope.git")
    check_python(machine)
