"""Arrow's C stream interface, read with ctypes, so that the sanitizers see it too. All traces but the corpus's are
synthetic. with_arrow_libraries.py has the real consumers."""

import ctypes
import errno
import json
import os
import pickle
import random
import signal
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pandas
import pytest
from arrow_consumer import NUMBERS, Schema, Stream, read_all, values_of
from python_support import python

import tickscope
from apple.writer.bundle import bundle, save_folder
from apple.writer.tables import Run, table
from gpu.capture import put_capture, put_stream
from support import CORPUS, needs_corpus
from tickscope._columns import Columns
from tickscope._stats_columns import of_rows

pytestmark = pytest.mark.filterwarnings("ignore::tickscope.TraceWarning")
TABLES = {
    "gpu": "records waves occupancy perf realtime other_simd shaderdata waits",
    "kdebug": "events timeline chunks",
    "aie": "deltas",
}
GROUPINGS = {
    "gpu": "instruction line function loop",
    "kdebug": "system_call process thread function line image",
    "aie": "layer run",
}


def as_lists(columns):
    return {name: values.tolist() for name, values in columns.items()}


def sorted_rows(lists):
    return list(lists), sorted(zip(*lists.values(), strict=True))


def assert_tables_are_columns(trace, names):
    for name in names:
        columns = trace.columns(name)
        assert read_all(columns) == as_lists(columns), name
        assert sorted_rows(read_all(trace.table(name))) == sorted_rows(as_lists(columns)), name


def assert_table_is_stats(trace, by):
    rows, columns = trace.stats(by), read_all(trace.stats_table(by))
    assert rows, by
    for name in {name for row in rows for name in row} | set(columns):
        wanted = [row.get(name) for row in rows]
        got = columns.get(name, [None] * len(rows))
        if any(isinstance(value, list) for value in wanted):
            got = [json.loads(text) for text in got]
        assert got == wanted, (by, name)
    assert set(columns) <= {name for row in rows for name in row}, by


def is_freed(reference):
    """A release only schedules that, for when the main thread next takes the interpreter's lock."""
    time.sleep(0)
    return reference() is None


@pytest.mark.release_only
@pytest.mark.parametrize("kind", TABLES)
def test_each_table_has_the_values_of_columns(kind, demos):
    assert_tables_are_columns(tickscope.open(demos / kind), TABLES[kind].split())


@pytest.mark.parametrize("kind", GROUPINGS)
def test_statistics_as_a_table(kind, demos):
    for by in (None, *GROUPINGS[kind].split()):
        assert_table_is_stats(tickscope.open(demos / kind), by)


@needs_corpus
@pytest.mark.release_only
@pytest.mark.parametrize(
    ("path", "tables", "groupings"),
    [
        ("aie-events/addone-event-pc-overrun", "spans calls units pcs", "slot function instruction"),
        ("instruments/xcode16-rust/profile.trace", "time-profile", "function line image thread"),
    ],
)
def test_tables_of_real_traces(path, tables, groupings):
    if not (CORPUS / path).exists():
        pytest.skip(f"NOT IN THE CORPUS: {path} was not read as a table (run the corpus's complete.py)")
    trace = tickscope.open(CORPUS / path)
    assert_tables_are_columns(trace, tables.split())
    for by in groupings.split():
        assert_table_is_stats(trace, by)


def test_a_table_can_be_read_again_and_twice_at_once(tmp_path):
    records = tickscope.open(put_capture(tmp_path)).table()
    unread = Stream.of(records)
    assert read_all(records)["stall"] == read_all(records)["stall"] == [16, 64]
    batch = unread.next()
    assert (batch.length, unread.next(), unread.next()) == (2, None, None)
    batch.close()
    unread.close()


