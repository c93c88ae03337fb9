"""Colours for a terminal, in the palette of the command line."""

from __future__ import annotations

import re

__all__ = ["highlight"]

# The call, strings, a failure, numbers, constants.
_TOKENS = re.compile(r'(^\w+)|("[^"]*"?)|(errno: .*)|\b(\d\w*)|\b([A-Z]\w*_\w*)', re.ASCII)
_STYLES = (0, 1, 32, 31, 36, 33)


def _styled(text: str, style: int) -> str:
    return f"\x1b[{style}m{text}\x1b[0m"


def _highlighted(token: re.Match[str]) -> str:
    return _styled(token[0], _STYLES[token.lastindex or 0])


def highlight(text: str) -> str:
    """Takes the text of an event."""
    return _TOKENS.sub(_highlighted, text)
