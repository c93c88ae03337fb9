"""Seeded random runs are written as bundles, as XML and as Mach-O files, and must read back as they were."""

import random
from collections import Counter
from pathlib import PurePosixPath

import pytest

from apple.bundle_support import columns, library, program, report, save_xml, stacks
from apple.support import save
from apple.writer.bundle import bundle, save_folder, zipped
from apple.writer.images import Line
from apple.writer.macho import fat, macho
from apple.writer.tables import Process, RecordedThread, Run, table
from support import tickscope

LETTERS = "abcXYZ09_:<>&\"',()é語"


def word(chance):
    return "w" + "".join(chance.choices(LETTERS, k=chance.randrange(12)))


def random_line(chance):
    return Line(f"f{chance.randrange(25)}<é>", f"/src/{chance.randrange(3)}.c", chance.randrange(1, 2**20))


def random_profile(chance, number=1):
    images = [program(f"/bin/demo{number}"), library(f"lib{number}.dylib")]
    places = [
        chance.choice(images).at(*random_line(chance), [random_line(chance) for _ in range(chance.randrange(4))])
        for _ in range(60)
    ]
    processes = [Process(pid, word(chance)) for pid in chance.sample(range(1, 99_999), 3)]
    threads = [RecordedThread(chance.getrandbits(60), chance.choice(processes), word(chance)) for _ in range(5)]
    known = [chance.choices(places, k=chance.choice([1, 2, 7, 8, 9, 40])) for _ in range(30)]
    stores = []
    for _ in range(chance.randrange(1, 4)):
        owners = chance.choices(threads, k=chance.choice([1, 63, 64, 65, 200]))
        rows = [
            (
                chance.getrandbits(40),
                owner,
                owner.process,
                0,
                "Running",
                chance.randrange(1, 2**34),
                chance.choice(known),
            )
            for owner in owners
        ]
        stores.append(table("time-profile", rows))
    return Run(stores, images, number)


def samples_of(run):
    return [(process, weight, stack) for store in run.tables for _, _, process, _, _, weight, stack in store.rows]


def expected_stacks(run, has_inlining):
    weights = Counter()
    for process, weight, stack in samples_of(run):
        names = [f"{process.name}({process.pid})"]
        for place in reversed(stack):
            names.append(place.lines[0].function)
            names += [f"{line.function}_[i]" for line in place.lines[1:] if has_inlining]
        weights[";".join(names)] += weight
    return weights


def save_somehow(folder, chance, runs, xcode):
    files = bundle(*runs, xcode=xcode, compressed=chance.random() < 0.5, block_bytes=chance.choice([512, 1 << 20]))
    return save(folder, zipped(files), "a.zip") if chance.random() < 0.5 else save_folder(folder / "a.trace", files)


@pytest.mark.parametrize("seed", range(20))
def test_stacks_of_bundles_and_xml(tmp_path, seed):
    chance, xcode = random.Random(seed), [8, 10, 11, 13, 16][seed % 5]
    runs = [random_profile(chance, number) for number in chance.sample(range(1, 30), 2)]
    trace, xml = save_somehow(tmp_path, chance, runs, xcode), save_xml(tmp_path, *runs)
    for run in runs:
        assert stacks(trace, "--run", run.number, "--strict") == expected_stacks(run, xcode > 11)
        assert stacks(xml, "--run", run.number, "--strict") == expected_stacks(run, False)


@pytest.mark.parametrize("seed", range(10))
def test_lines_of_archives(tmp_path, seed):
    chance = random.Random(seed)
    run = random_profile(chance)
    own, total = Counter(), Counter()
    for _, weight, stack in samples_of(run):
        own[stack[0].lines[-1][1:]] += weight
        total.update(dict.fromkeys({line[1:] for place in stack for line in place.lines}, weight))
    rows = report("stats", save_somehow(tmp_path, chance, [run], chance.choice([13, 16])), "--by", "line")["rows"]
    assert sorted(columns(rows, "file line own total")) == sorted((*at, own[at], total[at]) for at in total)


@pytest.mark.parametrize("seed", range(10))
def test_functions_of_macho_files(tmp_path, seed):
    chance = random.Random(seed)
    run = random_profile(chance)
    stripped = {f"f{number}<é>" for number in chance.sample(range(25), 6)}
    files = [macho(image, stripped=stripped) for image in run.images]
    symbols = save(tmp_path, fat(files, is_wide=seed % 2 == 1), "symbols")
    bare = {name: content for name, content in bundle(run).items() if not name.startswith("symbols/")}
    own = Counter()
    for _, weight, (leaf, *_) in samples_of(run):
        image, name = PurePosixPath(leaf.image.path).name, leaf.lines[0].function
        own[f"{image}+{leaf.address - leaf.image.start:#x}" if name in stripped else name, image] += weight
    rows = report("stats", save_folder(tmp_path / "a.trace", bare), "--symbols", symbols, "--strict")["rows"]
    assert {(row["function"], row["image"]): row["own"] for row in rows if row["own"]} == own


@pytest.mark.parametrize("seed", range(15))
def test_rows_of_unknown_tables(tmp_path, seed):
    chance = random.Random(seed)
    makers = {
        "CPUCore": lambda: chance.randrange(2**32 - 1),
        "Duration": lambda: chance.randrange(2**50 - 1),
        "SizeInBytes": lambda: chance.randrange(2**64 - 1),
        "Percentage": lambda: chance.randrange(-400, 400) + 0.25,
        "PrototypeString": lambda: word(chance),
        "OSLogMetadata": lambda: word(chance),
        "ThreadName": lambda: word(chance),
    }
    types = chance.choices(list(makers), k=chance.randrange(1, 30))
    layout = " ".join(["time:StartTime", *(f"c{number}:{name}" for number, name in enumerate(types))])
    rows = [
        (time + 1, *(makers[name]() if chance.random() < 0.9 else None for name in types))
        for time in range(chance.choice([1, 64, 700]))
    ]
    run = Run([table("odd", rows, layout)])
    expected = [["" if value is None else str(value) for value in row] for row in rows]
    for trace in (save_somehow(tmp_path, chance, [run], [8, 10, 16][seed % 3]), save_xml(tmp_path, run)):
        assert [list(row.values()) for row in tickscope("dump", trace, "odd", "--strict").rows] == expected
