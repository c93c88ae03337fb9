"""The copy of an Apple trace in an HTML page: the same results, and nothing of the device."""

import gzip
import plistlib
import random
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from apple.bundle_support import (
    MAIN,
    MS,
    library,
    own_weights,
    profile,
    program,
    save_bundle,
    save_xml,
    small_run,
    stacks,
)
from apple.support import THREADS, save
from apple.test_bundle_properties import random_profile, save_somehow
from apple.test_symbols import APP, LIBC, LINK_REGISTER, MOCK_SWIFT, STACK, SWIFT, mapped, named, raw
from apple.writer import (
    CALL,
    MANIFEST,
    RETURN,
    Range,
    Recorder,
    atrc,
    chunk,
    pack_ranges,
    plist_chunk,
    records_chunk,
    thread_map_chunk,
    v2,
    v3,
)
from apple.writer.bundle import DEVICE_NAME, ENVIRONMENT, bundle, save_folder, zipped
from apple.writer.container import compress
from apple.writer.demo import demo
from apple.writer.images import Line
from apple.writer.linked import link
from apple.writer.macho import macho
from apple.writer.stores import DEVICE_ID
from apple.writer.tables import Run, table
from apple.writer.xctrace import xctrace_xml
from export_support import contents
from html_export import check_copy, export_html, found_in, run_export
from support import CORPUS, needs_corpus, tickscope
from viewer_client import viewer

SECRETS = {DEVICE_ID, DEVICE_NAME, *ENVIRONMENT, *ENVIRONMENT.values()}
SERIAL = "MADEUPSERIAL1"
WITH_LINES = ("info", "stats", "stats --by line", "explain")


def dumps(path, flags, *tables):
    return [tickscope("dump", path, name, *flags).out for name in tables]


def only_run(number):
    return lambda reports: reports["info"].update(runs=[number])


@pytest.mark.parametrize("xcode", [8, 11, 16])
def test_a_bundle_loses_its_device_and_environment_and_nothing_else(tmp_path, xcode):
    stray = {name: f"{DEVICE_ID} {SERIAL}".encode() for name in ("open.creq", "Trace1.run/a.oa", "shared_data/strings")}
    trace = save_folder(tmp_path / "a.trace", bundle(small_run(), xcode=xcode) | stray)
    assert found_in(contents(trace).values(), SECRETS | {SERIAL}) == SECRETS | {SERIAL}
    page = check_copy(trace, folder=tmp_path, commands=WITH_LINES)
    assert found_in([page.file.read_bytes(), *page.files.values()], SECRETS | {SERIAL}) == set()
    tables = ("time-profile", "os-signpost", "os-log")
    assert dumps(page.path, [], *tables) == dumps(trace, [], *tables)
    assert tickscope("info", page.path).codes == {"UNKNOWN_RECORDS"}
    assert "device's name and id" in page.holds and "may name a user" in page.holds


def test_the_id_and_name_are_masked_in_texts_that_stay(tmp_path):
    app = program(f"/Devices/{DEVICE_ID}/demo")
    log = table("os-log", [(MS, MAIN, "Error", "com.example", "work", f"{DEVICE_NAME} is {DEVICE_ID.lower()}.")])
    trace = save_bundle(tmp_path, Run([profile((1, MAIN, [app.at("main", f"/{DEVICE_ID}/main.c", 1)])), log], [app]))
    page = export_html(trace, out=tmp_path / "page.html")
    assert found_in(page.files.values(), {DEVICE_ID, DEVICE_ID.lower(), DEVICE_NAME}) == set()
    copy, _ = page.unpack(tmp_path / "copy")
    assert (
        own_weights(copy) == {"main": MS} and f"{'X' * len(DEVICE_NAME)} is {'X' * 36}." in dumps(copy, [], "os-log")[0]
    )


def test_texts_outside_ascii_and_outside_utf8(tmp_path):
    messages = ["größer \N{PILE OF POO}\tx", "one QQ two"]
    run = Run([table("os-log", [(MS, MAIN, "Error", text, "work", "m") for text in messages])])
    files = {
        name: content.replace(b"one QQ", b"one \xff\xc3") for name, content in bundle(run, compressed=False).items()
    }
    trace = save_folder(tmp_path / "a.trace", files)
    (copied,) = dumps(check_copy(trace, "--strict", folder=tmp_path).path, ["--strict"], "os-log")
    assert [copied] == dumps(trace, [], "os-log") and messages[0] in copied and "one ?? two" in copied


