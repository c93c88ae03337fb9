/* The instruction files of mlir-aie, insts.txt and insts.bin: the operations that the NPU's controller carries out. */
#include "npu/events/design/readers.h"

#include "base/bytes.h"

#include <inttypes.h>

/* The layouts are told by their first word. The first is that of spring 2024; the others hold a version. */
enum { EARLY_MAGIC = 0x11, COMPACT_VERSION = 0x0001, WIDE_VERSION = 0x0100 };
enum { EARLY_HEADER_WORDS = 17, HEADER_WORDS = 4, LONGEST_OPERATION = 10 };
enum { EARLY_WRITE = 2, EARLY_SYNC = 3, EARLY_DESCRIPTOR = 6 };
enum { WRITE = 0, BLOCK_WRITE = 1, MASKED_WRITE = 3, MASKED_POLL = 4, NO_OPERATION = 5, PREEMPT = 6, LOAD_IMAGE = 8 };
enum { FIRST_SIZED_OPERATION = 0x80, DEVICE_NPU1 = 3, DEVICE_NPU2 = 4 };

bool is_instruction_file(uint32_t first_word)
{
    uint32_t version = bits(first_word, 0, 15);
    return first_word == EARLY_MAGIC || (first_word >> 16 && (version == COMPACT_VERSION || version == WIDE_VERSION));
}

static void skip_words(struct word_reader *reader, uint64_t count)
{
    while (count > 0) {
        size_t held = words_fill(reader, 1);
        if (held == 0)
            return;
        reader->at += (size_t)MIN(count, held);
        count -= MIN(count, held);
    }
}

/* A file that has lost words would give some slots the wrong events, or none. */
static bool check_length(struct word_reader *reader, uint64_t stated_words, tks_error *error)
{
    skip_words(reader, stated_words);
    if (!window_check(&reader->window, error))
        return false;
    uint64_t words = words_position(reader) - 1;
    return words >= stated_words ||
           fail(error, TKS_ERROR_INPUT, "the instruction file %s is cut short: it has %" PRIu64 " of %" PRIu64 " words",
                reader->window.name, words, stated_words);
}

/* These two take one operation. They return false at one that is not known, and whose length is not either. */
static bool take_early_operation(struct event_design *design, struct word_reader *reader, const uint32_t *words,
                                 uint64_t *end)
{
    static const uint8_t lengths[UINT8_MAX + 1] = {[EARLY_WRITE] = 3, [EARLY_SYNC] = 2, [EARLY_DESCRIPTOR] = 10};
    uint32_t opcode = bits(words[0], 24, 31);
    if (opcode == EARLY_WRITE) {
        uint32_t address = design_address(design, bits(words[0], 16, 23), bits(words[0], 8, 15), words[1]);
        design_write(design, address, words[2], UINT32_MAX);
    }
    *end = words_position(reader) - 1 + lengths[opcode];
    skip_words(reader, lengths[opcode]);
    return lengths[opcode] > 0;
}

static void take_block(struct event_design *design, struct word_reader *reader, uint32_t address, uint32_t count)
{
    for (uint32_t i = 0; i < count && words_fill(reader, 1) > 0; i++)
        design_write(design, address + i * (uint32_t)sizeof(uint32_t), reader->words[reader->at++], UINT32_MAX);
}

static bool take_operation(struct event_design *design, struct word_reader *reader, const uint32_t *words, bool is_wide)
{
    uint32_t opcode = bits(words[0], 0, 7);
    uint32_t address = words[is_wide ? 2 : 1];
    const uint32_t *values = words + (is_wide ? 4 : 2);
    uint32_t length = 0;
    if (opcode == WRITE) {
        design_write(design, address, values[0], UINT32_MAX);
        length = is_wide ? 6 : 3;
    } else if (opcode == MASKED_WRITE || opcode == MASKED_POLL) {
        design_write(design, address, values[0], opcode == MASKED_WRITE ? values[1] : 0);
        length = is_wide ? 7 : 4;
    } else if (opcode == BLOCK_WRITE) {
        uint32_t head = is_wide ? 4 : 3, all = words[head - 1] / sizeof(uint32_t);
        if (all < head)
            return false;
        skip_words(reader, head);
        take_block(design, reader, address, all - head);
        return true;
    } else if (opcode == NO_OPERATION || opcode == PREEMPT) {
        length = 1;
    } else if (opcode == LOAD_IMAGE) {
        length = 4;
    } else if (opcode >= FIRST_SIZED_OPERATION) {
        length = words[1] / sizeof(uint32_t);
    }
    skip_words(reader, length);
    return length > 0;
}

bool design_read_instructions(struct event_design *design, struct word_reader *reader, tks_error *error)
{
    uint32_t first = reader->words[0];
    bool is_early = first == EARLY_MAGIC;
    design->is_npu1 = is_early || bits(first, 16, 23) == DEVICE_NPU1;
    if (design->is_npu1)
        design->generation = GENERATION_AIE2;
    else if (bits(first, 16, 23) == DEVICE_NPU2)
        design->generation = GENERATION_AIE2P;
    /* The early layout states no length, so only its last operation shows a cut. */
    bool has_length = !is_early && words_fill(reader, HEADER_WORDS) >= HEADER_WORDS;
    uint64_t stated_words = has_length ? reader->words[HEADER_WORDS - 1] / sizeof(uint32_t) : HEADER_WORDS;
    skip_words(reader, is_early ? EARLY_HEADER_WORDS : HEADER_WORDS);
    for (size_t count; (count = words_fill(reader, LONGEST_OPERATION)) > 0;) {
        uint32_t words[LONGEST_OPERATION] = {0};
        memcpy(words, reader->words + reader->at, MIN(count, COUNT_OF(words)) * sizeof *words);
        bool is_known = is_early ? take_early_operation(design, reader, words, &stated_words)
                                 : take_operation(design, reader, words, bits(first, 0, 15) == WIDE_VERSION);
        /* Tracing is set up before the work starts, so what follows is seldom needed. */
        if (!is_known && design_count_traced(design) > 0)
            break;
        if (!is_known)
            return fail(error, TKS_ERROR_INPUT,
                        "word %" PRIu64 " of the instruction file %s starts an operation that is not known "
                        "(0x%08" PRIx32 "), so the rest cannot be read",
                        words_position(reader), reader->window.name, words[0]);
    }
    return check_length(reader, stated_words, error);
}
