"""From an operand to its writers and readers, on synthetic captures. test_registers_corpus.py has real ones."""

import contextlib

import pytest

from gpu.register_support import WITHOUT_ANALYSIS, functions_of
from gpu.timed import Wave, put_timed, times
from gpu.writer import parse_script, write_script
from viewer_client import viewer

TRIPS = 3000
FAR = f"""v_mov_b32 v4, 1
v_mov_b32 v5, 2
v_mov_b32 v6, 3
v_mov_b32 v7, 4
{times(250, "s_nop 0")}
loop:
v_add_f32 v6, v6, v7
s_cmp_lt_u32 s0, 9
s_cbranch_scc1 loop ! taken=n + 1 < {TRIPS} - wave
s_cbranch_vccz end
v_not_b32 v8, v4
v_mov_b32 v4, 5
end:
global_store_dwordx4 v0, v[4:7], s[0:1]
v_mov_b32 v5, 6
s_endpgm"""


@contextlib.contextmanager
def opened(folder, *flags):
    with viewer(folder, *(flags or WITHOUT_ANALYSIS)) as client:
        yield functions_of(client)[0]


@pytest.fixture(scope="module")
def far_capture(tmp_path_factory):
    return put_timed(tmp_path_factory.mktemp("far"), FAR, [Wave(), Wave(slot=1, begin=200)])


@pytest.fixture(scope="module")
def far(far_capture):
    with opened(far_capture) as function:
        yield function


def brief(function, side, writes):
    """(row, registers, index of the nearest execution, executions)."""
    return [
        (x["label"] - function.first, x["registers"], x.get("place", {}).get("index"), x.get("count"))
        for x in side["links"]
        if x["writes"] == writes
    ]


def near(function, lane, index, level=0):
    return {"nearTrack": function.client.tracks("lane")[lane]["id"], "nearLevel": level, "nearIndex": index}


def test_each_register_of_a_range_has_its_own_writer_however_far(far):
    store, add, last_add = far.row("global_store"), far.row("v_add"), 254 + 3 * (TRIPS - 1)
    uses = far.uses(store, 1, **near(far, 0, 0))
    assert uses["origin"]["index"] == last_add + 4
    expected = [(add, "v6", last_add, 1), (3, "v7", 3, 1), (1, "v5", 1, 1), (0, "v4", 0, 1)]
    assert brief(far, uses["before"], True) == expected
    assert brief(far, uses["before"], False) == [(add, "v7", last_add, TRIPS)]
    assert brief(far, uses["after"], True) == [(store + 1, "v5", last_add + 5, 1)]
    assert (uses["before"]["ends"], uses["after"]["ends"]) == ({}, {"wave": "v4, v[6:7]"})


def test_a_write_leads_to_all_its_reads_in_the_chosen_wave(far):
    store, add = far.row("global_store"), far.row("v_add")
    second = far.client.tracks("lane")[1]["id"]
    for members in (near(far, 1, 500), near(far, 1, 0, level=2), {"track": second, "wave": 0}, {"from": 200}):
        uses = far.uses(3, 0, **members)
        assert uses["origin"]["track"] == second and "before" not in uses
        assert brief(far, uses["after"], False) == [(add, "v7", 254, TRIPS - 1), (store, "v7", 255 + 3 * (TRIPS - 1), 1)]


def test_a_value_comes_round_the_back_edge(far):
    add = far.row("v_add")
    assert brief(far, far.uses(add, 1, **near(far, 0, 254))["before"], True) == [(2, "v6", 2, 1)]
    uses = far.uses(add, 1, **near(far, 0, 258))
    assert brief(far, uses["before"], True) == [(add, "v6", 254, 1)]
    assert brief(far, uses["after"], True) == [(add, "v6", 257, 1)] and not brief(far, uses["after"], False)


def test_an_implicit_operand_is_followed(far):
    branch = far.row("s_cbranch_scc1")
    (scc,) = far.explain(branch)["implicit"]
    assert brief(far, far.uses(branch, scc["operand"])["before"], True) == [(branch - 1, "scc", 255, 1)]
    assert far.uses(far.row("s_cbranch_vccz"), 0)["before"]["ends"] == {"wave": "vcc"}


