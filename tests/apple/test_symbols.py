"""Names for addresses: from a bundle's archives, and from the Mach-O files and dSYMs that --symbols gives."""

import re
import subprocess

import pytest

from apple.bundle_support import MAIN, MS, columns, library, own_weights, profile, program, report, save_bundle, stacks
from apple.support import save
from apple.writer import CALL, MANIFEST, RETURN, Range, Recorder, atrc, pack_ranges, records_chunk, v3
from apple.writer.bundle import bundle, save_folder
from apple.writer.images import FUNCTION_BYTES, Line
from apple.writer.linked import link
from apple.writer.macho import X86_64, fat, macho
from apple.writer.tables import Run
from apple.writer.xctrace import xctrace_xml
from support import tickscope

APP, LIBC = program(), library()
STACK = [LIBC.at("strlen"), APP.at("parse"), APP.at("main")]
NAMED = {"demo(70);main;parse;strlen": 1}
LINK_REGISTER = 0x9999
SWIFT = "$s4Demo3runyyF"


def mapped(*images):
    recorder = Recorder()
    for image in images:
        recorder.map_image(image.uuid.bytes, image.start, image.path)
    return recorder


def raw(folder, *addresses):
    return save(folder, mapped(APP, LIBC).sample(70, [*(addresses or (at.address for at in STACK)), LINK_REGISTER]))


def test_a_folder_is_searched_at_any_depth_by_uuid(tmp_path):
    save(tmp_path, macho(APP), "symbols/any name")
    save(tmp_path, macho(LIBC), "symbols/a/b/c")
    for name, content in {"empty": b"", "text": b"hello" * 99, "A.class": b"\xca\xfe\xba\xbe\0\0\0\x3d" * 9}.items():
        save(tmp_path, content, f"symbols/{name}")
    trace = raw(tmp_path)
    assert stacks(trace, "--symbols", tmp_path / "symbols", "--strict") == NAMED
    assert stacks(trace) == {"demo(70);demo+0x4408;demo+0x4008;libsystem_c.dylib+0x4008": 1}


def test_the_flag_may_be_repeated(tmp_path):
    flags = ["--symbols", save(tmp_path, macho(APP), "app"), "--symbols", save(tmp_path, macho(LIBC), "libc")]
    assert stacks(raw(tmp_path), *flags) == NAMED


@pytest.mark.parametrize("is_wide", [False, True])
def test_a_fat_file(tmp_path, is_wide):
    other = program("/another/architecture")
    other.at("wrong")
    symbols = save(tmp_path, fat([macho(other, X86_64), macho(APP), macho(LIBC)], is_wide), "fat")
    assert stacks(raw(tmp_path), "--symbols", symbols, "--strict") == NAMED


def test_a_stripped_function_does_not_take_its_neighbours_name(tmp_path):
    symbols = save(tmp_path, fat([macho(APP, stripped=["main"]), macho(LIBC)]), "fat")
    assert stacks(raw(tmp_path), "--symbols", symbols) == {"demo(70);demo+0x4408;parse;strlen": 1}


def test_a_return_address_belongs_to_the_call_before_it(tmp_path):
    border = APP.start + APP.offsets()["parse"] + FUNCTION_BYTES
    symbols = save(tmp_path, macho(APP), "app")
    assert stacks(raw(tmp_path, border, border), "--symbols", symbols) == {"demo(70);parse;main": 1}


def test_cpu_trace(tmp_path):
    main, parse = (APP.start + APP.offsets()[name] for name in ("main", "parse"))
    ranges = [Range(main, 4, 10, CALL), Range(parse, 8, 30, RETURN), Range(main + 16, 2, 5)]
    files = [("0-Ranges.bin", pack_ranges(ranges)), ("manifest.json", MANIFEST)]
    trace = save(tmp_path, atrc(v3(records_chunk(mapped(APP).records)), files))
    symbols = save(tmp_path, macho(APP), "app")
    weights = {stack.partition(";")[2]: cycles for stack, cycles in stacks(trace, "--symbols", symbols).items()}
    assert weights == {"main": 15, "main;parse": 30}


def test_what_a_bundle_or_xml_leaves_unnamed(tmp_path):
    run = Run([profile((1, MAIN, STACK))], [APP, LIBC])
    files = {name: content for name, content in bundle(run).items() if str(APP.uuid).upper() not in name}
    xml = re.sub(r'name="(?:parse|main)" addr="(\w+)"', r'name="\1" addr="\1"', xctrace_xml(run))
    symbols = save(tmp_path, macho(APP), "app")
    for trace in (save_folder(tmp_path / "a.trace", files), save(tmp_path, xml.encode(), "a.xml")):
        assert "parse" not in str(stacks(trace))
        assert stacks(trace, "--symbols", symbols, "--strict") == {"demo(70);main;parse;strlen": MS}


