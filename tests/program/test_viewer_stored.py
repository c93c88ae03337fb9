"""Markers and the palette: they follow a trace, and no failure or other viewer loses one."""

import json
import shutil
from pathlib import Path

import pytest

from gpu.capture import put, put_capture, stream
from viewer_client import started, viewer


@pytest.fixture
def home(tmp_path):
    return {"XDG_DATA_HOME": str(tmp_path / "data")}


def test_markers_follow_the_content_and_two_viewers_lose_none(tmp_path, home):
    folder = put_capture(tmp_path / "first")
    with viewer(folder, env=home) as one, viewer(folder, env=home) as other:
        one.ask("markers", change="add", time=120)
        other.ask("markers", change="add", time=150)
        one.ask("markers", change="add", time=170)
        assert other.ask("markers", change="remove", time=120)["markers"] == [150, 170]
    moved = Path(shutil.move(folder, tmp_path / "moved"))
    renamed = next(moved.glob("*.att")).rename(moved / "renamed.att")
    with viewer(renamed, env=home) as client:
        assert client.ask("markers")["markers"] == [150, 170]
    put(renamed, stream(waves="@104 wave_start; @200 wave_end"))
    with viewer(renamed, env=home) as client:
        assert client.ask("markers")["markers"] == []


def test_version_1_of_the_stored_files_opens(tmp_path, home):
    """The trace, its key and both files are as the first release had them. They must keep opening."""
    trace = put(tmp_path / "kept.att", bytes.fromhex("00800f0000000000" + "9001" + "03000000" + "9001" + "0600"))
    markers = put(
        tmp_path / "data/tickscope/markers/efe57153fa965187.json",
        '{"version": 1, "markers": [{"time": 7, "name": "kept"}]}',
    )
    put(tmp_path / "data/tickscope/palette.json", '\ufeff{"version": 1,\r\n"colors": {"LDS": "#123456"}}')
    with viewer(trace, env=home) as client:
        assert client.ask("markers", change="add", time=9)["markers"] == [7, 9]
        assert client.ask("palette", name="VALU", color="#abcdef")["colors"] == [
            ["LDS", "#123456"],
            ["VALU", "#abcdef"],
        ]
        assert "#rrggbb" in client.ask("palette", name="VALU", color="url(x)")["error"]
    assert json.loads(markers.read_text()) == {"version": 1, "markers": [{"time": 7, "name": "kept"}, {"time": 9}]}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ('{"version": 2, "colors": {}}', "later release"),
        ('{\n"vers', "damaged at line 2"),
        ('{"version": 1, "colors": []}', 'an object called "colors"'),
        (" " * (16 << 20) + "{}", "larger than"),
        (
            '{"version": 1, "colors": {}, "deep": ' + "[" * 2000 + "0," * 9000 + "0" + "]" * 2000 + "}",
            "would pass 16 MiB",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_cannot_be_read_is_not_overwritten(tmp_path, home, content, why):
    file = put(tmp_path / "data/tickscope/palette.json", content)
    with viewer(put_capture(tmp_path / "trace"), env=home) as client:
        assert why in client.ask("palette", reset=True)["error"]
    assert file.read_text() == content


@pytest.fixture
def kept(tmp_path, home):
    """A trace, and the file of its markers, which has one at 5."""
    with viewer(trace := put_capture(tmp_path / "trace"), env=home) as client:
        client.ask("markers", change="add", time=5)
    return trace, next(tmp_path.glob("data/tickscope/markers/*.json"))


def test_what_is_no_marker_is_not_shown_and_stays(kept, home):
    trace, file = kept
    entries = [3, {"note": "no time"}, {"time": "4"}, {"time": 0}]
    file.write_text(json.dumps({"version": 1, "markers": entries}), encoding="utf-16")
    with viewer(trace, env=home) as client:
        assert client.ask("markers") == {"file": f"markers/{file.name}", "markers": [0], "unreadable": 3}
        assert client.ask("markers", change="remove", time=0)["markers"] == []
    assert json.loads(file.read_text())["markers"] == entries[:3]


def test_a_name_outlasts_the_changes_of_another_viewer(kept, home):
    trace, file = kept
    file.write_text(json.dumps({"version": 1, "markers": [{"time": 5, "colour": "red"}, {"time": 6, "name": 3}]}))
    name = '<b>"Größe"</b> \\ 50%s'
    with viewer(trace, env=home) as one, viewer(trace, env=home) as other:
        assert "names" not in one.ask("markers")
        one.ask("markers", change="name", time=5, name=name)
        other.ask("markers", change="add", time=5)
        other.ask("markers", change="add", time=9)
        other.ask("markers", change="remove", time=9)
        assert one.ask("markers", change="name", time=9, name="back")["names"] == [[5, name], [9, "back"]]
        assert other.ask("markers", change="name", time=9, name="")["names"] == [[5, name]]
    stored = [{"time": 5, "colour": "red", "name": name}, {"time": 6, "name": 3}, {"time": 9}]
    assert json.loads(file.read_text()) == {"version": 1, "markers": stored}


def test_a_change_of_markers_that_makes_no_sense_is_refused(kept, home):
    trace, file = kept
    with viewer(trace, env=home) as client:
        assert client.ask("markers", change="name", time=5, name="é" * 80)["names"] == [[5, "é" * 80]]
        before = file.read_text()
        assert "at most 80 characters" in client.ask("markers", change="name", time=6, name="é" * 81)["error"]
        assert '"remove"' in client.ask("markers", change="rename", time=5)["error"]
    assert file.read_text() == before


def test_a_preset_leaves_the_own_colours(tmp_path, home):
    own = {"version": 1, "colors": {"LDS": "#123456", "VALU": "#abcdef"}, "later": 1}
    file = put(tmp_path / "data/tickscope/palette.json", json.dumps(own))
    with viewer(put_capture(tmp_path / "trace"), env=home) as client:
        assert client.ask("palette", preset="att")["preset"] == "att"
        assert "the presets are" in client.ask("palette", preset="plaid")["error"]
        assert json.loads(file.read_text()) == own | {"preset": "att"}
        assert "preset" not in client.ask("palette", preset="default")
        assert json.loads(file.read_text()) == own
        assert client.ask("palette", name="LDS", forget=True)["colors"] == [["VALU", "#abcdef"]]
        client.ask("palette", preset="att")
        assert client.ask("palette", reset=True) == {"colors": []}


def test_a_blank_file_is_empty_and_a_link_stays_a_link(tmp_path, kept, home):
    trace, file = kept
    file.unlink()
    file.symlink_to(target := put(tmp_path / "settings/markers.json", "\r\n"))
    with viewer(trace, env=home) as client:
        assert client.ask("markers", change="add", time=8)["markers"] == [8]
    assert file.is_symlink() and json.loads(target.read_text())["markers"] == [{"time": 8}]


def test_the_number_of_markers_has_a_limit(kept, home):
    trace, file = kept
    file.write_text(json.dumps({"version": 1, "markers": [{"time": time} for time in range(9999)]}))
    with viewer(trace, env=home) as client:
        assert len(client.ask("markers", change="add", time=-1)["markers"]) == 10000
        assert "at most 10000" in client.ask("markers", change="add", time=-2)["error"]


def test_viewers_that_save_at_once_lose_nothing(kept, home):
    trace, _ = kept
    with viewer(trace, env=home) as one, viewer(trace, env=home) as other:
        for time in range(100, 160):
            (one, other)[time % 2].send("markers", change="add", time=time)
        for time in range(100, 160):
            assert time in (one, other)[time % 2].receive()["markers"]
        assert sorted(one.ask("markers")["markers"]) == [5, *range(100, 160)]


def test_a_kill_among_saves_keeps_all_that_were_confirmed(kept, home):
    trace, _ = kept
    confirmed = [5]
    for first in range(100, 900, 100):
        with started(env=home) as client:
            client.ask("open", path=str(trace))
            client.wait()
            for time in range(first, first + 100):
                client.send("markers", change="add", time=time)
            for _ in range(first // 100):
                reply = client.receive()
            assert reply["markers"][: len(confirmed)] == confirmed
            confirmed = reply["markers"]
            client.process.kill()
    with viewer(trace, env=home) as client:
        assert client.ask("markers", change="add", time=1)["markers"][: len(confirmed)] == confirmed
