"""A made-up gallery app: it launches, makes thumbnails on two workers, and hangs when its photos are sorted."""

import random
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from .images import Image, Line, Place
from .tables import MILLISECOND, SCHEMAS, Process, RecordedThread, Run, Stack, table

SOURCE = Path(__file__).resolve().with_name("gallery.swift")
APP = Process(512, "Gallery-synthetic")
MAIN = RecordedThread(7001, APP, "Main Thread", is_main=True)
WORKERS = [RecordedThread(7002, APP, "thumbnails 1"), RecordedThread(7003, APP, "thumbnails 2")]
SUBSYSTEM = "com.example.gallery"
# All times here are milliseconds.
LAUNCHED, SORTING, SAVING, SAVED, LENGTH = 520, 1200, 1620, 1760, 2400
# Stacks, the outermost frame first, each with its share of the time.
Work = Sequence[tuple[int, Stack]]


class Code:
    def __init__(self) -> None:
        self.source = SOURCE.read_text().splitlines()
        self.images: dict[str, Image] = {}
        self.app = self.image("/Applications/Gallery.app/Contents/MacOS/Gallery")

    def image(self, path: str) -> Image:
        return self.images.setdefault(path, Image(path, 0x1_0200_0000 + 0x1000_0000 * len(self.images)))

    def line(self, function: str, text: str) -> Line:
        (number,) = [number for number, line in enumerate(self.source, 1) if text in line]
        return Line(function, str(SOURCE), number)

    def own(self, function: str, text: str, *inlined: Line) -> Place:
        """At the line that has this text."""
        return self.app.at(*self.line(function, text), inlined)

    def system(self, library: str, *functions: str) -> list[Place]:
        folder = "/usr/lib" if library[0].islower() else f"/System/Library/Frameworks/{library}.framework"
        return [self.image(f"{folder}/{library}").at(function) for function in functions]


