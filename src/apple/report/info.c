/* What a trace holds. */
#include "apple/report/report.h"
#include "base/put.h"

#include <inttypes.h>

enum { TOTAL_COST = 128 };

struct chunk_total {
    uint32_t tag;
    uint64_t count, bytes;
};

struct survey {
    uint64_t records, first, last;
    const struct kdebug_value *machine;
    struct id_map chunks;
    struct chunk_total **sorted;
};

static void count_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct survey *survey = user;
    struct chunk_total *total = id_map_obtain(&survey->chunks, chunk->tag, &pass->arena, sizeof *total);
    if (total && (total->count > 0 || kdebug_remember(&pass->source, TOTAL_COST, "kinds of chunk")))
        *total = (struct chunk_total){chunk->tag, total->count + 1, total->bytes + chunk->length};
    else
        kdebug_fail_memory(&pass->source);
    if (kdebug_chunk_is(chunk, TAG_MACHINE) && !survey->machine)
        survey->machine = kdebug_chunk_document(pass, &pass->arena, KDEBUG_OPTIONAL);
}

static void count_records(void *user, tks_kdebug *pass, const tks_kdebug_record *records, size_t count)
{
    (void)pass;
    struct survey *survey = user;
    survey->records += count;
    for (size_t i = 0; i < count; i++) {
        survey->first = MIN(survey->first, records[i].timestamp);
        survey->last = MAX(survey->last, records[i].timestamp);
    }
}

static int by_tag(const void *a, const void *b)
{
    return COMPARE((*(struct chunk_total *const *)a)->tag, (*(struct chunk_total *const *)b)->tag);
}

static bool has_date(const struct survey *survey, const struct kdebug_clock *clock)
{
    return survey->records > 0 && clock->has_timebase && clock->has_wall_time;
}

static struct kdebug_figure date_of(const struct survey *survey, const struct kdebug_clock *clock)
{
    return kdebug_date_text(kdebug_wall_microseconds(clock, survey->first), clock->minutes_west);
}