@pytest.mark.parametrize("form", [None, b"damaged " + DEVICE_ID.encode()])
def test_a_bundle_without_a_usable_form(tmp_path, form):
    files = {name: content for name, content in (bundle(small_run()) | {"form.template": form}).items() if content}
    page = check_copy(save_folder(tmp_path / "a.trace", files), folder=tmp_path)
    assert found_in(page.files.values(), SECRETS) == set()


def test_only_the_chosen_run_with_its_markers(tmp_path):
    app = program("/Applications/other")
    first = replace(small_run(), number=1)
    second = Run([profile((2, MAIN, [app.at("only_in_run_2")]))], [app], number=2)
    trace = save_bundle(tmp_path, first, second)
    (trace / "Trace1.run").mkdir()
    page = check_copy(trace, "--run", 1, folder=tmp_path, left_out=only_run(1))
    assert found_in(page.files.values(), {"only_in_run_2", "/Applications/other"}) == set()
    assert "2 runs it holds only run 1" in page.holds
    check_copy(trace, folder=tmp_path, left_out=only_run(2))
    assert export_html(trace / "Trace1.run", out=tmp_path / "named.html").files == page.files

    home = {"XDG_DATA_HOME": str(tmp_path / "data")}
    with viewer(trace, env=home) as client:
        client.ask("markers", change="name", time=7, name="in run 2")
    markers = [export_html(trace, "--run", run, out=page.file, env=home).manifest["markers"] for run in (1, 2)]
    assert markers == [[], [{"view": 0, "time": 7, "name": "in run 2"}]]


def test_a_zipped_bundle_becomes_a_folder(tmp_path):
    page = check_copy(save(tmp_path, zipped(bundle(small_run())), "a.trace.zip"), folder=tmp_path)
    assert page.path.is_dir() and found_in(page.files.values(), SECRETS) == set()