class BundleScene:
    def __init__(self) -> None:
        self.random = random.Random(4)
        self.code = code = Code()
        self.rows: dict[str, list[Sequence[Any]]] = {name: [] for name in SCHEMAS}
        self.start = code.system("dyld", "start")
        self.app = [*self.start, code.own("main", "@main"), *code.system("AppKit", "NSApplicationMain")]
        self.malloc = code.system("libsystem_malloc.dylib", "malloc", "nanov2_allocate")
        self.launch()
        for start in [*range(LAUNCHED + 20, SORTING - 20, 17), *range(SAVED + 20, LENGTH - 20, 17)]:
            self.draw(start)
        for number in range(24):
            self.make_thumbnail(number, LAUNCHED + 30 + 65 * number)
        self.sort()
        for start in range(600, LENGTH, 100):
            rate = 0 if SORTING <= start < SAVED else self.random.randrange(56, 61)
            self.add("core-animation-fps-estimate", start, 100 * MILLISECOND, rate)

    def add(self, name: str, time: int, *values: Any) -> None:
        self.rows[name].append((time * MILLISECOND, *values))

    def work(self, thread: RecordedThread, start: int, end: int, work: Work, state: str = "Running") -> None:
        shares, stacks = zip(*work, strict=True)
        for time, stack in enumerate(self.random.choices(stacks, shares, k=end - start), start):
            self.add("time-profile", time, thread, APP, thread.tid % 4, state, MILLISECOND, stack[::-1])

    def signpost(self, thread: RecordedThread, name: str, start: int, end: int, message: str) -> None:
        for time, kind, text in ((start, "Begin", message), (end, "End", "done")):
            self.add("os-signpost", time, thread, kind, name, start, "Process", SUBSYSTEM, "PointsOfInterest", text)

    def log(self, thread: RecordedThread, time: int, level: str, message: str) -> None:
        self.add("os-log", time, thread, level, SUBSYSTEM, "library", message)

    def launch(self) -> None:
        code = self.code
        linking = [*self.start, *code.system("dyld", "dyld4::prepare()", "dyld4::Loader::applyFixups()")]
        loading = [
            *self.start,
            *code.system("dyld", "dyld4::prepare()", "dyld4::Loader::runInitializers()"),
            code.own("one-time initialization for filters", "let filters"),
            code.own("FilterCatalog.loadAll()", "files.map"),
        ]
        splitting = [*loading, code.own("FilterCatalog.parseLookupTable(_:)", "let words"), *self.malloc]
        parsing = [*loading, code.own("FilterCatalog.parseLookupTable(_:)", "return Filter(")]
        opening = [
            *self.app,
            code.own("AppDelegate.applicationDidFinishLaunching(_:)", "library.openIndex"),
            code.own("Library.openIndex()", "JSONDecoder"),
            *code.system("Foundation", "JSONDecoder.decode(_:from:)"),
        ]
        phases: list[tuple[str, int, int, Work]] = [
            ("Initializing - System Interface Initialization", 10, 70, [(1, linking)]),
            ("Initializing - Static Runtime Initialization", 70, 310, [(1, splitting), (2, parsing)]),
            ("Launching - AppKit Initialization", 310, 360, [(1, [*self.app, *code.system("AppKit", "loadNib")])]),
            ("Launching - applicationDidFinishLaunching()", 360, 470, [(4, opening), (1, [*opening, *self.malloc])]),
            ("Launching - Initial Frame Rendering", 470, LAUNCHED, self.drawing()),
        ]
        for name, start, end, work in phases:
            self.add("life-cycle-period", start, (end - start) * MILLISECOND, APP, name)
            self.work(MAIN, start, end, work)
        self.add("life-cycle-period", LAUNCHED, (LENGTH - LAUNCHED) * MILLISECOND, APP, "Foreground")
        self.log(MAIN, 468, "Default", "opened the index of 4,200 photos")

    def drawing(self) -> Work:
        code = self.code
        display = [*self.app, *code.system("AppKit", "-[NSView displayIfNeeded]")]
        blitting = [code.own("GridView.draw(_:)", "thumbnail.draw"), *code.system("CoreGraphics", "CGContextDrawImage")]
        return [(1, [*display, code.own("GridView.draw(_:)", "layOutCells")]), (3, [*display, *blitting])]

    def draw(self, start: int) -> None:
        self.work(MAIN, start, start + self.random.randrange(2, 5), self.drawing())

    def make_thumbnail(self, number: int, start: int) -> None:
        code, worker = self.code, WORKERS[number % 2]
        queue = code.system("libsystem_pthread.dylib", "start_wqthread")
        queue += code.system("libdispatch.dylib", "_dispatch_call_block_and_release")
        decoding = [*queue, code.own("Thumbnailer.makeThumbnail(of:)", "let full"), *code.system("ImageIO", "decode")]
        scaling = [*queue, code.own("Thumbnailer.makeThumbnail(of:)", "return downscale")]
        average = code.line("Thumbnailer.average(_:around:)", "source.neighbours")
        averaging = [*scaling, code.own("Thumbnailer.downscale(_:)", "result[point]", average)]
        looping = [*scaling, code.own("Thumbnailer.downscale(_:)", "for point")]
        decoded = start + self.random.randrange(12, 25)
        end = decoded + self.random.randrange(25, 60)
        self.work(worker, start, decoded, [(6, decoding), (1, [*decoding, *self.malloc])])
        self.work(worker, decoded, end, [(5, averaging), (1, looping)])
        self.signpost(worker, "Thumbnail", start, end, f"IMG_{number:04}.heic")
        if number % 7 == 3:
            self.log(worker, decoded, "Error", f"IMG_{number:04}.heic has no colour profile")

    def sort(self) -> None:
        code = self.code
        clicked = [*self.app, *code.system("AppKit", "-[NSApplication sendAction:to:from:]")]
        sorting = [*clicked, code.own("GridView.sortClicked()", "library.sortByDate")]
        sorting.append(code.own("Library.sortByDate()", "photos.sort"))
        making = [*sorting, code.own("Library.parseDate(_:)", "let formatter")]
        making += code.system("Foundation", "-[NSISO8601DateFormatter init]")
        parsing = [*sorting, code.own("Library.parseDate(_:)", "formatter.date")]
        self.work(MAIN, SORTING, SAVING, [(4, making), (4, [*making, *self.malloc]), (2, parsing), (1, sorting)])
        saving = [*clicked, code.own("GridView.sortClicked()", "library.save")]
        saving += [code.own("Library.save()", "synchronize"), *code.system("libsystem_kernel.dylib", "fsync")]
        self.work(MAIN, SAVING, SAVED, [(1, saving)], "Blocked")
        self.signpost(MAIN, "Sort", SORTING, SAVED, "by date")
        self.log(MAIN, SAVED, "Default", "saved the index")


def demo_run() -> Run:
    scene = BundleScene()
    tables = [table(name, sorted(rows, key=itemgetter(0))) for name, rows in scene.rows.items() if rows]
    return Run(tables, list(scene.code.images.values()), target=APP, duration=LENGTH * MILLISECOND)
