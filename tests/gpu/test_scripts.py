"""Decodes the capture of every script in tests/gpu/scripts and compares the output with the script's expectations."""

import csv
import re
import subprocess
from pathlib import Path

import pytest

from gpu.writer import RULES, expected_rows, read_script, write_script
from support import PROGRAM

TESTS = Path(__file__).resolve().parent
AMD_WARNINGS = {"DATA_LOST", "STITCH_INCOMPLETE", "WAVE_INCOMPLETE"}

CASES = [
    pytest.param(path, chip, id=f"{path.parent.name}/{path.stem}-{chip}")
    for path in sorted((TESTS / "scripts").rglob("*.tks"))
    for chip in read_script(path).chips
]


def decode(folder, table, rules):
    """Returns the table's rows and the warning codes. Of the statistics, only rows with a hit."""
    command = ["stats", folder, "--format", "csv"] if table == "stats" else ["dump", folder, table]
    done = subprocess.run([PROGRAM, *command, "--rules", rules], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    rows = [row for row in csv.DictReader(done.stdout.splitlines()) if row.get("Hitcount") != "0"]
    return rows, set(re.findall(r"^warning: .* \[(\w+)\]$", done.stderr, re.MULTILINE))


def expected_warnings(script, rules):
    sections = [each for each in script.expectations if each.table == "warnings" and rules in each.rules]
    return {code for section in sections for line in section.lines for code in line.words}


def as_text(rows):
    return [" ".join(row) for row in rows]


@pytest.mark.parametrize(("path", "chip"), CASES)
def test_script(path, chip, tmp_path):
    script = read_script(path)
    program = write_script(script, tmp_path, chip)
    tables = [(each, rules) for rules in RULES for each in script.expectations if rules in each.rules]
    tables = [(each, rules) for each, rules in tables if each.table != "warnings"]
    assert tables, "the script expects no table"

    for expectation, rules in tables:
        what = f"{expectation.table} under the rules of {rules}"
        columns, expected = expected_rows(expectation, program)
        rows, warnings = decode(tmp_path, expectation.table, rules)
        actual = [[row[column] for column in columns] for row in rows]
        assert as_text(actual) == as_text(expected), f"{what}: {' '.join(columns)}"
        # Only these two tables are sure to need the whole decoder, and so to raise every warning.
        if expectation.table in ("records", "stats"):
            wanted = expected_warnings(script, rules)
            assert warnings & (AMD_WARNINGS | wanted) == wanted, f"warnings with {what}"
