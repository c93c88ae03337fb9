"""The man page and the completions, through mandoc and the real shells."""

import contextlib
import os
import pty
import re
import shlex
import subprocess

import pytest

from support import PROGRAM, tickscope


@pytest.fixture(scope="module")
def flags_by_command():
    names = re.findall(r"^  (\S+(?: \S+)?)  +[A-Z]", tickscope("--help").out, re.MULTILINE)
    assert {"stats", "kdebug traces", "aie report"} <= set(names)
    lines = {name: re.findall(r"^  (-\S+)", tickscope(*name.split(), "--help").out, re.MULTILINE) for name in names}
    return {name: {flag for line in found for flag in line.split("|")} for name, found in lines.items()}


def test_the_man_page_is_clean_and_has_every_command_and_flag(flags_by_command):
    page = tickscope("manual").out
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning"], input=page, capture_output=True, text=True)
    # A date would make two builds of one commit differ.
    assert [line for line in lint.stdout.splitlines() if "missing date" not in line] == []
    text = re.sub(".\b", "", subprocess.check_output(["mandoc", "-Tascii"], input=page, text=True))
    for name, flags in flags_by_command.items():
        assert f"tickscope {name}" in text and flags <= set(re.findall(r"-[\w-]+", text))


def in_bash(line, folder):
    words = shlex.join(line.split(" "))
    script = f"""source <(tickscope completions bash)
        compopt() {{ compgen -f -- "${{COMP_WORDS[-1]}}"; }}
        COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _tickscope; echo "${{COMPREPLY[@]}}" """
    return subprocess.check_output(["bash", "-c", script], cwd=folder, text=True).split()


def in_fish(line, folder):
    script = f"tickscope completions fish | source; complete -C {shlex.quote(line)}"
    listing = subprocess.check_output(["fish", "--no-config", "-c", script], cwd=folder, text=True)
    return [row.split("\t")[0] for row in listing.splitlines()]


ZSH_SETUP = """
autoload -U compinit; compinit -D -u; source <(tickscope completions zsh)
compadd() {
  if [[ ${@[1,(i)(-|--)]} == *-(O|A|D)\\ * ]]; then builtin compadd "$@"; return; fi
  local -a found; builtin compadd -O found "$@"; print -l -- $found >> $HOME/found; builtin compadd "$@"
}
complete-and-leave() { zle complete-word; BUFFER=exit; zle accept-line }
zle -N complete-and-leave; bindkey '^I' complete-and-leave
"""


def in_zsh(line, folder):
    """Zsh completes only at a terminal."""
    home = folder.parent
    (home / ".zshrc").write_text(ZSH_SETUP)
    (home / "found").write_text("")
    ours, theirs = pty.openpty()
    environment = os.environ | {"HOME": str(home), "ZDOTDIR": str(home), "TERM": "xterm"}
    with subprocess.Popen(
        ["zsh", "-di"], stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder, env=environment, start_new_session=True
    ):
        os.close(theirs)
        shown = b""
        while b"\x1b[?2004h" not in shown:  # the line editor is listening
            shown += os.read(ours, 4096)
        os.write(ours, f"{line}\t".encode())
        with contextlib.suppress(OSError):  # how a terminal says that the shell has ended
            while os.read(ours, 4096):
                pass
    os.close(ours)
    return (home / "found").read_text().split()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}:{os.environ['PATH']}")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/capture.att").touch()
    return tmp_path / "work"


@pytest.mark.release_only
@pytest.mark.parametrize("complete", [in_bash, in_fish, in_zsh])
def test_a_shell_completes_commands_flags_values_and_files(complete, folder, flags_by_command):
    for line, expected in {
        "tickscope sta": {"stats"},
        "tickscope kdebug callst": {"callstacks"},
        "tickscope stats cap": {"capture.att"},
        "tickscope stats capture.att --format ": {"text", "csv", "json"},
        "tickscope stats capture.att --listing cap": {"capture.att"},
        "tickscope stats capture.att --kernel cap": set(),
        "tickscope dump capture.att wav": {"waves"},
        "tickscope dump --dispatch 6 capture.att delt": {"deltas"},
        "tickscope completions ": {"bash", "zsh", "fish"},
    }.items():
        assert set(complete(line, folder)) == expected, line
    for name in ("stats", "kdebug traces"):
        long_flags = {flag for flag in flags_by_command[name] if flag.startswith("--")}
        assert set(complete(f"tickscope {name} --", folder)) == long_flags | {"--help"}


def test_another_shell_is_wrong_usage():
    assert "bash, zsh and fish" in tickscope("completions", "csh", status=2).err
