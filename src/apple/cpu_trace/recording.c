#include "apple/cpu_trace/recording.h"

#include <inttypes.h>
#include <stdarg.h>

enum { KNOWN_MAJOR = 7, KNOWN_MINOR = 1, MAX_MANIFEST = 64 << 20, CHECKED_DEPTH = 4096 };
/* Code seldom runs for 64 KiB without a branch, and seven in eight ranges of random bytes say that it did. */
enum { LONG_RANGE = 16384, LONG_RANGES_IN_A_ROW = 4 };

const char *cpu_check_name(enum cpu_check_kind kind)
{
    static const char *const names[] = {"version", "sizes", "marks", "returns"};
    return names[kind];
}

const char *cpu_check_result(const struct cpu_check *check)
{
    static const char *const results[] = {"not run", "passed", "failed"};
    return results[check->result];
}

void cpu_write_histogram(struct out *out, const uint64_t *counts, size_t size)
{
    for (size_t value = 0, written = 0; value < size; value++)
        if (counts[value])
            out_format(out, "%s%zu:%" PRIu64, written++ ? " " : "", value, counts[value]);
}

void cpu_trace_take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    cpu_files_take_chunk(&((struct cpu_trace *)user)->files, pass, chunk);
}

void cpu_trace_take_records(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    struct cpu_trace *trace = user;
    if (!trace->has_ticks)
        trace->first_tick = pass->clock.wall_timestamp ? pass->clock.wall_timestamp : UINT64_MAX;
    trace->has_ticks = true;
    for (size_t i = 0; i < count; i++) {
        trace->first_tick = MIN(trace->first_tick, records[i].timestamp);
        trace->last_tick = MAX(trace->last_tick, records[i].timestamp);
    }
}

static void note_compressed_files(struct cpu_files *files, const struct kdebug_value *value)
{
    const char *key = kdebug_text(kdebug_member(value, "DataKey"), NULL);
    struct cpu_file *file = key ? map_get(&files->by_key, key, strlen(key)) : NULL;
    if (file && kdebug_text(kdebug_member(value, "CompressionKey"), "")[0])
        file->is_compressed = true;
    for (value = kdebug_first(value); value; value = value->next)
        note_compressed_files(files, value);
}

static void read_manifest(struct cpu_trace *trace, const struct cpu_file *file, tks_kdebug *pass)
{
    tks_error error = {.message = "is larger than the limit of 64 MiB"};
    uint8_t *bytes = file->size <= MAX_MANIFEST ? malloc((size_t)file->size + 1) : NULL;
    if (bytes && cpu_file_read(&trace->files, file, 0, bytes, (size_t)file->size, &pass->source))
        trace->manifest =
            kdebug_document_parse(bytes, (size_t)file->size, &pass->arena, &pass->source.document_budget, &error);
    if (error.status == TKS_ERROR_MEMORY || (!bytes && file->size <= MAX_MANIFEST))
        kdebug_fail_memory(&pass->source);
    free(bytes);
    if (!trace->manifest && kdebug_can_report(&pass->source))
        kdebug_warn(&pass->source, "BAD_CHUNK", "CPU Trace's manifest.json %s; it is left out", error.message);
    note_compressed_files(&trace->files, trace->manifest);
}

PRINTF_LIKE(3) static void conclude(struct cpu_check *check, unsigned result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(check->detail, sizeof check->detail, format, arguments);
    va_end(arguments);
    check->result = result;
}

static void check_version(struct cpu_check *check, const struct kdebug_value *manifest)
{
    uint64_t major = kdebug_number(kdebug_search(manifest, "format_maj_ver"), UINT64_MAX);
    uint64_t minor = kdebug_number(kdebug_search(manifest, "format_min_ver"), 0);
    if (major == UINT64_MAX)
        conclude(check, CHECK_NOT_RUN, "no manifest gives format_maj_ver; the layout is known for 7.1 only");
    else
        conclude(check, major == KNOWN_MAJOR ? CHECK_PASSED : CHECK_FAILED, "format %" PRIu64 ".%" PRIu64 "%s", major,
                 minor, major == KNOWN_MAJOR && minor == KNOWN_MINOR ? "" : "; the layout is known for 7.1 only");
}

