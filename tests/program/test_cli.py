"""What all commands share: usage, exit statuses, terminals and failed writes."""

import contextlib
import os
import pty
import re
import subprocess

import pytest

from gpu.capture import put, put_decoded, put_stream, stats_csv
from support import PROGRAM, REPOSITORY, tickscope


@pytest.fixture
def trace(tmp_path):
    return put_decoded(tmp_path)


@pytest.mark.parametrize("command", ["info", "stats", "dump", "export"])
def test_help_has_examples_and_the_manual_has_its_flags(command):
    text = tickscope(command, "--help").out
    assert text.startswith(f"Usage: tickscope {command} PATH") and f"Examples:\n  tickscope {command} " in text
    assert tickscope("help", command).out == tickscope(command, "gone", "-h").out == text
    assert f"\n  {command} " in tickscope("--help").out
    general, _, kinds = text.partition("AMD GPU thread traces:")
    flags = re.findall(r"^  (--[a-z-]+)", general + kinds.partition("\n\n")[0], re.MULTILINE)
    manual = (REPOSITORY / "docs/commands.md").read_text()
    assert "--kernel" in flags and [flag for flag in flags if flag not in manual] == []


def test_version():
    assert re.fullmatch(r"tickscope \d+\.\d+\.\d+\n", tickscope("--version").out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is missing"),
        ("stat .", 'there is no command "stat"'),
        ("kdebug", 'a command must follow "kdebug"'),
        ("stats", "PATH is missing"),
        ("stats . .", "unexpected argument"),
        ("stats . --fromat csv", "has no flag --fromat"),
        ("stats . --format", "--format needs a value"),
        ("stats . --format xml", "takes text|csv|json"),
        ("stats . --threads 0", "1 or more"),
        ("stats . --dispatch -1", "takes a whole number"),
        ("stats . --rules 0.1.5", "takes 0.1.6|0.1.7"),
        ("stats . --strict=yes", "takes no value"),
        ("dump .", "TABLE is missing"),
        ("dump . record", "Its tables are: records, waves"),
    ],
)
def test_wrong_usage_ends_with_status_2(words, message, trace):
    result = tickscope(*words.split(), status=2, cwd=trace)
    assert result.out == "" and message in result.err and "--help" in result.err


def test_strict_turns_a_warning_into_status_1_and_keeps_the_output(tmp_path):
    lenient = tickscope("stats", put_stream(tmp_path))
    assert "NO_CODE" in lenient.codes and "Incomplete or in doubt" in lenient.out
    assert tickscope("stats", tmp_path, "--strict", status=1).out == lenient.out


def on_terminal(trace, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    subprocess.run([PROGRAM, "stats", trace], stdout=theirs, stderr=theirs, env=environment, check=True)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(4096):
            shown += piece
    assert b"Latency" in shown
    return shown


def test_colour_only_on_a_terminal_that_wants_it(tmp_path):
    trace = put_stream(tmp_path)
    assert b"\x1b[1m" in on_terminal(trace)
    assert b"\x1b" not in on_terminal(trace, NO_COLOR="1") + on_terminal(trace, TERM="dumb")
    assert "\x1b" not in tickscope("stats", trace).out


COMMANDS = [["info"], ["stats"], ["stats", "--format", "csv"], ["stats", "--format", "json"], ["dump", "records"]]


def run_into(output, trace, command):
    done = subprocess.run([PROGRAM, command[0], trace, *command[1:]], stdout=output, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_ends_quietly(command, trace):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert run_into(pipe, trace, command) == (0, "")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_is_an_error(command, trace):
    with open("/dev/full", "wb") as full:
        assert run_into(full, trace, command) == (1, "error: cannot write the output: No space left on device\n")


def test_a_pipe_as_input_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe.att")
    assert "not a regular file" in tickscope("stats", tmp_path / "pipe.att", status=1).err
    listing = put(tmp_path / "stats.csv", stats_csv())
    assert "not a regular file" in tickscope("stats", listing, "--listing", tmp_path / "pipe.att", status=1).err
