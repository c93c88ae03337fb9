"""tickscope.dask on two worker processes, against our own totals. scripts/test-dataframes runs this file.

Captures that are not from the corpus are synthetic. Each of their dispatches has 2 records, with 80 cycles of stall.
"""

import os
import pickle
import shutil
import warnings
from contextlib import contextmanager

import dask.dataframe
import distributed
import pandas
import psutil
import pytest

import tickscope
from gpu.capture import code, put, put_capture, put_decoded, put_object, put_stream, stats_csv
from support import CORPUS, needs_corpus
from tickscope.dask import CaptureWarning, read_stats, read_table

pytestmark = pytest.mark.filterwarnings("ignore::tickscope.TraceWarning")
LABELS = ["capture", "process", "agent", "dispatch", "kernel", "synthetic"]


@pytest.fixture(scope="module", autouse=True)
def client(tmp_path_factory):
    # Even without a dashboard, each process has an HTTP server, which by default listens on every interface.
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    loopback |= {"scheduler_kwargs": {"dashboard": False}}
    folder = str(tmp_path_factory.mktemp("workers"))
    workers = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "local_directory": folder}
    with (
        dask.config.set(temporary_directory=folder),
        distributed.LocalCluster(**workers, **loopback) as cluster,
        distributed.Client(cluster) as client,
    ):
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        yield client


@pytest.fixture
def run(tmp_path):
    """Two hosts whose processes have the same name, each with two agents and two dispatches."""
    for host, kernel in (("host0", "scale"), ("host1", "shift")):
        for agent in (7, 8):
            for dispatch in (1, 2):
                put_capture(tmp_path / "run" / host, code(name=kernel), agent=agent, dispatch=dispatch)
    return tmp_path / "run"


@contextmanager
def problems():
    """Gives a list, which in the end has (code, name of the capture, dispatch) of each CaptureWarning."""
    found = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield found
    for message in (each.message for each in caught if each.category is CaptureWarning):
        found.append((message.code, os.path.basename(message.capture), message.dispatch))


def stall_by_dispatch(frame):
    return frame.groupby(LABELS[:5], observed=True).stall.sum(split_out=1).compute().to_dict()


def own_stall(path, member=lambda dispatch: dispatch["total"]["stall"]):
    return {
        (each["path"], each["process"], each["agent"], each["dispatch"], each["kernel"] or ""): member(each)
        for each in tickscope.open(path).report()["dispatches"]
        if member(each)
    }


def test_a_task_for_each_dispatch_on_both_workers(run, client):
    records = read_table(run)
    assert records.npartitions == 8 and list(records.columns)[:7] == [*LABELS, "se"]
    wanted = own_stall(run)
    assert len(wanted) == 8 and stall_by_dispatch(records) == stall_by_dispatch(read_stats(run / "host*")) == wanted
    workers = set(records.map_partitions(lambda part: pandas.Series([os.getpid()]), meta=(None, int)).compute())
    assert len(workers) == 2 and os.getpid() not in workers
    whole = records.compute()
    assert whole.synthetic.all() and len(records) == 16 and list(whole.category[:2]) == ["VALU", "IMMED"]
    assert list(map(str, whole.dtypes)) == list(map(str, records.dtypes))


@pytest.mark.parametrize("table", ["waves", "occupancy", "waits", "realtime"])
def test_other_tables_are_those_of_columns(table, demos):
    wanted = pandas.DataFrame(tickscope.open(demos / "gpu").columns(table))
    assert read_table(demos / "gpu", table).compute()[list(wanted)].to_dict("list") == wanted.to_dict("list")


@pytest.mark.parametrize("by", ["instruction", "line", "function", "loop"])
def test_statistics_are_those_of_stats(by, demos):
    rows = tickscope.open(demos / "gpu").stats(by)
    names = [name for name, value in rows[0].items() if not isinstance(value, list)]
    got = read_stats(demos / "gpu", by).compute()[names].to_dict("records")
    assert got == [{name: row[name] for name in names} for row in rows]


