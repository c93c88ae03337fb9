"""The `kdebug` commands on the tables of a bundle, and the last word of a raw trace's stacks."""

import json
import re

from apple.bundle_support import MAIN, SERVER, own_weights, program, save_bundle, save_xml, small_run, stacks
from apple.support import kdebug, save, texts
from apple.writer import Recorder
from apple.writer.demo import demo
from apple.writer.stores import LINK_REGISTER
from apple.writer.tables import Run, kdebug_table, table
from support import tickscope

OPEN, GETPID = 5, 20


def calls():
    recorder = Recorder().call(OPEN, 0, 0, paths=["/etc/hosts"], result=3)
    return recorder.call(OPEN, 0, 0, paths=["/absent"], errno=2).call(GETPID, result=70)


def events(trace, *flags):
    lines = tickscope("kdebug", "kevents", trace, "--format", "json", *flags).out.splitlines()
    return [json.loads(line) for line in lines]


def test_traces_are_those_of_the_same_raw_records(tmp_path):
    run = Run([kdebug_table(calls().records, [MAIN])])
    expected = texts(kdebug(tmp_path, calls(), "traces"))
    assert any("/etc/hosts" in line for line in expected)
    for trace in (save_bundle(tmp_path, run), save_xml(tmp_path, run)):
        result = tickscope("kdebug", "traces", trace, "--time", "ticks", "--strict")
        assert texts(result) == expected
        assert all("demo(70)" in line for line in result.out.splitlines())


def test_stores_are_merged_by_time_and_what_they_share_comes_once(tmp_path):
    records = calls().emit(0x2B000004, 2**64 - 1).records
    # One store may well have the same record twice.
    records.append(records[-1])
    parts = (records[1:-2:2] + records[-2:], records[:-2:2], records[2:5])
    stores = [kdebug_table(part, [MAIN]) for part in parts]
    merged = save_bundle(tmp_path, Run(stores))
    whole = save_bundle(tmp_path, Run([kdebug_table(records, [MAIN])]), name="b.trace")
    assert [event["timestamp"] for event in events(merged)] == [record.timestamp for record in records]
    assert events(merged) == events(whole)


def test_filters_and_runs(tmp_path):
    recorder = Recorder().call(GETPID).on(SERVER.tid).call(GETPID).emit(0x01400000)
    first = Run([kdebug_table(recorder.records, [MAIN, SERVER])])
    trace = save_bundle(tmp_path, first, small_run(number=2))
    for flags, times in (
        (["--tid", 700], [1000, 1003]),
        (["--process", "daemon"], [1006, 1009, 1012]),
        (["-cf", 1], [1012]),
    ):
        assert [event["timestamp"] for event in events(trace, "--run", 1, *flags)] == times
    assert "no kdebug records in run 2" in tickscope("kdebug", "kevents", trace, status=1).err


def test_callstacks_have_every_frame_of_a_raw_sample(tmp_path):
    app = program()
    stack = [app.at(name) for name in ("e", "d", "c", "b", "a")]
    trace = save_bundle(tmp_path, Run([table("time-sample", [(5, MAIN, 0, "Running", None, stack)])], [app]))
    text = tickscope("kdebug", "callstacks", trace, "--strict").out
    assert [int(address, 16) for address in re.findall(r"0x[0-9a-f]{9,}", text)] == [at.address for at in stack]
    assert "demo(70)" in text


def test_the_link_register_is_no_root_of_a_raw_trace(tmp_path):
    recorder = Recorder()
    for number in range(3):
        recorder.sample(70, [0x2000, 0x1000, LINK_REGISTER + 4 * number])
    recorder.sample(70, [0x2000, 0x1000, LINK_REGISTER], kernel=[0xF100, 0xF000, 0xF777])
    trace = save(tmp_path, recorder)
    assert stacks(trace) == {"demo(70);0x1000;0x2000": 3, "demo(70);0x1000;0x2000;0xf000;0xf100": 1}
    assert own_weights(trace, "--by", "function") == {"0x2000": 3, "0xf100": 1}
    assert f"{LINK_REGISTER:x}" in tickscope("kdebug", "callstacks", trace).out


def test_the_raw_demo_has_one_root(tmp_path):
    roots = {stack.split(";")[1] for stack in stacks(save(tmp_path, demo(2)), "--stacks", "samples")}
    assert roots == {"Photos+0x1224"}
