"""Each tab has a view of its own. A view's generation tells whether it was kept or loaded again."""

import os

import pytest

from gpu.capture import put_capture, put_stream
from gpu.writer import trace_path, write_long
from viewer_client import viewer

MAX_LOADED_VIEWS, MAX_TABS = 4, 64
STALE = {"stale": True}


@pytest.fixture
def client(tmp_path):
    for dispatch in range(1, 7):
        put_capture(tmp_path, dispatch=dispatch)
    with viewer(tmp_path, waits=False) as client:
        yield client


@pytest.fixture
def endless(tmp_path):
    """Its first view ends in a hole so large that only a cancel ends the loading. The second is small."""
    write_long(tmp_path, megabytes=0.1)
    trace_path(tmp_path, dispatch=2).write_bytes(trace_path(tmp_path).read_bytes())
    os.truncate(trace_path(tmp_path), 1 << 41)
    with viewer(tmp_path, waits=False) as client:
        client.wait(lambda status: status["done"] > 0, tab=1)
        yield client


def show(client, tab, view):
    assert client.ask("selectView", tab=tab, view=view) == {}
    status = client.wait(tab=tab)
    assert (status["view"], status["state"]) == (view, "done")
    return status["generation"]


def answers(client, tab, generation):
    return client.ask("tracks", tab=tab, generation=generation) != STALE


def is_held(client, generation):
    """Asks as a tab that the program has forgotten. If the view is held, that tab then keeps it."""
    return answers(client, 1000 + generation, generation)


def notes(client, tab):
    return " ".join(note["text"] for note in client.ask("status", tab=tab)["notes"])


def test_a_pick_changes_only_its_own_tab(client, tmp_path):
    shared = show(client, 1, 2)
    assert client.wait(tab=2, shows=2)["generation"] == shared
    other = show(client, 2, 3)
    assert answers(client, 1, shared) and answers(client, 2, other)
    assert not answers(client, 2, shared) and not answers(client, 1, other)
    assert [client.ask("status", tab=tab)["title"][:10] for tab in (1, 2)] == ["Dispatch 3", "Dispatch 4"]
    assert [client.ask("context", tab=tab)["view"] for tab in (1, 2)] == [2, 3]
    assert show(client, 2, 2) == shared
    assert not is_held(client, other)


def test_each_tab_has_the_markers_of_its_own_view(tmp_path):
    put_capture(tmp_path / "trace")
    put_stream(tmp_path / "trace", next((tmp_path / "trace").glob("*.att")).read_bytes() + bytes(32), dispatch=2)
    with viewer(tmp_path / "trace", env={"XDG_DATA_HOME": str(tmp_path)}) as client:
        show(client, 1, 0), show(client, 2, 1)
        assert len(client.ask("markers", tab=1, change="add", time=7)["markers"]) == 1
        assert client.ask("markers", tab=2)["markers"] == []


def test_a_single_tab_holds_one_view(client):
    earlier = [client.wait(tab=1)["generation"], show(client, 1, 3), show(client, 1, 4), show(client, 1, 4)]
    latest = show(client, 1, 5)
    assert len({*earlier, latest}) == 5
    assert not any(is_held(client, generation) for generation in earlier)
    assert is_held(client, latest)


def test_a_new_tab_loads_only_the_view_that_it_names(client):
    first = client.wait(tab=1, shows=4)
    assert (first["view"], first["generation"]) == (4, 2)
    assert not is_held(client, 1)
    default = client.wait(tab=2)["view"]
    assert default != 4
    for tab, nonsense in enumerate([6, -1, "2", 1e300], 3):
        assert client.wait(tab=tab, shows=nonsense)["view"] == default
    assert "does not exist" in client.ask("selectView", tab=1, view=6)["error"]
    assert answers(client, 1, first["generation"])


def test_a_closed_tabs_view_serves_its_reload_and_then_goes(client):
    kept = show(client, 1, 3)
    client.ask("close", tab=1)
    assert client.ask("status", tab=1) == STALE
    assert client.ask("status", tab=2, shows=3)["generation"] == kept
    later = show(client, 3, 4)
    client.ask("close", tab=2)
    client.ask("close", tab=3)
    assert not is_held(client, kept)
    show(client, 4, 5)
    assert not is_held(client, later)


def test_the_least_recently_used_view_makes_room_and_comes_back(client):
    generations = {tab: show(client, tab, tab) for tab in range(1, MAX_LOADED_VIEWS + 1)}
    assert all(answers(client, tab, generations[tab]) for tab in (2, 1, 3, 4))
    generations[5] = show(client, 5, 5)
    assert [tab for tab in generations if not answers(client, tab, generations[tab])] == [2]
    again = client.wait(tab=2)
    assert (again["view"], again["state"], again["title"][:10]) == (2, "done", "Dispatch 3")
    generations[2] = again["generation"]
    assert [tab for tab in generations if not answers(client, tab, generations[tab])] == [1]


def test_any_number_of_tabs_keep_their_views(client):
    generation = show(client, 1, 3)
    tabs = range(2, 2 * MAX_TABS)
    assert all(client.ask("status", tab=tab, shows=3)["generation"] == generation for tab in tabs)
    assert all(answers(client, tab, generation) for tab in [1, *tabs])


def test_cancelling_a_view_that_waits_leaves_the_one_that_loads(endless):
    endless.ask("selectView", tab=2, view=1)
    assert "waits for its turn" in notes(endless, 2) and "waits" not in notes(endless, 1)
    endless.ask("cancel", tab=2)
    assert endless.ask("status", tab=2)["state"] == "cancelled"
    done = endless.ask("status", tab=1)["done"]
    assert (
        endless.wait(lambda status: status["done"] > done + 1e8 or status["state"] != "loading", tab=1)["state"]
        == "loading"
    )


def test_cancelling_the_view_that_loads_leaves_the_one_that_waits(endless):
    endless.ask("selectView", tab=2, view=1)
    endless.ask("cancel", tab=1)
    assert [endless.wait(tab=tab)["state"] for tab in (1, 2)] == ["cancelled", "done"]


@pytest.mark.parametrize("farewell", ["cancel", "close"])
def test_a_shared_view_loads_while_any_tab_wants_it(endless, farewell):
    shared = endless.ask("status", tab=2)["generation"]
    endless.ask("cancel", tab=1)
    assert "goes on for another tab" in notes(endless, 1) and "another tab" not in notes(endless, 2)
    endless.ask(farewell, tab=2)
    assert endless.wait(tab=1)["state"] == "cancelled"
    newcomer = endless.ask("status", tab=3)
    assert newcomer["state"] == "loading" and newcomer["generation"] != shared


def test_a_closed_tab_holds_up_no_other(endless):
    endless.ask("selectView", tab=2, view=1)
    endless.ask("close", tab=1)
    assert endless.wait(tab=2)["state"] == "done"
