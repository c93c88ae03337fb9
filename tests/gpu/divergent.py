"""Random synthetic programs with divergent branches and loops as compilers lower them, and a machine that runs them."""

import itertools

LANES = frozenset(range(4))
VALUES = 6


def random_program(random):
    labels = (f"label{number}" for number in itertools.count())

    def register():
        return f"v{random.randrange(VALUES)}"

    def statement(depth):
        mask, other, first, second = f"s[{4 * depth}:{4 * depth + 1}]", "s[40:41]", next(labels), next(labels)
        compare = f"v_cmp_lt_u32_e32 vcc, 1, {register()}"
        restore = f"s_or_b64 exec, exec, {mask}"
        kind = random.choice(["if", "else", "loop", "spill", "copy", "uniform"]) if random.random() > depth / 4 else ""
        if not kind or random.random() < 0.4:
            return [random.choice([f"v_mov_b32_e32 {register()}, 1", f"v_not_b32_e32 {register()}, {register()}"])]
        opening, body = [compare, f"s_and_saveexec_b64 {mask}, vcc"], block(depth + 1)
        skip = [f"s_cbranch_execz {first}"] * random.randrange(2)
        if kind == "if":
            return [*opening, *skip, *body, f"{first}:", restore]
        if kind == "uniform":
            return [f"s_cbranch_scc1 {first}", *body, f"{first}:"]
        if kind == "copy":
            narrow = [f"s_mov_b64 {mask}, exec", compare, f"s_and_b64 {other}, {mask}, vcc", f"s_mov_b64 exec, {other}"]
            return [*narrow, *body, f"s_mov_b64 exec, {mask}"]
        if kind == "spill":
            save = [f"v_writelane_b32 v20, s{4 * depth}, {depth}", f"s_mov_b64 {mask}, 0"]
            return [*opening, *save, *skip, *body, f"{first}:", f"v_readlane_b32 s{4 * depth}, v20, {depth}", restore]
        if kind == "loop":
            leave = [compare, f"s_or_b64 {mask}, vcc, {mask}", f"s_andn2_b64 exec, exec, {mask}"]
            return [f"s_mov_b64 {mask}, 0", f"{first}:", *body, *leave, f"s_cbranch_execnz {first}", restore]
        switch = random.choice(
            [[f"s_andn2_saveexec_b64 {mask}, {mask}"], [f"s_or_saveexec_b64 {mask}, {mask}", f"s_xor_b64 exec, exec, {mask}"]]
        )
        then = [*opening, f"s_xor_b64 {mask}, exec, {mask}", *skip, *body, f"{first}:"]
        return [*then, *switch, f"s_cbranch_execz {second}", *block(depth + 1), f"{second}:", restore]

    def block(depth):
        return [line for _ in range(random.randint(1, 3)) for line in statement(depth)]

    start = [f"v_mov_b32_e32 v{number}, 0" for number in range(VALUES)]
    return "\n".join([*start, *block(0), *block(0), f"global_store_dword {register()}, {register()}, off", "s_endpgm"])


def run(lines, random):
    """Runs a wave with random comparisons. Gives the rows it ran, and (register, step of write, step of read) for each
    lane's read. A mask goes by its first register."""
    logic = {"and": frozenset.__and__, "or": frozenset.__or__, "xor": frozenset.__xor__, "andn2": frozenset.__sub__}
    masks, written, ran, reads, at = {"exec": LANES, "0": frozenset()}, {}, [], [], 0
    while lines[at] != "s_endpgm":
        mnemonic, *operands = (word.rstrip(",").replace("[", "").split(":")[0] for word in lines[at].split())
        step, operation = len(ran), mnemonic.split("_")[1]
        ran.append(at)
        at += 1
        if operation == "writelane":
            masks["spill", operands[2]] = masks[operands[1]]
        elif operation == "readlane":
            masks[operands[0]] = masks["spill", operands[2]]
        elif operation == "cbranch":
            is_taken = {"execz": not masks["exec"], "execnz": masks["exec"], "scc1": random.random() < 0.5}
            at += (int(operands[0]) + 32768) % 65536 - 32768 if is_taken[mnemonic.split("_")[2]] else 0
        elif "saveexec" in mnemonic:
            masks[operands[0]], masks["exec"] = masks["exec"], logic[operation](masks[operands[1]], masks["exec"])
        elif mnemonic.startswith("s_"):
            sources = [masks[operand] for operand in operands[1:]]
            masks[operands[0]] = sources[0] if operation == "mov" else logic[operation](*sources)
        else:
            sources = [name for name in operands[operation != "store" :] if name.startswith("v")]
            reads += [(name, written[name, lane], step) for name in sources for lane in masks["exec"]]
            if operation == "cmp":
                masks["vcc"] = frozenset(lane for lane in sorted(masks["exec"]) if random.random() < 0.5)
            elif operation != "store":
                written |= {(operands[0], lane): step for lane in masks["exec"]}
    return ran, reads