def test_empty_tables_have_a_schema(tmp_path):
    trace = tickscope.open(put_stream(tmp_path / "no code"))
    with_code = tickscope.open(put_capture(tmp_path / "code"))
    for empty in (trace.table("realtime"), trace.columns("realtime")):
        assert read_all(empty) == {"dispatch": [], "se": [], "time": [], "realtime": []}
    streams = Stream.of(trace.stats_table()), Stream.of(with_code.stats_table())
    assert streams[0].next() is None and streams[0].formats() == streams[1].formats()
    assert streams[0].formats().items() >= {"vaddr": "L", "file": "U", "line": "l", "synthetic": "b"}.items()
    for stream in streams:
        stream.close()


def test_a_table_of_instruments_without_rows(tmp_path):
    notes = table("notes", [], "time:SampleTimestamp note:PrototypeString")
    trace = tickscope.open(save_folder(tmp_path / "app.trace", bundle(Run([notes], []))))
    assert read_all(trace.table("notes")) == {"time": [], "note": []}


def test_a_member_that_is_not_listed_becomes_a_column():
    rows = [{"new": 1, "never": None}, {"new": 2.5, "flag": False, "list": ["é"]}]
    assert read_all(of_rows(rows, "")) == {"new": [1, 2.5], "flag": [None, False], "list": [None, '["é"]']}


def test_a_fraction_is_never_cut():
    assert read_all(of_rows([{"own": 1.5, "total": 2}], "profile image")) == {
        "image": [None],
        "own": [1.5],
        "total": [2],
    }


def test_numbers_are_not_copied_and_live_until_their_own_release(tmp_path):
    columns = tickscope.open(put_capture(tmp_path)).columns()
    addresses = {name: values.ctypes.data for name, values in columns.items() if name != "category"}
    names, stall, duration = list(columns), weakref.ref(columns["stall"]), weakref.ref(columns["duration"])
    stream = Stream.of(columns)
    del columns
    batch = stream.next()
    stream.close()
    assert {name: batch.children[names.index(name)].contents.buffers[1] for name in addresses} == addresses
    kept = batch.children[names.index("stall")].contents.moved()
    batch.close()
    assert is_freed(duration) and not is_freed(stall) and values_of(kept, "l") == [16, 64]
    kept.close()
    assert is_freed(stall)


def test_a_field_outlives_its_schema_and_an_unread_capsule_frees_all():
    columns = Columns(a=numpy.arange(3))
    stream, array = Stream.of(columns), weakref.ref(columns["a"])
    schema = stream.call(stream.get_schema, Schema())
    field = schema.children[0].contents.moved()
    schema.close()
    stream.close()
    assert (field.name, field.format) == (b"a", b"l")
    field.close()
    columns.__arrow_c_stream__()
    del columns
    assert is_freed(array)


def test_a_release_does_not_wait_for_the_interpreter_s_lock():
    """PyDLL keeps the lock while it joins the thread, as a consumer may."""
    script = """import ctypes, numpy, time, weakref
from arrow_consumer import Stream
from tickscope._columns import Columns
values = numpy.arange(9); array = weakref.ref(values)
stream = Stream.of(Columns(a=values)); batch = stream.next(); del values
libc, thread = ctypes.PyDLL(None), ctypes.c_void_p()
for each in (stream, batch):
    libc.pthread_create(ctypes.byref(thread), None, ctypes.c_void_p(each.release), ctypes.byref(each))
    libc.pthread_join(thread, None)
time.sleep(0)
print(batch.release, array())"""
    assert python("-c", script, env=with_consumer()) == "None None\n"


