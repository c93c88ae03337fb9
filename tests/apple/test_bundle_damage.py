"""Bundles that lack a file or a part of one give what is left, and say what is not."""

import struct
import zlib

import pytest

from apple.bundle_support import MAIN, MS, own_weights, row_counts, save_bundle, small_run, stacks
from apple.support import save
from apple.writer import Recorder
from apple.writer.bundle import bundle, save_folder, zipped
from apple.writer.stores import FIRST_ROW
from apple.writer.tables import Run, kdebug_table, table
from support import tickscope

CORE = "corespace/run1/core"
SAMPLES = f"{CORE}/stores/indexed-store-0"
ROW_BYTES = 40
FILES, PLAIN = bundle(small_run()), bundle(small_run(), compressed=False)
# Those of the other tables are like the samples'.
NAMES = [name for name in FILES if name.startswith(SAMPLES) or "indexed-store" not in name]


def changed(tmp_path, files, changes):
    """A change to None removes the file."""
    kept = {name: content for name, content in (files | changes).items() if content is not None}
    return save_folder(tmp_path / "a.trace", kept)


def outcome(trace):
    """All that can be got from it, and the warnings' codes."""
    results = [tickscope("dump", trace, name, status=(0, 2)) for name in ("time-profile", "os-log")]
    results.append(tickscope("info", trace))
    return [result.out for result in results], set().union(*(result.codes for result in results))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    results, codes = outcome(changed(tmp_path_factory.mktemp("whole"), FILES, {}))
    assert not codes
    return results


