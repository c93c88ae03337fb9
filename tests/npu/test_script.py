"""`aie check` and `aie compile`."""

import struct

import pytest

from npu.writer import Instance, Step, build_elf, layers
from support import tickscope

BEGIN = "begin\n{\ns = timestamp32()\n}\n"
CODE = Instance(
    {
        0: [*layers("a.asm", ["conv"] * 1400, first_line=1), Step("x/b.asm", 1), Step("y/b.asm", 1)],
        4: layers("c.asm", [None], first_line=1),
    }
)
ELF = build_elf([CODE])
UNFILLED = 0xFBADCAFE


def probe(body, header="jprobe:a.asm:uc0:line1"):
    """The header is on line 5, and the body starts on line 7."""
    return f"{BEGIN}{header}\n{{\n{body}\n}}\n"


def reads(count):
    return "\n".join(["t = timestamp32()", *(f"v{k} = read_reg(0x10)" for k in range(count))])


@pytest.fixture
def run(tmp_path):
    def run(command, script, *flags, status=0, elf=ELF):
        (tmp_path / "a.elf").write_bytes(elf)
        (tmp_path / "s.ct").write_bytes(script.encode())
        return tickscope("aie", command, "s.ct", "--elf", "a.elf", *flags, status=status, cwd=tmp_path)

    return run


@pytest.fixture
def words(run, tmp_path):
    def words(script, *flags):
        run("compile", script, "-o", "b.bin", *flags)
        return [word for (word,) in struct.iter_unpack("<I", (tmp_path / "b.bin").read_bytes())]

    return words


FAULTS = {
    "unknown line": (BEGIN + "hello\n", 5, "SYNTAX", "fatal"),
    "bare call": (probe("launch()"), 7, "SYNTAX", "fatal"),
    "comment after a statement": (probe("v = read_reg(0x10) # why"), 7, "SYNTAX", "fatal"),
    "missing argument": (probe("write_reg(0x10)"), 7, "SYNTAX", "fatal"),
    "odd handshake offset": (probe("v = read_handshake(3)"), 7, "SYNTAX", "fatal"),
    "short buffer": (probe("b[3] = [1,\n2]"), 7, "SYNTAX", "fatal"),
    "falling range": (probe("break()", "jprobe:a.asm:uc0:line5-3"), 5, "SYNTAX", "fatal"),
    "undeclared buffer": (probe("write_mem(0x10, 1, b)"), 7, "UNKNOWN_BUFFER", "fatal"),
    "second begin": (BEGIN + BEGIN, 5, "REPEATED_PROBE", "fatal"),
    "dash in file": (probe("break()", "jprobe:a-b.asm:uc0:line1"), 5, "FILE_NAME", "fatal"),
    "nothing on uC 0": ("jprobe:c.asm:uc4:line1\n{\nbreak()\n}\n", 1, "EMPTY_UC", "fatal"),
    "empty script": ("", 1, "EMPTY_UC", "fatal"),
    "all of a uC dropped": (probe("break()", "jprobe:c.asm:uc4:line99"), 5, "EMPTY_UC", "fatal"),
    "same jprobe twice": (probe("break()") + probe("break()")[len(BEGIN) :], 9, "REPEATED_PROBE", "fatal"),
    "hang": (probe(reads(16), "jprobe:a.asm:uc0:line1-1237"), 5, "XRT_HANGS", "fatal"),
    "bigger than a page": (probe(reads(339)), 5, "PROBE_TOO_BIG", "fatal"),
    "huge range": (probe("break()", "jprobe:a.asm:uc0-200:line1-2000000000"), 5, "TOO_MANY_PROBES", "fatal"),
    "misspelt action": (probe("v = read_regs(0x10)"), 7, "MISSPELT_ACTION", "wrong"),
    "space before the bracket": (probe("v = read_reg (0x10)"), 7, "MISSPELT_ACTION", "wrong"),
    "action inside Python": (probe("n = xs.count(1)"), 7, "HIDDEN_ACTION", "wrong"),
    "no final brace": (probe("break()")[:-2], 5, "UNCLOSED", "wrong"),
    "decimal address": (probe("write_reg(16, 0x1)"), 7, "LOOKS_DECIMAL", "wrong"),
    "decimal value": (probe("write_reg(0x16, 10)"), 7, "LOOKS_DECIMAL", "wrong"),
    "wide address": (probe("v = read_reg(0x100000010)"), 7, "OVER_32_BITS", "wrong"),
    "unknown line number": (probe("break()", "jprobe:a.asm:uc0:line1,9999"), 5, "UNKNOWN_PLACE", "wrong"),
    "ambiguous base name": (probe("break()", "jprobe:b.asm:uc0:line1"), 5, "UNKNOWN_PLACE", "wrong"),
    "byte-order mark": ("\ufeff" + BEGIN, 1, "ENCODING", "wrong"),
    "brace in the header": ("begin {\ns = timestamp32()\n}\n", 1, "BRACE_IN_KEY", "doubtful"),
    "repeated variable": (probe("v = count(); v = count()"), 7, "REPEATED_VARIABLE", "doubtful"),
}


