"""What .rgp captures and tinygrad profiles share: how they are found, their limits, and the real ones."""

import gzip
import json
import pickle
import struct
import subprocess

import pytest

from gpu.capture import ADD, MUL, put, put_capture
from gpu.containers import BASE, run_at, small_profile, small_rgp, vector_hits
from gpu.writer import rgp, tinygrad
from support import CORPUS, PROGRAM, capped, dispatches, read_csv, stats, tickscope, zstd
from viewer_client import viewer

KINDS = {"synthetic.rgp": small_rgp, "profile.pkl.synthetic": small_profile}
REAL = [
    *(f"rgp-wave{name}" for name in ("32", "64-memory", "64-transcendental", "64-branches")),
    *(f"pickle-gfx{name}" for name in ("950", "1151", "1200", "1201-assembled")),
]


def records(path):
    return tickscope("dump", path, "records", "--strict").rows


@pytest.mark.parametrize("name", KINDS)
def test_any_name_and_compression(name, tmp_path):
    content = KINDS[name]()
    expected = records(put(tmp_path / name, content))
    assert len(expected) >= 6
    forms = {name.upper(): content, "my capture": content, f"{name}.gz": gzip.compress(content), "x": zstd(content)}
    for number, (new_name, form) in enumerate(forms.items()):
        path = put(tmp_path / str(number) / "below" / new_name, form)
        assert records(path) == records(tmp_path / str(number)) == expected, new_name
    put(tmp_path / "2/below" / name, content)
    assert records(tmp_path / "2") == expected


def test_compressed_data_that_is_cut_keeps_what_it_holds(tmp_path):
    path = put(tmp_path / "synthetic.rgp.gz", gzip.compress(small_rgp())[:-6])
    assert vector_hits(path) == [(1, ADD, 2)] and tickscope("info", path).codes == {"CUT"}


def test_a_folder_keeps_its_containers_apart(tmp_path):
    """All of them have a dispatch 1 and a code object 1."""
    put(tmp_path / "a.rgp", small_rgp(ADD))
    put(tmp_path / "b.rgp", small_rgp(MUL, engines=3))
    put(tmp_path / "profile.pkl.someone", small_profile(MUL))
    put(tmp_path / "weights.pkl", pickle.dumps([1.0]))
    put_capture(tmp_path)
    found = dispatches(tmp_path, "--strict", "--dispatch", 1)
    assert [each["path"].removeprefix(str(tmp_path)) for each in found] == [
        "",
        "/a.rgp",
        "/b.rgp",
        "/profile.pkl.someone",
    ]
    assert all(each["code_files"][0].startswith(each["path"] + "/") for each in found)
    ran = {ADD: 0, MUL: 0}
    for _, instruction, hits in vector_hits(tmp_path, "--dispatch", 1):
        ran[instruction] += hits
    assert ran == {ADD: 1 + 2, MUL: 3 + 2}


def test_a_bad_container_among_others_is_a_warning(tmp_path):
    put(tmp_path / "a.rgp", b"AMD_RDF " + bytes(99))
    put(tmp_path / "b.rgp", small_rgp())
    result = stats(tmp_path)
    assert result.codes == {"NOT_A_TRACE"} and "a.rgp" in result.err and result.total("Hitcount") == 6


def test_other_pickles_do_not_make_a_folder_a_thread_trace(tmp_path):
    put(tmp_path / "profile.pkl", pickle.dumps({"calls": 3}))
    assert "holds no trace" in tickscope("info", tmp_path, status=1).err


@pytest.mark.parametrize("name", KINDS)
def test_diff_exports_and_viewer(name, tmp_path):
    path, other = put(tmp_path / "a" / name, KINDS[name](ADD)), put(tmp_path / "b" / name, KINDS[name](MUL))
    assert "v_mul_f32" in tickscope("diff", path, other, "--strict").out
    for form in ("perfetto", "sqlite", "folded", "rcv"):
        tickscope("export", path, "--format", form, "-o", tmp_path / form, "--strict")
    assert all(b"v_add_f32" in (tmp_path / form).read_bytes() for form in ("perfetto", "sqlite", "folded"))
    assert vector_hits(tmp_path / "rcv") == vector_hits(path)
    with viewer(path) as client:
        assert client.wait()["state"] == "done" and client.tracks()


