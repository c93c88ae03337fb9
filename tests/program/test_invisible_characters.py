"""Characters that reorder or hide text never reach a person, and names that need no such trick stay as they are."""

import json
import subprocess
import sys
import unicodedata

import pytest

from gpu.capture import code_json, listing_rows, put, put_decoded, put_stream, stats_csv
from support import PROGRAM, dispatches, tickscope
from viewer_client import viewer

# The rest of Unicode's format characters are signs that stand before or over numbers, and have a shape.
VISIBLE = {*range(0x600, 0x606), 0x6DD, 0x70F, 0x890, 0x891, 0x8E2, 0x110BD, 0x110CD}
INVISIBLE = [
    chr(code)
    for code in range(sys.maxunicode + 1)
    if unicodedata.category(chr(code)) in ("Cf", "Zl", "Zp") and code not in VISIBLE
]
SOME = "a\u202eb\u2066c\u200bd\u200de\ufefff\U000e0041g"
VALID = [
    "gr\u00f6\u00dfe_\u884c\u5217",
    "\u05e9\u05dc\u05d5\u05dd",
    "\u0645\u06cc\u200c\u0631\u0648\u0645",  # Persian, with a non-joiner
    "\U0001f469\u200d\U0001f4bb\u2764\ufe0f",  # emoji, with a joiner and a variation selector
]


def found_in(text):
    return sorted(set(text) & set(INVISIBLE))


def strings_of(value):
    return json.dumps(value, ensure_ascii=False)


def put_named(parent, name):
    """A capture with this in its folder's name, its kernel's, a source file's, a source line and a warning."""
    folder = parent / f"run{name}"
    source = put(parent / "k.hip", "\n" * 9 + f"\tint {name};\n")
    rows = listing_rows(name=f"k{name}", file=str(source))
    rows[1][7] = f"/src/{name}.hip:10"
    occupancy = {"0": [[100, 1, 0, 0, 1, 1], [220, 1, 0, 0, 0, 1]], "dispatches": {"1": f"k{name}"}}
    put_decoded(folder, {"code.json": code_json(rows), "occupancy.json": occupancy})
    put_stream(folder, b"not a trace", prefix=name, dispatch=2)
    return folder


def test_every_one_of_them_is_replaced(tmp_path):
    name = "".join(f"x{letter}" for letter in INVISIBLE) + "y"
    result = tickscope("stats", put(tmp_path / "stats.csv", stats_csv(listing_rows(name=name))), "--format", "json")
    kernel = result.json["dispatches"][0]["kernel"]
    assert kernel.replace("?", "") == "x" * len(INVISIBLE) + "y"


@pytest.mark.parametrize(
    "command",
    [
        ["info"],
        ["stats"],
        ["stats", "--by", "line"],
        ["stats", "--format", "csv"],
        ["explain"],
        ["info", "--format", "json"],
    ],
    ids=" ".join,
)
def test_none_reaches_the_terminal(command, tmp_path):
    result = tickscope(command[0], put_named(tmp_path, SOME), *command[1:])
    assert "a???b" in result.err and result.out and found_in(result.out + result.err) == []


def test_none_reaches_it_in_an_error(tmp_path):
    for arguments in [["info", tmp_path / SOME], [SOME], ["info", f"--{SOME}"]]:
        message = tickscope(*arguments, status=(1, 2)).err
        assert "a???b" in message and found_in(message) == []


def test_json_keeps_a_path_that_a_program_can_open(tmp_path):
    folder = put_named(tmp_path, SOME)
    assert dispatches(folder)[1]["path"] == str(folder)


def test_none_reaches_the_viewer(tmp_path):
    with viewer(put_named(tmp_path, SOME), "--source-root", tmp_path) as client:
        replies = [client.ask("status"), client.ask("tracks"), client.ask("code")]
        shown = strings_of(replies)
        for label in range(20):
            shown += strings_of(client.ask("source", label=label)) + client.binary.decode()
    assert "ka???b" in shown and "\n\tint a???b" in shown and found_in(shown) == []


def test_none_reaches_a_model(tmp_path):
    folder = str(put_named(tmp_path, SOME))

    def answers(requests):
        lines = "".join(json.dumps({"jsonrpc": "2.0", "id": SOME} | request) + "\n" for request in requests)
        done = subprocess.run([PROGRAM, "mcp"], input=lines, capture_output=True, text=True, cwd=tmp_path, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    tools = [tool["name"] for tool in answers([{"method": "tools/list"}])[0]["result"]["tools"]]
    replies = answers(
        {"method": "tools/call", "params": {"name": name, "arguments": {"path": folder}}} for name in tools
    )
    shown = strings_of([reply["result"] for reply in replies])
    assert "ka???b" in shown and found_in(shown) == [] and {reply["id"] for reply in replies} == {SOME}


@pytest.mark.parametrize("name", VALID, ids=ascii)
def test_valid_names_stay_intact(name, tmp_path):
    folder = put_named(tmp_path, name)
    result = tickscope("info", folder)
    assert f"k{name}" in result.out and f"run{name}" in result.out and f"run{name}" in result.err
    with viewer(folder) as client:
        assert f"k{name}" in strings_of(client.ask("code"))
