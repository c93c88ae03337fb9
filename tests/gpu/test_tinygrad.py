"""tinygrad's profiles. All are synthetic."""

import collections
import copyreg
import enum
import pickle
import pickletools
import random
from decimal import Decimal

import pytest

from gpu.capture import ADD, MUL, put
from gpu.containers import BASE, CHIP, NO_INSTRUCTIONS, OTHER_BASE, kernel, run_at, run_of, small_profile, vector_hits
from gpu.writer import tinygrad
from gpu.writer.tinygrad import BARE_TEXT_ADDRESS, bare_kernel, device, profile, program, sqtt
from support import dispatches, tickscope

PROTOCOLS = [2, 3, 4, 5]


def save(folder, *events, **options):
    return put(folder / "synthetic.pkl", profile(*events, **options))


def hits_by_dispatch(path):
    return [vector_hits(path, "--dispatch", found["dispatch"]) for found in dispatches(path, "--strict")]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol(protocol, tmp_path):
    content = small_profile(protocol=protocol)
    for spelling in (content, pickletools.optimize(content)):
        path = put(tmp_path / "profile.pkl.someone", spelling)
        assert [(each["kernels"], each["chip"]) for each in dispatches(path)] == [
            (["scale"], CHIP),
            (["by_hand"], CHIP),
        ]
        assert hits_by_dispatch(path) == [[(1, ADD, 2)], [(2, ADD, 1)]]


def test_a_tag_picks_the_program_and_an_address_is_used_again(tmp_path):
    stream = run_of(kernel())
    events = [
        program("on_the_cpu", b"x86", 4096, "CPU", tag=0),
        program("scale", kernel(ADD).image, BASE, tag=0),
        program("without_code", None, None, tag=1),
        program("scale", kernel(MUL).image, BASE, tag=2),
        *(sqtt(tag, stream, exec_tag=number) for number, tag in enumerate([2, 0, 2])),
    ]
    assert hits_by_dispatch(save(tmp_path, *events)) == [[(3, MUL, 1)], [(1, ADD, 1)], [(3, MUL, 1)]]


def test_programs_of_one_name_are_told_by_address_and_time(tmp_path):
    events = [
        program("scale", kernel(ADD).image, BASE),
        program("scale", kernel(MUL).image, OTHER_BASE),
        sqtt("scale", run_of(kernel()), exec_tag=1),
        sqtt("scale", run_of(kernel(), OTHER_BASE), exec_tag=2),
        program("scale", kernel(MUL).image, BASE),
        sqtt("scale", run_of(kernel()), exec_tag=3),
        sqtt("unknown", run_of(kernel(), OTHER_BASE), exec_tag=4),
    ]
    assert hits_by_dispatch(save(tmp_path, *events)) == [[(1, ADD, 1)], [(2, MUL, 1)], [(3, MUL, 1)], [(2, MUL, 1)]]


def test_without_exec_tag_an_engine_that_comes_again_starts_a_dispatch(tmp_path):
    events = [sqtt("scale", run_of(kernel()), se) for se in (0, 1, 0, 1, 2, 1)]
    path = save(tmp_path, *events, program("scale", kernel().image, BASE))
    assert hits_by_dispatch(path) == [[(1, ADD, 2)], [(1, ADD, 3)], [(1, ADD, 1)]]


def test_devices_are_agents_with_their_own_code_and_chip(tmp_path):
    other = kernel(MUL, chip="gfx1151")
    events = [
        program("scale", kernel().image, BASE, tag=0),
        program("scale", bare_kernel(other), BASE, "AMD:3", tag=0),
        *(
            event
            for se in (0, 1)
            for event in [
                sqtt(0, run_at(BASE + BARE_TEXT_ADDRESS), se, "AMD:3", exec_tag=1),
                sqtt(0, run_of(kernel()), se, exec_tag=1),
            ]
        ),
        device(CHIP),
        device("gfx1151", "AMD:3"),
        tinygrad.ProfileDeviceEvent(device="CPU", props=None),
    ]
    path = save(tmp_path, *events)
    assert [(each["agent"], each["chip"]) for each in dispatches(path)] == [(3, "gfx1151"), (0, CHIP)]
    assert hits_by_dispatch(path) == [[(2, MUL, 2)], [(1, ADD, 2)]]


