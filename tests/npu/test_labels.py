"""What a counter is taken for: its label, its address and the script's own writes, on synthetic results."""

import random
import sqlite3
from datetime import datetime

import pytest

from npu.writer import Instance, Sample, build_elf, fill, layers, result_name, to_json, to_python
from npu.writer.scripts import build_script, counter, peak
from support import tickscope
from viewer_client import viewer

SELECTION, CONTROL_01, CONTROL_23 = 0x3FF00, 0x31000, 0x3100C
PEAK_READ = {SELECTION: 0x0905, CONTROL_01: 0x87878686, CONTROL_23: 0x8B8B8A8A}
STALLS = ["memory_stall", "stream_stall", "cascade_stall", "lock_stall"]
CORE = [counter("core", 3, 2, "total"), *(counter("mem", 3, number, event) for number, event in enumerate(STALLS))]
LOCK_CAUSES = [f"lock_{cause}_ch{channel}" for cause in ("starvation", "backpressure") for channel in (0, 1)]


def write(folder, script, counts=None, form="json"):
    """Layers of 10,000 ticks, in which counter n rises by 1000 (n + 1) unless `counts` has its event."""
    sample = Sample(10_000, lambda label: (counts or {}).get(label.get("event"), 1000 * (label["ctr"] + 1)))
    values = fill(script, lambda _uc, _index: sample)
    (folder / "aie_dtrace_ctx_0_run_0.ct").write_text(script)
    text = to_json(values) if form == "json" else to_python(values, script)
    (folder / f"{result_name(0, 0, datetime(2026, 1, 1))}.{form}").write_text(text)


def report(folder, *flags):
    result = tickscope("aie", "report", folder, "--format", "json", *flags)
    result.layer = result.json["programs"][0]["layers"][0]
    return result


def ports(layer):
    """Each state of each DDR channel that has a value, in cycles."""
    return {
        f"{way} {channel[-1]} {state}": round(share * 10_000)
        for way in ("read", "write")
        for channel in ("ch0", "ch1")
        for state, share in ((layer[way] or {}).get(channel) or {}).items()
        if state in ("running", "stalled", "lock", "starvation", "backpressure") and share is not None
    }


def others(layer):
    return {count["name"]: count["increase"] for count in layer["counters"]}


def in_order(*names):
    return {name: 1000 * (number + 1) for number, name in enumerate(names) if name}


READ_0, READ_1 = ("read 0 running", "read 0 stalled"), ("read 1 running", "read 1 stalled")
WRITE_0, WRITE_1 = ("write 0 running", "write 0 stalled"), ("write 1 running", "write 1 stalled")


@pytest.mark.parametrize("form", ["json", "py"])
@pytest.mark.parametrize(
    ("writes", "expected", "apart"),
    [
        ({SELECTION: 0x2523}, in_order(*WRITE_0, *WRITE_1), []),
        ({SELECTION: 0x0509}, in_order(*READ_1, *READ_0), []),
        ({SELECTION: 0x2305}, in_order(*READ_0, *WRITE_0), []),
        ({SELECTION: 0x25252323}, in_order(*WRITE_0), ["a repeat of counter 0", "a repeat of counter 1"]),
        ({SELECTION: 0x0C05}, in_order(*READ_0), ["running on slave port 12", "stalled on slave port 12"]),
        ({CONTROL_01: 0x86868787}, in_order(*READ_0[::-1], *READ_1), []),
        ({CONTROL_23: 0x23231D1D}, in_order(*READ_0, "read 1 lock", "write 1 backpressure"), []),
        ({CONTROL_23: 0x00000707}, in_order(*READ_0), ["event 7", "no event"]),
        ({CONTROL_01: 0x87878886}, in_order(None, "read 0 stalled", *READ_1), ["from event 134 to event 136"]),
        ({CONTROL_23: 0x97979696, SELECTION + 4: 0x25}, in_order(*READ_0, *WRITE_1), []),
    ],
)
def test_the_writes_win_over_the_labels(tmp_path, form, writes, expected, apart):
    write(tmp_path, build_script(peak("i"), PEAK_READ | writes), form=form)
    found = report(tmp_path)
    assert ports(found.layer) == expected and found.codes == {"LABELS_DIFFER"}
    assert [count["event"] for count in found.layer["counters"]] == apart


