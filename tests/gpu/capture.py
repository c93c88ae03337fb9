"""Small synthetic captures in each form that rocprofv3 leaves, with totals that can be worked out by hand.

One wave runs a vector instruction (20 cycles, 16 of them stall, after 20 idle) and a wait (64 cycles, all stall).
"""

import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gpu.writer import assemble, parse_script, trace_path, write_script
from gpu.writer.capture import default_load_address

ADD, MUL = "v_add_f32_e32 v0, v0, v1", "v_mul_f32_e32 v0, v0, v1"
WAIT = "s_waitcnt vmcnt(0)"
LOAD_ADDRESS = default_load_address(1)
WAVE = "@100 wave_start; @120 stall; +16 issue; inst valu; @200 immed; @220 wave_end"
CSV_HEADER = '"CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"'


def source(first=ADD, name="scale"):
    return f"function {name}\n{first}\n{WAIT}\ns_endpgm\n"


def code(first=ADD, name="scale", chip="gfx950"):
    return assemble(chip, source(first, name))


def entry():
    return code().symbols["scale"]


@cache
def encode(trace, chip="gfx950"):
    """The bytes of a stream that holds these statements, and knows no labels."""
    with TemporaryDirectory() as folder:
        write_script(parse_script(f"chip {chip}\n[trace]\n{trace}"), Path(folder))
        return trace_path(Path(folder)).read_bytes()


def stream(kernel=None, waves=WAVE, announces_load=True):
    kernel = kernel or code()
    load = f"signature; load 1 size={kernel.load_size}; " if announces_load else ""
    return encode(f"{load}dispatch {LOAD_ADDRESS + min(kernel.symbols.values())}; {waves}", kernel.chip)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def put_stream(folder, content=None, prefix="synthetic", agent=7, engine=0, dispatch=1):
    name = f"{prefix}_{agent}_shader_engine_{engine}_{dispatch}.att"
    return put(folder / name, stream() if content is None else content)


def put_object(folder, kernel=None, prefix="synthetic", object_id=1):
    kernel = kernel or code()
    return put(folder / f"{prefix}_{kernel.chip}_code_object_id_{object_id}.out", kernel.image)


def put_capture(folder, kernel=None, prefix="synthetic", **names):
    put_stream(folder, stream(kernel), prefix, **names)
    put_object(folder, kernel, prefix)
    return folder


def listing_rows(first=ADD, name="scale", file="/src/k.hip"):
    """In the order of the CSV's columns."""
    return [
        [1, entry(), f"; {name}", 0, 0, 0, 0, ""],
        [1, entry(), first, 1, 20, 16, 20, f"/src/inner.h:3 -> {file}:10"],
        [1, entry() + 4, WAIT, 1, 64, 64, 0, f"{file}:11"],
        [1, entry() + 8, "s_endpgm", 0, 0, 0, 0, f"{file}:12"],
    ]


def stats_csv(rows=None):
    """As rocprofv3 writes it: it quotes all text, and escapes nothing."""
    lines = (",".join(f'"{x}"' if isinstance(x, str) else str(x) for x in row) for row in rows or listing_rows())
    return "\n".join([CSV_HEADER, *lines, ""])


def code_json(rows=None):
    return {"code": [[row[2], 0, line, row[7], *row[:2], *row[3:7]] for line, row in enumerate(rows or listing_rows())]}


def wave_json():
    instructions, timeline = [[120, 6, 16, 20, 1], [140, 9, 64, 64, 2]], [[1, 20], [4, 16], [2, 4], [3, 64], [2, 16]]
    return {"wave": {"begin": 100, "cu": 1, "end": 220, "instructions": instructions, "timeline": timeline}}


def put_decoded(parent, changes=None, agent=7, dispatch=1, dumps=json.dumps):
    """A ui_output folder. `changes` adds or replaces files; None leaves one out."""
    wave = "se0_sm0_sl0_wv0.json"
    files = {
        "code.json": code_json(),
        "filenames.json": {"gfxip": 9, "wave_filenames": {"0": {"0": {"0": {"0": [wave, 100, 220]}}}}},
        "occupancy.json": {"0": [[100, 1, 0, 0, 1, 1], [220, 1, 0, 0, 0, 1]], "dispatches": {"1": "scale"}},
        wave: wave_json(),
    } | (changes or {})
    folder = parent / f"ui_output_agent_{agent}_dispatch_{dispatch}"
    for name, content in files.items():
        if content is not None:
            put(folder / name, content if isinstance(content, str) else dumps(content))
    return folder


def put_results(folder, form, prefix="synthetic", agent=7, uri=None, load_address=LOAD_ADDRESS, symbol="scale", node=2):
    """A results file, `form` "db" or "json". It lists code object 1 after another one."""
    uri = uri or f"memory://1#offset=0x1000&size={len(code().image)}"
    objects = [(9, "memory://1#offset=0x10&size=64", 0x1000, 0x1000), (1, uri, load_address, code().load_size)]
    descriptor, path = load_address + 0x40, folder / f"{prefix}_results.{form}"
    offset = {"kernel_code_entry_byte_offset": entry() - 0x40}
    if form == "json":
        tool = {
            "agents": [{"id": {"handle": agent}, "name": "gfx950", "node_id": node}],
            "code_objects": [
                {"code_object_id": number, "uri": where, "load_base": base, "load_size": size, "load_delta": base}
                for number, where, base, size in [(0, "", 0, 0), *objects]
            ],
            "kernel_symbols": [
                {"code_object_id": 1, "kernel_name": f"{symbol}.kd", "kernel_object": descriptor} | offset
            ],
        }
        return put(path, json.dumps({"rocprofiler-sdk-tool": [tool]}))
    tables = {
        "code_object": ("id, uri, load_base, load_size, load_delta", [(*row, row[2]) for row in objects]),
        "agent": ("id, name, extdata", [(node, "gfx950", json.dumps({"id": {"handle": agent}}))]),
        "kernel_symbol": (
            "code_object_id, kernel_name, kernel_object, extdata",
            [(1, f"{symbol}.kd", descriptor, json.dumps(offset))],
        ),
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for name, (columns, rows) in tables.items():
            database.execute(f"CREATE TABLE `rocpd_info_{name}_0a_1b` ({columns})")
            database.execute(f"CREATE VIEW rocpd_info_{name} AS SELECT * FROM rocpd_info_{name}_0a_1b")
            database.executemany(f"INSERT INTO rocpd_info_{name}_0a_1b VALUES ({','.join('?' * len(rows[0]))})", rows)
    return path


def hits(result):
    """(instruction, hits, latency, stall, idle) of the rows of a stats CSV that ran."""
    columns = ["Hitcount", "Latency", "Stall", "Idle"]
    return [(row["Instruction"], *(int(row[x]) for x in columns)) for row in result.rows if row["Hitcount"] != "0"]


def totals(waves=1, first=ADD):
    """What hits() gives for so many waves."""
    return [(first, waves, 20 * waves, 16 * waves, 20 * waves), (WAIT, waves, 64 * waves, 64 * waves, 0)]
