"""Tables in the real PyArrow, Polars and DuckDB, against our own totals. scripts/test-dataframes runs this file."""

import os
import signal

import duckdb
import numpy
import polars
import pyarrow
import pyarrow.parquet
import pytest
from python_support import manual_s_programs, python

import tickscope
from gpu.capture import put_capture, put_stream
from tickscope._columns import Columns

pytestmark = pytest.mark.filterwarnings("ignore::tickscope.TraceWarning")


def in_pyarrow(table):
    read = pyarrow.RecordBatchReader.from_stream(table).read_all()
    read.validate(full=True)
    return read.to_pydict()


def in_polars(table):
    """DataFrame() would convert a dictionary in its own way."""
    frame = polars.Series(table).struct.unnest() if isinstance(table, dict) else polars.DataFrame(table)
    return frame.to_dict(as_series=False)


def in_duckdb(rows):
    result = duckdb.sql("SELECT * FROM rows")
    values = result.fetchall()
    return {name: [row[index] for row in values] for index, name in enumerate(result.columns)}


consumers = pytest.mark.parametrize("read", [in_pyarrow, in_polars, in_duckdb])


@consumers
@pytest.mark.parametrize(("kind", "name"), [("gpu", "waves"), ("kdebug", "events"), ("aie", "deltas")])
def test_tables_and_columns_of_each_family(read, kind, name, demos):
    trace = tickscope.open(demos / kind)
    columns = trace.columns(name)
    wanted = {name: values.tolist() for name, values in columns.items()}
    assert all(wanted.values()) and read(trace.table(name)) == read(columns) == wanted


@consumers
def test_statistics_with_nulls_empty_tables_and_other_bytes(read, tmp_path):
    trace = tickscope.open(put_capture(tmp_path))
    wanted = {"latency": [20, 64, 0], "line": [None] * 3, "synthetic": [True] * 3, "source": ["[]"] * 3}
    assert read(trace.stats_table()).items() >= wanted.items()
    assert read(trace.table("realtime")) == {"dispatch": [], "se": [], "time": [], "realtime": []}
    assert read(Columns(name=numpy.array(["caf\udce9", "café"], object))) == {"name": ["caf\\xe9", "café"]}


def test_duckdb_reads_a_stream_twice_in_one_query_on_its_own_threads(demos):
    trace = tickscope.open(demos / "gpu")
    total = trace.report()["dispatches"][0]["total"]
    with duckdb.connect(config={"threads": 4}) as database:
        database.register("records", trace.table())
        query = "SELECT (SELECT count(*) FROM records), (SELECT sum(stall) FROM records WHERE stall > 0)"
        for _ in range(2):
            assert database.sql(query).fetchall() == [(total["hits"], total["stall"])]
        assert len(database.sql("SELECT * FROM records LIMIT 3").fetchall()) == 3


def test_numbers_keep_their_addresses(demos):
    columns = tickscope.open(demos / "gpu").columns()
    streamed = tickscope.Table(lambda: [columns])
    tables = [
        pyarrow.RecordBatchReader.from_stream(columns).read_all(),
        pyarrow.table(columns),
        pyarrow.table(streamed),
    ]
    frames = [polars.DataFrame(columns), polars.DataFrame(streamed)]
    for name in set(columns) - {"category"}:
        address = columns[name].ctypes.data
        assert {table[name].chunk(0).buffers()[1].address for table in tables} == {address}
        assert {frame[name].to_numpy(allow_copy=False).ctypes.data for frame in frames} == {address}


def test_a_stream_goes_to_parquet_and_back(demos, tmp_path):
    trace = tickscope.open(demos / "gpu")
    pyarrow.parquet.write_table(pyarrow.table(trace.table()), tmp_path / "records.parquet")
    frame, total = polars.read_parquet(tmp_path / "records.parquet"), trace.report()["dispatches"][0]["total"]
    assert (len(frame), frame["stall"].sum(), frame["vaddr"].dtype) == (total["hits"], total["stall"], polars.UInt64)


@consumers
def test_an_error_in_mid_stream_is_raised_with_its_cause(read, tmp_path):
    def refuse(warning):
        raise warning

    with pytest.raises(BaseException, match="NO_CODE"):
        read(tickscope.open(put_stream(tmp_path), on_warning=refuse).table())


@consumers
def test_ctrl_c_is_not_lost(read):
    def chunks():
        yield Columns(a=numpy.arange(3))
        os.kill(os.getpid(), signal.SIGINT)
        while True:
            yield Columns(a=numpy.arange(3))

    with pytest.raises(BaseException) as raised:
        try:
            read(tickscope.Table(chunks))
        finally:
            os.getpid()  # a pending signal is handled after any call
    assert raised.type is KeyboardInterrupt or "interrupted" in str(raised.value).lower()


def test_a_program_ends_with_queries_half_read(demos):
    script = """import sys, duckdb, polars, pyarrow, tickscope
records = tickscope.open(sys.argv[1]).table()
cursor = duckdb.execute("SELECT * FROM records")
reader = pyarrow.RecordBatchReader.from_stream(records)
batch, frame = reader.read_next_batch(), polars.DataFrame(records)
print(len(cursor.fetchone()), batch.num_columns, frame.width)"""
    assert python("-c", script, demos / "gpu") == "13 13 13\n"


def test_a_program_ends_while_duckdb_s_threads_still_read(demos):
    """After Ctrl+C, DuckDB leaves the query's threads running."""
    script = """import itertools, os, signal, sys, duckdb, tickscope
columns = tickscope.open(sys.argv[1]).columns("waves")
def endless():
    for number in itertools.count():
        if number == 100: os.kill(os.getpid(), signal.SIGINT)
        yield columns
waves = tickscope.Table(endless)
database = duckdb.connect(config={"threads": 4})
try: database.execute("SELECT sum(se) FROM waves")
except BaseException: print("stopped")"""
    assert python("-c", script, demos / "gpu") == "stopped\n"


def test_the_manual_s_programs_run(demos, tmp_path):
    (tmp_path / "capture").symlink_to(demos / "gpu")
    for host in ("a", "b"):
        put_capture(tmp_path / "runs" / host)
    programs = manual_s_programs(with_dataframes=True)
    of_arrow, of_dask = (python("-c", program, cwd=tmp_path) for program in programs)
    assert "s_waitcnt" in of_arrow and "VALU" in of_arrow
    assert "scale" in of_dask and "160" in of_dask
    assert pyarrow.parquet.read_table(tmp_path / "records.parquet").num_rows == 4
