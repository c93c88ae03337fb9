"""The analyses as the viewer and an assistant get them. viewer/test/ has the page and the official MCP client."""

import json
import subprocess

from gpu.capture import put
from gpu.timed import ADD, LOAD, MFMA, looped, put_timed
from support import PROGRAM
from viewer_client import viewer

KERNEL = looped(f"{MFMA}\n{LOAD}\n{LOAD}\ns_waitcnt vmcnt(1) ! stall=200\ns_waitcnt vmcnt(0)", 2, after=f"{ADD}\n{ADD}")


def test_phases_the_matrix_pipe_and_loads_in_flight_are_tracks(tmp_path):
    with viewer(put_timed(tmp_path, KERNEL)) as client:
        tracks = {track["name"]: list(client.slices(track)) for track in client.tracks() if track["kind"] != "lane"}
    spans = lambda name: [(each["start"], each["duration"], each["title"]) for each in tracks[name]]  # noqa: E731
    assert spans("phases") == [(100, 4, "prologue"), (104, 440, "loop"), (544, 12, "epilogue")]
    bubble = "idle: the next wave to feed it was mainly waiting for vector memory"
    assert spans("SIMD 0 matrix pipe") == [(104, 16, "busy"), (120, 204, bubble), (324, 16, "busy")]
    facts = [
        value.split()[-1] if name == "source" else value.split()[1]
        for name, value in tracks["SIMD 0 matrix pipe"][1]["facts"]
    ]
    assert facts == ["s_waitcnt", "planned.hip:6", "global_load_dword", "planned.hip:4"]
    in_flight = [(each["start"], each["facts"][0][1].split()[0]) for each in tracks["sm0 sl0"]]
    assert in_flight[:3] == [(108, "1"), (112, "2"), (328, "1")]  # both waits end at 316


def test_a_baseline_that_cannot_be_used_is_named(tmp_path):
    with viewer(put_timed(tmp_path, KERNEL)) as client:
        client.ask("baseline", path=str(tmp_path / "gone"))
        assert client.wait()["state"] == "done"
        (block,) = client.ask("report", section="diff")["blocks"]
        assert "baseline cannot be used" in block["text"] and "gone" in block["text"]
        assert any(block["kind"] == "finding" for block in client.ask("report", section="findings")["blocks"])


def converse(lines, *flags):
    done = subprocess.run([PROGRAM, "mcp", *flags], input=b"".join(lines), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return [json.loads(line) for line in done.stdout.splitlines()]


def message(method, **members):
    return json.dumps({"jsonrpc": "2.0", "method": method, **members}).encode() + b"\n"


def call(name, **arguments):
    return message("tools/call", id=1, params={"name": name, "arguments": arguments})


def test_tools_follow_the_editor_and_show_source(tmp_path):
    capture = put_timed(tmp_path / "capture", KERNEL)
    put(capture / "planned.hip", KERNEL.replace("\n", "\r\n").replace("stall=200", "\x1b[2J"))
    selection = put(tmp_path / "selection.json", json.dumps({"path": str(capture), "view": 0, "text": "Range: 1 to 2"}))
    calls = [
        call("source", file="planned.hip", count=1),
        call("current"),
        call("listing"),
        call("loops"),
        call("findings"),
    ]
    source, current, listing, loops, findings = (
        x["result"]["content"][0]["text"] for x in converse(calls, "--selection", selection)
    )
    assert source.splitlines()[-1].split() == ["400", "392", "6", "s_waitcnt", "vmcnt(1)", "!", "?[2J"]
    assert current == "Range: 1 to 2" and "s_endpgm" in listing and "(main)" in loops and "400 cycles" in findings


def test_the_viewer_has_the_verdict_the_ceilings_and_the_new_tables(tmp_path):
    with viewer(put_timed(tmp_path, KERNEL)) as client:
        texts = lambda section: [block.get("text", "") for block in client.ask("report", section=section)["blocks"]]  # noqa: E731
        assert texts("findings")[0].startswith("The main loop is bound by waiting for memory")
        assert any(text.startswith("Ceiling: at most") for text in texts("findings"))
        assert [texts(section)[0] for section in ("bounds", "markers")] == ["Bounds", "Cycles by marker"]


def test_an_assistant_gets_bounds_and_a_table_across_versions(tmp_path):
    paths = [str(put_timed(tmp_path / x, KERNEL.replace("200", x))) for x in ("200", "100", "400", "800")]
    later = "\r\n".join(paths[2:]) + "\n"
    table = message("tools/call", id=1, params={"name": "table", "arguments": {"name": "bounds", "path": paths[0]}})
    replies = converse([table, call("findings"), call("diff", before=paths[0], after=paths[1], later=later)])
    bounds, found, versions = (reply["result"]["content"][0]["text"] for reply in replies)
    assert "Least cycles" in bounds and "is bound by" in found and "Ceiling" in found
    assert "Version 4" in versions and "Since first" in versions
