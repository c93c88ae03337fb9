"""The MCP server's messages in each version of the protocol. viewer/test/ has the official clients."""

import json
import os
import re
import subprocess

import pytest

import faults
from apple.support import trace_of
from apple.writer import Recorder
from gpu.capture import put
from gpu.runs import Job, put_run
from support import PROGRAM

STATELESS = "2026-07-28"
WITH_SESSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
VERSION, CAPABILITIES, SERVER, SUBSCRIPTION = (
    f"io.modelcontextprotocol/{key}"
    for key in ("protocolVersion", "clientCapabilities", "serverInfo", "subscriptionId")
)
META = {VERSION: STATELESS, CAPABILITIES: {}}
NOTIFICATION = {"jsonrpc": "2.0", "method": "notifications/initialized"}
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD, INVALID_PARAMETERS = -32700, -32600, -32601, -32602


def request(method, id=1, **parameters):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": parameters}


def initialize(version):
    return request("initialize", "hello", protocolVersion=version)


def call(tool, **arguments):
    return request("tools/call", name=tool, arguments=arguments)


def stateless(message):
    return message | {"params": message["params"] | {"_meta": META}}


def as_input(messages):
    """Bytes go as they are."""
    return b"\n".join(each if isinstance(each, bytes) else json.dumps(each, default=str).encode() for each in messages)


def converse(*messages, flags=(), warnings=0):
    done = subprocess.run([PROGRAM, "mcp", *flags], input=as_input(messages), capture_output=True, check=True)
    assert [line.startswith(b"warning: expected ") for line in done.stderr.splitlines()] == [True] * warnings
    return [json.loads(line) for line in done.stdout.splitlines()]


def outcomes(replies):
    return [(reply.get("id", "no id"), reply.get("error", {}).get("code")) for reply in replies]