@pytest.mark.parametrize(
    ("writes", "begin", "expected"),
    [
        (PEAK_READ, "", in_order(*READ_0, *READ_1)),
        ({}, "", in_order(*READ_0, *READ_1)),
        ({SELECTION: 0x09090505}, "", in_order(*READ_0, *READ_1)),
        (PEAK_READ | {SELECTION: 0x2523}, "write_reg(0x3ff00, 0x905)\n", in_order(*READ_0, *READ_1)),
        (PEAK_READ | {1 << 25 | SELECTION: 0x2523}, "", in_order(*READ_0, *READ_1)),
        ({SELECTION: 0x25252323}, "", in_order(*WRITE_0, *WRITE_1)),
        (PEAK_READ, "mask_write_reg(0x3ff00, 0xff00, 0x2525)\n", in_order(*READ_0, *WRITE_1)),
    ],
)
def test_only_what_the_writes_settle_is_changed(tmp_path, writes, begin, expected):
    write(tmp_path, build_script(peak("i"), writes, begin))
    found = report(tmp_path)
    assert ports(found.layer) == expected
    assert found.codes == (set() if expected == in_order(*READ_0, *READ_1) else {"LABELS_DIFFER"})


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_labels_change_no_number(tmp_path, seed):
    chance = random.Random(seed)
    sets = ["ddr_bandwidth", "peak_write_bandwidth", "detailed_ddr_read_bandwidth:1", "detailed_ddr_write_bandwidth"]
    metrics = ";".join(f"{column}:{chance.choice(sets)}" for column in range(3))
    (tmp_path / "a.elf").write_bytes(build_elf([Instance({0: layers("a.asm", [None] * 3)})], columns=3))
    (tmp_path / "xrt.ini").write_text(
        f"[AIE_dtrace_settings]\ntile_based_interface_tile_metrics={metrics}\ntile_based_aie_metrics=compute_io_bound\n"
    )
    script = tmp_path / tickscope("aie", "ct", "a.elf", "--ini", "xrt.ini", "-o", ".", cwd=tmp_path).out.strip()
    write(tmp_path, script.read_text(), {"total": 9900, "memory_stall": 10})
    right = report(tmp_path)
    lines = script.read_text().splitlines(keepends=True)
    for module in '"shim"', '"mem"':
        places = [index for index, line in enumerate(lines) if module in line]
        claims = [lines[index][lines[index].index('"ch"') : lines[index].index("}")] for index in places]
        turn = chance.randrange(1, 4)
        for index, old, new in zip(places, claims, claims[turn:] + claims[:turn], strict=True):
            lines[index] = lines[index].replace(old, new)
    script.write_text("".join(lines))
    wrong = report(tmp_path)
    assert wrong.layer == right.layer and (right.codes, wrong.codes) == (set(), {"LABELS_DIFFER"})
    checked = tickscope("aie", "check", script, "--elf", tmp_path / "a.elf", status=1)
    assert "LABELS_DIFFER" in checked.out


def test_the_address_tells_the_module(tmp_path):
    label, address = counter("memtile", 1, 0, "r", "i")
    write(tmp_path, build_script([(label | {"mod": "shim", "row": 0}, address)]))
    found = report(tmp_path)
    assert others(found.layer) == {"memtile(0,1) input 0 running": 1000} and found.codes == {"LABELS_DIFFER"}
    assert found.layer["read"] is None


@pytest.mark.parametrize("names_modules", [True, False])
@pytest.mark.parametrize("form", ["json", "py", "py alone"])
def test_memory_tiles_are_shown_apart_from_ddr(tmp_path, names_modules, form):
    reads = [*peak("i"), *CORE, counter("memtile", 1, 0, "r", "i", 1), counter("memtile", 2, 4, "memory_conflict")]
    if not names_modules:
        reads = [({key: value for key, value in label.items() if key != "mod"}, address) for label, address in reads]
    write(tmp_path, build_script(reads), form=form.split()[0])
    if form == "py alone":
        next(tmp_path.glob("*.ct")).unlink()
    found = report(tmp_path)
    assert others(found.layer) == {"memtile(0,1) input 1 running": 1000, "memtile(0,2) memory_conflict": 5000}
    assert [(x["share"], x["bytes"], x["gb_per_second"]) for x in found.layer["counters"]] == [
        (0.1, 8000, 1),
        (0.5, None, None),
    ]
    assert ports(found.layer) == in_order(*READ_0, *READ_1) and found.codes <= {"NO_SCRIPT"}
    assert [found.layer["core"][stall] for stall in STALLS] == [0.1, 0.2, 0.3, 0.4]


