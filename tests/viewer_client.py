"""Asks `serve --stdio` and `view` what the viewer would. viewer/src/protocol/messages/ lists the queries."""

import contextlib
import http.client
import json
import os
import signal
import struct
import subprocess
import time
from urllib.parse import urlsplit

from support import PROGRAM


class Client:
    def __init__(self, process):
        self.process = process
        self.binary = b""

    def ask(self, query, **members):
        """Gives the finished reply's JSON, and leaves its binary data in `self.binary`."""
        while "progress" in (reply := self.ask_once(query, **members)):
            pass
        return reply

    def ask_once(self, query, **members):
        """Of a long query, this does only one slice."""
        self.send(query, **members)
        return self.receive()

    def send(self, query, **members):
        request = json.dumps({"query": query, **members}).encode()
        self.process.stdin.write(struct.pack("<I", len(request)) + request)
        self.process.stdin.flush()

    def receive(self):
        reply = self.process.stdout.read(struct.unpack("<I", self.process.stdout.read(4))[0])
        end = 4 + struct.unpack_from("<I", reply)[0]
        self.binary = reply[end:]
        return json.loads(reply[4:end])

    def wait(self, is_ready=lambda status: status["state"] != "loading", **members):
        while not is_ready(status := self.ask("status", **members)):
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
def started(*flags, env=None, program=PROGRAM, **options):
    command, pipe = [program, "serve", "--stdio", *map(str, flags)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | (env or {}), **options) as process:
        yield Client(process)


@contextlib.contextmanager
def viewer(path, *flags, env=None, waits=True):
    with started(*flags, env=env) as client:
        opened = client.ask("open", path=str(path))
        assert "error" not in opened, opened
        if waits:
            client.wait()
        yield client
        client.process.stdin.close()
        assert client.process.wait() == 0


@contextlib.contextmanager
def server(path):
    with subprocess.Popen(
        [PROGRAM, "view", path, "--no-open"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield urlsplit(process.stdout.readline().strip())
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 0


def fetch(url, path, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection(url.hostname, url.port)) as connection:
        connection.request("POST" if body else "GET", path, body, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
