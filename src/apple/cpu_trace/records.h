/* The Ranges and UnitMarks records of CPU Trace, as reverse engineering gives them for format 7.1. */
#ifndef APPLE_CPU_TRACE_RECORDS_H
#define APPLE_CPU_TRACE_RECORDS_H

#include "apple/cpu_trace/files.h"
#include "base/bytes.h"

enum { CPU_ENDINGS = 16, CPU_HIGH_BIT_VALUES = 64 };

/* Instructions that ran one after the other. */
struct cpu_range {
    uint64_t address;
    uint32_t instructions, cycles;
    unsigned ending;    /* how it ends: only the values below are guessed at */
    unsigned high_bits; /* of unknown meaning */
};

static inline bool cpu_range_calls(const struct cpu_range *range)
{
    return range->ending == 3 || range->ending == 5;
}

static inline bool cpu_range_returns(const struct cpu_range *range)
{
    return range->ending == 4;
}

struct cpu_mark {
    uint64_t unknown, range_index, time;
};

struct cpu_reader {
    const struct cpu_files *files;
    const struct cpu_file *file; /* NULL has no records */
    struct kdebug_source *source;
    uint64_t done;
    size_t at, held;
    uint8_t buffer[CPU_MARK_BYTES * 1024];
};

/* NULL at the end, or with an error in `source`. */
static inline const uint8_t *cpu_reader_next(struct cpu_reader *reader, size_t size)
{
    if (reader->at == reader->held) {
        uint64_t left = reader->file ? reader->file->size - reader->file->blank_tail - reader->done : 0;
        size_t wanted = (size_t)MIN(left, sizeof reader->buffer) / size * size;
        if (!wanted ||
            !cpu_file_read(reader->files, reader->file, reader->done, reader->buffer, wanted, reader->source))
            return NULL;
        reader->done += wanted;
        reader->held = wanted;
        reader->at = 0;
    }
    reader->at += size;
    return reader->buffer + reader->at - size;
}

static inline bool cpu_next_range(struct cpu_reader *reader, struct cpu_range *range)
{
    const uint8_t *bytes = cpu_reader_next(reader, CPU_RANGE_BYTES);
    if (!bytes)
        return false;
    uint64_t place = load64(bytes), rest = load32(bytes + 8);
    *range = (struct cpu_range){.address = (place & ((UINT64_C(1) << 47) - 1)) << 2,
                                .instructions = bits(place, 47, 63),
                                .cycles = bits(rest, 0, 21),
                                .ending = bits(rest, 22, 25),
                                .high_bits = bits(rest, 26, 31)};
    return true;
}

static inline bool cpu_next_mark(struct cpu_reader *reader, struct cpu_mark *mark)
{
    const uint8_t *bytes = cpu_reader_next(reader, CPU_MARK_BYTES);
    if (bytes)
        *mark = (struct cpu_mark){load64(bytes), load64(bytes + 8), load64(bytes + 16)};
    return bytes;
}

#endif
