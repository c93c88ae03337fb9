"""What the viewer's server refuses."""

import json
import re
from pathlib import Path

import pytest

from gpu.capture import listing_rows, put, put_capture, put_stream, stats_csv
from support import tickscope
from viewer_client import fetch, server, viewer


def test_the_server_answers_only_its_own_page(tmp_path):
    status = json.dumps({"query": "status"})
    with server(put_capture(tmp_path)) as url, server(tmp_path) as other:
        assert url.hostname == "127.0.0.1" and url.path != other.path
        code, headers, page = fetch(url, url.path)
        assert code == 200 and b"viewer.js" in page
        assert (
            "default-src 'none'" in headers["Content-Security-Policy"]
            and "unsafe" not in headers["Content-Security-Policy"]
        )
        assert b'"generation":1' in fetch(url, url.path + "query", status, Origin=f"http://{url.netloc}")[2]
        assert fetch(url, url.path, Host="localhost:8080")[0] == 200
        for path in ["/", "/query", other.path, url.path[:-2] + "/"]:
            assert fetch(url, path)[0] == 403
        for host in ["example.com", f"127.0.0.1.example.com:{url.port}", "localhost:80@example.com"]:
            assert fetch(url, url.path, Host=host)[0] == 403
        for origin in ["http://example.com", "null", f"http://{other.netloc}"]:
            assert fetch(url, url.path + "query", status, Origin=origin)[0] == 403
        for name in ["../" * 9 + "etc/passwd", next(tmp_path.glob("*.att")).name]:
            assert fetch(url, url.path + name)[0] == 404
        assert fetch(url, url.path + "query")[0] == 405
        assert b"open already" in fetch(url, url.path + "query", json.dumps({"query": "open", "path": "/"}))[2]
        assert b"JSON object" in fetch(url, url.path + "query", "{")[2]
        assert "--port 0" in tickscope("view", tmp_path, "--no-open", "--port", url.port, status=1).err


def test_a_url_of_an_earlier_run_gets_a_page_that_gives_nothing_away(tmp_path):
    with server(put_capture(tmp_path)) as old:
        answer_before = fetch(old, "/")[2]
    with server(tmp_path, "--port", old.port) as url:
        assert url.port == old.port and url.path != old.path
        code, headers, page = fetch(url, old.path)
        assert (code, headers.get_content_type(), page) == (403, "text/html", answer_before)
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        parts = [fetch(url, path) for path in re.findall(r'(?:src|href)="([^"]+)"', page.decode())]
        assert [code for code, _, _ in parts] == [200, 200]
        for _, headers, body in [fetch(url, old.path), *parts]:
            assert url.path.strip("/") not in f"{headers}{body}" and tmp_path.name not in f"{headers}{body}"
        assert fetch(url, old.path + "query", json.dumps({"query": "status"}))[0] == 403
        for path in ["/viewer.js", "/index.html", old.path + "viewer.js", "/old-link.js/../viewer.js"]:
            assert fetch(url, path)[::2] == (403, page)
        assert fetch(url, "/old-link.js", Host="example.com")[0] == 403


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux's table of sockets")
def test_the_server_listens_on_loopback_only(tmp_path):
    with server(put_capture(tmp_path)) as url:
        tables = "".join(file.read_text() for file in Path("/proc/net").glob("tcp*"))
    listening = [fields[1] for fields in map(str.split, tables.splitlines()) if fields[3] == "0A"]
    assert [address for address in listening if address.endswith(f":{url.port:04X}")] == [f"0100007F:{url.port:04X}"]


def test_a_path_that_is_no_trace_gives_no_url(tmp_path):
    result = tickscope("view", tmp_path, "--no-open", status=1)
    assert result.out == "" and "holds no trace" in result.err
    result = tickscope("view", put(tmp_path / "foreign.att", "This is no trace."), "--no-open", status=1)
    assert result.out == "" and "not an AMD GPU thread trace" in result.err


def source_of(folder, named, *flags):
    """The text that the viewer gets for a trace that names this file."""
    put(folder / "stats_ui_output_agent_7_dispatch_1.csv", stats_csv(listing_rows(file=named)))
    with viewer(put_stream(folder).parent, *flags) as client:
        reply = client.ask("source", label=client.ask("code")["functions"][0]["firstLabel"], depth=1)
        assert reply["origin"] or "--source-root" in reply["missing"]
        return client.binary.decode() if reply["origin"] else None


def test_sources_are_read_only_inside_the_allowed_folders(tmp_path):
    trace, private = tmp_path / "trace", tmp_path / "private"
    secret = put(private / "secret.py", "secret")
    put(trace / "kernels/k.hip", "\ufeffinside")
    assert source_of(trace, "/another/machine/kernels/k.hip") == "inside"
    (trace / "link.py").symlink_to(secret)
    (trace / "linked").symlink_to(private)
    for named in [secret, "../private/secret.py", f"{trace}/../private/secret.py", "link.py", "linked/secret.py"]:
        assert source_of(trace, named) is None
    assert source_of(trace, secret, "--source-root", private) == "secret"
    for name in ["id_rsa", ".ssh/config.py"]:
        assert source_of(trace, put(private / name, "secret"), "--source-root", private) is None


def test_a_saved_copy_must_be_a_plain_file_of_the_capture(tmp_path):
    secret, decoded = put(tmp_path / "secret.txt", "secret"), tmp_path / "trace/ui_output_agent_7_dispatch_1"
    put(decoded / "source_0_k.hip", "saved")
    put(decoded / "code.json", '{"code": null}')
    (decoded / "source_1_k.hip").symlink_to(secret)
    (decoded / "source_2").mkdir()
    for copy, text in [("source_0_k.hip", "saved"), ("source_1_k.hip", None), ("source_2/../../../secret.txt", None)]:
        put(decoded / "snapshots.json", json.dumps({"/": {"src": {"..": {"k.hip": copy}}}}))
        assert source_of(decoded.parent, "/src/../k.hip") == text


def test_a_source_is_converted_only_if_a_mark_names_its_encoding(tmp_path):
    source = put(tmp_path / "k.hip", "// Größe".encode("utf-16"))
    assert source_of(tmp_path, source) == "// Größe"
    put(source, "// Größe".encode("utf-16-le"))
    with viewer(tmp_path) as client:
        reply = client.ask("source", label=client.ask("code")["functions"][0]["firstLabel"], depth=1)
        assert "Save it as UTF-8" in str(reply)
