"""A baseline that the viewer does not compare with is never passed over in silence, and never ends the viewer."""

import pytest

import apple.writer.demo
from apple.support import save, trace_of
from apple.writer import Recorder
from gpu.capture import put, put_capture, stats_csv
from npu.writer.demo import write_demo
from npu.writer.event_demo import write_event_demo
from support import PROGRAM, tickscope
from viewer_client import HttpClient, server, viewer

NOTE, WARNING = "The baseline is ignored: ", "warning: --baseline is ignored: "


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    put_capture(folder / "gpu")
    put_capture(folder / "two")
    put_capture(folder / "two", dispatch=2)
    put(folder / "totals/stats_ui_output_agent_7_dispatch_1.csv", stats_csv())
    put(folder / "profile", apple.writer.demo.demo(frames=1))
    save(folder, trace_of(Recorder().on(10).enter(3).leave(3)), "unsampled")
    write_demo(folder / "scripts", PROGRAM)
    write_event_demo(folder / "events", passes=1)
    put(folder / "text", "This is no trace.")
    return folder


def reasons(lines, opening):
    return [line.removeprefix(opening) for line in lines if line.startswith(opening)]


def view_with(tmp_path, traces, shown, baselines, *flags):
    """The reasons in each view's notes, those on standard error, and the last view's diff."""
    flags = [*flags, *(word for name in baselines for word in ("--baseline", traces / name))]
    noted = []
    with (tmp_path / "errors").open("w") as errors, server(traces / shown, *flags, stderr=errors) as url:
        client = HttpClient(url)
        for view in range(len(client.ask("status")["views"])):
            client.ask("selectView", view=view)
            noted += reasons([note["text"] for note in client.wait()["notes"]], NOTE)
        diff = client.ask("report", section="diff")["blocks"]
    return noted, reasons((tmp_path / "errors").read_text().splitlines(), WARNING), diff


@pytest.mark.parametrize(
    ("shown", "baselines", "reason"),
    [
        ("gpu", ["gone"], "gone"),
        ("gpu", ["text"], "text"),
        ("gpu", ["gone", "gpu"], "gone"),
        ("gpu", ["profile"], "profile is of another family"),
        ("profile", ["events"], "events is of another family"),
        ("scripts", ["gpu"], "gpu is of another family"),
        ("events", ["scripts"], "an event trace cannot be compared with the results of CT scripts"),
        ("scripts", ["events", "scripts"], "an event trace cannot be compared with the results of CT scripts"),
        ("unsampled", ["profile"], "unsampled has no samples"),
        ("profile", ["unsampled"], "unsampled has no samples"),
        ("totals", ["gpu"], "only totals"),
    ],
)
def test_the_terminal_and_a_note_say_why(tmp_path, traces, shown, baselines, reason):
    noted, warned, _ = view_with(tmp_path, traces, shown, baselines)
    assert noted == warned and len(noted) == 1 and reason in noted[0]


@pytest.mark.parametrize("kind", ["gpu", "profile", "scripts", "events"])
def test_baselines_that_apply_are_all_used_and_give_no_warning(tmp_path, traces, kind):
    *said_of_one, diff_with_one = view_with(tmp_path, traces, kind, [kind])
    *said_of_two, diff_with_two = view_with(tmp_path, traces, kind, [kind, kind])
    assert said_of_one == said_of_two == [[], []]
    assert diff_with_two != diff_with_one


def test_each_view_has_the_note_but_the_terminal_one_warning_that_strict_does_not_count(tmp_path, traces):
    noted, warned, _ = view_with(tmp_path, traces, "two", ["gone"], "--strict")
    assert len(warned) == 1 and noted == 2 * warned


def test_an_editors_baseline_gets_the_note_until_a_better_one_is_named(traces):
    with viewer(traces / "gpu") as client:
        for baseline, count in [("events", 1), ("gpu", 0)]:
            client.ask("baseline", path=str(traces / baseline))
            assert len(reasons([note["text"] for note in client.wait()["notes"]], NOTE)) == count


@pytest.mark.parametrize("command", ["info", "stats", "explain", "diff", "dump", "serve", "mcp"])
def test_no_other_command_takes_the_flag(command):
    assert "has no flag --baseline" in tickscope(command, "--baseline", "before", status=2).err
