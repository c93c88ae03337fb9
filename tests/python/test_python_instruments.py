"""Instruments recordings from Python."""

import pytest

import support
import tickscope
from apple.support import save, trace_of
from apple.writer import Recorder
from apple.writer.bundle import bundle, save_folder
from apple.writer.images import Image
from apple.writer.macho import macho
from apple.writer.tables import MILLISECOND, Process, RecordedThread, Run, sample, table

APP = Process(40, "app")
MAIN = RecordedThread(400, APP, "main", is_main=True)


def run_of(hot_samples, number=1, *more):
    image = Image("/apps/app", 0x1_0000_0000)
    main, hot = image.at("main", "main.c", 3), image.at("hot", "hot.c", 9)
    stacks = [[hot, main]] * hot_samples + [[main]] * 100
    rows = [sample(time * MILLISECOND, MAIN, stack) for time, stack in enumerate(stacks)]
    return Run([table("time-profile", rows), *more], [image], number, APP, len(stacks) * MILLISECOND)


@pytest.fixture
def path(tmp_path):
    columns = "time:SampleTimestamp note:PrototypeString id:KDebugArgument who:Thread"
    notes = table("notes", [(1, "=12", 2**64 - 2, MAIN), (2, 'a,"b"', 5, None), (3, "12", 0, MAIN)], columns)
    return save_folder(tmp_path / "app.trace", bundle(run_of(300), run_of(600, 2, notes)))


def test_documents_are_those_of_the_command_line(path):
    trace = tickscope.open(path)
    assert trace.info() == support.tickscope("info", path, "--format", "json").json
    assert trace.explain() == support.tickscope("explain", path, "--format", "json").json
    assert [(row["finding"], row["synthetic"]) for row in trace.findings()] == [("hot_function", True)]


def test_stats_of_each_run(path):
    for run, hot in ((1, 300), (2, 600), (None, 600)):
        rows = tickscope.open(path, run=run).stats()
        assert [(row["function"], row["own"] // MILLISECOND, row["total"] // MILLISECOND) for row in rows] == [
            ("hot", hot, hot),
            ("main", 100, hot + 100),
        ]
    trace = tickscope.open(path)
    assert [(row["file"], row["line"]) for row in trace.stats("line")] == [("hot.c", 9), ("main.c", 3)]
    assert [row["tid"] for row in trace.stats("thread")] == [400]
    with pytest.raises(tickscope.ArgumentError, match="image"):
        trace.stats("system_call")


def test_columns_keep_their_types(path):
    trace = tickscope.open(path)
    assert {name: values.tolist() for name, values in trace.columns("Notes").items()} == {
        "time": [1, 2, 3],
        "note": ["=12", 'a,"b"', "12"],
        "id": [2**64 - 2, 5, 0],
        "who": [400, -1, 400],
    }
    assert trace.columns()["stack"][[0, -1]].tolist() == ["hot < main", "main"]
    assert [len(batch["time"]) for batch in trace.batches(rows=500)] == [500, 200]
    with pytest.raises(tickscope.ArgumentError, match="notes"):
        trace.columns("absent")


def test_diff_of_two_runs(path):
    hot, main = tickscope.diff(tickscope.open(path, run=1), tickscope.open(path, run=2))
    assert (hot["function"], hot["own_change"], hot["own_verdict"]) == ("hot", 300 * MILLISECOND, "slower")
    assert (main["own_verdict"], main["overall_verdict"], main["overall_time_change_percent"]) == ("same", "slower", 75)


def test_a_raw_trace_takes_symbols_and_keeps_its_own_stats(tmp_path):
    image = Image("/apps/app", 0x1_0000_0000)
    stack = [image.at("hot").address, image.at("main").address, 0x1234]
    recorder = Recorder().map_image(image.uuid.bytes, image.start).sample(70, stack).call(3)
    save(tmp_path, macho(image), "symbols/app")
    trace = tickscope.open(save(tmp_path, trace_of(recorder)), symbols=tmp_path / "symbols")
    assert [(row["function"], row["own"]) for row in trace.stats("function")] == [("hot", 1), ("main", 0)]
    assert trace.report("thread") == trace.report() and len(trace.stats()) == 1