@pytest.mark.parametrize(("script", "line", "code", "severity"), FAULTS.values(), ids=FAULTS)
def test_faults(run, tmp_path, script, line, code, severity):
    findings = run("check", script, "--format", "json", status=int(severity != "doubtful")).json["findings"]
    assert (line, code, severity) in [(x["line"], x["code"], x["severity"]) for x in findings if x["remedy"]]
    compiled = run("compile", script, "-o", "b.bin", status=int(severity == "fatal"))
    assert f"s.ct:{line}: " in compiled.err
    assert (tmp_path / "b.bin").exists() == (severity != "fatal")


def test_a_finding_for_people(run):
    assert run("check", probe("write_reg(0x16, 10)"), status=1).out == (
        "s.ct:7: error: XRT reads 10 as hexadecimal, which is 16 [LOOKS_DECIMAL]\n"
        "    remedy: write 0xa if it is decimal, or else 0x10\n"
    )


@pytest.mark.parametrize(
    "script",
    [
        probe(reads(16), "jprobe:a.asm:uc0:line1-1236"),
        probe(reads(338)),
        probe('end = round(1.5); print("sleep(1)")', "jprobe:x/b.asm:uc0:line1-9").replace("\n", "\r\n"),
        probe("@blockopen\ndef f():\n    launch()\n@blockclose", "jprobe:a.asm:uc0:annotation3"),
    ],
    ids=["longest", "widest", "python", "block"],
)
def test_sound_scripts(run, script):
    assert run("check", script).out == "s.ct: no faults found\n"


def test_the_instance_that_fits_is_used(run):
    elf = build_elf([Instance({0: layers("a.asm", [None], 50)}, "a"), Instance({0: layers("a.asm", [None], 1)}, "b")])
    assert "DPU:b" in run("check", probe("break()"), elf=elf).err
    assert "UNKNOWN_PLACE" in run("check", probe("break()"), "--kernel", "DPU:a", elf=elf, status=1).out


def test_a_small_buffer(words):
    assert words(probe("t = timestamp32()\nv = read_reg(0x31020)")) == [
        *(0x00040001, 0xFFFF0101, 0x00060200, 0xFFFF030E, 0x00010006, UNFILLED),
        *(0xFFFF0200, 0x00180000, 0x12345678, 6, UNFILLED, 0x00010000, 0x31020, UNFILLED),
    ]


def test_host_buffers_follow_the_pages(words):
    body = "b[2] = [\n7, 0x8\n]\nwrite_mem(0x20, 2, b)\nr = read_mem(0x30, 1)\nz[1] = {0}\n"
    body += "mask_write_reg(0x1, 0x2, HIGH(&z))\nmask_write_reg(0x1, 0x2, LOW(&z))"
    assert words(f"begin\n{{\n{body}\n}}\n", "--address", "0x500000000")[4:] == [
        *(8, 0x20, 2, 5, 88, 7, 0x30, 1, 5, 96, 12, 1, 2, 5, 0x1000C, 1, 2, 100),
        *(7, 8, UNFILLED, UNFILLED),
    ]


def test_probes_are_ordered_and_paged(words):
    script = "end\n{\nbreak()\n}\ntracepoint:uc0:id12,3\n{\nsleep(010)\n}\n" + probe(
        reads(200), "jprobe:a.asm:uc0:line1,3"
    )
    buffer = words(script)
    assert buffer[:4] == [0x00040000, 0xFFFF0101, 0x000A0202, 0x00060367]
    assert buffer[6:10] == [0xFFFF0300, 3 << 16, 0x10010, 8] and not any(buffer[615:1024])
    assert buffer[1024:1028] == [0xFFFF0001, 0x02650101, 0x00040202, 0x02610366]
    assert buffer[-5:] == [0xFFFF0300, 12 << 16, 0x10010, 8, 0x10009]


def test_a_profile_is_one_page(words):
    assert words("profile:uc0:1000hz\n{\na = opcode()\nprinta(a)\n}\n") == [0xFFFF0400, 1000, *[0] * 1022]
