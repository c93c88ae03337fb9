/* The operands of waits and scheduling hints, in words. */
#include "base/array.h"
#include "base/text.h"
#include "gpu/code/counters.h"
#include "gpu/code/help/help.h"
#include "gpu/code/operands.h"

static void begin_line(struct out *out)
{
    if (out->text.count > 0)
        out_char(out, '\n');
}

static const char *counted_by(enum amdgpu_isa isa, enum amdgpu_counter counter)
{
    static const char *const operations[AMDGPU_COUNTER_COUNT] = {
        [AMDGPU_VMCNT] = "vector memory loads",
        [AMDGPU_VSCNT] = "vector memory stores",
        [AMDGPU_LGKMCNT] = "LDS accesses, scalar loads and messages",
        [AMDGPU_EXPCNT] = "exports and direct LDS loads",
        [AMDGPU_LOADCNT] = "vector memory loads",
        [AMDGPU_STORECNT] = "vector memory stores",
        [AMDGPU_SAMPLECNT] = "texture samples",
        [AMDGPU_BVHCNT] = "ray tests",
        [AMDGPU_DSCNT] = "LDS accesses",
        [AMDGPU_KMCNT] = "scalar loads and messages",
        [AMDGPU_ASYNCCNT] = "asynchronous copies",
        [AMDGPU_TENSORCNT] = "tensor copies",
        [AMDGPU_XCNT] = "address translations",
    };
    if (counter == AMDGPU_VMCNT && isa == AMDGPU_GFX9)
        return "vector memory loads and stores";
    if (counter == AMDGPU_VMCNT && isa == AMDGPU_ISA_UNKNOWN)
        return "vector memory loads (on gfx9, also stores)";
    return counter == AMDGPU_EXPCNT && isa == AMDGPU_GFX9 ? "exports and GDS operations" : operations[counter];
}

static void write_counter_wait(struct out *out, enum amdgpu_isa isa, enum amdgpu_counter counter, unsigned count)
{
    begin_line(out);
    out_format(out, "%s(%u): ", amdgpu_counter_name(counter), count);
    if (count == 0) {
        out_format(out, "until all of the wave's %s are done.", counted_by(isa, counter));
        return;
    }
    out_format(out, "until at most %u of the wave's %s %s outstanding.", count, counted_by(isa, counter),
               count == 1 ? "is" : "are");
    if (counter == AMDGPU_LGKMCNT || counter == AMDGPU_KMCNT)
        out_text(out, " Scalar loads return in any order, so only 0 proves that one is done.");
    else if (counter == AMDGPU_VMCNT || counter == AMDGPU_LOADCNT || counter == AMDGPU_DSCNT)
        out_text(out, " Those of one kind return in order, so it is the newest that may remain.");
}

static void write_counter_waits(struct out *out, enum amdgpu_isa isa, const char *text)
{
    struct amdgpu_counter_use use = amdgpu_counter_use(isa, text);
    if (use.waits == (1u << AMDGPU_COUNTER_COUNT) - 1) {
        out_text(out, "It waits for its counters to reach 0.");
        return;
    }
    for (unsigned counter = 0; counter < AMDGPU_COUNTER_COUNT; counter++)
        if (use.waits >> counter & 1)
            write_counter_wait(out, isa, counter, use.counts[counter]);
    if (use.counts_may_be_higher)
        out_text(out, "\nThe register's value, which a trace does not hold, can raise that count.");
}

static bool last_number(const char *text, uint64_t *number)
{
    const char *space = strrchr(text, ' ');
    return space && text_to_u64(space + 1, number);
}