def with_consumer():
    return os.environ | {"PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(Path(__file__).parent)])}


def test_batches_are_freed_while_the_main_thread_runs_no_python():
    arrays, most_alive = [], []

    def chunks():
        for _ in range(50):
            most_alive.append(sum(array() is not None for array in arrays))
            chunk = Columns(a=numpy.arange(5))
            arrays.append(weakref.ref(chunk["a"]))
            yield chunk

    thread = threading.Thread(target=read_all, args=[tickscope.Table(chunks)])
    thread.start()
    thread.join()
    assert len(arrays) == 50 and max(most_alive) <= 2


def test_each_batch_may_be_taken_on_another_thread(demos):
    trace = tickscope.open(demos / "gpu")
    stream, lengths = Stream.of(trace.table()), []
    while True:
        with ThreadPoolExecutor(1) as pool:
            if not (batch := pool.submit(stream.next).result()):
                break
            lengths.append(batch.length)
            pool.submit(batch.close).result()
    stream.close()
    assert len(lengths) > 2 and max(lengths) <= 65536 and sum(lengths) == trace.info()["dispatches"][0]["records"]


def test_releasing_a_half_read_stream_ends_the_read(demos):
    before = set(threading.enumerate())
    stream = Stream.of(tickscope.open(demos / "gpu").table())
    stream.next().close()
    readers = set(threading.enumerate()) - before
    stream.close()
    time.sleep(0)
    for reader in readers:
        reader.join(60)
    assert readers and not any(reader.is_alive() for reader in readers)


def failing_after_one_chunk(failure):
    def chunks():
        yield Columns(a=numpy.arange(3))
        yield failure()

    stream = Stream.of(tickscope.Table(chunks))
    stream.next().close()
    return stream


def raising(error):
    def failure():
        raise error

    return failure


@pytest.mark.parametrize(
    ("failure", "number", "message"),
    [
        (raising(tickscope.FileError("caf\udce9 is gone")), errno.EIO, r"FileError: caf\\udce9 is gone"),
        (raising(MemoryError("none left")), errno.ENOMEM, "MemoryError: none left"),
        (raising(OSError("x" + "é" * 5000)), errno.EIO, "OSError: xé+$"),
        (raising(OSError("é" * 5000)), errno.EIO, "OSError: é+$"),
        (lambda: Columns(a=numpy.arange(3, dtype="i1")), errno.EIO, "columns have changed"),
    ],
)
def test_an_error_in_mid_stream_reaches_the_consumer_and_stays(failure, number, message):
    stream = failing_after_one_chunk(failure)
    for _ in range(2):
        with pytest.raises(OSError, match=message) as raised:
            stream.next()
        assert raised.value.errno == number
    stream.close()


def test_errors_of_a_trace(tmp_path):
    def refuse(warning):
        raise warning

    with pytest.raises(tickscope.ArgumentError, match="Its tables are: records"):
        read_all(tickscope.open(put_capture(tmp_path / "good")).table("events"))
    with pytest.raises(OSError, match=r"TraceWarning: .*\[NO_CODE\]"):
        read_all(tickscope.open(put_stream(tmp_path / "no code"), on_warning=refuse).table())


def test_ctrl_c_fails_the_stream_and_is_raised_after_it():
    stream = failing_after_one_chunk(lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        stream.next()
    assert stream.get_last_error(ctypes.byref(stream)).startswith(b"KeyboardInterrupt")
    stream.close()


def test_a_consumer_may_go_on_while_and_after_the_interpreter_ends(demos):
    script = """import atexit, ctypes, sys, threading
def late():
    ask.set(); answered.wait()
    print(read_all(columns)["se"][:1])
ask, answered = threading.Event(), threading.Event()
atexit.register(late)
import tickscope
from arrow_consumer import Array, Stream, read_all
trace = tickscope.open(sys.argv[1]); columns = trace.columns("waves")
def pull_for_good():
    try:
        while True: read_all(trace.table())
    except (OSError, RuntimeError): pass
def pull_late(stream):
    ask.wait()
    try: stream.next()
    except OSError as error: print(error.strerror)
    answered.set()
threading.Thread(target=pull_for_good, daemon=True).start()
threading.Thread(target=pull_late, args=[Stream.of(columns)], daemon=True).start()
libc = ctypes.CDLL(None); libc.malloc.restype = ctypes.c_void_p
stream = Stream.of(trace.table())
for each in (stream.next(), stream):  # C's exit() releases these
    kept = ctypes.c_void_p(libc.malloc(ctypes.sizeof(each)))
    ctypes.memmove(kept, ctypes.byref(each), ctypes.sizeof(each))
    getattr(libc, "__cxa_atexit")(ctypes.c_void_p(each.release), kept, None)"""
    assert python("-c", script, demos / "gpu", env=with_consumer()) == "Python is shutting down\n[0]\n"


def test_text_that_is_not_utf8_is_escaped(tmp_path):
    columns = Columns({"caf\udce9": numpy.array(["caf\udce9", "café", "", "a\0b", "\ud800"], object)})
    assert read_all(columns) == {"caf\\xe9": ["caf\\xe9", "café", "", "a\0b", "\\ud800"]}
    trace = tickscope.open(put_capture(tmp_path, prefix=os.fsdecode(b"synthetic\xff")))
    assert read_all(trace.stats_table("function"))["process"][0] in ("synthetic\\xff", "synthetic\ufffd")


@pytest.mark.parametrize("seed", range(20))
def test_random_columns_of_the_user_s_own_come_back(seed):
    chance = random.Random(seed)
    rows, columns = chance.randrange(40), Columns()
    for dtype in (*NUMBERS.values(), "?", "O", "U5"):
        pool = ["", "a", "é", "日本語"] if dtype in ("O", "U5") else range(100)
        step = chance.choice([1, 2, -1])
        values = numpy.array(chance.choices(pool, k=2 * rows), dtype)[::step][:rows]
        mask = chance.choices([False, True], k=rows)
        columns[dtype] = chance.choice([values, numpy.ma.MaskedArray(values, mask), numpy.ma.MaskedArray(values)])
    assert read_all(columns) == as_lists(columns)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (numpy.arange(3), "differ in length"),
        (numpy.zeros((2, 2)), "'mine' is no list"),
        (numpy.zeros(2, ">i8"), "'mine' is no list"),
        (7, "'mine' is no list"),
        (numpy.array([1, "a"], object), "'mine' holds objects other than text"),
    ],
)
def test_columns_that_are_no_table_are_refused(values, message, tmp_path):
    columns = tickscope.open(put_capture(tmp_path)).columns()
    columns["mine"] = values
    with pytest.raises(tickscope.ArgumentError, match=message):
        columns.__arrow_c_stream__()


