"""A small run of Instruments whose every figure can be counted by eye, and ways to save runs."""

from apple.writer.bundle import bundle, save_folder
from apple.writer.images import Image, Line
from apple.writer.tables import MILLISECOND as MS
from apple.writer.tables import Process, RecordedThread, Run, sample, table
from apple.writer.xctrace import xctrace_xml
from export_support import folded
from support import tickscope

APP, DAEMON = Process(70, "demo"), Process(71, "daemon")
MAIN = RecordedThread(700, APP, "Main Thread", is_main=True)
WORKER, SERVER = RecordedThread(701, APP, "worker"), RecordedThread(710, DAEMON, "server")


def program(path="/Applications/demo"):
    return Image(path, 0x1_0200_0000)


def library(name="libsystem_c.dylib", number=0):
    return Image(f"/usr/lib/{name}", 0x1_8000_0000 + number * 0x100_0000)


def profile(*parts, start=0):
    """Each part is a count, a thread, a stack and perhaps a state. The samples are a millisecond apart."""
    samples = [rest for count, *rest in parts for _ in range(count)]
    return table("time-profile", [sample((start + number) * MS, *rest) for number, rest in enumerate(samples)])


def signpost(time, kind, name, identifier=1, thread=MAIN, scope="Process", message=None):
    return (time * MS, thread, kind, name, identifier, scope, "com.example", "work", message)


def small_run(**options):
    app, libc = program(), library()
    main = app.at("main", "/src/main.c", 10)
    parse, parse_again = app.at("parse", "/src/parse.c", 20), app.at("parse", "/src/parse.c", 25)
    hashing = app.at("look_up", "/src/table.c", 30, [Line("hash", "/src/hash.h", 5)])
    samples = profile(
        (4, MAIN, [parse, main]),
        (3, MAIN, [libc.at("strlen"), parse_again, parse, main]),
        (2, WORKER, [hashing]),
        (1, SERVER, [libc.at("read")], "Blocked"),
        start=1,
    )
    signposts = [signpost(2, "Begin", "Load", message="a.txt"), signpost(6, "End", "Load", message="ok")]
    tables = [
        samples,
        table("os-signpost", signposts),
        table("os-log", [(3 * MS, WORKER, "Error", "com.example", "work", "no such key")]),
        table("life-cycle-period", [(MS, 5 * MS, APP, "Launching - UIKit Initialization")]),
        table("core-animation-fps-estimate", [(0, 5 * MS, 60), (5 * MS, 5 * MS, 29.5)]),
        table("syscall"),
    ]
    return Run(tables, [app, libc], **{"target": APP, "duration": 12 * MS, **options})


def save_bundle(folder, *runs, name="a.trace", **options):
    return save_folder(folder / name, bundle(*runs, **options))


def save_xml(folder, *runs, name="a.xml"):
    (folder / name).write_text(xctrace_xml(*runs), encoding="utf-8")
    return folder / name


def stacks(path, *flags):
    """Folded, without the root that labels a trace as synthetic."""
    return {";".join(stack).removeprefix("synthetic;"): weight for stack, weight in folded(path, *flags).items()}


def report(command, path, *flags, **options):
    return tickscope(command, path, "--format", "json", *flags, **options).json


def columns(rows, names):
    return [tuple(row[name] for name in names.split()) for row in rows]


def row_counts(path, *flags):
    return dict(columns(report("info", path, *flags)["tables"], "name rows"))


def own_weights(path, *flags, **options):
    return {row["function"]: row["own"] for row in report("stats", path, *flags, **options)["rows"] if row["own"]}
