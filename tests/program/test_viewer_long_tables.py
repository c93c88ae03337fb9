"""A table is filtered and sorted in slices, and each way to a result gives the same one."""

import random

import pytest

from apple.support import save, trace_of
from apple.writer import Recorder
from viewer_client import HttpClient, server, viewer

ROWS, PAGE = 60_000, 500
START, DURATION, EVENT, DETAILS = 0, 1, 5, 6


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """System calls of random lengths and arguments, and events without a length."""
    chance, recorder = random.Random(1), Recorder().on(10)
    for _ in range(ROWS):
        recorder.step = chance.randrange(1, 50)
        if chance.random() < 0.1:
            recorder.emit(0x21000000, chance.randrange(100))
        else:
            call = chance.choice([3, 4, 6])
            recorder.enter(call, chance.randrange(3000)).leave(call)
    return save(tmp_path_factory.mktemp("long"), trace_of(recorder))


@pytest.fixture(scope="module")
def client(trace):
    with viewer(trace) as client:
        yield client


@pytest.fixture(scope="module")
def plain(client):
    rows = all_rows(client)
    assert len(rows) == ROWS
    return rows


def all_rows(client, **wish):
    count = client.ask("table", table=0, **wish)["count"]
    pages = (client.ask("table", table=0, offset=offset, count=PAGE, **wish) for offset in range(0, count, PAGE))
    return [row["cells"] for page in pages for row in page["rows"]]


def expected(plain, filter="", sort=None, descending=False):
    words = filter.lower().split()
    rows = [row for row in plain if all(word in "\n".join(row).lower() for word in words)] if words else plain
    if sort is None:
        return rows
    if sort > DURATION:
        return sorted(rows, key=lambda row: row[sort].encode(), reverse=descending)
    numbered = sorted((row for row in rows if row[sort]), key=lambda row: float(row[sort]), reverse=descending)
    return numbered + [row for row in rows if not row[sort]]


def slices(client, **wish):
    replies = [client.ask_once("table", table=0, count=5, **wish)]
    while "progress" in replies[-1]:
        replies.append(client.ask_once("table", table=0, count=5, **wish))
    return replies


def test_a_plain_table_takes_one_request(client):
    assert len(slices(client, tab=1, filter="  ", offset=ROWS - 1)) == 1


def test_a_filter_gives_its_rows_as_it_finds_them(client, plain):
    *unfinished, last = slices(client, tab=2, filter="write")
    shares = [reply["progress"]["share"] for reply in unfinished]
    assert len(shares) >= 2 and shares == sorted(set(shares)) and shares[0] > 0 and shares[-1] < 1
    for reply, share in zip(unfinished, shares, strict=True):
        assert reply["progress"]["stage"] == "filtering"
        assert reply["count"] == len(expected(plain[: round(share * ROWS)], "write"))
        assert reply["rows"] == last["rows"]
    assert last["count"] == len(expected(plain, "write"))
    assert len(slices(client, tab=2, filter=" WRITE", offset=100)) == 1


def test_a_sort_gives_no_row_before_its_end(client, plain):
    *unfinished, last = slices(client, tab=3, filter="(", sort=DETAILS)
    steps = [(reply["progress"]["stage"], reply["progress"]["share"]) for reply in unfinished]
    assert steps == sorted(set(steps)) and all(0 <= share < 1 for _, share in steps)
    assert [stage for stage, _ in steps].count("sorting") >= 3
    assert not any(reply["rows"] for reply in unfinished)
    assert [row["cells"] for row in last["rows"]] == expected(plain, "(", DETAILS)[:5]


def test_a_narrower_filter_tries_only_what_the_wider_let_through(client, plain):
    afresh = slices(client, tab=4, filter="close(12")
    slices(client, tab=5, filter="close(1")
    narrowed = slices(client, tab=5, filter="close(12")
    assert len(narrowed) == 1 < len(afresh) and narrowed[0] == afresh[-1]


def test_nothing_is_done_for_a_request_that_is_not_repeated(client):
    first = client.ask_once("table", tab=6, table=0, filter="absent")["progress"]["share"]
    frame = client.ask_once("frame", tab=6, width=100, rows=[0, 0], **{"from": 0, "to": 1e6})
    assert "labels" in frame and "slice" in client.ask_once("find", tab=6, text="read")
    second = client.ask_once("table", tab=6, table=0, filter="absent")["progress"]["share"]
    assert second == pytest.approx(2 * first, rel=0.1)
    superseding = client.ask_once("table", tab=6, table=0, filter="")
    assert "progress" not in superseding and superseding["count"] == ROWS


def test_two_tabs_do_not_undo_each_others_work(client):
    wishes = {7: {"filter": "write"}, 8: {"sort": DETAILS}}
    alone = {tab: slices(client, tab=tab + 10, **wish) for tab, wish in wishes.items()}
    assert min(map(len, alone.values())) > 1
    for turn in range(max(map(len, alone.values()))):
        for tab, wish in wishes.items():
            assert (
                client.ask_once("table", tab=tab, table=0, count=5, **wish)
                == alone[tab][min(turn, len(alone[tab]) - 1)]
            )


def test_many_words_make_a_slice_shorter_and_not_longer(client, plain):
    few = client.ask_once("table", tab=9, table=0, filter="close(12")["progress"]["share"]
    words = "e " * 70 + "close(12"
    assert client.ask_once("table", tab=10, table=0, filter=words)["progress"]["share"] < few / 2
    assert all_rows(client, tab=10, filter=words) == expected(plain, "close(12")


@pytest.mark.parametrize("sort", [START, DURATION, EVENT, DETAILS])
def test_a_sort_is_stable_and_puts_missing_numbers_last(client, plain, sort):
    for descending in (False, True):
        rows = expected(plain, "", sort, descending)
        for offset in (0, ROWS // 3, ROWS * 9 // 10 - PAGE // 2, ROWS - PAGE):
            page = client.ask("table", table=0, sort=sort, descending=descending, offset=offset, count=PAGE)["rows"]
            assert [row["cells"] for row in page] == rows[offset : offset + PAGE]


@pytest.mark.parametrize("seed", range(4))
def test_wishes_may_change_between_any_two_slices(client, plain, seed):
    chance = random.Random(seed)
    typed = ["", "r", "RE", "read", "read(2", "read(2 1", "1 read(2", "read(21 1", "w", "write(7", "write(7 absent"]
    place = 0
    for _ in range(6):
        for _ in range(4):
            place = chance.choice([place + 1, place + 1, place - 1, place]) % len(typed)
            wish = {"filter": typed[place], "sort": chance.choice([None, DURATION, DETAILS])}
            for _ in range(chance.randrange(1, 5)):
                client.ask_once("table", table=0, **wish)
        rows = expected(plain, **wish)
        offset = chance.randrange(len(rows) + 1)
        reply = client.ask("table", table=0, offset=offset, count=PAGE, **wish)
        assert (reply["count"], [row["cells"] for row in reply["rows"]]) == (len(rows), rows[offset : offset + PAGE])


def test_an_interrupt_ends_the_server_in_the_middle_of_a_sort(trace):
    with server(trace) as url:
        client = HttpClient(url)
        client.wait()
        assert client.ask_once("table", table=0, sort=DETAILS)["progress"]["stage"] == "sorting"
