"""No small NPU input costs more than 1 GB or 5 s: docs/limits.md."""

import json
import struct
import zlib

import pytest

from gpu.capture import put
from npu.writer import Instance, Kind, build_elf, layers
from npu.writer.elf import COMPRESSED, Section, link
from support import capped

pytestmark = pytest.mark.release_only
BEGIN = "begin\n{\nt = timestamp32()\n}\n"
TIMESTAMP = "t = timestamp32()\n"
READS = "".join(f"v{number} = read_reg({4 * number:#x})\n" for number in range(60))


def probe(place, body=TIMESTAMP):
    return f"jprobe:{place}\n{{\n{body}}}\n"


def elf_with(*sections):
    return link([Section(".shstrtab", b"", type=3), *sections], Kind.SINGLE)


def packed(text, size=None):
    return Section(".dump", struct.pack("<3I", 1, size or len(text), 1) + zlib.compress(text, 1), flags=COMPRESSED)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (probe("a.asm:uc0-255:line1-2000000000"), "limit of 1048576 probes"),
        (probe("a" * 4000 + ":uc0:line1-1000000"), "names of the probes take more than the limit"),
        (probe("a.asm:uc0:line1-1000000", "x = 1\n" * 4000), "the statements pass the limit"),
        (probe("a.asm:uc0:line1", "x = 1\n" * 5000), "the statements pass the limit"),
        (probe("a.asm:uc0:line1-500000", TIMESTAMP + READS), "pass the limit of 256 MiB"),
        (probe("a.asm:uc0:line1-300000"), "limit of 262144 layers"),
        ("begin\n{\n" + "a;" * 5_000_000, "XRT rejects `a`"),
        ("#" * (2**26 + 1), "limit of 64 MiB"),
    ],
    ids=range(8),
)
def test_a_script_that_stands_for_too_much(script, message, tmp_path):
    result = put(tmp_path / "result.json", '{"begin": {}}')
    assert message in capped("aie", "report", result, "--ct", put(tmp_path / "a.ct", BEGIN + script)).err


def test_many_empty_runs_of_a_wide_range(tmp_path):
    script = put(tmp_path / "a.ct", BEGIN + probe("a.asm:uc0:line1-20000"))
    runs = put(tmp_path / "runs.json", json.dumps({f"dtrace_dump_{number}": {} for number in range(50_000)}))
    assert "more probes than the limit" in capped("info", runs, "--ct", script).err


def test_many_runs_read_their_file_and_their_script_once(tmp_path):
    script = put(tmp_path / "a.ct", BEGIN + "# why\n" * 500_000)
    runs = json.dumps({f"dtrace_dump_{number}": {"begin": {"t": 1}} for number in range(20_000)}).encode("utf-16")
    result = capped("info", put(tmp_path / "runs.json", runs), "--ct", script, "--format", "json", status=0)
    assert len(result.json["runs"]) == 20_000


def test_a_map_with_too_many_instructions(tmp_path):
    elf = put(tmp_path / "a.elf", elf_with(packed(b'{"debug":[' + b'{"line":1},' * (2**22 + 1) + b"{}]}")))
    error = capped("aie", "check", put(tmp_path / "a.ct", BEGIN), "--elf", elf).err
    assert "limit of 4194304 instructions" in error


def test_sections_that_claim_to_unpack_to_much(tmp_path):
    elf = put(tmp_path / "a.elf", elf_with(*[packed(b"{}", 2**27)] * 3))
    assert "grow by more than the limit of 1100 times" in capped("aie", "locations", elf).err


def test_instances_cannot_share_a_map(tmp_path):
    elf = build_elf([Instance({0: layers("a.asm", ["conv"])}, name) for name in "ab"])
    first, second = struct.pack("<4I", 1, 4, 5, 6), struct.pack("<4I", 1, 8, 9, 10)
    assert elf.count(first) == elf.count(second) == 1
    error = capped("aie", "locations", put(tmp_path / "a.elf", elf.replace(second, first))).err
    assert "in more than one group" in error


def test_a_script_that_would_be_too_large_is_not_written(tmp_path):
    counters = [{"column": 0, "row": 0, "counter": 1, "module": "interface_tile"}] * 16_000
    rows = "".join(f"x,{line % 2}aie_runtime_control.asm,{line}\n" for line in range(20_000))
    flags = ["--csv", put(tmp_path / "a.csv", rows), "-o", tmp_path / "out", "--counters", tmp_path / "c.json"]
    put(tmp_path / "c.json", json.dumps({"counters": counters}))
    assert "larger than the limit of 64 MiB" in capped("aie", "ct", *flags).err
    put(tmp_path / "c.json", json.dumps({"counters": counters * 2}))
    assert "limit of 16384 counters" in capped("aie", "ct", *flags).err
    assert not (tmp_path / "out").exists()


def test_an_ini_file_with_a_long_section_name_and_many_keys(tmp_path):
    elf = put(tmp_path / "a.elf", build_elf([Instance({0: layers("a.asm", ["conv"])})]))
    ini = put(tmp_path / "xrt.ini", f"[{'s' * 400_000}]\n" + "".join(f"{number}=\n" for number in range(80_000)))
    assert capped("aie", "ct", elf, "--ini", ini, "-o", tmp_path, status=0).err == ""
    put(ini, " " * (2**20 + 1))
    assert "limit of 1 MiB" in capped("aie", "ct", elf, "--ini", ini, "-o", tmp_path).err
