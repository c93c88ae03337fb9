/* The files that CPU Trace stores in an .atrc, one to a chunk: a JSON header with the name, zeros, then the content.
 * Zeroed is empty. */
#ifndef APPLE_CPU_TRACE_FILES_H
#define APPLE_CPU_TRACE_FILES_H

#include "apple/events/pass.h"
#include "base/map.h"

#include <stdio.h>

enum { CPU_RANGE_BYTES = 12, CPU_MARK_BYTES = 24 };
/* An empty range stands for a gap in the recording. That this many in a row are damage is a guess. */
enum { CPU_BLANK_RANGES = 4 };

struct cpu_file {
    const char *key;       /* as the trace has it: anything but zero bytes */
    uint64_t offset, size; /* of the content in the trace */
    size_t record_size;    /* 0 unless the content is records that we know */
    uint64_t blank_tail;   /* bytes at the end of such content that are zeros in place of records */
    bool is_compressed;
    /* Offsets in the trace. The chunk would end at `stated_end` if it were not cut. */
    uint64_t payload, header_end, first_nonzero, end, stated_end;
    uint64_t stored_at; /* of the payload in the spool, or else in the source's input */
};

/* Nobody has published how many zeros there are. These fit the one description; the last is for when none does. */
enum cpu_padding { PADDING_FILE_ALIGNED, PADDING_PAYLOAD_ALIGNED, PADDING_FIXED_GAP, PADDING_UNKNOWN };

struct cpu_files {
    ARRAY(struct cpu_file) list;
    struct map by_key; /* the first file of each name */
    enum cpu_padding padding;
    FILE *spool; /* holds the payloads when the trace cannot be read in any order */
    uint64_t spooled;
};

/* Fits tks_kdebug.on_chunk, with a struct cpu_files. */
void cpu_files_take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk);
/* After all chunks: reads the headers and places the contents. Errors stay in the pass's source. */
void cpu_files_finish(struct cpu_files *files, tks_kdebug *pass);
void cpu_files_free(struct cpu_files *files);

const char *cpu_padding_name(enum cpu_padding padding);
bool cpu_file_is_manifest(const struct cpu_file *file);
/* The file of the same set that is called `name`, as "0-UnitMarks.bin" is to "0-Ranges.bin"; NULL if there is none. */
struct cpu_file *cpu_file_sibling(const struct cpu_files *files, const struct cpu_file *file, const char *name);
/* Sets `blank_tail` of a file of whole records, and warns if there is one. */
void cpu_file_find_blank_tail(const struct cpu_files *files, struct cpu_file *file, struct kdebug_source *source);
/* `from` counts from the content's start. False, with an error, unless all of it was read. */
bool cpu_file_read(const struct cpu_files *files, const struct cpu_file *file, uint64_t from, void *bytes, size_t size,
                   struct kdebug_source *source);

#endif
