import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import protocol

CALLS: dict[str, dict[str, Any]] = {
    "summary": {"dispatch": 1},
    "findings": {"top": 2},
    "hot_spots": {"top": 90},
    "loops": {"address": "0x1a00"},
    "waits": {"top": 0},
    "table": {"name": "barriers"},
    "listing": {"address": "1:0x1a00", "count": 9},
    "source": {"file": "gemm.hip", "line": 70, "count": 9},
    "diff": {"before": "gfx950", "after": "gfx1201", "top": 3},
    "current": {},
}


def set_up(folder: Path) -> None:
    protocol.set_up(folder)
    (folder / "selection.json").write_text(json.dumps({"path": "gfx950", "view": 0, "text": "A range."}))


def message(method: str, **parameters: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}).encode() + b"\n"


def call(tool: str, **arguments: Any) -> bytes:
    return message("tools/call", name=tool, arguments=arguments)


def stateless(method: str, version: str = "2026-07-28", **parameters: Any) -> bytes:
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    return message(method, _meta=meta, **parameters)


def batch(*lines: bytes) -> bytes:
    return b"[" + b",".join(line.rstrip() for line in lines) + b"]\n"


def seeds() -> Iterator[bytes]:
    yield b"\xef\xbb\xbf" + message("initialize", protocolVersion="2025-06-18") + message("ping")
    yield b'{"method":"notifications/initialized"}\r\n \n[1]\n{"id":"a","result":{}}\n' + message("tools/list")
    yield stateless("server/discover") + stateless("tools/list") + stateless("ping") + stateless("ping", "1999")
    listen = stateless("subscriptions/listen", notifications={"toolsListChanged": True})
    yield listen + stateless("tools/call", name="waits", arguments={"dispatch": 1})
    yield message("initialize", protocolVersion="2025-03-26") + batch(call("current"), b"1", listen) + batch() + b"{"
    for path in ("apple.atrc", "npu"):
        yield call("open", path=path) + call("summary")
    for path in ("gfx950", "gfx1201"):
        yield from (call("open", path=path) + call(tool, **arguments) for tool, arguments in CALLS.items())
