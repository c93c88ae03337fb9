"""Exporting a trace, and reading the result."""

import re
import sqlite3
from contextlib import closing

from perfetto_reader import read_perfetto
from support import REPOSITORY, tickscope

MANUAL = (REPOSITORY / "docs/exports.md").read_text()


def export(trace, form, out, *flags, **options):
    return tickscope("export", trace, "--format", form, "-o", out, *flags, **options)


def exported(trace, form, *flags):
    """The path of an export beside the trace."""
    out = trace.with_name(f"{trace.name}.{form}")
    export(trace, form, out, *flags)
    return out


def perfetto(trace, *flags):
    return read_perfetto(exported(trace, "perfetto", *flags).read_bytes())


def folded(trace, *flags):
    lines = [line.rsplit(" ", 1) for line in export(trace, "folded", "-", *flags).out.splitlines()]
    assert len(dict(lines)) == len(lines)
    return {tuple(stack.split(";")): int(weight) for stack, weight in lines}


def sqlite(trace, *flags):
    """A function that answers queries."""
    path = exported(trace, "sqlite", *flags)
    database = sqlite3.connect(":memory:")
    with closing(sqlite3.connect(path)) as stored:
        stored.backup(database)

    def ask(query):
        return database.execute(query).fetchall()

    assert ask("PRAGMA integrity_check") == [("ok",)] and ask("PRAGMA foreign_key_check") == []
    return ask


def manual_section(title):
    return MANUAL.partition(f"### {title}\n")[2].partition("\n#")[0]


def check_manual(ask, title):
    """The section must list each table with its columns. Returns the answers to its example queries."""
    section = manual_section(title)
    listed = dict(re.findall(r"^\| `(\w+)` \|[^|]*\| `([^`]*)`", section, re.MULTILINE))
    tables = [name for (name,) in ask("SELECT name FROM sqlite_master WHERE type != 'index' AND name != 'metadata'")]
    assert listed == {name: ", ".join(row[1] for row in ask(f"PRAGMA table_info({name})")) for name in tables}
    assert [key for (key,) in ask("SELECT key FROM metadata") if f"`{key}`" not in MANUAL] == []
    return [ask(query) for query in section.partition("```sql")[2].partition("```")[0].split(";")[:-1]]


def contents(path):
    """Of a file, or of all files in a folder."""
    if path.is_file():
        return path.read_bytes()
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}
