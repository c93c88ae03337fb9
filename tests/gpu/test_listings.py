"""Listings, as rocprofv3 writes them and as people save them again. All are synthetic."""

import csv
import io
import json

import pytest

from gpu.capture import MUL, WAIT, code_json, entry, hits, listing_rows, put, put_capture, put_stream, stats_csv, totals
from support import stats, tickscope

COLUMNS = ["CodeObj", "Vaddr", "Instruction", "Hitcount", "Latency", "Stall", "Idle", "Source"]


def saved(rows, heading=COLUMNS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([heading, *rows])
    return text.getvalue()


def with_numbers_as(show):
    return saved([[show(x) if isinstance(x, int) else x for x in row] for row in listing_rows()])


FORMS = {
    "as written": stats_csv,
    "code.json": lambda: json.dumps(code_json()),
    "code.json, indented UTF-16": lambda: json.dumps(code_json(), indent=2).encode("utf-16"),
    "BOM and CRLF": lambda: saved(listing_rows()).encode("utf-8-sig"),
    "CR": lambda: saved(listing_rows(), lineterminator="\r"),
    "semicolons": lambda: "sep=;\n" + saved(listing_rows(), delimiter=";"),
    "no-break spaces": lambda: stats_csv().replace(" ", "\xa0", 4),
    "UTF-16 with tabs": lambda: saved(listing_rows(), delimiter="\t").encode("utf-16"),
    "sorted by latency": lambda: saved(sorted(listing_rows(), key=lambda row: -row[4])),
    "other columns": lambda: saved([["x", *row[::-1]] for row in listing_rows()], ["Note", *COLUMNS[::-1]]),
    "other headings": lambda: saved(listing_rows(), [f" {name.upper()} " for name in COLUMNS]),
    "a title and empty rows": lambda: "My run,,\n\n" + stats_csv() + ",,,,,,,\n\n",
    "grouped digits": lambda: with_numbers_as("{:,}".format),
    "decimals": lambda: with_numbers_as("{:.2f}".format),
    "no last line end": lambda: stats_csv().rstrip(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(form, tmp_path):
    listing = put(tmp_path / "saved.txt", FORMS[form]())
    expected = [dict(zip(COLUMNS, map(str, row), strict=True)) for row in listing_rows()]
    assert stats(put_stream(tmp_path), "--strict", "--listing", listing).rows == expected
    assert stats(listing, "--strict").rows == expected


def test_our_own_csv_is_a_listing(tmp_path):
    ours = stats(put_capture(tmp_path / "whole")).out
    assert stats(put_stream(tmp_path / "bare"), "--strict", "--listing", put(tmp_path / "ours.csv", ours)).out == ours


def test_a_given_listing_goes_before_the_code_object(tmp_path):
    listing = put(tmp_path / "other.csv", stats_csv(listing_rows(MUL)))
    assert hits(stats(put_capture(tmp_path), "--listing", listing)) == totals(1, MUL)


def test_each_dispatch_takes_the_listing_that_is_named_for_it(tmp_path):
    flags = []
    for agent, rows in [(7, listing_rows()), (8, listing_rows(MUL))]:
        put_stream(tmp_path / "raw", agent=agent)
        flags += ["--listing", put(tmp_path / f"kept/stats_ui_output_agent_{agent}_dispatch_1.csv", stats_csv(rows))]
    assert hits(stats(tmp_path / "raw", "--strict", *flags)) == totals() + totals(1, MUL)


def test_quotes_that_rocprofv3_does_not_escape(tmp_path):
    listing = put(tmp_path / "stats.csv", stats_csv(listing_rows(file='/a "b" c/k.hip')))
    assert stats(listing, "--strict").rows[2]["Source"] == '/a "b" c/k.hip:11'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: stats_csv().replace(",64,64,", ",6.4E+01,64,"), 'line 4: Latency is "6.4E+01"'),
        (lambda: stats_csv().replace(f"\n1,{entry() + 4},", "\n#REF!,4,"), 'line 4: CodeObj is "#REF!"'),
        (lambda: stats_csv().replace(WAIT, ""), "line 4: Instruction is empty"),
        (lambda: stats_csv().partition(',"/src/k.hip:11')[0], "line 4: the row is cut short"),
        (lambda: stats_csv().partition("k.hip:11")[0], "line 4: the row is cut short"),
        (lambda: json.dumps(code_json()).partition("s_waitcnt")[0], "cut short"),
    ],
)
def test_a_damaged_row_is_named_and_the_others_are_kept(content, message, tmp_path):
    result = stats(put(tmp_path / "stats.csv", content()))
    assert (hits(result), result.codes) == (totals()[:1], {"DAMAGED"}) and message in result.err


def test_totals_that_a_listing_lacks_do_not_pass_for_zero(tmp_path):
    listing = put(tmp_path / "old.csv", saved([row[:5] for row in listing_rows()], COLUMNS[:5]))
    result = stats(listing)
    assert result.codes == {"NO_TOTALS"} and "no Stall column" in result.err
    assert hits(stats(put_stream(tmp_path), "--strict", "--listing", listing)) == totals()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: "a,b\n1,2\n", "is not a listing"),
        (lambda: '{"wave": {}}', "is not a listing"),
        (lambda: "", "is not a listing"),
        (lambda: stats_csv(listing_rows() + listing_rows(MUL)), "two different instructions at 0x"),
        (lambda: with_numbers_as("{:.3f}".format), "not a whole number"),
    ],
)
def test_an_unusable_listing_is_an_error(content, message, tmp_path):
    listing = put(tmp_path / "given.csv", content())
    assert message in tickscope("stats", put_stream(tmp_path), "--listing", listing, status=1).err


def test_a_listing_whose_rows_were_filtered_is_not_walked_silently(tmp_path):
    rows = listing_rows()
    rows[2][1] += 400
    result = stats(put_stream(tmp_path), "--listing", put(tmp_path / "some.csv", stats_csv(rows[:3])))
    assert result.codes == {"CODE_MISMATCH"} and f"lacks the instructions after {rows[1][1]:#x}" in result.err


@pytest.mark.parametrize("name", ["saved.txt", "stats_ui_output_agent_7_dispatch_1.csv"])
def test_utf_16_without_a_mark_is_refused_with_the_remedy(name, tmp_path):
    listing = put(tmp_path / name, stats_csv().encode("utf-16-le"))
    assert "Save it as UTF-8" in stats(listing, status=1).err
    assert "Save it as UTF-8" in stats(put_stream(tmp_path / "capture"), "--listing", listing, status=1).err