def test_a_row_without_an_execution_is_answered_by_the_graph(far):
    skipped = far.row("v_not")
    uses = far.uses(skipped, 1, **near(far, 0, 0))
    assert "origin" not in uses and not any(x["certain"] for x in uses["before"]["links"])
    assert brief(far, uses["before"], True) == [(0, "v4", None, None)]
    assert brief(far, uses["after"], True) == [(skipped + 1, "v4", None, None)]
    outside_scope = far.uses(far.row("global_store"), 1, **{"from": 0, "to": 300})
    assert {row for row, registers, *_ in brief(far, outside_scope["before"], True) if registers == "v4"} == {0, skipped + 1}


def test_a_wave_that_is_cut_short_leaves_the_value_not_known(far_capture):
    with opened(far_capture, "--max-events", 100) as function:
        after = function.uses(0, 0)["after"]
    assert (after["links"], after["ends"]) == ([], {"trace": "v4"})


def test_nonsense_places_are_passed_over(far):
    for value in (None, "x", -1, 1, 2, 3, 300, 1e300):
        for key in ("nearTrack", "nearLevel", "nearIndex", "track", "wave", "from", "to"):
            assert far.uses(3, 0, **(near(far, 0, 0) | {key: value}))["registers"] == "v7"


def test_the_search_goes_on_past_a_write_under_a_mask(tmp_path):
    source = """v_mov_b32 v5, 0
        s_and_saveexec_b64 s[2:3], vcc
        v_mov_b32 v5, 1
        v_not_b32 v6, v5
        s_or_b64 exec, exec, s[2:3]
        ds_write_b32 v0, v5
        s_endpgm"""
    with opened(put_timed(tmp_path, source)) as function:

        def links(side):
            return [(x["label"] - function.first, x["writes"], x["partial"], x["certain"]) for x in side["links"]]

        after_join = [(3, False, False, True), (2, True, True, True), (0, True, False, False)]
        assert links(function.uses(5, 1)["before"]) == after_join
        assert links(function.uses(3, 1)["before"]) == [(2, True, False, True)]
        assert links(function.uses(0, 0)["after"]) == [(2, True, True, True), (3, False, False, False), (5, False, False, False)]


def test_a_call_is_followed_and_an_index_is_doubted(tmp_path):
    source = """v_mov_b32 v5, 0
        s_swappc_b64 s[30:31], s[4:5] ! call="callee"
        s_set_gpr_idx_off
        v_not_b32 v7, v6
        s_endpgm
        function callee
        v_not_b32 v6, v5
        s_setpc_b64 s[30:31]"""
    with opened(put_timed(tmp_path, source)) as function:
        callee = functions_of(function.client)[1]
        (reader,) = function.uses(0, 0)["after"]["links"]
        assert (reader["label"], reader["certain"]) == (callee.first, True)
        before = function.uses(3, 1)["before"]
        assert [(x["label"], x["certain"]) for x in before["links"]] == [(callee.first, False)]
        assert before["doubts"] == ["an access to vector registers by index"]


def scripted(folder, kernel, trace):
    write_script(parse_script(f"chip gfx1100\n[kernel]\n{kernel}\n[trace]\nsignature; load 1; {trace}"), folder)
    return opened(folder)


def test_an_instruction_without_a_record_still_reads(tmp_path):
    kernel = "v_mov_b32 v1, 0\ns_delay_alu instid0(VALU_DEP_1)\nexp mrt0 v1, off, off, off\nv_mov_b32 v1, 1\ns_endpgm"
    with scripted(tmp_path, kernel, "dispatch kernel; @100 wave_start; @110 valu; @120 valu; @130 wave_end") as function:
        after = function.uses(0, 0)["after"]
        assert (brief(function, after, False), brief(function, after, True)) == ([(2, "v1", None, None)], [(3, "v1", 1, 1)])
        assert function.uses(3, 0)["after"]["ends"] == {"wave": "v1"}


def test_a_wave_whose_start_or_code_is_missing_leaves_the_value_not_known(tmp_path):
    kernel = "v_mov_b32 v1, 0\nlate: v_not_b32 v2, v1\ns_setpc_b64 s[4:5]\ns_endpgm"
    trace = "dispatch late; @100 wave_start; @110 valu; @120 inst setpc; new_pc 4096; @130 valu; @140 wave_end"
    with scripted(tmp_path, kernel, trace) as function:
        uses = function.uses(1, 1)
        assert (uses["before"]["ends"], uses["after"]["ends"]) == ({"trace": "v1"}, {"code": "v1"})
