"""The viewer's sections Diff and Side by side: they cover both kernels whole, and each line leads somewhere."""

from collections import Counter
from urllib.parse import parse_qsl

import pytest

from gpu.timed import ADD, looped, put_timed, times
from gpu.two_versions import TAIL_LENGTH, comparing, put_versions
from support import CORPUS, needs_code_objects, tickscope
from viewer_client import viewer

SIDES = ("before", "after")


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    return put_versions(tmp_path_factory.mktemp("versions"))


def all_lines(client, **members):
    outline = client.ask("alignedOutline", **members)["outline"]
    numbers = list(range(len(outline["fates"])))
    pages = (client.ask("alignedLines", lines=numbers[at : at + 1000], **members) for at in numbers[::1000])
    lines = [line for page in pages for line in page["lines"]]
    return outline, [line | {"fate": fate} for line, fate in zip(lines, outline["fates"], strict=True)]


def tables_of(blocks):
    """The rows below each heading."""
    tables = {"": []}
    for block in blocks:
        if block["kind"] == "heading":
            tables[block["text"]] = []
        elif block["kind"] == "row":
            tables[next(reversed(tables))].append(block)
    return tables


def target_of(client, block):
    """The instruction to which a block leads, and on which side."""
    if "link" in block:
        return "after", client.ask("find", label=block["link"]["label"])["slice"]["title"]
    section, _, query = block["section"].partition("?")
    members = {name: int(value) for name, value in parse_qsl(query)}
    line = client.ask("alignedLineOf", **members)["line"]
    assert section == "aligned"
    return "before", client.ask("alignedLines", lines=[line], **members)["lines"][0]["before"]["text"]


def check_whole(before, after):
    """Each column is its kernel in the order of its code, with the cycles that `diff` gives."""
    (kernel,) = tickscope("diff", before, after, "--format", "json").json["kernels"]
    with comparing(before, after) as client:
        outline, lines = all_lines(client)
        blocks = client.ask("report", section="diff", allRows=True)["blocks"]
    for side in SIDES:
        pairs = sorted((pair for pair in kernel["instructions"] if pair[side]), key=lambda pair: pair[side]["vaddr"])
        assert [
            (line[side]["address"], line[side]["text"], line[side]["cycles"]) for line in lines if side in line
        ] == [(hex(pair[side]["vaddr"]), pair[side]["instruction"], pair[f"cycles_{side}"]) for pair in pairs]
        parts = [stretch[side] for stretch in outline["stretches"] if side in stretch]
        assert sum(part["instructions"] for part in parts) == len(pairs)
        assert sum(part["cycles"] for part in parts if part["isMain"]) == pytest.approx(kernel[f"cycles_{side}"])
    assert sum(line.get("change", 0) for line in lines) == pytest.approx(
        sum(x["change"] for x in kernel["instructions"])
    )
    assert all(("link" in line) == (line["fate"] != "-") for line in lines)
    assert all("link" in block or "section" in block for block in blocks if block["kind"] == "row")
    assert not any(block.get("isRest") or "-0.0" in block["text"] for block in blocks)
    # The causes of all parts but the main loop add up to the rest of a wave's change, within their rounding.
    rows = tables_of(blocks)["By part and cause outside the main loop, in cycles per wave"]
    (main,) = (loop for loop in kernel["loops"] if loop["after"] and loop["after"]["main"])
    in_main = [main[side]["cycles"] / kernel[side]["traced_waves"] for side in SIDES]
    rest = sum(phase["change"] for phase in kernel["phases"]) - (in_main[1] - in_main[0])
    assert sum(float(row["text"].split("\t")[0]) for row in rows) == pytest.approx(rest, abs=1)
    return outline, lines


def test_side_by_side_has_both_kernels_whole_and_tells_each_edit(versions):
    outline, lines = check_whole(*versions)
    assert [
        [stretch.get(side, {}).get("title", "").split(" at ")[0] for side in SIDES] for stretch in outline["stretches"]
    ] == [
        ["prologue", "prologue"],
        ["loop", ""],
        ["between loops", "prologue"],
        ["main loop", "main loop"],
        ["between loops", "between loops"],
        ["loop", "loop"],
        ["epilogue", "epilogue"],
    ]
    edits = [(line["fate"], line.get("after", line.get("before"))["text"].split()[0]) for line in lines]
    assert [edit for edit in edits if edit[0] != "=" and "branch" not in edit[1]] == [
        *[("-", "s_sleep"), ("-", "ds_write_b32"), ("-", "s_add_u32"), (">", "global_load_dword")],
        *[("r", "v_sub_f32_e32"), ("<", "global_load_dword"), ("+", "s_nop"), ("~", "s_waitcnt")],
    ]
    here, away = (line for line in lines if "moved" in line)
    assert (here["moved"]["line"], away["moved"]["address"]) == (away["line"], here["after"]["address"])