def test_xml_keeps_its_rows_and_loses_the_device(tmp_path):
    run = small_run()
    run.tables.append(table("os-log", [(MS, MAIN, "Error", "a<b", "c&d", 'say "é"\n\tnow')]))
    contents_of_run = f'<run><info><device name="{SERIAL}"/><environment>{SERIAL}</environment></info></run>'
    text = xctrace_xml(run).replace("<node ", f"{contents_of_run}<!-- {SERIAL} --><node host='{SERIAL}' ", 1)
    for name, content in (("a.xml", text.encode()), ("b.xml.gz", gzip.compress(text.encode()))):
        trace = save(tmp_path, content, name)
        assert found_in([content], {DEVICE_ID, SERIAL}) == {DEVICE_ID, SERIAL}
        page = check_copy(trace, "--strict", folder=tmp_path, commands=WITH_LINES)
        assert found_in(page.files.values(), {DEVICE_ID, SERIAL}) == set()
        assert dumps(page.path, [], "os-log", "time-profile") == dumps(trace, [], "os-log", "time-profile")
    cut = save(tmp_path, text[: text.index("<row>", len(text) // 3) + 30].encode(), "cut.xml")
    assert tickscope("info", check_copy(cut, folder=tmp_path).path).codes == {"DAMAGED"}


def with_registry(*more):
    """A version 3 file, with a serial number in each kind of place."""
    registry = plist_chunk(0x51FF, {"IOPlatformSerialNumber": SERIAL})
    machine = plist_chunk(0x8C00, {"hw_model": "Synthetic", "max_cpus": 2, "host_name": SERIAL})
    records = records_chunk(Recorder().switch(700).call(5, paths=["/kept"]).switch(701).records)
    nested = chunk(0x5203, v3(registry, records))
    unknown = chunk(0x7777, SERIAL.encode() * 3) + chunk(0x7778, registry, major=0x8000)
    return v3(registry, thread_map_chunk(THREADS), nested, unknown, *more, header_chunks=machine)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_raw_trace_loses_the_chunks_that_are_not_read(tmp_path, pack):
    trace = save(tmp_path, pack(with_registry()), "a.trace/Trace1.run/a.atrc")
    save(tmp_path, SERIAL.encode(), "a.trace/form.template")
    page = check_copy(
        trace.parents[1], folder=tmp_path, left_out=lambda found: found["info"]["machine"].pop("host_name")
    )
    assert found_in(page.files.values(), {SERIAL, "/kept"}) == {"/kept"}
    assert dumps(page.path, [], "events", "chunks") == dumps(trace, [], "events", "chunks")


def test_a_damaged_raw_trace_is_carried_up_to_the_damage(tmp_path):
    trace = save(tmp_path, with_registry(chunk(0x51FF, SERIAL.encode() * 9, length=1 << 50)))
    page = export_html(trace, out=tmp_path / "page.html")
    assert "[DAMAGED]" in page.err and found_in(page.files.values(), {SERIAL}) == set()
    original, copy = (tickscope("dump", path, "events", status=1) for path in (trace, page.unpack(tmp_path)[0]))
    assert copy.rows and copy.rows == original.rows and "is damaged" in copy.err
    assert tickscope("info", check_copy(save(tmp_path, v3()[:9]), folder=tmp_path).path).codes == {"TRUNCATED"}


def test_the_flags_of_a_raw_trace_carry_over(tmp_path):
    records = Recorder().switch(700).call(5, paths=["/a"]).switch(701).records
    trace = save(tmp_path, gzip.compress(v2(records, THREADS)), "traces/dump.gz")
    codes = save(tmp_path, b"0x1400000 MY_SWITCH\n", "elsewhere/my.codes")
    page = check_copy(trace, "--codes", codes, "--timebase", "7/2", folder=tmp_path)
    assert "MY_SWITCH" in tickscope("kdebug", "kevents", page.path, *page.flags).out
    assert page.manifest["flags"] == ["--timebase", "7/2", "--codes", "/files/extra-1/my.codes"]
    check_copy(save(tmp_path, demo(frames=1), "demo.atrc"), folder=tmp_path)


def test_of_the_symbols_only_the_functions_that_were_reached(tmp_path):
    unused = program("/Applications/unused")
    unused.at("in_an_unused_image")
    for image in (APP, LIBC, unused):
        save(tmp_path, macho(image), f"symbols/{image.uuid}")
    flags = ("--symbols", tmp_path / "symbols")
    strlen, parse, main = (place.address for place in STACK)
    page = check_copy(raw(tmp_path, parse), *flags, folder=tmp_path)
    assert found_in(page.files.values(), {"parse", "main", "strlen", "in_an_unused_image"}) == {"parse"}

    before = raw(tmp_path / "before", strlen, main)
    path, both = export_html(raw(tmp_path, parse), *flags, "--baseline", before, out=page.file).unpack(tmp_path / "2")
    assert both[-2] == "--baseline" and stacks(path, *both[:-2]) == {"demo(70);parse": 1}
    assert stacks(both[-1], *both[:-2], "--strict") == {"demo(70);main;strlen": 1}

    ranges = [Range(main, 4, 10, CALL), Range(parse, 8, 30, RETURN), Range(main + 16, 2, 5)]
    files = [("0-Ranges.bin", pack_ranges(ranges)), ("manifest.json", MANIFEST)]
    trace = save(tmp_path, atrc(v3(records_chunk(mapped(APP, LIBC).records)), files))
    page = check_copy(trace, *flags, folder=tmp_path)
    assert found_in(page.files.values(), {"parse", "main", "strlen"}) == {"parse", "main"}

    xml = re.sub(
        r'name="parse" addr="(\w+)"', r'name="\1" addr="\1"', xctrace_xml(Run([profile((1, MAIN, STACK))], [APP]))
    )
    page = check_copy(save(tmp_path, xml.encode(), "a.xml"), *flags, folder=tmp_path)
    assert "--symbols" in page.flags


def test_symbols_that_do_not_help_are_told_once(tmp_path):
    for symbols, code in ((macho(program("/another/build")), "SYMBOLS_UNUSED"), (macho(APP)[:-10], "BAD_SYMBOLS")):
        result = run_export(raw(tmp_path), "--symbols", save(tmp_path, symbols, "symbols"), out="-")
        assert result.err.count(f"[{code}]") == 1


def test_a_dsym_becomes_an_archive_with_its_lines_and_the_source_is_found(tmp_path):
    (built := tmp_path / "built").mkdir()
    uuid, store, call = link(built, 5)
    recorder = Recorder().map_image(uuid.bytes, APP.start, APP.path)
    trace = save(tmp_path / "trace", recorder.sample(70, [APP.start + store, APP.start + call + 4, LINK_REGISTER]))
    page = check_copy(trace, "--symbols", built, folder=tmp_path, commands=WITH_LINES)
    assert found_in(page.files.values(), {"touch", "__debug_info", "volatile"}) == {"touch"}
    page = export_html(trace, "--symbols", built, "--with-source", "--source-root", built, out=page.file)
    assert page.files["/files/source/demo.cpp"] == (built / "demo.cpp").read_bytes()


def test_swift_is_demangled_for_the_page(tmp_path):
    mock = tmp_path / "libswift.so"
    compiler = ["cc", "-shared", "-fPIC", f'-DSYMBOL="{SWIFT}"', "-xc", "-", "-o", mock]
    subprocess.run(compiler, input=MOCK_SWIFT, text=True, check=True)
    app = program()
    run = Run([profile((1, MAIN, [app.at(SWIFT)]))], [app])
    for trace in (
        named(tmp_path, [SWIFT]),
        save_bundle(tmp_path, run, name="old.trace", xcode=11),
        save_xml(tmp_path, run),
    ):
        page = export_html(trace, out=tmp_path / "page.html", env={"TICKSCOPE_SWIFT": str(mock)})
        absent = {"TICKSCOPE_SWIFT": str(tmp_path / "absent")}
        assert own_weights(page.unpack(tmp_path / "copy")[0], env=absent) == {"Demo.run()": MS}


def shown_sources(path, *flags):
    """What the source pane shows for each function: its text, or None."""
    with viewer(path, *flags) as client:
        found = {}
        for node in client.ask("calls")["nodes"][1:]:
            reply = client.ask("profileLines", function=node["key"])
            found[node["name"]] = client.binary.decode() if reply.get("origin") else None
        return found


def test_source_text_only_on_request_and_only_what_the_pane_may_read(tmp_path):
    root = tmp_path / "work"
    readable = {"one/util.c": "first", "two/util.c": "second", "deep/er/main.c": "third"}
    for name, text in (readable | {"id_rsa": "key", ".hidden/a.c": "hidden"}).items():
        save(root, text.encode(), name)
    (root / "link.c").symlink_to(save(tmp_path, b"outside", "private/outside.c"))
    names = [*(f"/Users/someone/{name}" for name in readable), "/three/util.c", f"{root}/id_rsa", f"{root}/link.c"]
    names += [f"{root}/.hidden/a.c", f"{tmp_path}/private/outside.c", "../private/outside.c"]
    app = library()
    parts = [(1, MAIN, [app.at(f"f{number}", name, 1)]) for number, name in enumerate(names)]
    inlining = (1, MAIN, [app.at("outer", names[0], 1, [Line("inner", names[1], 1)])])
    trace = save_bundle(tmp_path / "traces", Run([profile(*parts, inlining)], [app]))

    page = export_html(trace, out=tmp_path / "page.html")
    assert not any("/source/" in place for place in page.files) and "no source files" in page.holds
    page = export_html(trace, "--with-source", "--source-root", root, out=page.file)
    sources = {place: content for place, content in page.files.items() if place.startswith("/files/source/")}
    assert sources == {
        "/files/source/one/util.c": b"first",
        "/files/source/two/util.c": b"second",
        "/files/source/main.c": b"third",
    }
    assert "3 of the 9 source files" in page.holds
    path, flags = page.unpack(tmp_path / "copy")
    expected = shown_sources(trace, "--source-root", root)
    assert expected["f1"] == "second" and expected["f3"] is None and shown_sources(path, *flags) == expected


def test_a_few_bytes_that_stand_for_too_many_records_are_refused(tmp_path):
    first, again = compress(Recorder().switch(700).records[:1] * 2)
    piece = gzip.compress(chunk(0x1F00, bytes(12) + first + again * 1_000_000))
    trace = save(tmp_path, gzip.compress(v3()) + piece * 20, "many.ktrace.gz")
    error = run_export(trace, out=tmp_path / "page.html", status=1).err
    assert re.search(r"too large for a browser: it has [\d,]+ records or more, which needs about 3\.\d GB", error)


@pytest.mark.parametrize("seed", range(5))
def test_random_runs_keep_their_stacks_and_lines(tmp_path, seed):
    chance, xcode = random.Random(seed), [8, 10, 11, 13, 16][seed]
    run = random_profile(chance, chance.randrange(1, 30))
    for trace in (save_somehow(tmp_path, chance, [run], xcode), save_xml(tmp_path, run)):
        page = check_copy(trace, folder=tmp_path, commands=["stats --by line --top 0"])
        assert stacks(page.path, "--strict") == stacks(trace) and found_in(page.files.values(), SECRETS) == set()


def real(pattern):
    paths = sorted(CORPUS.glob(pattern)) if CORPUS else []
    absent = pytest.param(None, marks=pytest.mark.skip(f"NO {pattern} in the corpus: their pages were not checked"))
    return [pytest.param(path, id=f"{path.parent.name}-{path.name}") for path in paths] or [absent]


def texts_below(value, objects, depth=2):
    if isinstance(value, plistlib.UID):
        value = objects[value.data]
    if isinstance(value, dict) and depth:
        parts = [*value.get("NS.objects", []), value.get("NS.string")]
        return {text for part in parts for text in texts_below(part, objects, depth - 1)}
    return {value} if isinstance(value, str) else set()


def real_secrets(form):
    """The names and ids of the device and the host, and the names of the environment's variables."""
    objects = plistlib.loads(form)["$objects"]
    found = {text.partition(": ")[2] for text in objects if isinstance(text, str) and re.match(r"\w+ Name: ", text)}
    found -= {text.partition(": ")[2] for text in objects if isinstance(text, str) and text.startswith("Template")}
    for each in (each for each in objects if isinstance(each, dict)):
        keys = [objects[key.data] for key in each.get("NS.keys", [])]
        for key, value in [*each.items(), *zip(keys, each.get("NS.objects", []), strict=False)]:
            if re.search("device(Identifier|HostName|DisplayName|Description)|_targetName", str(key), re.IGNORECASE):
                found |= texts_below(value, objects)
            elif re.search("environment", str(key), re.IGNORECASE) and isinstance(objects[value.data], dict):
                found |= {objects[name.data] for name in objects[value.data].get("NS.keys", [])}
    return {text for text in found if len(text) > 5 and text != "$null"}


@pytest.mark.parametrize("trace", real("instruments/*/profile.trace*"))
def test_real_bundles(tmp_path, trace):
    info = tickscope("info", trace, "--format", "json").json
    check_copy(trace, folder=tmp_path, left_out=only_run(info["run"]), commands=WITH_LINES)


@pytest.mark.release_only
@pytest.mark.parametrize("trace", real("instruments/*/profile.trace*"))
def test_real_bundles_keep_their_tables_and_lose_their_secrets(tmp_path, trace):
    info = tickscope("info", trace, "--format", "json").json
    page = export_html(trace, out=tmp_path / "page.html")
    copy, _ = page.unpack(tmp_path / "copy")
    for name in (each["name"] for each in info["tables"] if 0 < each["rows"] < 20_000):
        (copied,), (original,) = dumps(copy, [], name), dumps(trace, [], name)
        assert copied == original or all(new in (old, "X") for new, old in zip(copied, original, strict=True)), name
    if trace.is_file():
        shutil.unpack_archive(trace, tmp_path / "original")
    for form in (tmp_path / "original" if trace.is_file() else trace).glob("**/form.template"):
        secrets = real_secrets(form.read_bytes())
        assert len(secrets) >= 2 and found_in([form.read_bytes()], secrets) == secrets
        assert found_in(page.files.values(), secrets) == set()


@pytest.mark.parametrize("trace", real("instruments/xctrace-export/*.xml"))
def test_real_xml(tmp_path, trace):
    check_copy(trace, folder=tmp_path, commands=WITH_LINES)


@needs_corpus
def test_the_raw_traces_of_the_corpus(tmp_path):
    traces = [path for path in CORPUS.glob("kdebug*/**/*") if path.suffix in (".ktrace", ".kdebug", ".atrc", ".raw")]
    assert len(traces) > 10
    for trace in traces:
        check_copy(
            trace, folder=tmp_path, left_out=lambda found: (found["info"].get("machine") or {}).pop("boot_args", 0)
        )
