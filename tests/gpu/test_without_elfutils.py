"""The build that macOS and WebAssembly get, which reads no code object. All captures are synthetic."""

import pytest

import support
from gpu.capture import ADD, hits, put, put_capture, put_decoded, put_object, put_stream, stats_csv, stream, totals
from gpu.containers import small_profile, small_rgp
from gpu.portable import REPORTS, copy_of, outcome
from support import dispatches, stats

PROGRAM = support.PROGRAM.with_name("tickscope_without_elfutils")
pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason=f"NO {PROGRAM.name}: that build was not checked")


@pytest.fixture
def switch(monkeypatch):
    return lambda: monkeypatch.setattr(support, "PROGRAM", PROGRAM)


@pytest.mark.parametrize("announces_load", [True, False])
def test_a_code_object_needs_a_listing(announces_load, switch, tmp_path):
    put_stream(tmp_path, stream(announces_load=announces_load))
    code_object = put_object(tmp_path)
    switch()
    result = stats(tmp_path)
    assert result.codes - {"STITCH_INCOMPLETE"} == {"NO_LLVM"}
    assert f"cannot read code objects such as {code_object}," in result.err
    assert "--format html` on Linux" in result.err and "stats CSV with --listing" in result.err
    assert dispatches(tmp_path)[0]["chip"] == "gfx950"

    given = stats(tmp_path, "--listing", put(tmp_path / "k.csv", stats_csv()))
    put_decoded(tmp_path)
    for result in (given, stats(tmp_path)):
        assert (hits(result), result.err) == (totals(), "")


def test_a_missing_code_object_asks_only_for_what_would_help(switch, tmp_path):
    put_stream(tmp_path)
    switch()
    result = stats(tmp_path)
    assert "--listing" in result.err and "--code-objects" not in result.err


@pytest.mark.parametrize(("name", "make"), [("a.rgp", small_rgp), ("profile.pkl", small_profile)])
def test_a_container_needs_an_export(name, make, switch, tmp_path):
    container = put(tmp_path / name, make())
    switch()
    result = stats(container)
    assert result.codes - {"STITCH_INCOMPLETE"} == {"NO_LLVM"}
    assert f"cannot read the code objects in {container}," in result.err and "--listing" not in result.err


def test_it_reads_an_exported_copy(switch, tmp_path):
    trace = put_capture(tmp_path / "trace")
    put(trace / "a.rgp", small_rgp(vgprs=96))
    put(trace / "profile.pkl", small_profile())
    copy = copy_of(trace, tmp_path / "copy")
    wanted = "".join(outcome(command, trace, []) for command in REPORTS)
    switch()
    found = "".join(outcome(command, copy.path, []) for command in REPORTS)
    assert found.replace(str(copy.path), str(trace)) == wanted
    assert ADD in found and '"vgprs": 96' in found