@pytest.mark.parametrize(
    ("before", "after", "fate"),
    [
        ("s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(1)", "~"),
        ("v_add_f32 v0, v0, v1", "v_add_f32 v0, s1, v1", "~"),
        ("ds_read_b64 v[2:3], v0 offset:8", "ds_read_b64 v[2:3], v0 offset:16", "~"),
        ("ds_read_b64 v[2:3], v0 offset:8", "ds_read_b64 v[10:11], v12 offset:8", "r"),
    ],
)
def test_only_the_numbers_of_registers_make_a_line_renamed(tmp_path, before, after, fate):
    old, new = (put_timed(tmp_path / side, looped(text)) for side, text in zip(SIDES, (before, after), strict=True))
    with comparing(old, new) as client:
        assert client.ask("alignedOutline")["outline"]["fates"][1] == fate


def test_a_long_kernel_has_no_limit_of_rows(tmp_path):
    before, after = (put_timed(tmp_path / str(count), f"{times(count, ADD)}\ns_endpgm") for count in (4500, 4502))
    with comparing(before, after) as client:
        outline, lines = all_lines(client)
    assert Counter(outline["fates"]) == {"=": 4501, "+": 2} and lines[-1]["after"]["text"] == "s_endpgm"
    assert [stretch["after"]["title"] for stretch in outline["stretches"]] == ["straight-line code"]


def test_each_line_of_diff_leads_to_what_it_names(versions):
    before, after = versions
    with comparing(before, after) as client:
        cut = client.ask("report", section="diff")["blocks"]
        tables = tables_of(client.ask("report", section="diff", allRows=True)["blocks"])

        def target(heading, *cells):
            (rows,) = (rows for name, rows in tables.items() if name.startswith(heading))
            (row,) = (row for row in rows if all(cell in row["text"] for cell in cells))
            side, instruction = target_of(client, row)
            return side, instruction.split()[0]

        assert target("By cause", "waiting for vector memory") == ("after", "s_waitcnt")
        assert target("By loop", "\t-") == ("before", "ds_write_b32")
        assert target("By part and cause", "prologue\tin s_sleep") == ("before", "s_sleep")
        assert target("By part and cause", "(gone)\tissuing memory") == ("before", "ds_write_b32")
        # One cause in two parts leads to an instruction of each.
        assert target("By part and cause", "+48.0", "loop at", "stalled at a vector") == ("after", "v_max_f32_e32")
        assert target("By part and cause", "+160.0", "epilogue\tstalled at a vector") == ("after", "v_mul_f32_e32")
        assert target("By source line of the main loop", "-200.0") == ("after", "s_waitcnt")
        assert target("By instruction outside", "prologue", "gone\ts_sleep") == ("before", "s_sleep")
    (epilogue,) = (row for row in tables["By phase, in cycles per wave"] if "epilogue" in row["text"])
    assert epilogue["link"]["place"]["to"] - epilogue["link"]["place"]["from"] == 12 * TAIL_LENGTH + 4
    assert sum("epilogue" in row["text"] for row in tables[next(reversed(tables))]) == TAIL_LENGTH
    assert cut[-1]["isRest"]


def test_nonsense_is_refused_and_a_missing_baseline_is_named(versions):
    before, after = versions
    with comparing(before, after) as client:
        for query, members in [
            *[("alignedOutline", {"version": version}) for version in (0, 2)],
            *[("alignedLines", {"lines": lines}) for lines in ([10**6], [-1], ["a"], [0] * 1001)],
            *[("alignedLineOf", row) for row in ({}, {"row": 10**6})],
        ]:
            assert "does not exist" in client.ask(query, **members)["error"]
    with viewer(after) as client:
        assert client.ask("alignedOutline")["whyNot"].startswith("There is no baseline")
        assert "error" in client.ask("alignedLines", lines=[0])


@needs_code_objects
def test_a_real_pair_is_whole():
    outline, _ = check_whole(CORPUS / "att/gfx950-mxfp4-gemm", CORPUS / "att/gfx950-mxfp4-pingpong")
    assert [stretch["after"]["title"] for stretch in outline["stretches"]] == [
        "prologue",
        "main loop at 0x1f74",
        "epilogue",
    ]
    assert [outline["fates"].count(fate) for fate in "<>+-"] == [130, 130, 14, 9]
