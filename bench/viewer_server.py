"""A running `tickscope view`, asked over HTTP as its page would."""

import contextlib
import http.client
import json
import os
import re
import struct
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from measure import PROGRAM

WIDTH, LANES = 1750, 24


class Server:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.process = process
        self.url = urlsplit(process.stdout.readline().strip())
        self.connection = http.client.HTTPConnection(self.url.netloc)
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def ask(self, query: str, members: dict[str, Any] | None = None) -> Any:
        request = json.dumps({"query": query, **(members or {})}).encode()
        asked = time.perf_counter()
        self.connection.request("POST", self.url.path + "query", request)
        reply = self.connection.getresponse().read()
        self.milliseconds[query].append((time.perf_counter() - asked) * 1e3)
        answer = json.loads(reply[4 : 4 + struct.unpack_from("<I", reply)[0]])
        if "error" in answer:
            raise SystemExit(answer["error"])
        return answer

    def lanes(self) -> list[int]:
        return [track["id"] for track in self.ask("tracks")["tracks"] if track["kind"] == "lane"]

    def frame(self, start: float, end: float, lanes: list[int]) -> None:
        rows = [number for lane in lanes[:LANES] for level in range(3) for number in (lane, level)]
        self.ask("frame", {"from": start, "to": end, "width": WIDTH, "rows": rows})

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[Server]:
    with subprocess.Popen(
        [PROGRAM, "view", folder, "--no-open"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
