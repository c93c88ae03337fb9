"""Real Instruments bundles, against the results of an independent reader, and xctrace's XML against inferno's."""

import gzip
import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from support import CORPUS, tickscope

CASES = CORPUS / "instruments" if CORPUS else None
BUNDLES = sorted(CASES.glob("*/profile.trace*")) if CASES else []
pytestmark = pytest.mark.skipif(
    not BUNDLES, reason="NO BUNDLES in corpus/instruments: real ones were not read (run the corpus's complete.py)"
)
each_bundle = pytest.mark.parametrize("bundle", BUNDLES, ids=[path.parent.name for path in BUNDLES])
MANGLED = re.compile(r"_+Z|_+R[NI]")
MILLISECOND = 1_000_000


def bundle_of(case):
    return next(path for path in BUNDLES if path.parent.name == case)


def expected_runs(bundle):
    return json.loads((bundle.parent / "expected/summary.json").read_text())["runs"].items()


def stacks_in(text):
    """Without inlined frames."""
    stacks = Counter()
    for line in text.splitlines():
        frames, weight = line.rsplit(" ", 1)
        stacks[tuple(frame.strip() for frame in frames.split(";") if not frame.endswith("_[i]"))] += int(weight)
    return stacks


def folded(path, folder, *flags):
    tickscope("export", path, "--format", "folded", "-o", folder / "stacks.folded", *flags)
    return stacks_in((folder / "stacks.folded").read_text())


def renamed(stacks, rename):
    result = Counter()
    for frames, weight in stacks.items():
        result[tuple(map(rename, frames))] += weight
    return result


@each_bundle
def test_rows_and_sampled_time(bundle):
    for run, expected in expected_runs(bundle):
        info = tickscope("info", bundle, "--run", run, "--format", "json").json
        assert {table["name"]: table["rows"] for table in info["tables"] if table["rows"]} == expected["rows"]
        assert (info["sampled_ns"] or 0) == expected.get("sampled_ns", 0)
        for table, count in expected["rows"].items():
            assert len(tickscope("dump", bundle, table, "--run", run).rows) == count, table


@each_bundle
def test_stacks_but_for_demangling(bundle, tmp_path):
    for run, expected in expected_runs(bundle):
        if not expected.get("sampled_ns"):
            assert "no samples" in tickscope("export", bundle, "--format", "folded", "-o", tmp_path / "x", status=1).err
            continue
        theirs = stacks_in(gzip.decompress((bundle.parent / f"expected/run{run}.folded.gz").read_bytes()).decode())
        plain = {frame for frames in theirs for frame in frames if not MANGLED.match(frame)}
        ours = folded(bundle, tmp_path, "--run", run)

        def hide_mangled(frame, plain=plain):
            return frame if frame in plain else "(mangled)"

        assert renamed(ours, hide_mangled) == renamed(theirs, hide_mangled)
        assert not [frame for frames in ours for frame in frames if MANGLED.match(frame)]
        for function, own in expected["self_ns"].items():
            assert sum(weight for frames, weight in ours.items() if frames[-1] == function) == own


@each_bundle
def test_the_database_has_every_row(bundle, tmp_path):
    for run, expected in expected_runs(bundle):
        tickscope("export", bundle, "--run", run, "--format", "sqlite", "-o", tmp_path / "run.db")
        with closing(sqlite3.connect(tmp_path / "run.db")) as database:
            for table, count in expected["rows"].items():
                assert database.execute(f'SELECT count(*) FROM "{table.replace("-", "_")}"').fetchone() == (count,)


def test_the_xml_gives_infernos_stacks(tmp_path):
    theirs = stacks_in((CASES / "xctrace-export/expected/inferno.folded").read_text())
    ours = folded(CASES / "xctrace-export/time-profile.xml", tmp_path)
    # inferno keeps the underscore that Rust puts before a bracket, names no process, and counts samples.
    theirs = renamed(theirs, lambda frame: re.sub(r"(^|::)_([<{])", r"\1\2", frame))
    assert {frames[1:]: weight // MILLISECOND for frames, weight in ours.items()} == theirs


def test_static_initialisers_are_the_longest_phase_of_the_launch():
    text = tickscope("explain", bundle_of("xcode11-app-launch")).out
    first = text[text.index("1. ") : text.index("2. ")]
    assert "Static initialisers are the longest phase of the launch: 155.96 ms" in first
    assert "_libsecinit_appsandbox" in first


def test_swifts_runtime_counts_references_also_in_the_functions_that_it_jumps_to():
    explanation = tickscope("explain", bundle_of("xcode11-app-launch"), "--format", "json").json
    heaviest = explanation["functions"][:2]
    assert all("swift::RefCounts<" in row["function"] for row in heaviest)
    (title,) = [finding["title"] for finding in explanation["findings"] if finding["finding"] == "reference_counting"]
    share = float(re.search(r"([0-9.]+)%", title)[1])
    assert share >= 100 * sum(row["own"] for row in heaviest) / explanation["weight"]


def test_a_profile_does_not_differ_from_itself():
    bundle = bundle_of("xcode16-rust")
    assert "no change" in tickscope("diff", bundle, bundle, "--fail-above", "0").out.lower()
