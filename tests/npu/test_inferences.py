"""Results whose probes come in another order, and scripts that are named for inferences. All are synthetic."""

import json
import random
from datetime import datetime

import pytest

from npu.writer import Instance, Sample, build_elf, fill, layers, result_name, to_json, to_python
from npu.writer.scripts import build_script, counter, peak
from support import tickscope

CHANNELS = [("read", 0), ("read", 1), ("write", 0), ("write", 1)]


@pytest.mark.parametrize("seed", range(6))
def test_probes_may_come_in_any_order_that_keeps_each_ucs_own(tmp_path, seed):
    chance = random.Random(seed)
    ucs = {uc: layers(f"f{uc}.asm", [None] * 3) + layers(f"g{uc}.asm", [None] * 2, first_id=3) for uc in (0, 1, 3)}
    (tmp_path / "a.elf").write_bytes(build_elf([Instance(ucs)]))
    script = tmp_path / tickscope("aie", "ct", tmp_path / "a.elf", "-o", tmp_path).out.strip()
    values = fill(
        script.read_text(), lambda _uc, _index: Sample(chance.randrange(900, 2000), lambda _: chance.randrange(900))
    )
    queues = {}
    for probe in values:
        queues.setdefault(probe[1][0][0], []).append(probe)
    turns = [probe[1][0][0] for probe in values]
    if seed % 2:
        chance.shuffle(turns)
    else:
        turns.sort(key=chance.sample(list(queues), len(queues)).index)
    mixed = [queues[turn].pop(0) for turn in turns]
    (tmp_path / "usual").write_text(to_json(values))
    expected = tickscope("dump", tmp_path / "usual", "deltas")
    assert len(expected.rows) == 4 * 16 and mixed != values
    for text in to_json(mixed), to_json(values[::-1]), to_python(mixed, script.read_text()):
        (tmp_path / "mixed").write_text(text)
        assert tickscope("dump", tmp_path / "mixed", "deltas") == expected
    script.unlink()
    assert tickscope("dump", tmp_path / "mixed", "deltas").rows == expected.rows


@pytest.mark.parametrize("end_has_counter", [False, True])
def test_an_end_probe_with_the_variables_of_the_others(tmp_path, end_has_counter):
    body = "{\nt = timestamp32()\nv = read_reg(0x10)\n}\n"
    end = body if end_has_counter else "{\nt = timestamp32()\n}\n"
    (tmp_path / "a.ct").write_text(f"jprobe:a.asm:uc0,1:line1,2\n{body}end\n{end}")
    lines = [
        "t = 10",
        "v = 1",
        "t = 20",
        "v = 3",
        "t = 99",
        *["v = 9"] * end_has_counter,
        "t = 11",
        "v = 5",
        "t = 41",
        "v = 9",
    ]
    head = "#! /usr/bin/env python3\nimport sys\n\nif __name__ == '__main__':\n"
    (tmp_path / "result.py").write_text(head + "".join(f"  {line}\n" for line in [*lines, "sys.exit(0)"]))
    result = tickscope("dump", tmp_path / "result.py", "deltas")
    if end_has_counter:
        assert result.codes == {"LAYERS_GUESSED"}
    else:
        assert [(x["ticks_since_previous"], x["counter_increase"]) for x in result.rows] == [("10", "2"), ("30", "4")]
        assert not result.err


def detailed(way, channel, *more):
    return build_script([counter("shim", 0, 0, "r", {"read": "i", "write": "o"}[way], channel), *more])


class Capture:
    def __init__(self, path):
        self.path, self.results = path, []

    def scripts(self, kernel="DPU", first=1, slot=1, texts=None):
        texts = texts or [detailed(*channel) for channel in CHANNELS]
        for number, text in enumerate(texts, first):
            (self.path / f"aie_dtrace_ctx_{slot}_{kernel}_inference_{number}.ct").write_text(text)
        return texts

    def add(self, script, uid=0, slot=1, form="json"):
        """The k-th result counts 100 (k + 1) cycles."""
        cycles = 100 * (len(self.results) + 1)
        values = fill(script, lambda _uc, _index: Sample(10_000, lambda _: cycles))
        path = self.path / f"{result_name(slot, uid, datetime(2026, 1, 1, 0, 0, len(self.results)))}.{form}"
        path.write_text(to_json(values) if form == "json" else to_python(values, script))
        self.results.append(path)

    def coalesce(self, paths, second):
        joined = {path.stem: json.loads(path.read_text()) for path in reversed(paths)}
        (self.path / f"dtrace_dump_ctx_1_2026-01-01_01-00-{second:02}-000000.json").write_text(json.dumps(joined))
        for path in paths:
            path.unlink()


@pytest.fixture
def capture(tmp_path):
    return Capture(tmp_path)


def read(*arguments, status=0):
    """For each run: its direction, its channel, and which result of the capture it is."""
    result = tickscope("aie", "report", *arguments, "--per-run", "--format", "json", status=status)
    result.runs = [
        (way, channel, round(layer[way][f"ch{channel}"]["bytes"] / 800) - 1)
        for layer in (program["layers"][0] for program in result.json["programs"])
        for way, channel in CHANNELS
        if layer[way] and layer[way][f"ch{channel}"]
    ]
    return result