def test_the_viewer_tells_dispatches_apart_by_name_and_by_markers(tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path / "data")}
    put(tmp_path / "in/a.rgp", small_rgp())
    path = put(tmp_path / "in/b.pkl", small_profile())
    with viewer(tmp_path / "in", env=home) as client:
        names = [
            "Dispatch 1 on file a.rgp: _amdgpu_cs_main",
            "Dispatch 1 on file b.pkl: scale",
            "Dispatch 2 on file b.pkl: by_hand",
        ]
        assert client.wait(lambda status: all(":" in name for name in status["views"]))["views"] == names
        for view in range(3):
            client.ask("selectView", view=view)
            client.wait()
            assert client.ask("markers", change="add", time=100 + view)["markers"] == [100 + view]
    with viewer(path.rename(tmp_path / "moved"), "--dispatch", 2, env=home) as client:
        assert client.ask("markers")["markers"] == [102]


def test_the_tools_of_mcp(tmp_path):
    path = put(tmp_path / "synthetic.rgp", small_rgp())
    calls = [{"name": "open", "arguments": {"path": str(path)}}, {"name": "listing", "arguments": {}}]
    lines = "".join(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": x}) + "\n" for x in calls)
    done = subprocess.run([PROGRAM, "mcp"], input=lines, capture_output=True, text=True, check=True)
    opened, listing = (json.loads(line)["result"]["content"][0]["text"] for line in done.stdout.splitlines())
    assert "_amdgpu_cs_main" in opened and ADD in listing


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_export_does_not_replace_its_container(pack, tmp_path):
    content = pack(small_profile(protocol=2))
    path = put(tmp_path / "profile.pkl", content)
    tickscope("export", path, "--format", "folded", "-o", path, status=(1, 2))
    assert path.read_bytes() == content


def repeated_event(blob, times):
    """After the pickler's own event, the same fields are given to it again and again."""
    spelled = pickle.dumps(tinygrad.sqtt(0, blob), 3)
    assert spelled.endswith(b"ub.")
    return spelled[:-2] + b"q\xffb" + b"h\xffb" * times + b"."


HOSTILE = {
    "deep lists": (lambda: b"\x80\x04" + b"]" * 10**6 + b"a" * (10**6 - 1) + b".", "no ProfileSQTTEvent"),
    "doubling tuples": (lambda: b"\x80\x04N" + b"2\x86" * 10**6 + b".", "no ProfileSQTTEvent"),
    "a far memo": (lambda: b"\x80\x04Nr\xff\xff\xff\xff.", "the limit for a pickle"),
    "many dictionaries": (lambda: b"\x80\x04" + b"}" * 10**7, "the limit for a pickle"),
    "one large blob many times": (lambda: repeated_event(run_at(BASE) * 10**4, 10**5), "repeats its events"),
    "many empty events": (lambda: repeated_event(b"", 10**6), "repeats its events"),
    "many objects": (lambda: rgp.capture(rgp.code_objects(*[b""] * 300_000)), "limit of 262144"),
    "many loads": (lambda: zstd(rgp.capture(rgp.load_events(*[(1, 2)] * 1_100_000))), "limit of 1048576"),
    "packed dictionaries": (lambda: gzip.compress(b"\x80\x04" + b"}" * 10**8), "the limit for a pickle"),
    "zeros that pack well": (lambda: zstd(b"B00P" + struct.pack("<I", 1) + bytes(300 << 20)), "1100 times"),
}


@pytest.mark.release_only
@pytest.mark.parametrize("name", HOSTILE)
def test_small_files_that_stand_for_much(name, tmp_path):
    make, message = HOSTILE[name]
    assert message in capped("info", put(tmp_path / "profile.pkl", make())).err


@pytest.mark.parametrize("name", REAL)
def test_real_containers(name):
    files = [path for path in CORPUS.glob(f"containers/{name}/*") if path.is_file()] if CORPUS else []
    if not files:
        pytest.skip("NO CONTAINERS in the corpus: real .rgp files and pickles were not read (run its complete.py)")
    (path,) = files
    expected = gzip.decompress((path.parent / "expected/records.csv.gz").read_bytes()).decode()
    for given, env in [(path, {}), (path.parent, {"TICKSCOPE_VECTORS": "off"})]:
        assert tickscope("dump", given, "records", "--strict", env=env).out == expected
    stated = json.loads((path.parent / "expected/dispatches.json").read_text())
    objects = {(int(row["dispatch"]), int(row["code_object"])) for row in read_csv(expected)}
    assert objects == {(each["dispatch"], each["code_object"]) for each in stated}
    assert [
        (each["dispatch"], each["kernels"], each["records"], each["load_address_guessed"]) for each in dispatches(path)
    ] == [(each["dispatch"], [each["kernel"]], each["records"], False) for each in stated]
    assert len(tickscope("explain", path, "--format", "json", "--strict").json["dispatches"]) == len(stated)
