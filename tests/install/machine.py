"""A user's machine: this one with the checkout and LLVM out of reach, or the clean Debian root in $TICKSCOPE_ROOT."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import time
import warnings
from functools import cache
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from support import CORPUS, REPOSITORY

ROOT = os.environ.get("TICKSCOPE_ROOT")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tickscope")
UNSHARE = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
# The package managers in the root must reach the same registries.
PASSED_ON = ("http_proxy", "https_proxy", "no_proxy", "npm_config_registry")


@cache
def can_hide():
    works = subprocess.run([*UNSHARE, "mount", "-t", "tmpfs", "none", REPOSITORY], capture_output=True).returncode == 0
    if not works:
        warnings.warn("NO MOUNT NAMESPACES: the packages ran with the checkout and LLVM in reach", stacklevel=1)
    return works


@cache
def system_llvm():
    """Each file through which Tickscope could reach an LLVM here: the libraries, and llvm-objdump."""
    known = subprocess.check_output(["/sbin/ldconfig", "--print-cache"], text=True)
    files = [Path(path) for path in re.findall(r"^\s*libLLVM.* => (.*)", known, re.MULTILINE)]
    for pattern in ("usr/lib*/libLLVM*.so*", "usr/lib/*/libLLVM*.so*", "usr/*bin/llvm-objdump*"):
        files += Path("/").glob(pattern)
    for pattern in ("lib/libLLVM.so", "bin/llvm-objdump"):
        files += Path("/opt/rocm/llvm").glob(pattern)
    return sorted({file.resolve() for file in files if file.exists()})


class Machine:
    """Commands run in `home`, which has the same path inside and outside."""

    def __init__(self, home):
        self.home = home
        self.shared = []

    def share_corpus(self):
        """Shows it as `corpus` in the home folder, since its own place may be hidden."""
        place = self.home / "corpus"
        if ROOT or can_hide():
            place.mkdir()
            self.shared.append(["mount", "--bind", "--read-only", CORPUS, place])
        else:
            place.symlink_to(CORPUS)

    def command(self, script):
        variables = [f"{name}={value}" for name, value in os.environ.items() if name.lower() in PASSED_ON]
        variables += [f"HOME={self.home}", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND=noninteractive"]
        shell = ["env", "-i", "-C", str(self.home), *variables, "bash", "-eo", "pipefail", "-c", script]
        if ROOT:
            setup = [["mkdir", "-p", f"{ROOT}{self.home}"], ["mount", "--rbind", self.home, f"{ROOT}{self.home}"]]
            setup += [["mount", "--rbind", path, f"{ROOT}{path}"] for path in ("/proc", "/dev")]
            shell = ["chroot", ROOT, *shell]
        elif can_hide():
            setup = [["mount", "-t", "tmpfs", "none", path] for path in (REPOSITORY, CACHE) if path.exists()]
            setup += [["mount", "--bind", "/dev/null", file] for file in system_llvm()]
        else:
            return shell
        steps = [shlex.join(map(str, step)) for step in [*self.shared, *setup, ["exec", *shell]]]
        return [*UNSHARE, "sh", "-c", " && ".join(steps)]

    def run(self, script):
        done = subprocess.run(self.command(script), capture_output=True, text=True, cwd=self.home)
        assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        return done.stdout

    def need(self, packages):
        """This machine has them already."""
        if ROOT:
            self.run(f"apt-get install -y -qq --no-install-recommends {packages}")

    @contextlib.contextmanager
    def viewer(self, program, trace):
        """Gives a function that fetches a file of the viewer, or asks it a query."""
        command = self.command(f"exec {program} view {trace} --no-open")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=self.home) as process:
            url = process.stdout.readline().strip()

            def fetch(name, **query):
                body = json.dumps(query).encode() if query else None
                with build_opener(ProxyHandler({})).open(url + name, body) as reply:
                    return reply.read()

            try:
                while b'"state":"loading"' in fetch("query", query="status"):
                    time.sleep(0.01)
                yield fetch
            finally:
                process.terminate()
