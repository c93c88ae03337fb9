"""Reads the viewer's overview, and checks what must hold for that of any Apple or NPU trace."""

import re

from support import tickscope
from viewer_client import HttpClient, server

FIGURE = re.compile(r"(?<![\w.,])\d[\d,]*(?:\.\d+)?%?")


def blocks_of(client, section, **members):
    reply = client.ask("report", section=section, **members)
    assert reply["isAnalysed"]
    return reply["blocks"]


class Overview:
    def __init__(self, client):
        assert client.ask("status")["hasOverview"]
        self.blocks = blocks_of(client, "overview")
        (self.verdict,) = [block["text"] for block in self.blocks if block["kind"] == "title"]
        self.head = card = []
        self.cards = {}
        for block in self.blocks:
            if block["kind"] == "heading":
                card = self.cards[block["text"]] = []
            else:
                card.append(block)

    def rows(self, heading):
        return [block for block in self.cards[heading] if block["kind"] == "row"]

    def cells(self, heading):
        return [row["text"].split("\t") for row in self.rows(heading)]

    def texts(self, heading=None, kind="text"):
        return [block["text"] for block in (self.cards[heading] if heading else self.head) if block["kind"] == kind]


def assert_all_rows_lead_somewhere(client):
    """In every section, and to something that exists."""
    status = client.ask("status")
    sections = [key for key, _ in status["sections"]]
    tabs = [table["title"] for table in status["tables"]] + ["Call tree"] * status["hasProfile"]
    tabs += [title for title, _unit in status["flames"]]
    for section in ["overview", *sections]:
        for block in blocks_of(client, section):
            if block["kind"] == "row" or (block["kind"] == "finding" and block["text"][:2] in ("1.", "2.", "3.")):
                assert block.keys() & {"link", "section", "tab", "version", "isRest"}, (section, block)
            assert block.get("section", sections[0]) in sections, block
            assert "tab" not in block or block["tab"] in tabs, block
            if place := block.get("link", {}).get("place"):
                # A place without a length is given one tick.
                assert status["start"] <= place["from"] < place["to"] <= status["end"] + 1, block


def assert_versions_lead_to_their_diffs(*paths):
    """Each row of the table of versions leads to what the command line says of that version and the last one."""
    *baselines, shown = paths
    with server(shown, *(word for path in baselines for word in ("--baseline", path))) as url:
        client = HttpClient(url)
        client.wait()
        usual = blocks_of(client, "diff")
        versions = [block["version"] for block in usual if "version" in block]
        assert versions == [*range(1, len(paths)), len(baselines)]
        verdicts = set()
        for version, baseline in enumerate(baselines, 1):
            blocks = blocks_of(client, "diff", version=version)
            texts = [block["text"] for block in blocks]
            verdict = next(block["text"] for block in blocks if block["kind"] == "finding")
            verdicts.add(verdict)
            assert verdict in tickscope("diff", baseline, shown).out
            assert any(text.startswith(f"Before: {baseline}") for text in texts)
            assert any(f"version {len(paths)} is compared with version {version}." in text for text in texts)
        assert len(verdicts) == len(baselines)
        assert blocks == usual == blocks_of(client, "diff", version=len(paths))
    assert "Click" not in tickscope("diff", *paths).out


def assert_figures_are_those_of_explain(overview, *trace, but=()):
    """`but` has the starts of the headings of cards that the caller compares with the JSON."""
    known = set(FIGURE.findall(tickscope("explain", *trace, "--top", 1000).out))
    cards = [card for heading, card in overview.cards.items() if not heading.startswith(tuple(but))]
    for block in [*overview.head, *(block for card in cards for block in card)]:
        figures = FIGURE.findall("" if block.get("isRest") else block["text"])
        assert set(figures) <= known, block["text"]
