"""Writes synthetic AMD GPU thread traces, for tests, the demo and benchmarks. See docs/trace-writer.md."""

from .build import Program, write_script
from .capture import save_code_object, trace_path
from .demo import write_demo
from .errors import WriterError
from .expect import expected_rows
from .join import join_copies
from .long import write_long
from .random_run import RandomRun, Record, random_run
from .registers import Queue
from .script import RULES, Script, parse_script, read_script
from .stream import Stream
from .toolchain import CodeObject, assemble

__all__ = [
    "RULES",
    "CodeObject",
    "Program",
    "Queue",
    "RandomRun",
    "Record",
    "Script",
    "Stream",
    "WriterError",
    "assemble",
    "expected_rows",
    "join_copies",
    "parse_script",
    "random_run",
    "read_script",
    "save_code_object",
    "trace_path",
    "write_demo",
    "write_long",
    "write_script",
]
