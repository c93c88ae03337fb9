"""Runs a command once for each place where it can run out of memory, disk space, files or threads."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzz import PROGRAM

CAUSES = {
    "memory": "out of memory|Cannot allocate memory",
    "open": "Too many open files",
    "read": "Input/output error",
    "shrink": "^(error|warning): ",
    "write": "No space left on device",
    "thread": "thread",
}
# Without it, sites are told apart by their nearest callers, and the fault strikes once.
THOROUGH = "TICKSCOPE_FAULT_DEPTH" in os.environ


@dataclass
class Run:
    status: int
    out: bytes
    err: str
    written: dict[Path, bytes]
    sites: list[str]


def run(inputs: Path, words: Sequence[str], stdin: bytes, fault: str | None = None) -> Run:
    """In a folder beside `inputs`, where they are `in`. What the command writes goes to `out`."""
    folder, log = inputs.with_name("faulty"), inputs.with_name("sites")
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "out").mkdir(parents=True)
    if fault and fault.startswith("shrink"):
        shutil.copytree(inputs, folder / "in")
    else:
        (folder / "in").symlink_to(inputs)
    log.write_text("")
    variables = {"TICKSCOPE_FAULT_LOG": str(log), "XDG_CACHE_HOME": str(folder / "cache"), "HOME": str(folder)}
    environment = os.environ | variables | ({"TICKSCOPE_FAULT": fault} if fault else {})
    command = [str(PROGRAM.with_name("tickscope_with_faults")), *words]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=folder, env=environment, timeout=120)
    written = {path: path.read_bytes() for path in (folder / "out").rglob("*") if path.is_file()}
    return Run(done.returncode, done.stdout, done.stderr.decode(errors="replace"), written, log.read_text().split())


def judge(clean: Run, faulty: Run, kind: str) -> str | None:
    """What is wrong with the way that the command took the fault."""
    if faulty.status not in (0, 1) or "Sanitizer" in faulty.err or "runtime error" in faulty.err:
        return f"it crashed, with status {faulty.status}"
    if stray := set(faulty.written) - set(clean.written):
        return f"it left {', '.join(path.name for path in stray)}"
    if (faulty.status, faulty.out, faulty.written) == (clean.status, clean.out, clean.written):
        return None
    news = "\n".join(set(faulty.err.splitlines()) - set(clean.err.splitlines()))
    if not re.search(CAUSES[kind], news, re.MULTILINE):
        return "its result changed, and it did not name the cause"
    if faulty.status and any(content != clean.written[path] for path, content in faulty.written.items()):
        return "it left a file that is not whole"
    return None


def sweep(inputs: Path, commands: Sequence[str], stdin: bytes = b"") -> list[str]:
    """Returns the problems. A site that several of the commands reach is tried with the first."""
    problems, tried = [], set[str]()
    for command in commands:
        clean = run(inputs, command.split(), stdin)
        assert clean.status == 0 and clean.sites, f"{command}: {clean.err}"
        for site in (site for site in clean.sites if site not in tried):
            tried.add(site)
            kind = site.partition("-")[0]
            for fault in (site, site + "+") if THOROUGH and kind != "shrink" else (site,):
                faulty = run(inputs, command.split(), stdin, fault)
                if problem := judge(clean, faulty, kind):
                    problems.append(f"TICKSCOPE_FAULT={fault} {command}: {problem}\n{faulty.err[:3000]}")
    return problems