def test_symbols_that_do_not_help_are_told(tmp_path):
    trace = raw(tmp_path)
    other = save(tmp_path, macho(program("/another/build")), "other")
    assert tickscope("explain", trace, "--symbols", other).codes == {"SYMBOLS_UNUSED"}
    cut = save(tmp_path, macho(APP)[:-10], "cut")
    result = tickscope("explain", trace, "--symbols", cut)
    assert result.codes == {"BAD_SYMBOLS"} and "cut off" in result.err
    assert "is no 64-bit Mach-O file" in tickscope("explain", trace, "--symbols", trace, status=2).err
    assert "absent" in tickscope("explain", trace, "--symbols", tmp_path / "absent", status=1).err


def test_a_damaged_file_leaves_the_others_in_its_folder(tmp_path):
    save(tmp_path, macho(APP)[:40], "symbols/a")
    save(tmp_path, fat([macho(APP), macho(LIBC)])[:600], "symbols/b")
    save(tmp_path, fat([macho(APP), macho(LIBC)]), "symbols/c")
    assert stacks(raw(tmp_path), "--symbols", tmp_path / "symbols") == NAMED


def test_nested_inlining_has_each_calls_line(tmp_path):
    app = program()
    place = app.at("outer", "/a.c", 1, [Line("middle", "/b.h", 2), Line("inner", "/c.h", 3)])
    trace = save_bundle(tmp_path, Run([profile((1, MAIN, [place]))], [app]))
    assert stacks(trace) == {"demo(70);outer;middle_[i];inner_[i]": MS}
    lines = columns(report("stats", trace, "--by", "line")["rows"], "function file line")
    assert lines == [("inner", "/c.h", 3), ("middle", "/b.h", 2), ("outer", "/a.c", 1)]


def named(folder, symbols):
    """The function of the first symbol has one sample, that of the second two, and so on."""
    app = program()
    parts = [(count, MAIN, [app.at(symbol)]) for count, symbol in enumerate(symbols, 1)]
    return save_bundle(folder, Run([profile(*parts)], [app]))


def test_demangling(tmp_path):
    names = {
        "__ZN4demo5parseEPKci": "demo::parse(char const*, int)",
        "____ZN4demo3runEv_block_invoke": "invocation function for block in demo::run()",
        "__ZN4demo5parse17h0123456789abcdefE": "demo::parse",
        "__RNvCs1234_4demo4load": "demo::load",
        "_$LT$T$GT$::next::h0123456789abcdef": "<T>::next",
        "-[Gallery sort:]": "-[Gallery sort:]",
        "__psynch_cvwait": "__psynch_cvwait",
        "__ZN4cut": "__ZN4cut",
        "i": "i",
    }
    assert list(own_weights(named(tmp_path, names)))[::-1] == list(names.values())


MOCK_SWIFT = """
#include <string.h>
char *swift_demangle(const char *symbol, size_t length, char *buffer, size_t *size, unsigned flags)
{
    return length == strlen(SYMBOL) && !memcmp(symbol, SYMBOL, length) && !buffer ? strdup("Demo.run()") : NULL;
}
"""


def test_swift_with_and_without_its_runtime(tmp_path):
    mock = tmp_path / "libswift.so"
    compiler = ["cc", "-shared", "-fPIC", f'-DSYMBOL="{SWIFT}"', "-xc", "-", "-o", mock]
    subprocess.run(compiler, input=MOCK_SWIFT, text=True, check=True)
    trace = named(tmp_path, [f"_{SWIFT}", "_$sUnknown"])
    present, absent = {"TICKSCOPE_SWIFT": str(mock)}, {"TICKSCOPE_SWIFT": str(tmp_path / "absent")}
    assert own_weights(trace, env=present) == {"Demo.run()": MS, "_$sUnknown": 2 * MS}
    assert own_weights(trace, env=absent) == {f"_{SWIFT}": MS, "_$sUnknown": 2 * MS}
    assert "TICKSCOPE_SWIFT" in tickscope("stats", trace, env=absent).out
    assert "TICKSCOPE_SWIFT" not in tickscope("stats", trace, env=present).out


@pytest.fixture(scope="module", params=[4, 5], ids=["DWARF 4", "DWARF 5"])
def built(request, tmp_path_factory):
    """A folder with a program that LLVM built for arm64 and its dSYM, and a trace of it."""
    folder = tmp_path_factory.mktemp("built")
    uuid, store, call = link(folder, request.param)
    recorder = Recorder().map_image(uuid.bytes, APP.start, APP.path)
    return folder, save(folder, recorder.sample(70, [APP.start + store, APP.start + call + 4, LINK_REGISTER]))


def test_a_linked_program_gives_functions(built):
    folder, trace = built
    assert stacks(trace, "--symbols", folder / "demo", "--strict") == {"demo(70);main;demo::work(int volatile*)": 1}


@pytest.mark.parametrize("given", [".", "demo.dSYM"])
def test_a_dsym_gives_lines_and_inlining(built, given):
    folder, trace = built
    rows = report("stats", trace, "--symbols", folder / given, "--by", "line", "--strict")["rows"]
    source = str(folder / "demo.cpp")
    assert columns(rows, "function file line own") == [
        ("touch(int volatile*)", source, 2, 1),
        ("demo::work(int volatile*)", source, 5, 0),
        ("main", source, 8, 0),
    ]
