"""Choosing lines by what they hold, and marking what was found."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby

__all__ = ["MATCH_HELP", "LineFilter", "emphasize"]

Span = tuple[int, int]

MATCH_HELP = {
    "match": "Only lines that hold this; if repeated, all of them.",
    "invert_match": "No lines that hold this; may be repeated.",
    "match_insensitive": "As --match, in any letter case.",
    "invert_match_insensitive": "As --invert-match, in any letter case.",
    "regex": "Only lines that match this regular expression; if repeated, one of them.",
    "insensitive_regex": "As --regex, in any letter case.",
}

_MARK, _RESET = "\x1b[1;4m", "\x1b[0m"
_STYLE = re.compile(r"(\x1b\[[0-9;]*m)")


def _compiled(exact: Iterable[str], any_case: Iterable[str]) -> list[re.Pattern[str]]:
    patterns = [re.compile(pattern, re.DOTALL) for pattern in exact]
    return patterns + [re.compile(pattern, re.DOTALL | re.IGNORECASE) for pattern in any_case]


class LineFilter:
    """A line must hold every match and no inverted one, and fit one regex if there is one. An empty filter is false."""

    def __init__(
        self,
        match: Iterable[str] = (),
        invert_match: Iterable[str] = (),
        match_insensitive: Iterable[str] = (),
        invert_match_insensitive: Iterable[str] = (),
        regex: Iterable[str] = (),
        insensitive_regex: Iterable[str] = (),
    ) -> None:
        self._required = _compiled(map(re.escape, match), map(re.escape, match_insensitive))
        self._forbidden = _compiled(map(re.escape, invert_match), map(re.escape, invert_match_insensitive))
        self._alternatives = _compiled(regex, insensitive_regex)

    def __bool__(self) -> bool:
        return bool(self._required or self._forbidden or self._alternatives)

    def keep(self, line: str) -> bool:
        """Takes a line without colour."""
        if any(pattern.search(line) for pattern in self._forbidden):
            return False
        if not all(pattern.search(line) for pattern in self._required):
            return False
        return not self._alternatives or any(pattern.search(line) for pattern in self._alternatives)

    def spans(self, line: str) -> list[Span]:
        """The start and end of all that the matches and regexes find, in order."""
        patterns = self._required + self._alternatives
        return sorted(found.span() for pattern in patterns for found in pattern.finditer(line) if found[0])

    def kept_spans(self, line: str) -> list[Span] | None:
        """None for a line that is not kept."""
        return self.spans(line) if self.keep(line) else None


def emphasize(text: str, spans: Iterable[Span]) -> str:
    """Makes the spans bold and underlined. `text` may have colours, which stay, and which the spans do not count."""
    marked = {place for start, end in spans for place in range(start, end)}
    pieces: list[str] = []
    colours, place = "", 0
    for number, part in enumerate(_STYLE.split(text)):
        if number % 2:
            colours = "" if part in (_RESET, "\x1b[m") else colours + part
            pieces.append(part)
            continue
        for is_marked, letters in groupby(enumerate(part, place), lambda letter: letter[0] in marked):
            run = "".join(letter for _, letter in letters)
            pieces.append(f"{_MARK}{run}{_RESET}{colours}" if is_marked else run)
        place += len(part)
    return "".join(pieces)