FOUR = [(*channel, index) for index, channel in enumerate(CHANNELS)]


@pytest.mark.parametrize("form", ["json", "py", "coalesced", "two coalesced"])
@pytest.mark.parametrize(
    ("kernel", "first", "uids"),
    [("DPU", 1, [0] * 4), ("my_inference_2-net", 8, [3, 2, 1, 0]), ("run_0", 0, [0, 0, 5, 5])],
)
def test_each_result_has_the_next_script(capture, form, kernel, first, uids):
    for script, uid in zip(capture.scripts(kernel, first), uids, strict=True):
        capture.add(script, uid, form="py" if form == "py" else "json")
    if form == "coalesced":
        capture.coalesce(capture.results, 0)
    if form == "two coalesced":
        capture.coalesce(capture.results[:3], 0)
        capture.coalesce(capture.results[3:], 1)
    found = read(capture.path)
    assert found.runs == FOUR and not found.err and {run["kernel"] for run in found.json["runs"]} == {kernel}


def test_one_script_serves_all_results(capture):
    (script,) = capture.scripts(texts=[detailed("write", 1)])
    for uid in 0, 0, 1:
        capture.add(script, uid)
    found = read(capture.path)
    assert found.runs == [("write", 1, index) for index in range(3)] and not found.err


def test_kernels_and_slots_count_their_own_inferences(capture):
    first = capture.scripts("a")
    second = capture.scripts("b", texts=[detailed(*channel).replace("a.asm", "b.asm") for channel in CHANNELS[::-1]])
    third = capture.scripts("a", slot=2, texts=first[2:])
    for index in range(4):
        capture.add(second[index], uid=10 + index)
        capture.add(first[index], uid=1)
    for script in third:
        capture.add(script, slot=2)
    found = read(capture.path)
    expected = [CHANNELS[index] for index in (3, 0, 2, 1, 1, 2, 0, 3, 2, 3)]
    assert [run[:2] for run in found.runs] == expected and not found.err


def test_kernels_that_cannot_be_told_apart_are_a_guess(capture):
    for uid, kernel in enumerate("ab"):
        capture.add(*capture.scripts(kernel, texts=[detailed("read", uid)]), uid=uid)
    found = read(capture.path)
    assert found.runs == FOUR[:2] and found.codes == {"SCRIPT_GUESSED"}


def test_a_result_keeps_its_place_when_others_are_damaged_or_not_asked_for(capture):
    for script in capture.scripts():
        capture.add(script)
    alone, two = read(capture.results[2]), read(capture.results[3], capture.results[1])
    assert (alone.runs, alone.err, two.runs, two.err) == ([FOUR[2]], "", [FOUR[1], FOUR[3]], "")
    capture.results[1].write_text('{"begin": {')
    found = read(capture.path, status=1)
    assert found.runs == [FOUR[0], *FOUR[2:]] and found.codes == {"RESULT_UNUSABLE"}


@pytest.mark.parametrize("count", [3, 6])
def test_more_or_fewer_results_than_scripts_are_a_guess(capture, count):
    for script in (capture.scripts() * 2)[:count]:
        capture.add(script)
    found = read(capture.path)
    assert [run[:2] for run in found.runs] == (CHANNELS * 2)[:count] and found.codes == {"SCRIPT_GUESSED"}


@pytest.mark.parametrize("form", ["json", "py"])
def test_a_lost_result_shows_where_the_due_script_does_not_fit(capture, form):
    texts = [detailed("read", 0, counter("core", 3, 2, "total")), *(detailed(*channel) for channel in CHANNELS[1:])]
    for script in capture.scripts(texts=texts):
        capture.add(script, form=form)
    capture.results[0].unlink()
    found = read(capture.path)
    assert found.runs == FOUR[1:] and found.codes == {"SCRIPT_GUESSED"}


def test_one_ct_for_runs_that_differ_warns(capture, tmp_path):
    for script in capture.scripts():
        capture.add(script)
    first = tmp_path / "aie_dtrace_ctx_1_DPU_inference_1.ct"
    assert read(tmp_path, "--ct", first).codes == {"ONE_SCRIPT"}
    assert not read(capture.results[0], "--ct", first).err
    (tmp_path / "scripts").mkdir()
    for script in tmp_path.glob("*.ct"):
        script.rename(tmp_path / "scripts" / script.name)
    assert read(tmp_path, "--ct", tmp_path / "scripts" / first.name).codes == {"ONE_SCRIPT"}
    found = read(tmp_path, "--ct", tmp_path / "scripts")
    assert found.runs == FOUR and not found.err


@pytest.mark.parametrize(("ways", "codes"), [("ii", set()), ("io", {"ONE_SCRIPT"})])
def test_one_ct_for_runs_with_scripts_of_their_own(capture, tmp_path, ways, codes):
    for uid, way in enumerate(ways):
        (tmp_path / f"aie_dtrace_ctx_1_run_{uid}.ct").write_text(build_script(peak(way)))
        capture.add(build_script(peak(way)), uid)
    assert read(tmp_path, "--ct", tmp_path / "aie_dtrace_ctx_1_run_0.ct").codes == codes
