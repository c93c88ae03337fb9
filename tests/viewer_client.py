"""Asks `tickscope serve --stdio` what the viewer would. viewer/src/protocol/types.ts lists the queries."""

import contextlib
import json
import os
import struct
import subprocess
import time

from support import PROGRAM


class Client:
    def __init__(self, process):
        self.process = process
        self.binary = b""

    def ask(self, query, **members):
        """Gives the reply's JSON, and leaves its binary data in `self.binary`."""
        request = json.dumps({"query": query, **members}).encode()
        self.process.stdin.write(struct.pack("<I", len(request)) + request)
        self.process.stdin.flush()
        reply = self.process.stdout.read(struct.unpack("<I", self.process.stdout.read(4))[0])
        end = 4 + struct.unpack_from("<I", reply)[0]
        self.binary = reply[end:]
        return json.loads(reply[4:end])

    def wait(self, is_ready=lambda status: status["state"] != "loading"):
        while not is_ready(status := self.ask("status")):
            time.sleep(0.005)
        return status

    def tracks(self, kind=None):
        found = [track for track in self.ask("tracks")["tracks"] if kind in (None, track["kind"])]
        return sorted(found, key=lambda track: (track["order"], track["id"]))

    def slices(self, track, level=0):
        index = 0
        while found := self.ask("slice", track=track["id"], level=level, index=index).get("slice"):
            yield found
            index += 1


@contextlib.contextmanager
def viewer(path, *flags, env=None, waits=True):
    command = [PROGRAM, "serve", "--stdio", *map(str, flags)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | (env or {})
    ) as process:
        client = Client(process)
        opened = client.ask("open", path=str(path))
        assert "error" not in opened, opened
        if waits:
            client.wait()
        yield client
        process.stdin.close()
        assert process.wait() == 0
