"""Exports a thread trace as HTML, and compares what the copy inside gives with what the original does."""

import json
from dataclasses import dataclass
from pathlib import Path

from html_export import Exported, export_html
from support import tickscope

INDEX = "tickscope_portable.json"
REPORTS = ["info --format json", "stats --format json", "explain --format json"]


@dataclass
class Copy:
    exported: Exported
    path: Path
    flags: list[str]

    @property
    def rows(self):
        return json.loads((self.path / INDEX).read_text())

    def rows_of(self, kind):
        return [row[1:] for row in self.rows if row[0] == kind]

    @property
    def content(self):
        return b"".join(self.exported.files.values())


def copy_of(trace, scratch, *flags, **options):
    scratch.mkdir(exist_ok=True)
    exported = export_html(trace, *flags, out=scratch / "page.html", **options)
    path, own_flags = exported.unpack(scratch)
    return Copy(exported, path, [*own_flags, "--llvm", "none"])


def outcome(command, path, flags):
    name, *rest = command.split()
    result = tickscope(name, path, *rest, *flags, status=(0, 1))
    return f"{result.out}{result.err}status {result.status}\n"


def assert_same(trace, copy, *flags, commands=REPORTS, parent=None):
    """Returns all that the commands printed. `parent` is the folder around the trace, if that is inside an archive."""
    printed = ""
    for command in commands:
        wanted = outcome(command, trace, flags)
        found = outcome(command, copy.path, copy.flags)
        assert found.replace(str(copy.path.parent), str(parent or trace.parent)) == wanted, command
        printed += wanted
    return printed
