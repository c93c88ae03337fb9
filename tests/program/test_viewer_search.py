"""The timeline's search, in names and in facts."""

from apple.bundle_support import signpost
from apple.support import save
from apple.test_viewer_profile import saved
from apple.writer import Recorder
from apple.writer.tables import table
from gpu.timed import ADD, LOAD, put_timed
from viewer_client import viewer


def search(client, text, start=None, **members):
    """Gives the slice, if any, and the number of requests that it took."""
    request = {"text": text, "wraps": True, **members, **({"from": start} if start else {})}
    reply, count = client.ask("find", **request), 1
    while "resume" in reply:
        assert "slice" not in reply
        reply, count = client.ask("find", **request, resume=reply["resume"]), count + 1
    assert "error" not in reply
    return reply.get("slice"), count


def opening(paths):
    """Three threads take turns to open the paths. None stands for a call without one."""
    recorder = Recorder(step=24)
    for index, path in enumerate(paths):
        recorder.on(700 + index % 3)
        if path:
            recorder.enter(5).lookup(path).leave(5)
        else:
            recorder.enter(20).leave(20)
    return recorder


def event_of(found):
    return dict(found["facts"])["event"]


def test_names_and_arguments_are_found_in_order_of_time(tmp_path):
    with viewer(save(tmp_path, opening(["/a/getpid.c", None, "/etc/Hosts", "/b/getpid.h"]))) as client:
        assert event_of(search(client, "ETC/hosts")[0]).startswith('open("/etc/Hosts"')
        found, titles = None, []
        for _ in range(6):
            found, _ = search(client, "getpid", found)
            titles.append(found["title"])
        assert titles == ["open", "VFS_LOOKUP", "getpid", "open", "VFS_LOOKUP", "open"]
        assert "getpid.h" in event_of(search(client, "getpid", found, backwards=True)[0])
        assert search(client, "read") == (None, 1), "every call has a thread"


def test_a_long_search_takes_many_requests_and_skips_nothing(tmp_path):
    paths = [None] * 30_000
    places = [0, 8187, 8188, 8189, 20_000, 29_999]
    for place in places:
        paths[place] = f"/needle/{place}."
    with viewer(save(tmp_path, opening(paths))) as client:
        for place in places:
            for backwards in (False, True):
                found, _ = search(client, f'open("/needle/{place}.', backwards=backwards)
                assert f"/{place}." in event_of(found)
        found, count = search(client, 'open("/needle/20000')
        assert count == 3
        again, count = search(client, 'open("/needle/20000', found)
        assert again == found and count == 4, "it goes round once"
        assert search(client, 'open("/needle/20000', found, wraps=False)[0] is None
        assert search(client, "nowhere", found) == (None, 4)


def test_a_signpost_is_found_by_the_message_of_either_end(tmp_path):
    rows = [
        signpost(1, "Event", "Tap", message="button"),
        signpost(2, "Begin", "Load", message="kitten.png"),
        signpost(4, "End", "Load", message="from the cache"),
    ]
    with viewer(saved(tmp_path, table("os-signpost", rows))) as client:
        assert [search(client, text)[0]["title"] for text in ("Kitten", "cache", "button")] == ["Load", "Load", "Tap"]


def test_an_instruction_is_found_by_operand_or_address(tmp_path):
    with viewer(put_timed(tmp_path, f"{ADD}\n{LOAD}\ns_waitcnt vmcnt(0) ! stall=40\ns_endpgm")) as client:
        wait, _ = search(client, "VMCNT(0)")
        assert wait["title"] == "s_waitcnt vmcnt(0)"
        assert search(client, dict(wait["facts"])["pc"].split()[0])[0] == wait