@pytest.mark.parametrize(
    ("read", "name", "is_warned_of"),
    [
        (counter("shim", 0, 4, "tlast", "i"), "shim(0,0) read 0 counter 4: tlast", True),
        (counter("core", 3, 1, "=vector_ops"), "core(0,3) counter 1: =vector_ops", True),
        (counter("noc", 0, 0, "r", "i"), "noc(0,0) input 0 running", True),
        (counter("shim", 0, 4, "r", "i", 2), "shim(0,0) read 2 running", False),
        (counter("shim", 0, 4, "r"), "shim(0,0) running", False),
        (counter("memtile", 1, 0, "lock_stall"), "memtile(0,1) lock_stall", False),
    ],
)
def test_no_counter_is_dropped_anywhere(tmp_path, read, name, is_warned_of):
    write(tmp_path, build_script([*peak("i"), read]))
    increase, found = 1000 * (read[0]["ctr"] + 1), report(tmp_path)
    assert others(found.layer) == {name: increase} and found.codes == ({"UNKNOWN_COUNTER"} if is_warned_of else set())
    assert ports(found.layer) == in_order(*READ_0, *READ_1) and found.layer["core"] is None
    assert tickscope("stats", tmp_path, "--format", "csv").rows[0]["counters"] == f"{name}={increase}"
    assert tickscope("stats", tmp_path).out.count(name) == 2
    tickscope("export", tmp_path, "--format", "sqlite", "-o", tmp_path / "out.db")
    values = sqlite3.connect(tmp_path / "out.db").execute("SELECT value FROM gauges WHERE name = ?", [name]).fetchall()
    assert values == [(increase if ":" in name else increase / 10_000,)] * 2
    tickscope("export", tmp_path, "--format", "perfetto", "-o", tmp_path / "out.pftrace")
    assert name.encode() in (tmp_path / "out.pftrace").read_bytes()
    with viewer(tmp_path) as client:
        assert [track["name"] for track in client.tracks()][2:] == ["read", "read stalled", name]


def test_unknown_keys_and_reads_outside_the_layers_are_warned_of(tmp_path):
    label, address = peak("i")[0]
    write(tmp_path, build_script([(label | {"bank": 3}, address)], begin="first = read_reg(0x31024)\n"))
    error = report(tmp_path).err
    assert 'unknown key "bank"' in error and "0x00031024 is read outside" in error


@pytest.mark.parametrize(
    ("cause", "verdict", "words"),
    [
        ("lock_starvation_ch0", "input", "80% of the time, and 75% for input on channel 0"),
        ("lock_starvation_ch1", "input", "80% of the time, and 75% for input on channel 1"),
        ("lock_backpressure_ch1", "output", "80% of the time, and 75% for room for output on channel 1"),
        (None, "unknown", "80% of the time, and no counter says why"),
    ],
)
def test_the_verdict_gives_the_cause_of_a_lock_wait(tmp_path, cause, verdict, words):
    causes = [counter("mem", 4, number, event) for number, event in enumerate(LOCK_CAUSES)] if cause else []
    counts = dict.fromkeys(STALLS + LOCK_CAUSES, 0) | {"total": 10_000, "lock_stall": 8000, cause: 7500}
    write(tmp_path, build_script(CORE + causes), counts)
    found = report(tmp_path)
    assert (found.layer["verdict"], found.layer["reason"]) == (verdict, f"the core waits on a lock {words}")
    assert found.layer["core"]["compute"] == pytest.approx(0.2) and not found.err


def test_ddr_keeps_the_verdict_when_it_starves_the_core(tmp_path):
    reads = [counter("shim", 0, 0, "r", "i"), counter("shim", 0, 2, "memory_starvation", "i"), *CORE]
    counts = dict.fromkeys(STALLS, 0) | {"total": 10_000, "lock_stall": 8000, "memory_starvation": 6000}
    write(tmp_path, build_script([*reads, counter("mem", 4, 0, LOCK_CAUSES[0])]), counts | {LOCK_CAUSES[0]: 7500})
    layer = report(tmp_path).layer
    assert layer["verdict"] == "DDR" and "60%" in layer["reason"] and "75% for input" in layer["reason"]


@pytest.mark.parametrize(("first_counter", "device"), [(0x4020, "AIE4"), (0x77000, "unknown")])
def test_another_device_gets_neither_the_clock_nor_the_width_of_ve2(tmp_path, first_counter, device):
    write(tmp_path, build_script([(label, first_counter + 4 * label["ctr"]) for label, _ in peak("o")]), {"s": 5000})
    found = report(tmp_path)
    assumed = [found.json[key] for key in ("device", "clock_is_unknown", "assumed_stream_bits")]
    assert assumed == [device, True, None] and found.codes == {"OTHER_DEVICE"}
    total = found.layer["write"]["total"]
    assert (found.layer["time_us"], total["bytes"], total["gb_per_second"], found.layer["verdict"]) == (
        10,
        None,
        None,
        "DDR",
    )
    given = report(tmp_path, "--clock-mhz", 2000, "--stream-bits", 128)
    assert (given.layer["time_us"], given.layer["write"]["total"]["gb_per_second"], given.err) == (5, 12.8, "")
    for command in "info", "stats", "explain":
        assert f"The device is {device}" in tickscope(command, tmp_path).out
    tickscope("export", tmp_path, "--format", "sqlite", "-o", tmp_path / "out.db")
    database = sqlite3.connect(tmp_path / "out.db")
    assert dict(database.execute("SELECT key, value FROM metadata"))["device"] == device
    assert database.execute("SELECT DISTINCT write_bytes FROM layers").fetchall() == [(None,)]
    with viewer(tmp_path) as client:
        assert [track["name"] for track in client.tracks()][2:] == ["write running", "write stalled"]
        assert "1250" not in str(client.ask("status"))