static void check_sizes(struct cpu_check *check, const struct cpu_set *set)
{
    conclude(check, CHECK_PASSED, "whole records, not compressed");
    for (const struct cpu_file *file = set->ranges; file; file = file == set->ranges ? set->marks : NULL) {
        const char *name = file == set->ranges ? "Ranges" : "UnitMarks";
        uint64_t size = file->stated_end - file->offset;
        if (file->is_compressed)
            conclude(check, CHECK_FAILED, "%s is compressed", name);
        else if (size % file->record_size != 0 && file->size > 0)
            conclude(check, CHECK_FAILED, "%s has %" PRIu64 " bytes, not a multiple of %zu", name, size,
                     file->record_size);
    }
}

static void check_marks(struct cpu_check *check, struct cpu_set *set, struct cpu_reader *reader)
{
    uint64_t falling_indices = 0, falling_times = 0, outside = 0;
    for (struct cpu_mark mark, last = {0}; cpu_next_mark(reader, &mark); last = mark) {
        set->first_time = set->mark_count++ ? set->first_time : mark.time;
        set->last_time = mark.time;
        falling_indices += mark.range_index < last.range_index;
        falling_times += mark.time < last.time;
        outside += mark.range_index > set->ranges->size / CPU_RANGE_BYTES;
    }
    if (set->mark_count == 0)
        conclude(check, CHECK_NOT_RUN, "there are no marks, so there are no times");
    else if (falling_indices + falling_times + outside == 0)
        conclude(check, CHECK_PASSED, "indices ascend within the ranges, and times do not fall");
    else
        conclude(check, CHECK_FAILED,
                 "of %" PRIu64 " marks, %" PRIu64 " have a falling index, %" PRIu64 " a falling time and %" PRIu64
                 " an index past the ranges",
                 set->mark_count, falling_indices, falling_times, outside);
}

/* Ranges in a row that no processor gives. */
struct oddities {
    uint64_t blank_run, long_run;
    uint64_t blank, first_blank; /* of all runs that are long enough to count */
    bool has_garbage;
};

static void note_oddities(struct oddities *odd, const struct cpu_range *range, uint64_t index)
{
    bool is_blank = range->address == 0 && range->instructions == 0 && range->cycles == 0;
    odd->blank_run = is_blank ? odd->blank_run + 1 : 0;
    odd->long_run = range->instructions > LONG_RANGE ? odd->long_run + 1 : 0;
    odd->has_garbage |= odd->long_run >= LONG_RANGES_IN_A_ROW;
    if (odd->blank_run < CPU_BLANK_RANGES)
        return;
    if (odd->blank == 0)
        odd->first_blank = index + 1 - CPU_BLANK_RANGES;
    odd->blank += odd->blank_run == CPU_BLANK_RANGES ? CPU_BLANK_RANGES : 1;
}

/* Blank ranges keep their places, since marks count them. They add no instruction and no cycle. */
static void report_oddities(const struct oddities *odd, struct cpu_set *set, struct kdebug_source *source)
{
    if (odd->blank > 0)
        kdebug_warn(source, "NOT_RECORDS",
                    "%" PRIu64 " ranges of %s, from number %" PRIu64
                    ", are zeros, as an interrupted copy leaves them; they count as a gap",
                    odd->blank, set->ranges->key, odd->first_blank);
    if (odd->has_garbage)
        conclude(&set->checks[CHECK_SIZES], CHECK_FAILED,
                 "%d ranges in a row have over %d instructions each, as garbage would", LONG_RANGES_IN_A_ROW,
                 LONG_RANGE);
}

/* Also adds up the ranges. */
static void check_returns(struct cpu_check *check, struct cpu_set *set, struct cpu_reader *reader)
{
    struct oddities odd = {0};
    uint64_t stack[CHECKED_DEPTH], top = 0, depth = 0, expected = 0, returns = 0, matches = 0;
    bool has_returned = false;
    for (struct cpu_range range; cpu_next_range(reader, &range); set->range_count++) {
        note_oddities(&odd, &range, set->range_count);
        set->instructions += range.instructions;
        set->cycles += range.cycles;
        set->endings[range.ending]++;
        set->high_bits[range.high_bits]++;
        if (range.instructions == 0) {
            depth = has_returned = false;
            continue;
        }
        returns += has_returned;
        matches += has_returned && range.address == expected;
        has_returned = cpu_range_returns(&range) && depth > 0;
        if (has_returned) {
            expected = stack[--top % CHECKED_DEPTH];
            depth--;
        } else if (cpu_range_calls(&range)) {
            stack[top++ % CHECKED_DEPTH] = range.address + 4 * (uint64_t)range.instructions;
            depth += depth < CHECKED_DEPTH;
        }
    }
    report_oddities(&odd, set, reader->source);
    if (returns == 0)
        conclude(check, CHECK_NOT_RUN, "no range returns from a call that was seen");
    else
        conclude(check, matches > returns / 2 ? CHECK_PASSED : CHECK_FAILED,
                 "%" PRIu64 " of %" PRIu64 " returns go on right after their call", matches, returns);
}

