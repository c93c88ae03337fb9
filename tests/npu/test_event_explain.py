"""Each verdict and finding is planted with a known cost, beside a healthy twin."""

from dataclasses import replace

import pytest

from support import tickscope

from .event_support import (
    BEGIN,
    CORE,
    END,
    INPUT,
    LOCK,
    MEMORY,
    OUTPUT,
    VECTOR,
    call,
    calls,
    prose,
    record,
    report,
    save,
)
from .writer.event_demo import write_event_demo
from .writer.events import Activity, Unit

CALLS = 11


def looped(between=lambda activity: activity, inside=()):
    """Eleven calls of 1,000 cycles. `inside` has the cycles and events that take the place of vector instructions."""
    activity = Activity().hold(5000, LOCK)
    for number in range(CALLS):
        if number > 0:
            between(activity)
        activity.hold(1, BEGIN)
        for cycles, *events in inside:
            activity.hold(cycles, *events)
        activity.hold(999 - sum(part[0] for part in inside), VECTOR).hold(1, END)
    return activity.hold(7000, LOCK)


def window(gap=0):
    return CALLS * 1000 + (CALLS - 1) * (gap + 1)


def explained(folder, activity, *units):
    """The only core, and the share of each finding."""
    result = report("explain", record(folder, activity, *units))
    (core,) = result["cores"]
    return core, {finding["finding"]: pytest.approx(finding["share"], abs=1e-5) for finding in result["findings"]}


def wait_for_input(activity, cycles=500):
    activity.add(INPUT, activity.now + cycles - 108, activity.now + cycles - 8).hold(cycles, LOCK)


def wait_for_output(activity, cycles=500):
    activity.add(OUTPUT, activity.now + cycles - 80, activity.now + cycles + 20).hold(cycles, LOCK)


def test_a_busy_core_is_bound_by_compute_however_long_it_waits_before_and_after(tmp_path):
    core, findings = explained(tmp_path, looped())
    assert (core["bound_by"], findings, core["window"]["cycles"]) == ("compute", {}, window())
    assert (core["cycles_before_first_call"], core["cycles_after_last_call"]) == (5000, 7002)
    assert core["calls"]["vector_use"] == 0.999 and "MEMORY_STALL" not in core["reason"]


@pytest.mark.parametrize(
    ("wait", "verdict", "waits", "reason"),
    [
        (wait_for_input, "input", "input", "end with a transfer on an input port"),
        (wait_for_output, "output", "output", "end with a transfer on an output port"),
        (lambda a: a.hold(400, LOCK, INPUT).hold(100, LOCK), "input", "unknown", "an input port runs during"),
        (lambda a: a.hold(400, LOCK, OUTPUT).hold(100, LOCK), "output", "unknown", "an output port runs during"),
        (lambda a: a.hold(400, LOCK, INPUT, OUTPUT).hold(100, LOCK), "input or output", "unknown", "do not tell"),
        (lambda a: a.hold(500, LOCK), "input or output", "unknown", "do not tell"),
    ],
)
def test_the_ports_tell_what_a_core_waits_for(wait, verdict, waits, reason, tmp_path):
    core, findings = explained(tmp_path, looped(wait))
    assert (core["bound_by"], findings) == (verdict, {"lock_waits": 5000 / window(500)}) and reason in core["reason"]
    assert core["lock_waits"] == {"count": 10, "input": 0, "output": 0, "unknown": 0} | {waits: 5000}


@pytest.mark.parametrize(
    ("cycles", "verdict", "is_found"), [(200, "input", True), (190, "compute", True), (50, "compute", False)]
)
def test_short_waits_do_not_bound_a_core(cycles, verdict, is_found, tmp_path):
    def wait(activity):
        activity.hold(cycles - 8, LOCK, INPUT).hold(8, LOCK)

    core, findings = explained(tmp_path, looped(wait))
    assert (core["bound_by"], findings) == (verdict, {"lock_waits": 10 * cycles / window(cycles)} if is_found else {})


@pytest.mark.parametrize(
    ("event", "verdict"), [("DMA_S2MM_0_STREAM_STARVATION", "input"), ("DMA_MM2S_1_STREAM_BACKPRESSURE", "output")]
)
def test_the_memory_module_tells_it_where_no_port_does(event, verdict, tmp_path):
    core, _ = explained(tmp_path, looped(lambda a: a.hold(500, LOCK, event)), CORE, Unit("mem", events=[event]))
    assert core["bound_by"] == verdict


@pytest.mark.parametrize(
    ("cycles", "verdict", "is_found"), [(260, "memory conflicts", True), (240, "compute", True), (40, "compute", False)]
)
def test_memory_stalls(cycles, verdict, is_found, tmp_path):
    core, findings = explained(tmp_path, looped(inside=[(cycles, MEMORY)]))
    assert (core["bound_by"], findings) == (verdict, {"memory_stalls": CALLS * cycles / window()} if is_found else {})