def text_of(reply):
    return reply["result"]["content"][0]["text"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two ranks of three dispatches, of which no two take the same time."""
    folder = tmp_path_factory.mktemp("mcp") / "run"
    put_run(folder, lambda rank, number: Job(trips=2).slowed(1 + 3 * rank + number), ranks=2, dispatches=3)
    return folder


def test_initialize_agrees_on_a_version_that_has_sessions():
    replies = converse(*map(initialize, [*WITH_SESSIONS, STATELESS, "1999", None]))
    assert [reply["result"]["protocolVersion"] for reply in replies] == [*WITH_SESSIONS, *["2025-11-25"] * 3]


def test_ordinary_lines_are_read_as_clean_ones():
    saved = b"\xef\xbb\xbf " + json.dumps(request("ping", "a")).encode() + b"\r"
    replies = converse(saved, b"", b" \r", NOTIFICATION, {"id": 7, "result": {}}, request("ping", 2))
    assert replies == [{"jsonrpc": "2.0", "id": id, "result": {}} for id in ("a", 2)]


@pytest.mark.parametrize("version", [None, *WITH_SESSIONS])
def test_an_error_never_has_an_id_of_null(version):
    """The older schemas need an id in every error, so there the cause goes to standard error."""
    unreadable = [b"{", b"[" * 5000, b'"' + b"x" * (2 << 20) + b'"']
    malformed = [[], 7, request("ping", {}), request("ping", None), request("ping", 1.5)]
    errors = [("no id", PARSE_ERROR)] * len(unreadable) + [("no id", INVALID_REQUEST)] * len(malformed)
    sent, warned = (errors, []) if version in (None, "2025-11-25") else ([], errors)
    start = [initialize(version)] if version else []
    replies = converse(*start, *unreadable, *malformed, {"id": 2}, request("ping", 3), warnings=len(warned))
    assert outcomes(replies[len(start) :]) == [*sent, (2, INVALID_REQUEST), (3, None)]


def test_a_batch_gets_one_line_with_a_response_to_each_request(run):
    listen = stateless(request("subscriptions/listen", 6, notifications={}))
    mixed = [request("ping", 2), NOTIFICATION, request("other", 3), 7, [], {"id": 4}, initialize("2025-11-25"), listen]
    calls = [call("open", path=run), call("waits") | {"id": 2}]
    _, first, second, last = converse(
        initialize("2025-03-26"), mixed, [NOTIFICATION], calls, request("ping", 9), warnings=2
    )
    assert outcomes(first) == [(2, None), (3, NO_SUCH_METHOD), *[(id, INVALID_REQUEST) for id in (4, "hello", 6)]]
    assert second == converse(*calls) and text_of(second[1]).startswith("Dispatch ") and last["id"] == 9


def test_other_versions_have_no_batches():
    batch = [request("ping")]
    before, _, after = converse(batch, initialize("2025-11-25"), batch)
    assert before == after and after["error"]["code"] == INVALID_REQUEST and "2025-03-26" in after["error"]["message"]
    assert len(converse(initialize("2025-06-18"), batch, initialize("2024-11-05"), batch, warnings=2)) == 2


def test_stateless_results_have_their_type_the_servers_name_and_hints_for_caches():
    asked = [request("server/discover"), request("tools/list"), call("current")]
    greeting, old_list, *new = (x["result"] for x in converse(initialize(None), asked[1], *map(stateless, asked)))
    discovered, listed, _ = new
    assert [(each["resultType"], each["_meta"]) for each in new] == [("complete", {SERVER: greeting["serverInfo"]})] * 3
    assert [(each.get("ttlMs"), each.get("cacheScope")) for each in new] == [*[(600_000, "public")] * 2, (None, None)]
    assert (discovered["supportedVersions"], discovered["capabilities"]) == ([STATELESS, *WITH_SESSIONS], {"tools": {}})
    assert list(old_list) == ["tools"] and [x["name"] for x in listed["tools"]] == [
        x["name"] for x in old_list["tools"]
    ]
    assert "the last one" in json.dumps(old_list) and "the last one" not in json.dumps(listed)


def test_a_stateless_request_must_name_a_known_version_and_its_capabilities():
    incomplete = [{VERSION: STATELESS}, {CAPABILITIES: {}}, META | {VERSION: 2026}, META | {CAPABILITIES: []}]
    *refused, removed, older, newer = converse(
        *(request("tools/list", _meta=meta) for meta in incomplete),
        request("server/discover"),
        stateless(request("subscriptions/listen")),
        stateless(request("ping")),
        request("ping", _meta=META | {VERSION: "2025-11-25"}),
        request("server/discover", _meta={VERSION: "2099-01-01"}),
    )
    assert outcomes([*refused, removed]) == [*[(1, INVALID_PARAMETERS)] * 6, (1, NO_SUCH_METHOD)]
    assert older["result"] == {} and newer["error"]["code"] == -32022
    assert newer["error"]["data"] == {"supported": [STATELESS, *WITH_SESSIONS], "requested": "2099-01-01"}


def test_a_subscription_is_acknowledged_with_nothing_to_listen_for_and_ends():
    id = "a\u202e"
    first, last = converse(stateless(request("subscriptions/listen", id, notifications={"toolsListChanged": True})))
    assert first["method"] == "notifications/subscriptions/acknowledged"
    assert first["params"] == {"_meta": {SUBSCRIPTION: id}, "notifications": {}}
    assert (last["id"], last["result"]["_meta"][SUBSCRIPTION], last["result"]["resultType"]) == (id, id, "complete")


@pytest.mark.parametrize("has_editor", [False, True])
def test_no_stateless_call_depends_on_an_earlier_one(run, tmp_path, has_editor):
    selection = put(tmp_path / "selection.json", json.dumps({"path": str(run), "view": 1, "text": "A range."}))
    flags = ["--selection", selection] if has_editor else []
    required = {"name": "bounds", "path": run, "before": run, "after": run}
    (listed,) = converse(stateless(request("tools/list")))
    calls = [
        stateless(call(tool["name"], **{name: required[name] for name in tool["inputSchema"]["required"]}))
        for tool in listed["result"]["tools"]
    ]
    calls += [stateless(call("waits", **place, dispatch=2)) for place in ({}, {"path": run})]
    pick = call("waits", path=run, process="synthetic4101", dispatch=3)
    alone = [converse(each, flags=flags)[0] for each in calls]
    replies = converse(pick, *(x for each in calls for x in (stateless(pick), each)), call("waits"), flags=flags)
    assert replies[2::2] == alone
    assert replies[-1] == replies[0] and "Dispatch 3" in text_of(replies[0]), "a session keeps its own trace"
    assert ("Dispatch 2" if has_editor else "give a path in each call") in text_of(alone[-2])


def run_with_fault(folder, messages, fault=""):
    """How the server ended, and the sites it reached. Its inputs are written anew, since a fault may shrink one."""
    trace = put(folder / "a.atrc", trace_of(Recorder().switch(700)))
    put(folder / "selection.json", json.dumps({"path": str(trace), "view": 0, "text": "A range."}))
    log = put(folder / "sites", "")
    env = os.environ | {"TICKSCOPE_FAULT_LOG": str(log)} | ({"TICKSCOPE_FAULT": fault} if fault else {})
    command = [faults.FAULTY_PROGRAM, "mcp", "--threads=1", "--llvm=none", "--selection", folder / "selection.json"]
    done = subprocess.run(command, input=as_input(messages), capture_output=True, env=env)
    return done, [line.split()[0] for line in log.read_text().splitlines()]


def test_a_failure_is_named_and_leaves_only_whole_messages(tmp_path):
    trace = tmp_path / "a.atrc"
    causes = faults.CAUSES | {"shrink": r'"isError":true|\\nwarning: '}
    asked = [request("server/discover"), request("tools/list"), request("subscriptions/listen", notifications={})]
    messages = [*map(stateless, [*asked, call("current")]), initialize("2025-03-26"), [call("open", path=trace), 7]]
    clean, sites = run_with_fault(tmp_path, messages)
    assert clean.returncode == 0 and b'"isError":true' not in clean.stdout and len(sites) > 10
    for site in sites[:: faults.step_for(faults.FAULTY_PROGRAM)]:
        done, _ = run_with_fault(tmp_path, messages, site)
        said = (done.stderr + done.stdout).decode()
        assert done.returncode in (0, 1) and "Sanitizer" not in said and "runtime error" not in said, (site, said)
        assert all(json.loads(line) for line in done.stdout.split(b"\n")[:-1]), site
        news = "\n".join(set(said.splitlines()) - set((clean.stderr + clean.stdout).decode().splitlines()))
        assert done.stdout == clean.stdout or re.search(causes[site.partition("-")[0]], news), (site, news)
