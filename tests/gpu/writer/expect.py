"""Turns a script's [expect] sections into rows as the program prints them."""

from .build import Program
from .errors import WriterError
from .script import Expectation, blame, number, unroll


def expected_rows(expectation: Expectation, program: Program) -> tuple[list[str], list[list[str]]]:
    """Returns (column names, rows). The column `pc` becomes the table's two columns for a PC."""
    if not expectation.lines:
        return [], []
    names = expectation.lines[0].words
    pc_columns = ["CodeObj", "Vaddr"] if expectation.table == "stats" else ["code_object", "vaddr"]
    columns = [column for name in names for column in (pc_columns if name == "pc" else [name])]
    rows = []
    for line, shift in unroll(expectation.lines[1:]):
        with blame(line):
            if len(line.words) != len(names):
                raise WriterError(f"expected {len(names)} values: {' '.join(names)}")
            row: list[str] = []
            for name, value in zip(names, line.words, strict=True):
                if name == "pc":
                    row += map(str, program.pc(value))
                elif value.isalpha():
                    row.append(value)
                else:
                    row.append(str(number(value) + (shift if name == "time" else 0)))
        rows.append(row)
    return columns, rows