@pytest.mark.parametrize("name", NAMES, ids=lambda name: "/".join(name.split("/")[-2:]))
@pytest.mark.parametrize("damage", ["half", "empty", "zeros", "second half zeros"])
def test_damage_that_changes_a_result_is_told(tmp_path, whole, name, damage):
    content = FILES[name]
    half = content[: len(content) // 2]
    damaged = {
        "half": half,
        "empty": b"",
        "zeros": bytes(len(content)),
        "second half zeros": half.ljust(len(content), b"\0"),
    }
    trace = changed(tmp_path, FILES, {name: damaged[damage]})
    left, codes = outcome(trace)
    assert codes or left == whole
    assert row_counts(trace)["os-signpost"] == 2


@pytest.mark.parametrize(
    ("name", "loss"),
    [
        ("form.template", "form.template is missing"),
        (f"{CORE}/uniquing/strings", "all texts of the tables"),
        (f"{CORE}/uniquing/arrayUniquer/integeruniquer.data", "all threads, processes and stacks"),
        (f"{CORE}/uniquing/typedArrayUniquer/integeruniquer.index", "the messages of logs and signposts"),
        (f"{CORE}/uniquing/EngineeringTypes.etypes", "the messages of logs and signposts"),
        (f"{CORE}/stores/indexed-store-2/schema.xml", "indexed-store-2 has no schema"),
        (f"{CORE}/stores/indexed-store-2/bulkstore", "rows of os-log are missing"),
    ],
)
def test_a_missing_file_is_named_and_the_samples_stay(tmp_path, name, loss):
    trace = changed(tmp_path, FILES, {name: None})
    result = tickscope("stats", trace, "--format", "json")
    assert result.codes == {"MISSING_FILE"} and loss in result.err
    assert result.json["sampled_ns"] == 10 * MS
    tickscope("stats", trace, "--strict", status=1)


def test_a_missing_descriptor_costs_nothing(tmp_path):
    whole = stacks(save_bundle(tmp_path, small_run(), name="whole.trace"))
    assert stacks(changed(tmp_path, FILES, {f"{SAMPLES}/bulkstore_descriptor": None}), "--strict") == whole


def test_without_archives_frames_are_offsets_in_their_images(tmp_path):
    trace = changed(tmp_path, FILES, {name: None for name in FILES if name.startswith("symbols/")})
    assert own_weights(trace) == {
        "demo+0x4408": 4 * MS,
        "libsystem_c.dylib+0x4008": 3 * MS,
        "demo+0x4808": 2 * MS,
        "libsystem_c.dylib+0x4408": MS,
    }


def test_without_the_form_dyld_places_the_images(tmp_path):
    run = small_run()
    recorder = Recorder()
    for number, image in enumerate(run.images, 1):
        recorder.emit(0x1F050000, *recorder.words(image.uuid.bytes), image.start).emit(0x1F050004, 1, number)
    paths = [(0, image.path, number) for number, image in enumerate(run.images, 1)]
    run.tables += [kdebug_table(recorder.records, [MAIN]), table("kdebug-strings", paths)]
    trace = changed(tmp_path, bundle(run), {"form.template": None})
    # The daemon's images are not among the records.
    assert own_weights(trace) == {"parse": 4 * MS, "strlen": 3 * MS, "hash": 2 * MS, "0x180004408": MS}


@pytest.mark.parametrize("rest", [b"", bytes(ROW_BYTES * 64), b"\1\2\3"], ids=["cut", "zeros", "cut in a row"])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_cut_store_gives_its_first_rows(tmp_path, rest, compressed):
    content = PLAIN[f"{SAMPLES}/bulkstore"][: FIRST_ROW + 6 * ROW_BYTES] + rest
    if compressed:
        packer = zlib.compressobj()
        content = packer.compress(content) + packer.flush(zlib.Z_SYNC_FLUSH)
    trace = changed(tmp_path, PLAIN, {f"{SAMPLES}/bulkstore": content})
    result = tickscope("stats", trace)
    assert result.codes == {"TRUNCATED"} and "ends after 6 of its 10 rows of time-profile" in result.err
    assert own_weights(trace) == {"parse": 4 * MS, "strlen": 2 * MS}


def test_a_wrong_checksum_is_told(tmp_path):
    content = FILES[f"{SAMPLES}/bulkstore"]
    trace = changed(tmp_path, FILES, {f"{SAMPLES}/bulkstore": content[:-1] + bytes([content[-1] ^ 1])})
    result = tickscope("stats", trace)
    assert result.codes == {"DAMAGED"} and "may be wrong" in result.err


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("schema.xml", b"XRT64_CC32_R", b"XRT128", "keep their times is not known"),
        ("bulkstore", struct.pack("<II", FIRST_ROW, ROW_BYTES), struct.pack("<II", FIRST_ROW, 44), "rows of 44 bytes"),
    ],
)
def test_an_unknown_layout_is_not_guessed(tmp_path, name, old, new, reason):
    trace = changed(tmp_path, PLAIN, {f"{SAMPLES}/{name}": PLAIN[f"{SAMPLES}/{name}"].replace(old, new)})
    result = tickscope("dump", trace, "time-profile")
    assert result.codes == {"UNKNOWN_RECORDS"} and reason in result.err and result.rows == []


def test_a_cut_zip_is_refused_as_such(tmp_path):
    content = zipped(FILES)
    trace = save(tmp_path, content[: len(content) // 2], "a.zip")
    for command in (["info"], ["kdebug", "traces"]):
        assert "is a zip archive that is cut off" in tickscope(*command, trace, status=1).err


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Trace1.run/1234-sampler.data", "Xcode 7 or older"),
        ("Trace1.run/event_data_70.oa", "Allocations or Leaks"),
        ("open.creq", "Was it saved before recording"),
    ],
)
def test_bundles_without_tables_are_named(tmp_path, is_zipped, name, message):
    files = {"form.template": FILES["form.template"], name: b"data"}
    trace = save(tmp_path, zipped(files), "a.zip") if is_zipped else save_folder(tmp_path / "a.trace", files)
    for command in (["info"], ["stats"], ["explain"], ["kdebug", "kevents"]):
        assert message in tickscope(*command, trace, status=1).err


def test_allocations_beside_tables(tmp_path):
    allocations = {"Trace1.run/event_data_70.oa": b"data"}
    result = tickscope("stats", changed(tmp_path, FILES, allocations), "--format", "json")
    assert "Allocations" in result.err and result.json["samples"] == 10
    ticks = bundle(Run([table("tick", [(0,), (MS,)], "time:SampleTimestamp")]))
    assert "Allocations" in tickscope("stats", save_folder(tmp_path / "b.trace", ticks | allocations), status=1).err