@pytest.mark.parametrize("signed", [False, True])
def test_a_hand_assembled_kernel_has_its_name_and_resources(signed, tmp_path):
    image = bare_kernel(kernel(), signed, lds_bytes=4096, vgpr_blocks=24)
    events = [program("by_hand", image, BASE, tag=0), sqtt(0, run_at(BASE + BARE_TEXT_ADDRESS))]
    path = save(tmp_path, *events, device(CHIP))
    (found,) = tickscope("explain", path, "--format", "json", "--strict").json["dispatches"]
    assert (found["occupancy"]["vgprs"], found["occupancy"]["lds_bytes"]) == (192, 4096)
    assert [int(row["vaddr"]) for row in tickscope("dump", path, "records").rows] == [256, 260, 264]
    without_device = tickscope("info", save(tmp_path, *events))
    assert without_device.codes == {"GUESSED"} and "the guess is gfx1100" in without_device.err


def test_engines_without_instruction_tracing(tmp_path):
    silent = run_of(kernel(), wave=NO_INSTRUCTIONS)
    events = [
        program("scale", kernel().image, BASE, tag=0),
        sqtt(0, run_of(kernel()), 0, exec_tag=1),
        sqtt(0, silent, 1, exec_tag=1, itrace=False),
        sqtt(0, silent, 0, exec_tag=2, itrace=False),
    ]
    path = save(tmp_path, *events)
    mixed, off = dispatches(path, "--strict")
    assert (mixed["records"], mixed["occupancy_events"], mixed["why_empty"]) == (3, 4, None)
    assert "off on every engine" in off["why_empty"] and "SQTT_ITRACE_SE_MASK" in off["why_empty"]
    explained = tickscope("explain", path, "--dispatch", 1, "--strict").out
    assert "1 traced wave, 3 instructions, 120 cycles of wave time" in explained


def test_a_lib_that_is_no_code_object_costs_only_the_instructions(tmp_path):
    result = tickscope("dump", save(tmp_path, program("k", b"text" * 99, BASE), sqtt("k", run_at(BASE))), "records")
    assert len(result.rows) == 3 and "code_object_1 is not an ELF file" in result.err


@pytest.mark.parametrize("fields", [{"blob": None}, {"se": -1}, {"se": 4096}, {"se": "0"}, {"se": 2**64}])
def test_an_event_that_makes_no_sense_is_left_out(fields, tmp_path):
    bad = sqtt(**{"kern": 0, "blob": run_of(kernel()), "se": 1} | fields)
    assert "no thread trace remains" in tickscope("info", save(tmp_path, bad), status=1).err
    path = save(tmp_path, program("scale", kernel().image, BASE, tag=0), bad, sqtt(0, run_of(kernel())))
    assert vector_hits(path) == [(1, ADD, 1)] and tickscope("info", path).codes == {"DAMAGED"}


class Colour(enum.Enum):
    RED = 1


class WithKeywords:
    def __getnewargs_ex__(self):
        return (1,), {"key": 2}


