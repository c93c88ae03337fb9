"""The XML of `xctrace export`."""

import gzip
import re

import pytest

from apple.bundle_support import (
    MAIN,
    MS,
    columns,
    own_weights,
    profile,
    program,
    report,
    row_counts,
    save_bundle,
    save_xml,
    small_run,
    stacks,
)
from apple.support import save
from apple.writer.tables import Process, RecordedThread, Run, table
from apple.writer.xctrace import xctrace_xml
from export_support import perfetto, sqlite
from support import tickscope

TEXT = xctrace_xml(small_run())
OWN = {"parse": 4 * MS, "strlen": 3 * MS, "look_up": 2 * MS, "read": MS}


def save_text(folder, text):
    return save(folder, text.encode(), "a.xml")


def test_it_gives_what_the_bundle_gives(tmp_path):
    xml = save_xml(tmp_path, small_run())
    # Neither knows of inlining.
    trace = save_bundle(tmp_path, small_run(model="Mac"), xcode=11)
    assert own_weights(xml, "--strict") == OWN
    assert stacks(xml) == stacks(trace)
    for by in ("function", "line", "image", "thread"):
        assert report("stats", xml, "--by", by)["rows"] == report("stats", trace, "--by", by)["rows"]
    for each in small_run().tables:
        assert tickscope("dump", xml, each.name).out == tickscope("dump", trace, each.name).out
    for part in ("launch", "signposts", "functions"):
        assert report("explain", xml)[part] == report("explain", trace)[part]
    assert perfetto(xml).slices == perfetto(trace).slices
    assert sqlite(xml)("SELECT * FROM os_signpost") == sqlite(trace)("SELECT * FROM os_signpost")


SAVED = {
    "BOM": lambda: TEXT.encode("utf-8-sig"),
    "CRLF": lambda: TEXT.replace("\n", "\r\n").encode(),
    "UTF-16": lambda: TEXT.encode("utf-16"),
    "UTF-16, big-endian": lambda: f"\ufeff{TEXT}".encode("utf-16-be"),
    "UTF-16, declared": lambda: TEXT.replace("?>", ' encoding="UTF-16"?>').encode("utf-16"),
    "indented": lambda: TEXT.replace("><", ">\n  <").encode(),
    "values on lines of their own": lambda: re.sub(r">([^<>\n]+)<", r">\n  \1\n<", TEXT).encode(),
    "no declaration": lambda: TEXT.partition("\n")[2].encode(),
    "blank line first": lambda: f"\n{TEXT}".encode(),
    "gzip": lambda: gzip.compress(TEXT.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_as_people_save_it(tmp_path, form):
    other, clean = save(tmp_path, SAVED[form](), "My Export.TXT"), save_text(tmp_path, TEXT)
    assert own_weights(other, "--strict") == OWN
    assert report("explain", other) | {"path": ""} == report("explain", clean) | {"path": ""}


def test_runs(tmp_path):
    app = program()
    runs = [Run([profile((number, MAIN, [app.at(f"f{number}")]))], number=number) for number in (3, 1)]
    xml = save_xml(tmp_path, *runs, Run([profile()], number=4))
    assert columns([report("info", xml)], "run runs") == [(3, [1, 3, 4])]
    assert own_weights(xml, "--run", 1) == {"f1": MS}
    assert "only of 1, 3, 4" in tickscope("stats", xml, "--run", 2, status=2).err


@pytest.mark.parametrize("name", ["Helper (GPU)", "a 0x2bc", "0x2bc0 (x, pid: 1)", "<&\"'>", "é"])
def test_names_of_threads_and_processes_are_whole(tmp_path, name):
    xml = save_xml(tmp_path, Run([profile((1, RecordedThread(0x2BC, Process(70, name), name), None))]))
    assert columns(report("stats", xml, "--by", "thread")["rows"], "tid thread pid process") == [(700, name, 70, name)]


def test_numbers_and_texts_keep_their_kinds(tmp_path):
    rows = [(1, -5, "007"), (2, 2.5, "1e3"), (3, 2**64 - 1, ""), (4, "n/a", None)]
    xml = save_xml(tmp_path, Run([table("odd", rows, "time:StartTime value:Unheard text:PrototypeString")]))
    assert columns(tickscope("dump", xml, "odd").rows, "value text") == [
        ("-5", "007"),
        ("2.5", "1e3"),
        (str(2**64 - 1), ""),
        ("n/a", ""),
    ]


def test_stacks_of_only_addresses(tmp_path):
    rows = [(1, MAIN, 0, "Running", None, [0x3000, 0x2000, 0x1000]), (2, MAIN, 0, "Running", None, [0x3000])]
    xml = save_xml(tmp_path, Run([table("time-sample", rows)]))
    assert stacks(xml) == {"demo(70);0x1000;0x2000;0x3000": 1, "demo(70);0x3000": 1}


def test_tagged_backtraces(tmp_path):
    app = program()
    rows = [(time, MAIN, 5, [app.at("leaf"), app.at("main")]) for time in (1, 2)]
    layout = "time:SampleTimestamp thread:Thread weight:CycleWeight stack:TaggedBacktrace"
    xml = save_xml(tmp_path, Run([table("cpu-profile", rows, layout)]))
    assert stacks(xml) == {"demo(70);main;leaf": 10}
    assert report("stats", xml)["unit"] == "cycles"


def test_later_tables_without_a_schema(tmp_path):
    run = Run([profile((2, MAIN, [1])), profile((3, MAIN, [1]), start=2), small_run().tables[2]])
    first, separator, rest = xctrace_xml(run).partition("</schema>")
    xml = save_text(tmp_path, first + separator + re.sub("<schema.*</schema>", "", rest))
    assert row_counts(xml) == {"time-profile": 5, "table-3": 1}
    result = tickscope("dump", xml, "table-3")
    assert result.codes == {"NO_SCHEMA"} and result.rows[0]["os-log-metadata"] == "no such key"


@pytest.mark.parametrize("rest", ["", "<row><sample-time id=", "\0" * 100, "</wrong>"])
def test_a_cut_file_gives_its_first_rows(tmp_path, rest):
    xml = save_text(tmp_path, "</row>".join(TEXT.split("</row>")[:5]) + "</row>" + rest)
    assert own_weights(xml) == {"parse": 4 * MS, "strlen": MS}
    assert tickscope("stats", xml).codes == {"DAMAGED"}


def test_removed_rows_are_noticed(tmp_path):
    result = tickscope("stats", save_text(tmp_path, re.sub("<row>.*", "", TEXT, count=1)), "--format", "json")
    assert "Were rows removed" in result.err and result.json["samples"] == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<trace-toc><run number="1"/></trace-toc>', "table of contents"),
        ("<trace-query-result/>", "may have matched none"),
        ("<trace-query-result><node>" + "<a>" * 10_000, "deep"),
    ],
    ids=["contents", "empty", "deep"],
)
def test_refusals(tmp_path, text, message):
    assert message in tickscope("info", save_text(tmp_path, text), status=1).err


def test_an_entity_reads_no_file(tmp_path):
    secret = save(tmp_path, b"the secret", "secret")
    doctype = f'<!DOCTYPE trace-query-result [<!ENTITY e SYSTEM "{secret}">]>\n<trace-query-result>'
    text = TEXT.replace("<trace-query-result>", doctype).replace(">no such key<", ">&e;<")
    result = tickscope("dump", save_text(tmp_path, text), "os-log", status=(0, 1))
    assert "the secret" not in result.out + result.err