@pytest.mark.parametrize(("port", "advice"), [([INPUT], "come with the transfers"), ([], "bank-aware allocation")])
def test_memory_stalls_name_their_bank_and_whether_transfers_cause_them(port, advice, tmp_path):
    banks = ["CONFLICT_DM_BANK_0", "CONFLICT_DM_BANK_3"]
    activity = looped(inside=[(100, MEMORY, banks[0], *port), (200, MEMORY, banks[1], *port)])
    (finding,) = report("explain", record(tmp_path, activity, CORE, Unit("mem", events=banks)))["findings"]
    assert "CONFLICT_DM_BANK_3: 2,200 cycles" in finding["detail"] and advice in finding["advice"]


@pytest.mark.parametrize(("event", "code"), [("STREAM_STALL", "stream_waits"), ("CASCADE_STALL", "cascade_waits")])
def test_waits_on_a_stream_or_the_cascade(event, code, tmp_path):
    unit = replace(CORE, events=[*CORE.events, event])
    core, findings = explained(tmp_path, looped(inside=[(300, event)]), unit)
    assert (core["bound_by"], findings) == ("input or output", {code: 3300 / window()})
    assert explained(tmp_path, looped(inside=[(30, event)]), unit)[1] == {}


@pytest.mark.parametrize(("idle", "title"), [(999, "does not use the vector unit"), (400, "often idle"), (250, None)])
def test_low_vector_use(idle, title, tmp_path):
    _, findings = explained(tmp_path, looped(inside=[(idle,)]))
    assert findings == ({"low_vector_use": CALLS * (idle + 1) / window()} if title else {})
    assert (title or "There are none") in prose(tickscope("explain", tmp_path))


def test_code_between_the_calls(tmp_path):
    core, findings = explained(tmp_path, looped(lambda activity: activity.hold(299)))
    assert (core["bound_by"], findings) == ("compute", {"between_calls": 3000 / window(299)})
    assert explained(tmp_path, looped(lambda activity: activity.hold(29)))[1] == {}


def test_one_pause_is_not_taken_for_regular_waiting(tmp_path):
    lengths = iter([0, 0, 0, 6000, *[0] * 6])
    core, findings = explained(tmp_path, looped(lambda activity: activity.hold(next(lengths), LOCK)))
    assert (core["bound_by"], findings) == ("compute", {"pause": 6000 / (window() + 6000)})
    assert "From cycle 9,005 it waits for a lock for 6,000 cycles (6.000 us)" in prose(
        tickscope("explain", tmp_path, "--clock-mhz", 1000)
    )


def test_what_no_slot_watches_is_not_known(tmp_path):
    unit = Unit(events=[BEGIN, END])
    core, findings = explained(tmp_path, looped(wait_for_input), unit)
    assert (core["bound_by"], findings, core["calls"]["vector_use"]) == ("unknown", {}, None)
    assert set(core["window"]["stalls"].values()) == {None} and "LOCK_STALL" in core["reason"]
    core, _ = explained(tmp_path, looped(), unit)
    assert core["bound_by"] == "compute" and "No slot watches MEMORY_STALL" in core["reason"]


def test_a_core_without_marks_is_judged_between_its_first_and_last_wait(tmp_path):
    core, findings = explained(tmp_path, looped(wait_for_input), replace(CORE, events=CORE.events[2:]))
    assert (core["bound_by"], core["calls"]["count"], core["window"]["cycles"]) == ("input", 0, window(500) + 1)
    assert findings == {"lock_waits": 5000 / (window(500) + 1)}
    assert "trace INSTR_EVENT_0 and INSTR_EVENT_1" in prose(tickscope("explain", tmp_path))


@pytest.mark.parametrize(
    ("events", "verdict", "reason"), [([LOCK], "input or output", "never gets to work"), ([], "unknown", "no events")]
)
def test_a_core_that_never_works(events, verdict, reason, tmp_path):
    core, findings = explained(tmp_path, Activity().hold(9000, *events))
    assert (core["bound_by"], findings) == (verdict, {}) and reason in core["reason"]


def test_calls_of_like_length_form_groups(tmp_path):
    activity = calls(800, 760, 790, 775)
    call(call(activity, 134), 135)
    core, _ = explained(tmp_path, activity)
    assert [(g["count"], g["min"], g["median"], g["max"], g["vector_cycles"]) for g in core["groups"]] == [
        (2, 134, 134, 135, 0),
        (4, 760, 782, 800, 3121),
    ]
    assert "group 2 4 760 782 800" in prose(tickscope("explain", tmp_path))


def test_cores_that_wait_for_different_things_get_a_finding_each(tmp_path):
    waits = [wait_for_input, lambda activity: wait_for_input(activity, 900), wait_for_output]
    units = [replace(CORE, column=column) for column in range(3)]
    trace = save(tmp_path, [(unit, looped(wait).frames(unit)) for unit, wait in zip(units, waits, strict=True)])
    assert [
        (f["title"], f["column"], f["core_count"], f["severity"]) for f in report("explain", trace)["findings"]
    ] == [
        ("The core waits for input", 1, 2, "high"),
        ("The core waits for its output to drain", 2, 1, "high"),
    ]


def test_the_demo_is_synthetic_and_has_a_column_for_each_verdict(tmp_path):
    result = report("explain", write_event_demo(tmp_path))
    assert result["synthetic"] and result["problems"] == []
    assert [core["bound_by"] for core in result["cores"]] == [
        verdict for verdict in ("compute", "input", "output", "memory conflicts") for _ in range(4)
    ]