def test_parquet_round_trip(run, tmp_path):
    put_stream(run / "host2", b"")
    put_stream(run / "host0", b"", dispatch=0)  # so the first partition is empty
    for name, frame in (("records", read_table(run)), ("stats", read_stats(run))):
        frame.to_parquet(tmp_path / name, write_index=False)
        back = dask.dataframe.read_parquet(tmp_path / name)
        assert stall_by_dispatch(back) == own_stall(run)
        assert back.compute().to_dict("records") == frame.compute().to_dict("records")


def test_records_join_their_instructions(run):
    warnings.filterwarnings("error", "Merging dataframes with merge column data type mismatches")
    keys = ["capture", "process", "agent", "dispatch", "code_object", "vaddr"]
    joined = read_table(run).merge(read_stats(run)[[*keys, "instruction"]].repartition(npartitions=1), on=keys)
    wanted = {"s_waitcnt vmcnt(0)": 8 * 64, "v_add_f32_e32 v0, v0, v1": 8 * 16}
    assert joined.groupby("instruction").stall.sum(split_out=1).compute().to_dict() == wanted


@pytest.mark.parametrize("scheduler", ["distributed", "threads"])
def test_damage_reaches_the_caller_and_the_rest_goes_on(scheduler, run):
    put(run / "notes/notes.txt", "hello")
    put_stream(run / "host0", b"", dispatch=3)
    put_capture(run / "removed")
    put_capture(run / "shrunk", engine=0)
    lost_engine = put_stream(run / "shrunk", engine=1)
    with problems() as planning:
        records = read_table([run / "*", run / "gone", run / "none*"])
    assert planning == [("SKIPPED", name, None) for name in ("notes", "gone", "none*")]
    shutil.rmtree(run / "removed")
    lost_engine.unlink()
    with problems() as reading:
        assert records.stall.sum().compute(scheduler=scheduler) == 9 * 80
    assert {("SKIPPED", "host0", 3), ("SKIPPED", "removed", 1), ("DATA_LOST", "shrunk", 1)} <= set(reading)
    assert {problem[1:] for problem in reading} == {("host0", 3), ("removed", 1), ("shrunk", 1)}


def test_strict_raises(run):
    with pytest.raises(CaptureWarning, match="gone"):
        read_table([run, run / "gone"], strict=True)
    put_stream(run / "host1", b"", dispatch=3)
    with pytest.raises(CaptureWarning, match="host1, dispatch 3"):
        read_table(run, strict=True).compute()


def test_mistakes_of_the_caller_are_raised_at_once(run):
    for use, message in (
        (lambda: read_table(run, "events"), "Its tables are: records"),
        (lambda: read_stats(run, "thread"), "'instruction', 'line'"),
        (lambda: read_stats(run, "kernel"), "group the rows"),
        (lambda: read_table(run, on_warning=print), "CaptureWarning"),
        (lambda: read_table(run, chip="z80"), "not a known chip"),
        (lambda: read_table(run / "gone"), "nothing to read: .*gone"),
        (lambda: read_table(run, dispatch=9), "no dispatch is picked"),
    ):
        with pytest.raises(tickscope.Error, match=message):
            use()


def test_picks_need_not_be_in_every_capture(run):
    put_capture(run / "host2", prefix="synthetic2", dispatch=3)
    with problems() as found:
        assert read_table(run / "*", dispatch=[2, 3], agent=7).npartitions == 3
        assert read_table(run / "*", process="synthetic2").npartitions == 1
        assert set(read_table(run / "*", kernel="sh.ft").compute().capture) == {str(run / "host1")}
    assert found == []


def test_no_row_counts_twice_and_relative_paths_reach_the_workers(run, monkeypatch):
    (run.parent / "link").symlink_to(run)
    put_capture(run.parent / os.fsdecode(b"caf\xe9 [1]"))
    monkeypatch.chdir(run.parent)
    records = read_table(["run", "./run/**/*.att", "link/host0", b"caf\xe9 [1]"]).compute()
    assert records.stall.sum() == 9 * 80 and records.capture.iloc[-1] == f"{run.parent}/caf\\xe9 [1]"


