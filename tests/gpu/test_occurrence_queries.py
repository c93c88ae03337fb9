"""The executions of one instruction that the viewer lists, sorts and steps through, against those of `dump`."""

import os
import struct
from collections import Counter
from itertools import pairwise

import pytest

from gpu.capture import put
from gpu.writer import parse_script, write_demo, write_script
from support import CORPUS, needs_code_objects, tickscope
from viewer_client import viewer

SORTS = ["number", "wave", "start", "sincePrevious", "stall", "running", "duration", "category"]

SPIN = """chip gfx950
[kernel]
loop: s_cbranch_scc1 loop
      s_endpgm
[trace]
signature; load 1; dispatch kernel
@100 wave_start
repeat {rounds}
+4 issue; inst 12; +40 issue; inst 12; +8 issue; inst 12; +20 issue; inst 12
end
+4 issue; inst 13; +4 issue; inst 15; +4 wave_end
"""


def write_spin(folder, executions):
    """A loop of one instruction that runs a little more often than that. Its stream repeats a piece of a short one."""
    streams = []
    for rounds in (16, 32):
        write_script(parse_script(SPIN.format(rounds=rounds)), folder)
        (path,) = folder.glob("*.att")
        streams.append(path.read_bytes())
    short, long = streams
    cut = len(os.path.commonprefix([short, long]))
    piece = long[cut : cut + len(long) - len(short)]
    path.write_bytes(short[:cut] + piece * (executions // 64) + short[cut:])


@pytest.fixture(scope="module", params=["gfx950", "gfx1201"])
def demo(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, chip=request.param, iterations=6)
    return folder


def code_rows(client):
    """The address and the text of each label."""
    return {
        function["firstLabel"] + index: (int(row[0], 16), row[1])
        for function in client.ask("code")["functions"]
        for index, row in enumerate(function["rows"])
    }


def hits_and_latency(client, label, **scope):
    client.ask("totals", **scope)
    return struct.unpack_from("<2d", client.binary, 40 * label)


def costliest_in_a_loop(client):
    labels = code_rows(client)
    client.ask("totals")
    return max(labels, key=lambda label: struct.unpack_from("<2d", client.binary, 40 * label))


def listed(client, **request):
    rows = []
    while more := client.ask("occurrences", **request, offset=len(rows), count=97)["rows"]:
        rows += more
    return rows


def position(row):
    return {"atStart": row["start"], "atTrack": row["track"], "atLevel": row["level"], "atIndex": row["index"]}


def sort_keys(client):
    lanes = [lane["id"] for lane in client.tracks("lane")]
    styles = client.ask("status")["styles"]
    return {
        "wave": lambda row: (lanes.index(row["track"]), row["wave"]),
        "sincePrevious": lambda row: row.get("sincePrevious", -1),
        "running": lambda row: row["duration"] - row["stall"],
        "category": lambda row: styles[row["style"]]["name"],
    }


def check_every_sort(client, **request):
    by_time, keys = listed(client, **request), sort_keys(client)
    for sort in SORTS:
        expected = sorted(by_time, key=keys.get(sort, lambda row, sort=sort: row[sort]))
        for descending in (False, True):
            order = request | {"sort": sort, "descending": descending}
            rows = listed(client, **order)
            assert rows == (expected[::-1] if descending else expected), order
            for index in {0, len(rows) // 3, len(rows) - 1}:
                assert client.ask("occurrenceRow", **order, **position(rows[index])) == {"row": index}


def scopes_of(client, label):
    everything = listed(client, label=label)
    early, late = everything[len(everything) // 4], everything[len(everything) // 2]
    span = {"from": early["start"], "to": late["start"]}
    lane = {"track": everything[-1]["track"]}
    return everything, [{}, span, lane, lane | {"wave": everything[-1]["wave"]}, span | {"track": early["track"]}]


def is_within(row, scope):
    same_wave = all(row[name] == scope[name] for name in ("track", "wave") if name in scope)
    return same_wave and scope.get("from", row["start"]) <= row["start"] < scope.get("to", row["start"] + 1)


def test_the_list_has_the_records_of_dump_and_the_hits_of_each_scope(demo):
    records = tickscope("dump", demo, "records").rows
    with viewer(demo) as client:
        label = costliest_in_a_loop(client)
        address, _ = code_rows(client)[label]
        everything, scopes = scopes_of(client, label)
        assert Counter((row["duration"], row["stall"]) for row in everything) == Counter(
            (int(row["duration"]), int(row["stall"])) for row in records if row["vaddr"] == str(address)
        )
        for scope in scopes:
            rows = listed(client, label=label, **scope)
            assert [position(row) for row in rows] == [position(row) for row in everything if is_within(row, scope)]
            assert hits_and_latency(client, label, **scope) == (len(rows), sum(row["duration"] for row in rows))
            assert [row["sincePrevious"] for row in rows[1:]] == [
                row["start"] - before["start"] for before, row in pairwise(rows)
            ]


def test_each_column_sorts_in_each_scope(demo):
    with viewer(demo) as client:
        label = costliest_in_a_loop(client)
        for scope in scopes_of(client, label)[1]:
            check_every_sort(client, label=label, **scope)


@needs_code_objects
def test_each_column_sorts_on_a_real_gemm():
    with viewer(CORPUS / "att/gfx950-mxfp4-gemm") as client:
        check_every_sort(client, label=costliest_in_a_loop(client))


def test_steps_go_through_a_scope_and_never_leave_it(demo):
    with viewer(demo) as client:
        label = costliest_in_a_loop(client)
        everything, scopes = scopes_of(client, label)
        for scope in scopes[1:]:
            inside = [position(row) for row in everything if is_within(row, scope)]
            for backwards in (False, True):
                visited, at = [], {}
                while place := client.ask("nextOccurrence", label=label, backwards=backwards, **scope, **at).get(
                    "place"
                ):
                    visited.append(at := position(place))
                assert visited == (inside[::-1] if backwards else inside)
            outside = next(row for row in everything if not is_within(row, scope))
            assert client.ask("occurrenceRow", label=label, **scope, **position(outside)) == {}


def test_a_long_sort_goes_on_in_slices_that_other_requests_do_not_undo(tmp_path):
    write_spin(tmp_path, 70_000)
    with viewer(tmp_path) as client:
        label = costliest_in_a_loop(client)
        first = client.ask("occurrences", label=label, count=1)["rows"][0]
        request = {"label": label, "sort": "sincePrevious", "descending": True, "count": 50}
        shares = []
        while "progress" in (reply := client.ask_once("occurrences", **request)):
            shares.append(reply["progress"]["share"])
            client.ask("slice", track=first["track"], index=first["index"])
            client.ask_once("occurrences", label=label, sort="stall", tab=1)
            assert reply["rows"] == [] and len(shares) < 100
        assert 0 < shares[0] < 1 and shares == sorted(shares)
        by_time = [
            row
            for offset in range(0, reply["count"], 500)
            for row in client.ask("occurrences", label=label, offset=offset, count=500)["rows"]
        ]
        assert reply["rows"] == sorted(by_time, key=sort_keys(client)["sincePrevious"])[:-51:-1]


def test_too_many_to_sort_are_refused_but_still_listed_by_time(tmp_path):
    write_spin(tmp_path, 2**24)
    with viewer(tmp_path) as client:
        label = costliest_in_a_loop(client)
        refused = client.ask("occurrences", label=label, sort="stall", count=5)
        assert refused["count"] > refused["sortLimit"] == 2**24
        assert refused["rows"] == [] and "progress" not in refused
        (last,) = client.ask("occurrences", label=label, sort="start", descending=True, count=1)["rows"]
        assert last["number"] == refused["count"] - 1
        assert len(client.ask("occurrences", label=label, sort="stall", count=5, to=1000)["rows"]) == 5


def test_what_does_not_exist_is_refused(demo):
    with viewer(demo) as client:
        label, lane = costliest_in_a_loop(client), client.tracks("lane")[0]["id"]
        for query in ("occurrences", "occurrenceRow", "nextOccurrence"):
            for wrong in ({"label": 10**9}, {"wave": 0}, {"track": lane, "wave": 10**6}):
                assert "does not exist" in client.ask(query, **{"label": label} | wrong)["error"]
            for value in (None, "x", -1, 1e300, -1e300):
                members = dict.fromkeys(["from", "to", "atStart", "atTrack", "atIndex", "offset", "count"], value)
                assert "error" not in client.ask(query, label=label, sort="stall", **members)
        assert "does not exist" in client.ask("occurrences", label=label, sort="colour")["error"]


def silent_mnemonics(client):
    rows = code_rows(client)
    return {rows[label][1].split()[0] for label in client.ask("code")["silent"]}


def test_the_listing_names_what_may_leave_no_record(tmp_path):
    silent = ["s_delay_alu", "s_wait_alu", "s_set_vgpr_msb", "s_barrier_wait", "s_endpgm", "export"]
    rows = [f"1,{4 * at},{name} 0,0,0,0,0\n" for at, name in enumerate([*silent, "s_clause", "s_nop", "v_nop"])]
    file = put(tmp_path / "stats.csv", "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle\n" + "".join(rows))
    with viewer(file) as client:
        assert silent_mnemonics(client) == set(silent)


@needs_code_objects
@pytest.mark.parametrize("name", ["gfx1100-gemm", "gfx1151-gemm", "gfx1200-gemm", "gfx950-mxfp4-gemm"])
def test_on_real_captures_only_those_are_passed_over(name):
    with viewer(CORPUS / "att" / name) as client:
        rows, silent = code_rows(client), set(client.ask("code")["silent"])
        client.ask("totals")
        recorded = {label for label in rows if struct.unpack_from("<d", client.binary, 40 * label)[0]}
    goes_on = {label for label in recorded if not rows[label][1].startswith(("s_branch", "s_cbranch", "s_endpgm"))}
    passed_over = {label + 1 for label in goes_on} - recorded
    assert passed_over <= silent
    assert bool(passed_over) == (name != "gfx950-mxfp4-gemm")
