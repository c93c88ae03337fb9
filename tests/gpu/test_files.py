"""Thread traces as people keep them: compressed, renamed, changing, or with hostile text. All are synthetic."""

import gzip
import os
import subprocess

import pytest

from gpu.capture import (
    WAVE,
    code,
    encode,
    hits,
    listing_rows,
    put,
    put_capture,
    put_object,
    put_stream,
    stats_csv,
    stream,
    totals,
)
from gpu.writer import CodeObject, assemble, join_copies, random_run, write_demo
from support import PROGRAM, dispatches, stats, tickscope, zstd

PACKERS = {".gz": gzip.compress, ".zst": zstd}


def pack(path, ending, keep=False):
    packed = put(path.with_name(path.name + ending), PACKERS[ending.lower()](path.read_bytes()))
    if not keep:
        path.unlink()
    return packed


@pytest.mark.parametrize("ending", [".gz", ".zst", ".GZ"])
@pytest.mark.parametrize("keep", [False, True])
def test_a_folder_of_compressed_files(ending, keep, tmp_path):
    put_stream(put_capture(tmp_path), engine=1)
    packed = [pack(path, ending, keep) for path in sorted(tmp_path.iterdir())]
    put_stream(tmp_path, engine=2)
    for path in [tmp_path, packed[0]]:
        assert hits(stats(path, "--strict")) == totals(waves=3)
        assert [(found["dispatch"], found["engines"]) for found in dispatches(path)] == [(1, 3)]


@pytest.mark.parametrize("chip", ["gfx950", "gfx1201"])
def test_compression_changes_no_command(chip, tmp_path):
    write_demo(tmp_path, chip, iterations=1, engines=1)
    commands = [["dump", tmp_path, "waits"], ["explain", tmp_path], ["stats", tmp_path, "--by", "line"]]
    plain = [tickscope(*command, "--strict") for command in commands]
    for path in list(tmp_path.iterdir()):
        put(path, gzip.compress(path.read_bytes()))
    assert plain[0].rows and [tickscope(*command) for command in commands] == plain


def test_compressed_and_plain_files_share_a_tag(tmp_path):
    put(tmp_path / "shader_engine_0_warm.att", stream())
    pack(put(tmp_path / "shader_engine_1_warm.att", stream()), ".gz")
    pack(put(tmp_path / "shader_engine_0_cold.att", stream()), ".gz")
    assert sorted(found["engines"] for found in dispatches(tmp_path)) == [1, 2]


@pytest.mark.parametrize("name", ["attachment.bin", "synthetic_7_shader_engine_0_1.att", "trace"])
@pytest.mark.parametrize("ending", PACKERS)
def test_compression_is_known_by_content(name, ending, tmp_path):
    put_object(tmp_path)
    assert hits(stats(put(tmp_path / name, PACKERS[ending](stream())), "--strict")) == totals()


@pytest.mark.parametrize("ending", [".bin", "", ".att.txt", ".att.bak.gz", ".ATT (1)"])
def test_streams_with_another_ending(ending, tmp_path):
    folder = put_capture(tmp_path / "host")
    put_stream(folder, engine=1)
    put_stream(folder, dispatch=2)
    expected = [dispatches(tmp_path), stats(tmp_path, "--strict").out]
    first = min(folder.glob("*.att")).with_suffix("")
    for path in list(folder.glob("*.att")):
        put(path.with_name(path.stem + ending), path.read_bytes())
        put(path.with_name(path.stem + ".a.sha256"), "a checksum")
        path.unlink()
    assert [dispatches(tmp_path), stats(tmp_path, "--strict").out] == expected
    (alone,) = dispatches(first.with_name(first.name + ending), "--strict")
    assert (alone["dispatch"], alone["engines"]) == (0, 1)


def test_a_folder_with_a_stream_of_any_name(tmp_path):
    put_object(tmp_path)
    put(tmp_path / "weights.bin", bytes.fromhex("00c0803f0040803f") * 9)
    assert "holds no trace" in tickscope("info", tmp_path, status=1).err
    put(tmp_path / "attachment", zstd(stream()))
    assert hits(stats(tmp_path, "--strict")) == totals()


def test_a_backup_beside_its_stream_is_not_counted(tmp_path):
    path = put_stream(put_capture(tmp_path))
    put(path.with_suffix(".bak"), path.read_bytes())
    assert hits(stats(tmp_path, "--strict")) == totals()


@pytest.mark.parametrize(("chip", "ending"), [("gfx950", ".gz"), ("gfx1100", ".zst")])
def test_a_large_compressed_stream_and_its_cut_copy(chip, ending, tmp_path):
    run = random_run(chip, 1, waves=8, length=1000)
    plain, flags = tmp_path / "plain/a.att", ["--listing", put(tmp_path / "listing.csv", run.listing)]
    copies = join_copies(put(tmp_path / "part", run.content), plain, 0.6)
    content = plain.read_bytes()
    # As two members, which `cat` makes.
    first, second = (PACKERS[ending](part) for part in (content[:300_001], content[300_001:]))
    whole = stats(put(tmp_path / "whole/a.att", first + second), *flags, "--strict")
    assert whole == stats(plain, *flags) and whole.total("Hitcount") == copies * 8000
    cut = stats(put(tmp_path / "cut/a.att", first + second[:10]), *flags)
    assert "data is cut off after 300001 bytes [CUT]" in cut.err
    assert cut.out == stats(put(tmp_path / "half/a.att", content[:300_001]), *flags).out


