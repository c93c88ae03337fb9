"""What holds for any thread trace, checked on seeded random ones. All are synthetic."""

import random

import pytest

from gpu.capture import put, put_stream
from gpu.writer import Record, join_copies, random_run
from support import tickscope

CHIPS = ["gfx950", "gfx1030", "gfx1100", "gfx1201"]
PLAIN = {"TICKSCOPE_VECTORS": "off"}


def records_by_dispatch(folder, listing, **options):
    found = {}
    for row in tickscope("dump", folder, "records", "--listing", listing, **options).rows:
        numbers = (int(row[name]) for name in ["simd", "slot", "time", "duration", "stall"])
        found.setdefault(int(row["dispatch"]), []).append(Record(*numbers, row["category"], int(row["vaddr"])))
    return found


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(("seed", "waves", "length"), [(1, 1, 5000), (2, 8, 500), (3, 60, 80)])
def test_what_is_written_is_decoded(chip, seed, waves, length, tmp_path):
    run = random_run(chip, seed, waves, length)
    put_stream(tmp_path, run.content)
    listing = put(tmp_path / "listing.csv", run.listing)
    assert len(run.records) == waves * length
    for env in [{}, PLAIN]:
        assert sorted(records_by_dispatch(tmp_path, listing, env=env)[1]) == sorted(each for _, each in run.records)


@pytest.mark.parametrize("chip", CHIPS)
def test_any_cut_keeps_what_was_complete(chip, tmp_path):
    run = random_run(chip, 4, waves=5, length=40)
    first = random.Random(4).randrange(run.records[0][0], len(run.content) - 60)
    sizes = [*range(first, first + 40), *range(run.records[0][0], len(run.content), 23)]
    for number, size in enumerate(sizes, 1):
        put_stream(tmp_path, run.content[:size], dispatch=number)
    found = records_by_dispatch(tmp_path, put(tmp_path / "listing.csv", run.listing))
    for number, size in enumerate(sizes, 1):
        complete = {record for needed, record in run.records if needed <= size}
        assert complete and complete <= set(found[number]), f"cut at {size}"
        # Beyond those, only issues that wait for their INST token, and an RDNA token read as if zeros followed.
        assert len(found[number]) - len(complete) <= (2 * 5 if chip == "gfx950" else 1), f"cut at {size}"


@pytest.mark.parametrize("chip", CHIPS)
def test_threads_and_vectors_change_nothing(chip, tmp_path):
    """On streams with lost, moved and foreign tokens, which leave the fast paths in every way."""
    for number, noise in enumerate([0.002, 0.02, 0.2], 1):
        run = random_run(chip, 5, waves=4 * number**2, length=1000 // number**2, noise=noise)
        put_stream(tmp_path, run.content, dispatch=number)
    flags = ["--listing", put(tmp_path / "listing.csv", run.listing)]
    # One file that is large enough to be split between threads.
    large = tmp_path / "large" / "synthetic.att"
    join_copies(put(tmp_path / "part.bin", random_run(chip, 5, 12, 300, noise=0.002).content), large, 1.2)
    for command in [
        ["dump", tmp_path, "records", "--dispatch", 1, "--dispatch", 2, "--dispatch", 3],
        ["dump", tmp_path, "waves", "--rules", "0.1.7"],
        ["stats", large, "--format", "csv"],
    ]:
        plain = tickscope(*command, *flags, "--threads", 1, env=PLAIN)
        assert len(plain.rows) > 5
        assert tickscope(*command, *flags, "--threads", 3) == plain