/* A field whose bits are all set waits for nothing. */
static void write_dependency_waits(struct out *out, const char *text)
{
    static const struct {
        const char *name;
        unsigned shift, mask;
        const char *pending;
    } fields[] = {
        {"va_vdst", 12, 15, "vector instructions that have yet to write a vector register"},
        {"va_sdst", 9, 7, "vector instructions that have yet to write a scalar register"},
        {"va_ssrc", 8, 1, "vector instructions that have yet to read a scalar register"},
        {"vm_vsrc", 2, 7, "memory instructions that have yet to read their vector registers"},
        {"va_vcc", 1, 1, "vector instructions that have yet to write VCC"},
        {"sa_sdst", 0, 1, "scalar instructions that have yet to write a scalar register"},
    };
    uint64_t encoded;
    bool is_number = last_number(text, &encoded);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *named = strstr(text, fields[i].name);
        uint64_t count = is_number ? encoded >> fields[i].shift & fields[i].mask : fields[i].mask;
        if (named && named[strlen(fields[i].name)] == '(')
            count = strtoull(named + strlen(fields[i].name) + 1, NULL, 0);
        if (count >= fields[i].mask)
            continue;
        begin_line(out);
        if (count == 0)
            out_format(out, "%s(0): until there are no %s.", fields[i].name, fields[i].pending);
        else
            out_format(out, "%s(%u): until the number of %s is at most %u.", fields[i].name, (unsigned)count,
                       fields[i].pending, (unsigned)count);
    }
}

static void write_delay(struct out *out, const char *text, const char *field, const char *delayed)
{
    static const struct {
        const char *start, *before, *after;
    } causes[] = {
        {"VALU_DEP_", "needs the result of the vector instruction ", " back."},
        {"TRANS32_DEP_", "needs the result of the transcendental instruction ", " back."},
        {"SALU_CYCLE_", "needs a scalar result, which is ready after a cycle count of ", "."},
        {"FMA_ACCUM_CYCLE_", "needs a multiply-add's sum, which is ready after a cycle count of ", "."},
    };
    const char *given = strstr(text, field);
    for (size_t i = 0; given && i < COUNT_OF(causes); i++) {
        const char *cause = given + strlen(field);
        if (!text_starts(cause, causes[i].start))
            continue;
        unsigned long number = strtoul(cause + strlen(causes[i].start), NULL, 10);
        begin_line(out);
        out_format(out, "%s%s%lu): %s %s%lu%s", field, causes[i].start, number, delayed, causes[i].before, number,
                   causes[i].after);
    }
}

static void write_delays(struct out *out, const char *text)
{
    write_delay(out, text, "instid0(", "the next instruction");
    const char *second = "the next instruction also";
    if (strstr(text, "instskip(NEXT"))
        second = "the one after the next";
    else if (strstr(text, "instskip(SKIP_"))
        second = "a later one, with as many between it and the next as SKIP says,";
    write_delay(out, text, "instid1(", second);
}

static void write_amount(struct out *out, const char *text)
{
    enum { NOP_BITS = 15, CLAUSE_BITS = 63, SLEEP_BITS = 127, SLEEP_CYCLES = 64 };
    uint64_t number;
    if (!last_number(text, &number))
        return;
    unsigned amount = (unsigned)MIN(number, UINT16_MAX);
    if (text_starts(text, "s_nop ") && amount <= NOP_BITS)
        out_format(out, "It fills %u issue slot%s of the wave.", amount + 1, amount ? "s" : "");
    else if (text_starts(text, "s_clause "))
        out_format(out, "The clause has the next %u instructions.", MAX(amount & CLAUSE_BITS, 1) + 1);
    else if (text_starts(text, "s_sleep ") && amount > 0 && amount <= SLEEP_BITS)
        out_format(out, "It sleeps for about %u cycles.", amount * SLEEP_CYCLES);
}

void amdgpu_write_operand_notes(struct out *out, enum amdgpu_isa isa, const char *text)
{
    if (amdgpu_mnemonic_has(text, "_unknown"))
        return;
    if (amdgpu_starts_with_any(text, "s_wait_alu|s_waitcnt_depctr"))
        write_dependency_waits(out, text);
    else if (text_starts(text, "s_wait"))
        write_counter_waits(out, isa, text);
    else if (text_starts(text, "s_delay_alu"))
        write_delays(out, text);
    else
        write_amount(out, text);
}

void amdgpu_write_counters(struct out *out, enum amdgpu_isa isa, const char *text)
{
    unsigned raised = amdgpu_counter_use(isa, text).raises;
    if (raised && isa == AMDGPU_ISA_UNKNOWN) {
        out_text(out, "not known without the chip");
        return;
    }
    for (unsigned left = raised; left; left &= left - 1) {
        out_text(out, left == raised ? "" : " and ");
        out_text(out, amdgpu_counter_name((enum amdgpu_counter)__builtin_ctz(left)));
    }
}
