"""Apple traces of the corpus, against pykdebugparser's output and the values that they were generated with."""

import csv
import gzip
import hashlib
import json
import re

import pytest

from support import CORPUS, needs_corpus, tickscope

pytestmark = needs_corpus
CASES = CORPUS / "kdebug" if CORPUS else None
COMMANDS = {
    "kevents.txt": ["kevents", "--show-tid"],
    "traces.txt": ["traces", "--no-color", "--show-tid"],
    "callstacks.txt": ["callstacks", "--show-tid"],
    "logs.txt": ["logs"],
    "processes.json": ["processes"],
    "kexts.json": ["kexts"],
    "images.json": ["images"],
}
FILTERED = {
    "traces-class-4.txt": [*COMMANDS["traces.txt"], "-cf", "4"],
    "traces-subclass-0x0140.txt": [*COMMANDS["traces.txt"], "-sf", "0x0140"],
    "traces-process-demo.txt": [*COMMANDS["traces.txt"], "--process", "demo", "-c", "200"],
    "kevents-tid-1101.txt": [*COMMANDS["kevents.txt"], "--tid", "1101", "-cf", "1"],
}
ATRC = ["file-aligned", "payload-aligned", "fixed-gap"]


def expected(case, name):
    """The corrected file where there is one; None if there is neither."""
    for candidate in (name.replace(".", ".corrected."), name):
        path = CASES / case / "expected" / candidate
        if path.exists():
            return path.read_bytes().decode()
        if path.with_name(candidate + ".gz").exists():
            return gzip.decompress(path.with_name(candidate + ".gz").read_bytes()).decode()
    return None


def traces_of(case):
    return sorted(path for path in (CASES / case).iterdir() if path.is_file())


def outputs():
    cases = sorted(path.name for path in CASES.iterdir() if path.is_dir()) if CASES else []
    return [
        pytest.param(trace, name, id=f"{case}/{trace.name}/{name}")
        for case in cases
        for trace in traces_of(case)
        for name in COMMANDS
        if any((CASES / case / "expected").glob(name.replace(".", "*.", 1) + "*")) and expected(case, name) is not None
    ]


def assert_same(got, wanted):
    """Shows the first difference: a whole diff of these files takes minutes."""
    for number, (ours, theirs) in enumerate(zip(got.split("\n"), wanted.split("\n"), strict=False), 1):
        assert ours == theirs, f"line {number}"
    assert len(got) == len(wanted)


@pytest.mark.parametrize(("trace", "name"), outputs())
def test_output_is_pykdebugparsers(trace, name):
    result = tickscope("kdebug", *COMMANDS[name], trace)
    assert_same(result.out, expected(trace.parent.name, name))
    assert result.err == ""


@pytest.mark.parametrize("name", FILTERED)
def test_filtered_output(name):
    case = "synthetic-all-handlers"
    # These files are uncorrected. The whole output, which is there both ways, shows what to change.
    whole = name.split("-")[0] + ".txt"
    right = {line[:57] + re.split(r"\W", line[57:])[0]: line for line in expected(case, whole).splitlines()}
    lines = [line for line in expected(case, name).splitlines() if not line.endswith(('""), vnode id: 0', '", id: 0'))]
    lines = [
        right[line[:57] + call[1]] if (call := re.match(r"(p(read|write)v\w*)\(", line[57:])) else line
        for line in lines
    ]
    got = tickscope("kdebug", *FILTERED[name], *traces_of(case)).out.splitlines()
    assert got[: len(lines)] == lines
    assert len(got) == (200 if "-c" in FILTERED[name] else len(lines))


def as_csv(case, name):
    return expected(case, name).replace("\t", ",")


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("v1.raw", "events.tsv"),
        ("v1-16k-page.raw", "events.tsv"),
        ("v1-32bit.raw", "events-32bit.tsv"),
        ("v2-zero-low-byte.kdebug", "events-zero-low-byte.tsv"),
        ("v3-adjacent-chunks.ktrace", "events.tsv"),
        ("v3-compressed.ktrace", "events.tsv"),
        ("v3-no-thread-map.ktrace", "events.tsv"),
    ],
)
def test_layout(name, table):
    result = tickscope("dump", CASES / "synthetic-layouts" / name, "events", "--strict")
    assert_same(result.out, as_csv("synthetic-layouts", table))


@pytest.mark.parametrize(
    ("case", "table"),
    [
        ("synthetic-v3-full", "events"),
        ("synthetic-v3-full", "timeline"),
        ("synthetic-v3-full", "chunks"),
        ("synthetic-values", "events"),
    ],
)
def test_table(case, table):
    assert_same(tickscope("dump", *traces_of(case), table).out, as_csv(case, f"{table}.tsv"))


@pytest.mark.parametrize("padding", ATRC)
def test_cpu_trace(padding, tmp_path):
    case = "synthetic-atrc-cpu-trace"
    trace = CASES / case / f"{padding}.atrc"
    for table, name in [("ranges", "ranges"), ("unitmarks", "unitmarks"), ("chunks", f"{padding}.chunks")]:
        assert_same(tickscope("dump", trace, table, "--strict").out, as_csv(case, f"{name}.tsv"))
    files = list(csv.DictReader(expected(case, f"{padding}.files.tsv").splitlines(), delimiter="\t"))
    report = tickscope("kdebug", "cpu-trace", trace, "--format", "json").json
    assert (report["padding"], report["level"]) == (padding, 3)
    assert report["manifest"] == json.loads(expected(case, "manifest.json"))
    assert [(file["key"], file["offset"], file["size"]) for file in report["files"]] == [
        (file["key"], int(file["file_offset"]), int(file["size"])) for file in files
    ]
    tickscope("kdebug", "extract", trace, "-o", tmp_path)
    for file in files:
        assert hashlib.sha256((tmp_path / file["key"]).read_bytes()).hexdigest() == file["sha256"]


def test_all_only_adds_lines():
    [trace] = traces_of("synthetic-all-handlers")
    remaining = iter(tickscope("kdebug", "traces", trace, "--all").out.splitlines())
    assert all(line in remaining for line in tickscope("kdebug", "traces", trace).out.splitlines())
