"""--process, --agent and --engine, on synthetic captures."""

import pytest

from gpu.capture import hits, put_capture, put_decoded, put_stream, totals, wave_json
from support import dispatches, stats, tickscope


@pytest.fixture
def run(tmp_path):
    """Two hosts. Process 12 is the start of 123, which has two agents, and both hosts have a process 45."""
    ranks = [("host1", "12", 7), ("host1", "123", 7), ("host1", "123", 8), ("host1", "45", 9), ("host10", "45", 10)]
    for host, process, agent in ranks:
        for dispatch in (1, 2):
            put_capture(tmp_path / host, prefix=process, agent=agent, dispatch=dispatch)
    return tmp_path


def picked(run, *flags):
    return sorted({(each["process"], each["agent"]) for each in dispatches(run, *flags)})


def test_what_info_says_of_a_dispatch_picks_just_that_one(run):
    put_decoded(run, agent=11)
    every = dispatches(run)
    assert len(every) == 11
    for each in every:
        flags = ("--process", each["process"], "--agent", each["agent"], "--dispatch", each["dispatch"])
        assert dispatches(run, *flags) == [each]


@pytest.mark.parametrize(
    ("flags", "ranks"),
    [
        ("--process 12", [("12", 7)]),
        ("--process 1", [("12", 7), ("123", 7), ("123", 8)]),
        ("--process 45", [("45", 9), ("45", 10)]),
        ("--process host1/45", [("45", 9)]),
        ("--process host10/", [("45", 10)]),
        ("--process host1", [("12", 7), ("123", 7), ("123", 8), ("45", 9)]),
        ("--process 12 --process host10", [("12", 7), ("45", 10)]),
        ("--agent 7", [("12", 7), ("123", 7)]),
        ("--agent 8 --agent 10", [("123", 8), ("45", 10)]),
        ("--agent 7 --process 123", [("123", 7)]),
    ],
)
def test_ranks_are_picked(run, flags, ranks):
    assert picked(run, *flags.split()) == ranks


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--process", "9"], 'no process "9". The processes are: host1/12, host1/45, host1/123, host10/45'),
        (["--process", ""], 'no process "". The processes are'),
        (["--agent", "7", "--agent", "99"], "no agent 99. The agents are: 7, 8, 9, 10"),
        (["--process", "12", "--agent", "8"], "no agent 8 in what the other options pick. The agents are: 7\n"),
        (["--engine", "3"], "no engine 3. The engines are: 0\n"),
    ],
)
def test_a_pick_that_matches_nothing_says_what_there_is(run, flags, message):
    assert message in tickscope("info", run, *flags, status=1).err


def test_an_engine_is_picked_and_dispatches_without_it_go(tmp_path):
    put_capture(tmp_path)
    size = put_stream(tmp_path, engine=1).stat().st_size
    put_stream(tmp_path, engine=2)
    put_stream(tmp_path, dispatch=2)
    (dispatch,) = dispatches(tmp_path, "--engine", 1)
    assert (dispatch["dispatch"], dispatch["engines"], dispatch["bytes"]) == (1, 1, size)
    assert hits(stats(tmp_path, "--engine", 1, "--engine", 2)) == totals(2)
    assert {row["se"] for row in tickscope("dump", tmp_path, "waves", "--engine", 2).rows} == {"2"}


def test_the_other_engines_of_a_decoded_folder_do_not_count_as_missing(tmp_path):
    folder = put_decoded(tmp_path, {"se1_sm0_sl0_wv0.json": wave_json()})
    code = folder / "code.json"
    code.write_text(code.read_text().replace(", 1, 20, 16, 20]", ", 2, 40, 32, 40]"))
    assert hits(stats(tmp_path, "--strict")) == totals(2)
    assert hits(stats(tmp_path, "--engine", 1, "--strict")) == totals(1)