static void check_set(struct cpu_trace *trace, struct cpu_set *set, tks_kdebug *pass)
{
    struct cpu_check *checks = set->checks;
    check_version(&checks[CHECK_VERSION], trace->manifest);
    check_sizes(&checks[CHECK_SIZES], set);
    if (checks[CHECK_SIZES].result == CHECK_FAILED) {
        conclude(&checks[CHECK_RETURNS], CHECK_NOT_RUN, "the records cannot be read");
        checks[CHECK_MARKS] = checks[CHECK_RETURNS];
    } else {
        struct cpu_reader reader = {.files = &trace->files, .file = set->ranges, .source = &pass->source};
        check_returns(&checks[CHECK_RETURNS], set, &reader);
        reader = (struct cpu_reader){.files = &trace->files, .file = set->marks, .source = &pass->source};
        check_marks(&checks[CHECK_MARKS], set, &reader);
    }
    set->is_sound = true;
    for (enum cpu_check_kind kind = 0; kind < CPU_CHECK_COUNT; kind++) {
        if (checks[kind].result != CHECK_FAILED)
            continue;
        set->is_sound = false;
        kdebug_warn(&pass->source, "CPU_TRACE_CHECK",
                    "the %s check failed for %s (%s), so it is listed but not decoded", cpu_check_name(kind),
                    set->ranges->key, checks[kind].detail);
    }
}

void cpu_trace_finish(struct cpu_trace *trace, tks_kdebug *pass)
{
    struct cpu_files *files = &trace->files;
    cpu_files_finish(files, pass);
    for (size_t i = 0; i < files->list.count && !trace->manifest; i++)
        if (cpu_file_is_manifest(&files->list.items[i]))
            read_manifest(trace, &files->list.items[i], pass);
    for (size_t i = 0; i < files->list.count; i++)
        if (files->list.items[i].record_size && !files->list.items[i].is_compressed)
            cpu_file_find_blank_tail(files, &files->list.items[i], &pass->source);
    bool has_times = false, all_inside = trace->has_ticks;
    for (size_t i = 0; i < files->list.count; i++) {
        const struct cpu_file *file = &files->list.items[i];
        if (file->record_size != CPU_RANGE_BYTES)
            continue;
        /* Of several files with one name, the marks belong to the first. */
        bool is_first = cpu_file_sibling(files, file, "Ranges.bin") == file;
        struct cpu_set set = {.ranges = file,
                              .marks = is_first ? cpu_file_sibling(files, file, "UnitMarks.bin") : NULL};
        check_set(trace, &set, pass);
        if (!ARRAY_PUSH(&trace->sets, set)) {
            kdebug_fail_memory(&pass->source);
            return;
        }
        trace->sound_sets += set.is_sound;
        if (set.is_sound && set.mark_count > 0) {
            has_times = true;
            all_inside &= set.first_time >= trace->first_tick && set.last_time <= trace->last_tick;
        }
    }
    trace->times_are_ticks = has_times && all_inside;
}

bool cpu_trace_require_files(const struct cpu_files *files, tks_kdebug *pass)
{
    return files->list.count > 0 ||
           kdebug_fail(&pass->source, TKS_ERROR_INPUT,
                       "there is no CPU Trace in it (no chunk 0x%x). Instruments records one with the Processor Trace "
                       "template, on an M4 or A18 and later",
                       TAG_CPU_TRACE_FILE);
}

bool cpu_trace_read(struct cpu_trace *trace, tks_kdebug *pass)
{
    pass->on_chunk = cpu_trace_take_chunk;
    pass->on_records = cpu_trace_take_records;
    pass->hook_user = trace;
    pass->decoder.tracks_images = true;
    kdebug_pass_widen(pass);
    while (kdebug_next_event(pass))
        continue;
    cpu_trace_finish(trace, pass);
    return cpu_trace_require_files(&trace->files, pass);
}

void cpu_trace_free(struct cpu_trace *trace)
{
    cpu_files_free(&trace->files);
    free(trace->sets.items);
}
