"""The corpus's scripts and results in the shapes that newer versions of AMD's tools write. Their values are made up."""

import pytest

from support import CORPUS, read_csv, tickscope

CASES = CORPUS / "aie-newer" if CORPUS and (CORPUS / "aie-newer").is_dir() else None
pytestmark = pytest.mark.skipif(not CASES, reason="NO CORPUS: the shapes of newer NPU results were not read")


def report(case, *flags):
    result = tickscope("aie", "report", CASES / case, "--format", "json", *flags)
    result.layers = result.json["programs"][0]["layers"]
    return result


def test_end_probe_first():
    older = CORPUS / "aie/gen-head-ddr-layers/expected"
    usual = tickscope("aie", "report", older / "result.json", "--format", "json").json
    found = report("end-probe-first")
    assert found.layers == usual["programs"][0]["layers"] and not found.err
    assert found.json["runs"][0]["time_us"] == usual["runs"][0]["time_us"]
    assert tickscope("dump", CASES / "end-probe-first", "deltas").rows == read_csv((older / "deltas.csv").read_text())


def test_script_per_inference():
    found = report("script-per-inference", "--per-run")
    channels = [
        [
            (way, channel)
            for way in ("read", "write")
            for channel in ("ch0", "ch1")
            if layer[way] and layer[way][channel]
        ]
        for layer in (program["layers"][0] for program in found.json["programs"])
    ]
    assert channels == [[("read", "ch0")], [("read", "ch1")], [("write", "ch0")], [("write", "ch1")]] and not found.err
    one = CASES / "script-per-inference/aie_dtrace_ctx_1_DPU_inference_1.ct"
    assert report("script-per-inference", "--ct", one).codes == {"ONE_SCRIPT"}


def test_lock_cause():
    for layer in report("lock-cause").layers:
        assert (layer["core"]["lock_stall"], layer["core"]["lock_input_ch0"], layer["verdict"]) == (0.8, 0.75, "input")
        assert layer["reason"] == "the core waits on a lock 80% of the time, and 75% for input on channel 0"


def test_memory_tile():
    for layer in report("memory-tile").layers:
        counters = [(x["module"], x["column"], x["channel"], x["event"], x["increase"]) for x in layer["counters"]]
        assert counters == [("memtile", 1, 2, "running", 90_000), ("memtile", 1, 2, "stalled", 5000)]
        assert layer["read"]["total"]["bytes"] == 480_000


def test_swapped_ports():
    """The counters watch the first two selected ports, and both of those are write channel 0."""
    found = report("swapped-ports")
    for layer in found.layers:
        assert (layer["read"], layer["write"]["ch0"]["bytes"], layer["write"]["ch1"]) == (None, 240_000, None)
        assert [x["increase"] for x in layer["counters"]] == [30_000, 5000]
    assert found.codes == {"LABELS_DIFFER"}


def test_aie4():
    found = report("aie4")
    assert (found.json["device"], found.json["assumed_stream_bits"], found.codes) == ("AIE4", None, {"OTHER_DEVICE"})
    assert found.json["clock_is_unknown"] and found.layers[0]["read"]["total"]["gb_per_second"] is None
    given = report("aie4", "--clock-mhz", 2000, "--stream-bits", 32).layers[0]
    assert (given["time_us"], given["read"]["total"]["bytes"], given["verdict"]) == (50, 720_000, "input")