class Opens:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def random_value(chance, depth=0):
    looped = ([], 1, 2, 3, 4)
    looped[0].append(looped)
    leaves = [None, True, 0.5, -1, 300, 70000, -(2**40), 2**64, 7**3000, "blob", "\u00e9" * 300, b"", b"\xff" * 300]
    leaves += [bytearray(b"ab"), Decimal("1.5"), Colour.RED, WithKeywords(), 1j, range(3), len, looped, (), "\ud800"]
    if depth == 4 or chance.random() < 0.2:
        return chance.choice(leaves)
    items = [random_value(chance, depth + 1) for _ in range(chance.randrange(6))]
    named = dict(zip(chance.sample(["blob", "se", "lib", "device", 5, (1, 2)], len(items)), items, strict=True))
    others = [set(range(len(items))), frozenset(named), collections.OrderedDict(named), collections.deque(items)]
    return chance.choice([items, tuple(items), named, tinygrad.ProfileRangeEvent(arg=named), *others])


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("seed", range(3))
def test_whatever_else_is_pickled_changes_nothing(protocol, seed, tmp_path):
    chance = random.Random(seed)
    events, expected = [], []
    for tag in range(5):
        first, base = chance.choice([ADD, MUL]), chance.randrange(1, 2**28) << 20
        engines = chance.sample(range(32), chance.randrange(1, 4))
        as_bytes = chance.choice([bytes, bytearray, *([pickle.PickleBuffer] if protocol == 5 else [])])
        events += [program("scale", as_bytes(kernel(first).image), base, tag=tag, more=random_value(chance))]
        events += [sqtt(tag, as_bytes(run_of(kernel(), base)), se, exec_tag=2**63 + tag) for se in engines]
        events += [random_value(chance) for _ in range(60)]
        expected.append([(tag + 1, first, len(engines))])
    assert hits_by_dispatch(save(tmp_path, *events, protocol=protocol)) == expected


def test_an_event_with_slots(tmp_path):
    class Slotted(tinygrad.ProfileSQTTEvent):
        @property
        def __class__(self):
            return tinygrad.ProfileSQTTEvent

        def __reduce_ex__(self, protocol):
            return copyreg.__newobj__, (tinygrad.ProfileSQTTEvent,), (None, self.__dict__)

    event = Slotted(**vars(sqtt(0, run_of(kernel()))))
    assert vector_hits(save(tmp_path, program("scale", kernel().image, BASE, tag=0), event)) == [(1, ADD, 1)]


def test_nothing_is_called(tmp_path):
    path = save(tmp_path, Opens(tmp_path / "opened"), sqtt(0, run_at(BASE)))
    assert dispatches(path)[0]["records"] == 3 and not (tmp_path / "opened").exists()


REFUSED = {
    "not a tinygrad profile with a thread trace": pickle.dumps({"weights": [1.0, 2.0]}),
    "VIZ=2": profile(device(CHIP)),
    "protocol 2 to 5": pickle.dumps([1], 0),
    "is empty": b"",
    "cut short": b"\x80\x04\x8e" + b"\xff" * 9,
    "is none of protocols": b"\x80\x04\xff.",
    "more values than there are": b"\x80\x04N(\x85.",
    "needs a mark": b"\x80\x04]e.",
    "never stored": b"\x80\x04Nq\x05h\x02.",
    "key without a value": b"\x80\x04}(Nu.",
    "name without an end": b"\x80\x02c" + b"x" * 5000,
    "not Latin-1": profile(sqtt(0, b"\xe9"), protocol=2).replace("\u00e9".encode(), "\u0101".encode()),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause, tmp_path):
    path = put(tmp_path / "profile.pkl", REFUSED[cause])
    message = tickscope("info", path, status=1).err
    assert message.startswith(f"error: {path} ") and cause in message


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_any_cut_keeps_the_whole_events(protocol, tmp_path):
    streams = [sqtt(0, bytes(bytearray(run_of(kernel()))), se) for se in range(3)]
    whole = profile(program("scale", kernel().image, BASE, tag=0), *streams, device(CHIP), protocol=protocol)
    # The first two events are a range and the program.
    ends = [offset + 1 for opcode, _, offset in pickletools.genops(whole) if opcode.name == "BUILD"][2:5]
    for size in [*random.Random(protocol).sample(range(2, len(whole)), 12), ends[0] - 1, *ends, len(whole) - 1]:
        path = put(tmp_path / "synthetic.pkl", whole[:size])
        whole_streams = sum(end <= size for end in ends)
        if whole_streams == 0:
            assert "cut short" in tickscope("info", path, status=1).err
        else:
            assert vector_hits(path) == [(1, ADD, whole_streams)] and tickscope("info", path).codes == {"CUT"}
