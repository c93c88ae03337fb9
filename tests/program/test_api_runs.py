"""The picks and the overview of a synthetic run, from a C program."""

import subprocess

import pytest

from gpu.capture import put
from gpu.runs import Job, put_run
from support import PROGRAM, REPOSITORY, tickscope

pytestmark = pytest.mark.release_only

SOURCE = """
#include <stdio.h>
#include <tickscope/tickscope.h>

static bool print(void *user, const char *bytes, size_t length)
{
    return fwrite(bytes, 1, length, user) == length;
}

int main(int count, char **words)
{
    const char *processes[] = {words[2], words[3]};
    tks_options picks = {.size = sizeof picks, .processes = processes, .process_count = 2};
    tks_trace *trace = tks_open(words[1], &picks, NULL);
    const tks_gpu_dispatch *second = tks_gpu_dispatch_at(trace, 1);
    printf("%zu %s\\n", second->rank, second->rank_name);
    tks_gpu_report_options csv = {.size = sizeof csv, .format = TKS_GPU_CSV};
    tks_gpu_report_options each = {.size = sizeof each, .each_dispatch = true};
    return tks_gpu_kernels(trace, &csv, print, stdout, NULL) || tks_gpu_explain(trace, &each, print, stdout, NULL);
}
"""


def test_a_program_gets_what_the_command_line_prints(tmp_path):
    run = put_run(tmp_path / "run", lambda rank, _: Job().slowed(1 + rank), ranks=3, dispatches=3)
    build, program = PROGRAM.parent, tmp_path / "kernels"
    linking = ["-L", build, "-ltickscope", f"-Wl,-rpath,{build}", "-o", program]
    subprocess.run(["cc", "-I", REPOSITORY / "include", put(tmp_path / "kernels.c", SOURCE), *linking], check=True)
    printed = subprocess.run([program, run, "synthetic4100", "synthetic4102"], capture_output=True, check=True).stdout
    picks = ["--process", "synthetic4100", "--process", "synthetic4102"]
    table = tickscope("stats", run, "--by", "kernel", "--format", "csv", *picks).out
    assert '"gather",6,2,1,' in table
    pages = tickscope("explain", run, "--each", *picks).out
    assert printed.decode() == "2 process synthetic4102 agent 21954\n" + table + pages
