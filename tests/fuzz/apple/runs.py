"""Small runs of two tables each, which between them have every kind of table and value."""

from apple.writer import Recorder
from apple.writer.images import Image, Line
from apple.writer.tables import MILLISECOND as MS
from apple.writer.tables import Process, RecordedThread, Run, kdebug_table, sample, table

APP = Process(70, "demo")
MAIN, WORKER = RecordedThread(700, APP, "Main Thread", is_main=True), RecordedThread(701, APP)
IMAGE = Image("/bin/demo", 0x1_0000_0000)
STACK = [
    IMAGE.at("__ZN4demo5parseEv", "/a.c", 2, [Line("hash", "/a.h", 3), Line("__RNvCs1_1a1b", "/b.rs", 4)]),
    IMAGE.at("____ZN4demo3runEv_block_invoke"),
    IMAGE.at("_$LT$T$GT$::next::h0123456789abcdef"),
    IMAGE.at("UIApplicationMain"),
]
ODD = (
    "time:StartTime thread:Thread symbol:TextSymbol place:ReturnLocation tagged:TaggedBacktrace size:SizeInBytes "
    "share:Percentage new:Unheard"
)


def runs() -> list[Run]:
    samples = [sample(MS * time, MAIN, STACK[time % 3 :], "Running" if time < 20 else "Blocked") for time in range(24)]
    phases = [(0, 9 * MS, APP, "Launching - Initial Frame Rendering"), (9 * MS, MS, APP, "Foreground")]
    kinds = enumerate(["Begin", "Begin", "Event", "End"])
    signposts = [(time, MAIN, kind, "Load", 1, "Process", "a", "b", "text") for time, kind in kinds]
    states = [
        (0, 20 * MS, MAIN, "Running", None),
        (20 * MS, 200 * MS, MAIN, "Blocked", None),
        (220 * MS, MS, MAIN, "Runnable", WORKER),
    ]
    recorder = Recorder().map_image(IMAGE.uuid.bytes, IMAGE.start, IMAGE.path).call(5, paths=["/a"], errno=2)
    recorder.disk_request(1, 512).switch(WORKER.tid).disk_done(1).wake(MAIN.tid).switch(MAIN.tid)
    pairs = [
        [table("time-profile", samples), table("life-cycle-period", phases)],
        [table("os-signpost", signposts), table("os-log", [(1, MAIN, "Error", "a", "b", "text")])],
        [table("thread-state", states), table("syscall", [(19 * MS, 203 * MS, MAIN, "BSC_read", 2, "/a")])],
        [kdebug_table(recorder.records, [MAIN, WORKER]), table("time-sample", [(1, MAIN, 0, "Running", [9], STACK)])],
        [
            table("odd", [(1, MAIN, STACK[0], STACK[1], STACK, 5, 1.5, 7)], ODD),
            table("disk-io-routine", [(1, 5, MAIN, "Data Read", 512, "/a")]),
        ],
    ]
    return [Run(tables, [IMAGE], target=APP, duration=300 * MS) for tables in pairs]