def test_damage_in_compressed_data_is_named(tmp_path):
    put_object(tmp_path)
    packed = bytearray(gzip.compress(stream()))
    packed[-5] ^= 1  # its checksum
    result = stats(put_stream(tmp_path, bytes(packed)))
    assert (hits(result), result.codes) == (totals(), {"DAMAGED"}) and "gzip data is damaged" in result.err
    assert "compressed twice" in stats(put_stream(tmp_path, gzip.compress(zstd(stream()))), status=1).err


def test_a_cut_compressed_code_object_is_named(tmp_path):
    packed = pack(put_object(put_capture(tmp_path)), ".gz")
    put(packed, packed.read_bytes()[:-20])
    result = stats(tmp_path)
    assert "NO_CODE" in result.codes and "gzip data is cut off" in result.err


@pytest.mark.parametrize("packer", [bytes, gzip.compress])
def test_a_time_reset_finds_its_clock_however_far_ahead(packer, tmp_path):
    """Twice, with 300 kB of other tokens in between. The first reset moves the clock back by 4."""
    filler = encode("event; cut 0")[8:] * 150_000
    content = encode("cut 0")
    for clock in (1000, 9000):
        content += encode("+100 misc reset; wave_start; wave_end; cut 0")[8:] + filler
        content += encode(f"time clock={clock}; cut 0")[8:]
    for threads in (1, 2):
        rows = tickscope("dump", put_stream(tmp_path, packer(content)), "waves", "--threads", threads).rows
        assert [row["wave_begin"] for row in rows] == ["96", "8096"]


@pytest.mark.parametrize("victim", ["stream", "code object"])
def test_a_file_that_shrinks_after_it_was_found(victim, tmp_path):
    """The first dispatch's rows fill the pipe, so the program waits there while a later one's file is cut."""
    kernel = assemble(
        "gfx950", "function scale\ns_nop 0\nfunction gap\n.fill 80000\nfunction late\ns_nop 1\n.fill 80000"
    )
    start = f"signature; load 1 size={kernel.load_size}; dispatch "
    for number, (name, waves) in enumerate([("scale", 20_000), ("late", 1)], 1):
        head = encode(f"{start}{0x7F1200100000 + kernel.symbols[name]}; cut 0")
        last = put_stream(tmp_path, head + encode("wave_start; +4 immed; wave_end; cut 0")[8:] * waves, dispatch=number)
    code_object = put_object(tmp_path, kernel)
    command = [PROGRAM, "dump", tmp_path, "records", "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        os.read(process.stdout.fileno(), 1)
        os.truncate(*((last, last.stat().st_size - 3) if victim == "stream" else (code_object, 100)))
        out, err = process.communicate()
    assert process.returncode == 0 and out.count("\n1,") == 20_000
    assert ("[CUT]" if victim == "stream" else "[UNREADABLE]") in err


ESCAPES = "\x1b]0;x\x07\x1b[2J\x9b\x7f\x08"
COMMANDS = [
    ["info"],
    ["info", "--format", "json"],
    ["explain"],
    ["dump", "waits"],
    *(
        ["stats", "--by", by, "--format", form]
        for by in ("instruction", "line", "function", "loop")
        for form in ("text", "csv", "json")
    ),
]


def check_printable(folder, *flags):
    shown = ""
    for command, *words in COMMANDS:
        result = tickscope(command, folder, *words, *flags)
        assert not set(result.out + result.err) & set(ESCAPES) - set("]0;x[2J"), (command, words)
        shown += result.out
    refusal = tickscope("info", folder, "--kernel", "none such", *flags, status=1).err
    assert "before" in refusal and "\x1b" not in refusal
    return shown


def test_control_characters_in_a_listing_and_in_paths(tmp_path):
    folder = tmp_path / f"folder{ESCAPES}"
    put_stream(folder, stream(waves=f"wave_start cu=5; {WAVE}"), prefix=f"synthetic{ESCAPES}")
    rows = listing_rows(f"v_add_f32 {ESCAPES}", f"before{ESCAPES}after", f"/src/{ESCAPES}.hip")
    shown = check_printable(folder, "--listing", put(folder / f"{ESCAPES}.csv", stats_csv(rows)))
    assert "before?]0;x??[2J" in shown and "/src/?]0;x" in shown and "v_add_f32 ?]0;x" in shown


def test_control_characters_in_a_code_object(tmp_path):
    hostile = f"before{ESCAPES}".encode()
    placeholder = "k" * len(hostile)
    kernel = code(name=placeholder)
    image = kernel.image.replace(placeholder.encode(), hostile)
    put_capture(tmp_path, CodeObject(kernel.chip, image, kernel.symbols, kernel.load_size))
    assert "before?]0;x??[2J" in check_printable(tmp_path)
