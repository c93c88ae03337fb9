/* The tables of `tickscope dump` for a kdebug trace. */
#include "apple/analysis/schedule.h"
#include "apple/cpu_trace/profile.h"
#include "apple/export/export.h"
#include "base/put.h"
#include "base/text.h"

#include <inttypes.h>

enum { MAX_ROW = 256 };

static char *put_number(char *at, uint64_t value)
{
    return put_text(put_u64(at, value), ",");
}

static char *put_register(char *at, uint64_t value)
{
    return put_text(put_hex(at, value), ",");
}

/* Turns the last comma into the line's end. */
static void end_row(struct out *out, char *end)
{
    end[-1] = '\n';
    put_end(out, end);
}

static void dump_events(tks_kdebug *pass, struct out *out)
{
    out_text(out, "timestamp,cpu,tid,debugid,arg1,arg2,arg3,arg4\n");
    while (!out->failed && kdebug_next_batch(pass)) {
        for (const tks_kdebug_record *record = pass->records; record < pass->records + pass->count; record++) {
            char *at = put_begin(out, MAX_ROW);
            if (!at)
                return;
            at = put_number(put_number(put_number(at, record->timestamp), record->cpu), record->tid);
            at = put_text(put_hex_digits(put_text(at, "0x"), record->debugid, 8), ",");
            for (size_t i = 0; i < COUNT_OF(record->arguments); i++)
                at = put_register(at, record->arguments[i]);
            end_row(out, at);
        }
    }
}

struct timeline {
    struct kdebug_schedule schedule;
    ARRAY(struct kdebug_span) spans;
};

static void take_switches(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    struct timeline *timeline = user;
    struct kdebug_span span;
    for (size_t i = 0; i < count; i++) {
        if (kdebug_schedule_take(&timeline->schedule, pass, &records[i], &span) != KDEBUG_SWITCH_AFTER_SPAN)
            continue;
        if (!kdebug_remember(&pass->source, 2 * sizeof span, "context switches"))
            continue;
        if (!ARRAY_PUSH(&timeline->spans, span))
            kdebug_fail_memory(&pass->source);
    }
}

static int by_cpu_and_time(const void *a, const void *b)
{
    const struct kdebug_span *x = a, *y = b;
    return x->cpu != y->cpu       ? COMPARE(x->cpu, y->cpu)
           : x->start != y->start ? COMPARE(x->start, y->start)
           : x->end != y->end     ? COMPARE(x->end, y->end)
                                  : COMPARE(x->tid, y->tid);
}

static void dump_timeline(tks_kdebug *pass, struct out *out)
{
    struct timeline *timeline = pass->hook_user = arena_alloc(&pass->arena, sizeof *timeline);
    if (!timeline) {
        kdebug_fail_memory(&pass->source);
        return;
    }
    pass->on_records = take_switches;
    pass->decoder.keeps_threads = true;
    while (kdebug_next_event(pass))
        continue;
    ARRAY_SORT(&timeline->spans, by_cpu_and_time);
    out_text(out, "cpu,tid,pid,start,end\n");
    for (size_t i = 0; i < timeline->spans.count; i++) {
        char *at = put_begin(out, MAX_ROW);
        if (!at)
            break;
        const struct kdebug_span *span = &timeline->spans.items[i];
        const struct kdebug_process *process = kdebug_process_of(&pass->threads, span->tid);
        at = put_number(put_number(at, span->cpu), span->tid);
        at = put_text(process ? put_i64(at, process->pid) : at, ",");
        end_row(out, put_number(put_number(at, span->start), span->end));
    }
    free(timeline->spans.items);
}

static void write_chunk(void *out, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    (void)pass;
    out_format(out, "%" PRIu64 ",0x%" PRIx32 ",%u,%u,%" PRIu64 "\n", chunk->offset, chunk->tag, chunk->major,
               chunk->minor, chunk->length);
}

static void dump_chunks(tks_kdebug *pass, struct out *out)
{
    out_text(out, "offset,tag,major,minor,length\n");
    pass->on_chunk = write_chunk;
    pass->hook_user = out;
    kdebug_read_chunks(pass);
}

static void write_ranges(struct cpu_reader *reader, struct out *out)
{
    struct cpu_range range;
    for (uint64_t index = 0; cpu_next_range(reader, &range); index++) {
        char *at = put_begin(out, MAX_ROW);
        if (!at)
            return;
        at = put_number(put_register(put_number(at, index), range.address), range.instructions);
        end_row(out, put_number(put_number(put_number(at, range.cycles), range.ending), range.high_bits));
    }
}

static void write_marks(struct cpu_reader *reader, struct out *out)
{
    struct cpu_mark mark;
    while (cpu_next_mark(reader, &mark)) {
        char *at = put_begin(out, MAX_ROW);
        if (!at)
            return;
        end_row(out, put_number(put_number(put_number(at, mark.unknown), mark.range_index), mark.time));
    }
}

/* Also of sets that fail a check, so that one can see why. */
static void dump_cpu_records(tks_kdebug *pass, struct out *out, size_t record_size)
{
    struct cpu_trace trace = {0};
    if (cpu_trace_read(&trace, pass))
        out_text(out, record_size == CPU_RANGE_BYTES ? "index,address,instructions,cycles,terminator,high_bits\n"
                                                     : "word0,range_index,time\n");
    for (size_t i = 0; i < trace.files.list.count; i++) {
        struct cpu_reader reader = {.files = &trace.files, .file = &trace.files.list.items[i], .source = &pass->source};
        if (reader.file->record_size == record_size && !reader.file->is_compressed)
            (record_size == CPU_RANGE_BYTES ? write_ranges : write_marks)(&reader, out);
    }
    cpu_trace_free(&trace);
}

static void dump_ranges(tks_kdebug *pass, struct out *out)
{
    dump_cpu_records(pass, out, CPU_RANGE_BYTES);
}

static void dump_marks(tks_kdebug *pass, struct out *out)
{
    dump_cpu_records(pass, out, CPU_MARK_BYTES);
}

static bool write_call(void *out, size_t set, const struct cpu_call *call)
{
    char *at = put_begin(out, MAX_ROW);
    if (!at)
        return false;
    at = put_register(put_number(put_number(at, set), call->depth), call->address);
    end_row(out, put_number(put_number(put_number(at, call->start), call->end), call->cycles));
    return true;
}

static void dump_calls(tks_kdebug *pass, struct out *out)
{
    struct cpu_trace trace = {0};
    if (cpu_trace_read(&trace, pass)) {
        out_text(out, "set,guessed_depth,address,approximate_start,approximate_end,cycles\n");
        cpu_profile_walk_calls(&trace, pass, write_call, out);
    }
    cpu_trace_free(&trace);
}

static const struct {
    const char *name;
    void (*write)(tks_kdebug *pass, struct out *out);
} tables[] = {{"events", dump_events}, {"timeline", dump_timeline}, {"chunks", dump_chunks},
              {"ranges", dump_ranges}, {"unitmarks", dump_marks},   {"calls", dump_calls}};

bool apple_dump(tks_trace *trace, const char *table, struct out *out, tks_error *error)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!text_equal(tables[i].name, table))
            continue;
        tks_kdebug *pass = tks_kdebug_open_trace(trace, NULL, error);
        if (!pass)
            return false;
        tables[i].write(pass, out);
        bool ok = error_hand_over(&pass->source.error, error) == TKS_OK;
        tks_kdebug_close(pass);
        return ok;
    }
    return fail(error, TKS_ERROR_ARGUMENT,
                "an Apple trace has no table \"%s\"; it has events, timeline, chunks, ranges, unitmarks and calls",
                table);
}