def test_columns_are_still_a_dictionary(demos, tmp_path):
    trace = tickscope.open(put_capture(tmp_path))
    columns = trace.columns()
    assert isinstance(columns, dict) and repr(columns) == repr(dict(columns))
    assert list(pandas.DataFrame(columns).stall) == [16, 64]
    pickled = pickle.dumps(columns)
    assert b"tickscope" not in pickled and as_lists(pickle.loads(pickled)) == as_lists(columns)
    for batch in (next(trace.batches(rows=1)), next(tickscope.kdebug.open(demos / "kdebug").batches(1))):
        assert read_all(batch) == as_lists(batch)


def test_what_is_missing_is_named(tmp_path):
    script = """import sys; sys.modules["numpy"] = sys.modules["dask"] = None; import tickscope
trace = tickscope.open(sys.argv[1])
for use in (trace.table, trace.stats_table, lambda: __import__("tickscope.dask")):
    try: use()
    except ImportError as error: print(str(error).partition(":")[0])"""
    wanted = "Tickscope's columns need NumPy\n" * 2 + "tickscope.dask needs Dask and PyArrow\n"
    assert python("-c", script, put_capture(tmp_path)) == wanted


def test_the_table_by_kernel_has_whole_numbers(tmp_path):
    trace = tickscope.open(put_capture(tmp_path))
    assert_table_is_stats(trace, "kernel")
    stream = Stream.of(trace.stats_table("kernel"))
    assert stream.formats().items() >= {"dispatches": "l", "median": "l", "share": "g"}.items()
    stream.close()
