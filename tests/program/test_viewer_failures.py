"""The viewer's server outlives rude clients, and a lack of memory, disk space, files or threads."""

import contextlib
import json
import re
import shutil
import socket
import struct
import subprocess
import time

import pytest

import apple.writer.demo
import faults
from gpu.capture import code_json, listing_rows, put, put_decoded
from gpu.runs import put_run, training_step
from gpu.two_versions import put_versions
from gpu.writer import trace_path, write_long
from npu.writer.demo import write_demo
from npu.writer.event_demo import write_event_demo
from support import PROGRAM
from viewer_client import fetch, server, started, viewer

STATUS = json.dumps({"query": "status"})


def connect(url):
    return socket.create_connection((url.hostname, url.port))


def post(url, body, length=None):
    head = f"POST {url.path}query HTTP/1.1\r\nHost: {url.netloc}\r\nContent-Length: {length or len(body)}\r\n\r\n"
    return (head + body).encode()


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def is_answering(url):
    return b'"generation":1' in fetch(url, url.path + "query", STATUS)[2]


def test_a_client_may_leave_at_any_moment(tmp_path):
    with server(put_decoded(tmp_path)) as url:
        request = post(url, STATUS)
        for length in range(0, len(request) + 1):
            connection = connect(url)
            connection.sendall(request[:length])
            reset(connection) if length % 2 else connection.close()
        with connect(url) as deaf:
            deaf.sendall(f"GET {url.path}viewer.js HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode() * 300)
            assert deaf.recv(1) and is_answering(url)
        assert is_answering(url)


def test_floods_are_cut_off_or_waited_out(tmp_path):
    with server(put_decoded(tmp_path)) as url:
        for start in (post(url, "", length=1 << 40), b"GET /"):
            with connect(url) as flood, pytest.raises(ConnectionError):
                flood.sendall(start)
                for _ in range(1000):
                    flood.sendall(b"x" * (1 << 20))
        with contextlib.ExitStack() as idle:
            for _ in range(100):
                idle.enter_context(connect(url)).sendall(post(url, "{", length=99))
            assert is_answering(url)
            for _ in range(100):
                idle.enter_context(connect(url))
        assert is_answering(url)
        assert b"JSON object" in fetch(url, url.path + "query", "[" * (1 << 20))[2]


@pytest.mark.parametrize("bytes_sent", [struct.pack("<I", (1 << 20) + 1), struct.pack("<I", 9) + b"{}"])
def test_a_request_that_is_too_long_or_cut_ends_the_editors_program(bytes_sent):
    done = subprocess.run([PROGRAM, "serve", "--stdio"], input=bytes_sent, capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"") and b"at most 1048576 bytes" in done.stderr


def test_the_editors_program_ends_quietly_when_nobody_reads(tmp_path):
    with started(stderr=subprocess.PIPE) as client:
        client.process.stdout.close()
        client.send("open", path=str(put_decoded(tmp_path)))
        assert client.process.stderr.read() == b"" and client.process.wait() in (0, -13)


@pytest.mark.parametrize("kind", ["gpu", "apple", "npu", "events"])
def test_loading_may_be_queried_cancelled_and_begun_again(tmp_path, kind):
    """Where the interruptions fall is left to chance, for ThreadSanitizer. The last load must not show any of them."""
    if kind == "gpu":
        write_long(tmp_path, megabytes=2)
        shutil.copy(trace_path(tmp_path), trace_path(tmp_path, engine=1))
    elif kind == "apple":
        tmp_path = put(tmp_path / "a.atrc", apple.writer.demo.demo(frames=60))
    elif kind == "events":
        write_event_demo(tmp_path)
    else:
        write_demo(tmp_path, PROGRAM)

    def look(client):
        status = client.ask("status")
        found = client.ask("find", backwards=True, track=0).get("slice", {})
        client.ask("hit", track=0, time=found.get("start", 0), reach=100)
        return status["state"], status["end"], status["facts"], sorted(each["name"] for each in client.tracks())

    with viewer(tmp_path, "--threads", 4) as client:
        expected = look(client)
        for looks in (0, 1, 3, 10, 30):
            client.ask("selectView", view=0)
            for _ in range(looks):
                look(client)
            if looks % 2:
                client.ask("cancel")
                assert client.wait()["state"] in ("cancelled", "done")
        client.ask("selectView", view=0)
        while (seen := look(client))[0] == "loading":
            pass
        assert look(client) == expected and seen[0] == "done"


def converse(client, trace):
    """Yields the replies to one request of each kind."""
    yield client.ask("open", path=str(trace))
    status = client.wait(lambda status: status.get("state") != "loading" and not status.get("isNaming"))
    # A view whose kernel could not be read for its name keeps the shorter name that it had.
    yield status | {"revision": 0, "views": len(status.get("views", []))}
    tracks = client.ask("tracks")
    yield tracks
    rows = [each for track in tracks["tracks"] for each in (track["id"], 0)]
    requests = [
        ("frame", {"from": status["start"], "to": status["end"], "width": 300, "rows": rows}),
        ("find", {"text": "s_waitcnt" if status["hasCode"] else ""}),
        ("context", {"from": status["start"], "to": status["end"], "track": 0, "index": 0}),
        ("report", {"section": "stalls"}),
        ("report", {"section": "overview"}),
        ("tileMap", {}),
        ("markers", {"change": "add", "time": 7}),
        ("markers", {"change": "name", "time": 7, "name": "here"}),
        ("palette", {"preset": "att"}),
        ("palette", {"name": "LDS", "color": "#102030"}),
        ("find", {"text": "in no name or fact"}),
        *[("table", {"table": i, "filter": "1", "sort": 1, "count": 5}) for i in range(len(status["tables"]))],
        *[("tableRow", {"table": i, "row": 1}) for i in range(len(status["tables"]))],
        *[("flame", {"flame": i}) for i in range(len(status["flames"]))],
    ]
    if status["hasProfile"]:
        requests.append(("calls", {"find": 1}))
    if status["tables"]:
        requests += [("table", {"table": 0, "filter": "e", "sort": column, "count": 5, "tab": 1}) for column in (0, 3)]
    if status["hasCode"]:
        label = {"label": 17, "count": 5, "tracks": [0, 1]}
        requests += [(query, label) for query in ("code", "totals", "laneCounts", "occurrences", "source")]
        requests += [(query, label | {"sort": "stall"}) for query in ("occurrences", "occurrenceRow", "nextOccurrence")]
    for query, members in requests:
        yield client.ask(query, **members) | {"binary": client.binary}
    if status["hasCode"]:
        yield (code := client.ask("code"))
        row = {"label": code["functions"][0]["firstLabel"], "operand": 0}
        yield from (client.ask(query, **row) for query in ("liveCounts", "liveSet", "instruction", "registerUses"))
        yield client.ask("registerUses", **row, to=-1)
    if "survey" in status:
        while (survey := client.ask("survey")).get("isDone") is False:
            time.sleep(0.005)
        yield survey | {"done": 0, "total": 0}
    if trace.name == "after":
        yield client.ask("baseline", path=str(trace.with_name("before")))
        yield client.wait(lambda status: status.get("state") != "loading") | {"revision": 0}
        members = {"section": "diff", "compares": True, "lines": [0, 70], "row": 60}
        for query in ("report", "iteration", "alignedOutline", "alignedLines", "alignedLineOf"):
            yield client.ask(query, **members)


def run_with(folder, trace, fault="", expected=()):
    """The replies up to the first that is not expected, what went to standard error, and the sites reached."""
    shutil.rmtree(folder / "data", ignore_errors=True)
    palette = put(folder / "data/tickscope/palette.json", before := '{"version": 1, "colors": {"VALU": "#000000"}}')
    log, replies = put(folder / "sites", ""), []
    env = {"XDG_DATA_HOME": str(folder / "data"), "TICKSCOPE_FAULT_LOG": str(log)}
    env |= {"TICKSCOPE_FAULT": fault} if fault else {}
    # With a limit there is no analysis unasked, which the small trace covers in far less time.
    flags = ["--threads", 2, *(["--max-events", 10**9] if trace.name == "long" else [])]
    program = PROGRAM.with_name("tickscope_with_faults")
    with (folder / "errors").open("w+") as errors:
        with (
            contextlib.suppress(BrokenPipeError, struct.error),
            started(*flags, env=env, program=program, stderr=errors) as client,
        ):
            for reply in converse(client, trace):
                replies.append(reply)
                if expected and reply != expected[len(replies) - 1]:
                    break
        errors.seek(0)
        said = errors.read()
    assert client.process.wait() in (0, 1) and "Sanitizer" not in said and "runtime error" not in said, (fault, said)
    # The preset and the colour are two changes, and a fault may come between them.
    with_preset = json.loads(before) | {"preset": "att"}
    with_colour = with_preset | {"colors": {"VALU": "#000000", "LDS": "#102030"}}
    assert palette.read_text() == before or json.loads(palette.read_text()) in (with_preset, with_colour), fault
    assert not list(folder.glob("data/**/*.tmp")), fault
    return replies, said, log.read_text().split()


@pytest.mark.starts_first
@pytest.mark.release_only  # it takes minutes under ASan
def test_each_allocation_write_and_thread_may_fail(tmp_path):
    """The reply is then the same or names the cause. A full disk leaves the stored files as they were."""
    put(tmp_path / "decoded/k.hip", "source")
    put_decoded(tmp_path / "decoded", {"code.json": code_json(listing_rows(file="k.hip"))})
    put(tmp_path / "apple", apple.writer.demo.demo(frames=1))
    write_demo(tmp_path / "npu", PROGRAM)
    write_event_demo(tmp_path / "events", passes=1)
    write_long(tmp_path / "long", megabytes=1)
    put_versions(tmp_path)
    put_run(tmp_path / "run", training_step(), ranks=1, dispatches=2)
    tried, problems = set(), []
    for trace in (tmp_path / name for name in ("decoded", "apple", "npu", "events", "long", "after", "run")):
        # What the readers do for the commands as well is tried in test_faults.py.
        for command in ("info", "explain"):
            tried |= set(faults.run(trace, [command, "in"], b"").sites)
        clean, _, sites = run_with(tmp_path, trace)
        assert len(clean) > 6 and not any("error" in reply for reply in clean)
        assert {"memory", "write", "thread"} <= {site.partition("-")[0] for site in sites}
        for site in (site for site in sites if site not in tried and not site.startswith("shrink")):
            tried.add(site)
            for fault in (site, site + "+") if faults.THOROUGH else (site,):
                replies, said, _ = run_with(tmp_path, trace, fault, clean)
                if replies != clean and not re.search(faults.CAUSES[site.partition("-")[0]], f"{replies[-1:]}{said}"):
                    problems.append(f"TICKSCOPE_FAULT={fault} {trace.name}: {str(replies[-1:])[:300]} {said}")
    assert not problems, "\n".join(problems)


def test_without_any_thread_a_trace_loads_between_requests(tmp_path):
    put(tmp_path / "decoded/k.hip", "source")
    put_decoded(tmp_path / "decoded", {"code.json": code_json(listing_rows(file="k.hip"))})
    with_threads, _, sites = run_with(tmp_path, tmp_path / "decoded")
    first_thread = next(site for site in sites if site.startswith("thread"))
    replies, said, failed_sites = run_with(tmp_path, tmp_path / "decoded", first_thread + "+")
    assert failed_sites and not said
    assert replies == with_threads