static void write_json(struct out *out, const struct survey *survey, const tks_kdebug *pass)
{
    const struct kdebug_clock *clock = &pass->clock;
    struct json_writer json = {.out = out, .indented_levels = 2};
    jw_object(&json, NULL);
    jw_string(&json, "kind", "kdebug");
    jw_string(&json, "path", pass->source.name);
    jw_u64(&json, "version", pass->container.version);
    jw_u64(&json, "bits", 8 * pass->decoder.word);
    jw_u64(&json, "records", survey->records);
    if (survey->records > 0) {
        jw_u64(&json, "first_timestamp", survey->first);
        jw_u64(&json, "last_timestamp", survey->last);
    }
    if (clock->has_timebase) {
        jw_u64(&json, "timebase_numerator", clock->numerator);
        jw_u64(&json, "timebase_denominator", clock->denominator);
        jw_u64(&json, "duration_ns", kdebug_nanoseconds(clock, survey->last - MIN(survey->first, survey->last)));
    }
    if (has_date(survey, clock))
        jw_string(&json, "start_time", date_of(survey, clock).text);
    jw_u64(&json, "processes", pass->threads.processes.count);
    jw_u64(&json, "threads", pass->threads.threads.count);
    jw_u64(&json, "losses", pass->decoder.losses);
    kdebug_write_member(&json, "machine", survey->machine);
    jw_array(&json, "cpus");
    for (size_t i = 0; i < pass->container.cpus.count; i++) {
        const struct kdebug_cpu *cpu = &pass->container.cpus.items[i];
        jw_object(&json, NULL);
        jw_u64(&json, "number", cpu->number);
        jw_string(&json, "name", cpu->name);
        jw_bool(&json, "coprocessor", cpu->is_coprocessor);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    jw_array(&json, "chunks");
    for (size_t i = 0; i < survey->chunks.count; i++) {
        jw_object(&json, NULL);
        jw_string(&json, "tag", hex_text(survey->sorted[i]->tag).text);
        jw_string(&json, "name", kdebug_chunk_name(survey->sorted[i]->tag));
        jw_u64(&json, "count", survey->sorted[i]->count);
        jw_u64(&json, "bytes", survey->sorted[i]->bytes);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
}

static void write_machine(struct out *out, const struct kdebug_value *machine, const struct kdebug_container *container)
{
    static const char *const keys[] = {"hw_model", "arch", "os_name", "os_version", "os_build"};
    size_t known = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = kdebug_text(kdebug_member(machine, keys[i]), "");
        if (text[0])
            out_text(out, known++ ? " " : "  machine   ");
        out_printable(out, text);
    }
    out_text(out, known ? "\n" : "");
    size_t cores = 0;
    for (size_t i = 0; i < container->cpus.count; i++)
        cores += !container->cpus.items[i].is_coprocessor;
    if (container->cpus.count == 0)
        return;
    out_format(out, "  CPUs      %zu", cores);
    for (size_t i = 0, listed = 0; i < container->cpus.count; i++)
        if (container->cpus.items[i].is_coprocessor)
            out_format(out, "%s %s", listed++ ? "," : ", and coprocessors:", container->cpus.items[i].name);
    out_char(out, '\n');
}

static void write_text(struct out *out, const struct survey *survey, const tks_kdebug *pass)
{
    const struct kdebug_clock *clock = &pass->clock;
    out_printable(out, pass->source.name);
    out_format(out, ": Apple kdebug trace, version %u, %zu-bit\n", pass->container.version, 8 * pass->decoder.word);
    write_machine(out, survey->machine, &pass->container);
    out_format(out, "  records   %s", grouped_count(survey->records).text);
    if (survey->records > 0 && clock->has_timebase)
        out_format(out, " in %s", kdebug_duration_text(kdebug_nanoseconds(clock, survey->last - survey->first)).text);
    if (survey->records > 0)
        out_format(out, ", ticks %" PRIu64 " to %" PRIu64, survey->first, survey->last);
    if (pass->decoder.losses > 0)
        out_format(out, "; the kernel dropped more, %s times", grouped_count(pass->decoder.losses).text);
    if (clock->has_timebase)
        out_format(out, "\n  tick      %" PRIu32 "/%" PRIu32 " ns\n", clock->numerator, clock->denominator);
    else
        out_text(out, "\n  tick      not stated\n");
    if (has_date(survey, clock))
        out_format(out, "  start     %s\n", date_of(survey, clock).text);
    out_format(out, "  threads   %s in %s processes\n", grouped_count(pass->threads.threads.count).text,
               grouped_count(pass->threads.processes.count).text);
    for (size_t i = 0; i < survey->chunks.count; i++) {
        const struct chunk_total *total = survey->sorted[i];
        out_format(out, "  %-9s %-10s %-28s %5s %15s bytes\n", i ? "" : "chunks", hex_text(total->tag).text,
                   kdebug_chunk_name(total->tag), grouped_count(total->count).text, grouped_count(total->bytes).text);
    }
    if (id_map_get(&survey->chunks, TAG_CPU_TRACE_FILE))
        out_text(out, "  note      it has a CPU Trace: see `tickscope kdebug cpu-trace`\n");
}

void kdebug_print_info(struct kdebug_report *report)
{
    tks_kdebug *pass = report->pass;
    struct survey survey = {.first = UINT64_MAX};
    pass->on_chunk = count_chunk;
    pass->on_records = count_records;
    pass->hook_user = &survey;
    pass->decoder.keeps_threads = true;
    pass->decoder.word = pass->container.word;
    while (kdebug_next_event(pass))
        continue;
    pass->hook_user = NULL;
    survey.sorted = id_map_sorted(&survey.chunks, &pass->arena, by_tag);
    if (!survey.sorted)
        kdebug_fail_memory(&pass->source);
    else if (kdebug_can_report(&pass->source))
        (report->options.format == TKS_KDEBUG_JSON ? write_json : write_text)(report->out, &survey, pass);
    id_map_free(&survey.chunks);
}
