"""Parses a script into its sections: kernels, traces and expected output."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .errors import WriterError

KERNEL_FOLDER = Path(__file__).resolve().parent.parent / "kernels"
RULES = ("0.1.6", "0.1.7")
TABLES = ("records", "waves", "occupancy", "perf", "realtime", "other_simd", "shaderdata", "stats", "warnings")


class Line(NamedTuple):
    """A statement or an expected row: its bare words, and its `name=value` words."""

    where: str
    words: list[str]
    options: dict[str, str]


@dataclass
class Kernel:
    object_id: int
    source: str
    saved: bool


@dataclass
class Trace:
    engine: int
    dispatch: int
    lines: list[Line]


@dataclass
class Expectation:
    table: str
    rules: tuple[str, ...]
    lines: list[Line]


@dataclass
class Script:
    chips: list[str] = field(default_factory=list)
    kernels: list[Kernel] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    expectations: list[Expectation] = field(default_factory=list)


def read_script(path: Path) -> Script:
    return parse_script(path.read_text(encoding="utf-8-sig"), str(path))


def parse_script(text: str, name: str = "script") -> Script:
    script = Script()
    heading = Line(f"{name}:1", [], {})
    body: list[tuple[str, str]] = []
    for row, raw in enumerate(text.splitlines(), 1):
        where, content = f"{name}:{row}", raw.partition("#")[0].strip()
        if content.startswith("[") and content.endswith("]"):
            _add_section(script, heading, body)
            heading, body = _split(where, content[1:-1]), []
        elif content:
            body.append((where, content))
    _add_section(script, heading, body)
    if not script.chips or not script.traces:
        raise WriterError(f"{name}: a script needs a 'chip' line and a [trace] section")
    return script


def unroll(lines: list[Line]) -> Iterator[tuple[Line, int]]:
    """Expands `repeat N [step=S]` ... `end`. Yields each line with the sum of S times the round."""
    position = 0
    while position < len(lines):
        line = lines[position]
        position += 1
        if line.words[:1] != ["repeat"]:
            yield line, 0
            continue
        with blame(line):
            if len(line.words) != 2:
                raise WriterError("expected 'repeat COUNT'")
            count, step = number(line.words[1]), number(line.options.get("step", "0"))
            end = _matching_end(lines, position)
        body = list(unroll(lines[position:end]))
        for turn in range(count):
            yield from ((inner, shift + turn * step) for inner, shift in body)
        position = end + 1


def number(text: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        raise WriterError(f"'{text}' is not a number") from None


@contextmanager
def blame(line: Line) -> Iterator[None]:
    """Puts the line's place in front of an error raised inside the block."""
    try:
        yield
    except WriterError as error:
        raise WriterError(f"{line.where}: {error}") from None


def _matching_end(lines: list[Line], start: int) -> int:
    depth = 1
    for position in range(start, len(lines)):
        depth += (lines[position].words[:1] == ["repeat"]) - (lines[position].words == ["end"])
        if depth == 0:
            return position
    raise WriterError("'repeat' has no 'end'")


def _split(where: str, text: str) -> Line:
    parts = [word.partition("=") for word in re.sub(r"\s*=\s*", "=", text).split()]
    bare = [name for name, equals, _ in parts if not equals]
    return Line(where, bare, {name: value for name, equals, value in parts if equals})


def _add_section(script: Script, heading: Line, body: list[tuple[str, str]]) -> None:
    lines = [_split(where, part) for where, text in body for part in text.split(";") if part.strip()]
    options = heading.options
    with blame(heading):
        match heading.words:
            case []:
                if any(line.words[:1] != ["chip"] for line in lines):
                    raise WriterError("only 'chip' lines may come before the first section")
                script.chips += [chip for line in lines for chip in line.words[1:]]
            case ["kernel"] if options.keys() <= {"id", "file", "saved"}:
                source = (KERNEL_FOLDER / options["file"]).read_text() if "file" in options else ""
                source += "\n".join(text for _, text in body)
                script.kernels.append(Kernel(number(options.get("id", "1")), source, options.get("saved") != "0"))
            case ["trace"] if options.keys() <= {"se", "dispatch"}:
                script.traces.append(Trace(number(options.get("se", "0")), number(options.get("dispatch", "1")), lines))
            case ["expect", table, *rules] if table in TABLES and set(rules) <= set(RULES) and not options:
                script.expectations.append(Expectation(table, tuple(rules) or RULES, lines))
            case _:
                raise WriterError("expected [kernel id= file= saved=], [trace se= dispatch=] or [expect TABLE RULES]")
