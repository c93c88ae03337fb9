"""`dump`, the exports, the viewer and `explain` name the same operations for a wait. The captures are synthetic."""

import random
from collections import Counter

import pytest

from export_support import sqlite
from gpu.timed import ADD, LOAD, Wave, explained, looped, put_timed
from support import tickscope
from viewer_client import viewer

STORE = "global_store_dword v[0:1], v2, off"
INSTRUCTIONS = {
    "gfx950": (
        [ADD, LOAD, STORE, "ds_read_b32 v3, v0", "s_load_dword s4, s[0:1], 0x0"],
        ["s_waitcnt vmcnt({})", "s_waitcnt lgkmcnt({})", "s_waitcnt vmcnt({}) lgkmcnt(1)"],
    ),
    "gfx1201": (
        [ADD, LOAD, STORE, "ds_load_b32 v3, v0", "s_load_b32 s4, s[0:1], 0x0"],
        ["s_wait_loadcnt {}", "s_wait_dscnt {}", "s_wait_kmcnt {}", "s_wait_storecnt {}", "s_wait_loadcnt_dscnt {}"],
    ),
}
# The last wave follows the first in its slot.
SLOTS_AND_BEGINS = [(0, 100), (1, 5000), (0, 20000)]


def waves():
    return [Wave(slot=slot, begin=begin) for slot, begin in SLOTS_AND_BEGINS]


def links_of_dump(rows):
    columns = ("wave_begin", "wait_index", "index", "count", "certain")
    return sorted((row["counter"], *(int(row[name]) for name in columns)) for row in rows)


def links_of_sqlite(folder, *flags):
    return sorted(
        sqlite(folder, *flags)(
            "SELECT counter, begin_time, w.position, o.position, count, certain FROM waits "
            "JOIN records w ON w.id = waits.wait JOIN records o ON o.id = operation JOIN waves ON waves.id = w.wave"
        )
    )


def links_of_viewer(folder):
    links = []
    with viewer(folder) as client:
        for lane in client.tracks("lane"):
            slices = list(client.slices(lane))
            for wave in client.slices(lane, 2):
                own = [each for each in slices if 0 <= each["start"] - wave["start"] < wave["duration"]]
                first = own[0]["index"]
                links += [
                    (x["counter"], wave["start"], wait["index"] - first, x["index"] - first, x["count"], x["certain"])
                    for wait in own
                    for x in wait.get("waitsFor", [])
                ]
    return sorted(links)


def test_a_wave_inherits_nothing_from_the_one_before_in_its_slot(tmp_path):
    folder = put_timed(tmp_path / "capture", f"{LOAD}\ns_waitcnt vmcnt(0) ! stall=80\n{STORE}\ns_endpgm", waves())
    expected = [("vmcnt", begin, 1, 0, 0, 1) for _, begin in SLOTS_AND_BEGINS]
    assert links_of_dump(tickscope("dump", folder, "waits").rows) == expected
    assert links_of_sqlite(folder) == expected
    assert links_of_viewer(folder) == expected
    (wait,) = explained(folder)["waits"]
    assert (wait["producer"]["instruction"], wait["count"], wait["uncertain"]) == (LOAD, 3, 0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("chip", INSTRUCTIONS)
def test_all_agree_on_a_random_loop(tmp_path, chip, seed):
    chance, (operations, waits) = random.Random(seed), INSTRUCTIONS[chip]
    body = [
        chance.choice(operations) if chance.random() < 0.7 else chance.choice(waits).format(chance.randrange(3))
        for _ in range(40)
    ]
    body = [f"{line} ! stall=40" if line.startswith("s_wait") else line for line in body]
    folder = put_timed(tmp_path / "capture", looped("\n".join(body), trips=3), waves(), chip)
    rows = tickscope("dump", folder, "waits").rows
    assert len(rows) > 50
    assert links_of_dump(rows) == links_of_sqlite(folder) == links_of_viewer(folder)

    # Each wait blocked, so `explain` blames one operation for each that retired any.
    retired = {(int(row["wait_vaddr"]), int(row["vaddr"])) for row in rows}
    executions = {(row["wave_begin"], row["wait_index"]): int(row["wait_vaddr"]) for row in rows}
    blamed = Counter()
    for wait in explained(folder)["waits"]:
        if wait["producer"]:
            assert (wait["vaddr"], wait["producer"]["vaddr"]) in retired
            blamed[wait["vaddr"]] += wait["count"]
    assert blamed == Counter(executions.values())


def test_an_operation_before_the_range_gets_no_link(tmp_path):
    source = f"{LOAD}\n{LOAD} ! gap=200\ns_waitcnt vmcnt(1)\ns_waitcnt vmcnt(0)\ns_endpgm"
    folder = put_timed(tmp_path / "capture", source)
    assert links_of_sqlite(folder) == [("vmcnt", 100, 2, 0, 1, 1), ("vmcnt", 100, 3, 1, 0, 1)]
    assert links_of_sqlite(folder, "--from", 200) == [("vmcnt", 200, 3, 1, 0, 1)]