def test_code_that_hosts_share_is_found(tmp_path):
    put_object(tmp_path)
    for host in ("a", "b"):
        put_stream(tmp_path / host)
    wanted = own_stall(tmp_path)
    assert len(wanted) == 2 and stall_by_dispatch(read_stats(tmp_path)) == wanted


@pytest.mark.parametrize("place", [".", "host", "host/raw", "host/raw/decoded", "elsewhere"])
@pytest.mark.parametrize("form", ["csv", "folder"])
def test_a_listing_is_found_wherever_the_whole_capture_finds_it(place, form, tmp_path):
    put_stream(tmp_path / "host/raw")
    if form == "csv":
        put(tmp_path / place / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv())
    else:
        put_decoded(tmp_path / place, dispatch=1)
    wanted = tickscope.open(tmp_path).stats()
    assert wanted and list(read_stats(tmp_path).stall.compute()) == [row["stall"] for row in wanted]


def test_nested_folders_other_forms_and_other_names(tmp_path):
    put_capture(tmp_path)
    put_capture(tmp_path / "again")
    put_decoded(tmp_path, dispatch=1)  # the first one's twin
    put_decoded(tmp_path / "decoded", agent=9, dispatch=5)
    put(tmp_path / "totals/stats_ui_output_agent_9_dispatch_6.csv", stats_csv())
    for tag in ("a", "b"):
        put_stream(tmp_path / "old").rename(tmp_path / f"old/x_shader_engine_0_{tag}.att")
    put_object(tmp_path / "old")
    assert read_stats(tmp_path).stall.sum().compute() == sum(row["stall"] for row in tickscope.open(tmp_path).stats())
    assert read_table(tmp_path).stall.sum().compute() == tickscope.open(tmp_path).columns()["stall"].sum() == 5 * 80
    with problems() as found:
        assert len(read_table(tmp_path, "waves").compute()) == 5
    assert ("NO_RECORDS", "stats_ui_output_agent_9_dispatch_6.csv", 6) in found


def test_a_task_carries_and_opens_only_its_own_dispatch(tmp_path):
    def last_task(dispatches):
        for dispatch in range(1, dispatches + 1):
            put_capture(tmp_path, dispatch=dispatch)
        graph = read_table(tmp_path).optimize(fuse=False).dask
        (task,) = (task for key, task in graph.items() if "tickscope" in key[0] and key[1] == dispatches - 1)
        return pickle.dumps(task)

    of_few, of_many = last_task(10), last_task(99)
    assert len(of_few) == len(of_many) < 4000 and b"shader_engine_0_99.att" in of_many


def test_other_families_have_a_task_for_each_trace(demos, tmp_path):
    copy = shutil.copytree(demos / "aie", tmp_path / "copy")
    deltas = read_table([demos / "aie", copy, demos / "kdebug"])
    with problems() as found:
        rows = deltas.groupby("capture", observed=True).size().compute()
    count = len(tickscope.open(copy).columns()["run"])
    assert rows.to_dict() == {str(demos / "aie"): count, str(copy): count} and ("SKIPPED", "kdebug", None) in found
    calls = tickscope.open(demos / "kdebug").stats()
    assert read_stats(demos / "kdebug")["count"].sum().compute() == sum(call["count"] for call in calls)


@needs_corpus
def test_real_captures():
    cases = [
        CORPUS / "att/gfx950-torch",
        CORPUS / "att/gfx1200-lds-barrier",
        CORPUS / "rocprofv3/mi350-attention-4-waves",
    ]
    totals, placed = {}, {}
    for case in cases:
        totals |= own_stall(case)
        placed |= own_stall(case, lambda dispatch: sum(row["stall"] for row in dispatch["rows"]))
    for frame, wanted in ((read_table(cases), totals), (read_stats(cases), placed)):
        assert wanted and {key: stall for key, stall in stall_by_dispatch(frame).items() if stall} == wanted
