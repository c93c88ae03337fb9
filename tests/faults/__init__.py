"""Runs a command once for each place where it can run out of memory, disk space, files or threads."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzz import PROGRAM

FAULTY_PROGRAM = PROGRAM.with_name("tickscope_with_faults")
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
SANITIZED_STEP = 6


@dataclass
class Run:
    status: int
    out: bytes
    err: str
    written: dict[Path, bytes]
    sites: dict[str, list[str]]  # with their callers' offsets


def run(inputs: Path, words: Sequence[str], fault: str | None = None) -> Run:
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
    command = [str(FAULTY_PROGRAM), *words]
    done = subprocess.run(command, capture_output=True, cwd=folder, env=environment, timeout=120)
    written = {path: path.read_bytes() for path in (folder / "out").rglob("*") if path.is_file()}
    sites = {site: callers for site, *callers in map(str.split, log.read_text().splitlines())}
    return Run(done.returncode, done.stdout, done.stderr.decode(errors="replace"), written, sites)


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


def name_callers(offsets: list[str]) -> str:
    lines = subprocess.check_output(["addr2line", "-fe", FAULTY_PROGRAM, *offsets], text=True).splitlines()
    return " < ".join(lines[::2])


def step_for(binary: Path) -> int:
    """A sanitizer makes each run several times slower, so only some sites are tried."""
    return SANITIZED_STEP if not THOROUGH and re.search(b"__[at]san_init", binary.read_bytes()) else 1


def sweep(inputs: Path, commands: Sequence[str]) -> list[str]:
    """Returns the problems. A site that several of the commands reach is tried with the first."""
    problems, tried = [], set[str]()
    step = step_for(FAULTY_PROGRAM)
    for command in commands:
        clean = run(inputs, command.split())
        assert clean.status == 0 and clean.sites, f"{command}: {clean.err}"
        new_sites = [site for site in clean.sites if site not in tried]
        tried.update(new_sites)
        for site in new_sites[::step]:
            kind = site.partition("-")[0]
            for fault in (site, site + "+") if THOROUGH and kind != "shrink" else (site,):
                faulty = run(inputs, command.split(), fault)
                if problem := judge(clean, faulty, kind):
                    place = name_callers(clean.sites[site])
                    problems.append(f"TICKSCOPE_FAULT={fault} {command}: {problem}\nin {place}\n{faulty.err[:3000]}")
    return problems
