/* What CPU Trace recorded, as text or JSON, and a summary to paste into a bug report. */
#include "apple/cpu_trace/profile.h"
#include "apple/report/report.h"
#include "base/put.h"

#include <inttypes.h>

enum { SHOWN_ONE_IN = 100, MAX_INDENT = 32, REPORTED_SETS = 4 };

struct printer {
    const struct kdebug_report *report;
    struct out *out;
    struct cpu_trace trace;
    struct cpu_profile profile;
    struct json_writer json;
};

static unsigned level_of(const struct cpu_trace *trace)
{
    return trace->sound_sets > 0 ? 3 : 1;
}

static struct kdebug_place place_of(const struct printer *printer, uint64_t address)
{
    return cpu_profile_place(&printer->profile, printer->report->pass, address);
}

static void write_histogram(struct out *out, const char *label, const uint64_t *counts, size_t size)
{
    out_format(out, "  %-18s ", label);
    cpu_write_histogram(out, counts, size);
    out_char(out, '\n');
}

static void write_checks(struct out *out, const struct cpu_set *set)
{
    for (enum cpu_check_kind kind = 0; kind < CPU_CHECK_COUNT; kind++)
        out_format(out, "  check %-12s %s: %s\n", cpu_check_name(kind), cpu_check_result(&set->checks[kind]),
                   set->checks[kind].detail);
}

static void write_raw_values(struct out *out, const struct cpu_set *set)
{
    write_histogram(out, "endings (raw)", set->endings, CPU_ENDINGS);
    write_histogram(out, "bits 26-31 (raw)", set->high_bits, CPU_HIGH_BIT_VALUES);
}

static void write_set_text(const struct printer *printer, const struct cpu_set *set)
{
    struct out *out = printer->out;
    const struct kdebug_clock *clock = &printer->report->pass->clock;
    out_char(out, '\n');
    out_printable(out, set->ranges->key);
    out_char(out, '\n');
    write_checks(out, set);
    if (!set->is_sound) {
        out_text(out, "  A check failed, so this set is not decoded. `tickscope kdebug extract` saves its files.\n");
        return;
    }
    out_format(out, "  %-18s %s, with %s instructions in %s cycles\n", "ranges", grouped_count(set->range_count).text,
               grouped_count(set->instructions).text, grouped_count(set->cycles).text);
    out_format(out, "  %-18s %s", "marks", grouped_count(set->mark_count).text);
    if (set->mark_count > 0)
        out_format(out, ", times %" PRIu64 " to %" PRIu64, set->first_time, set->last_time);
    if (set->mark_count > 0 && printer->trace.times_are_ticks && clock->has_timebase)
        out_format(out, " (about %s, taken as kdebug ticks)",
                   kdebug_duration_text(kdebug_nanoseconds(clock, set->last_time - set->first_time)).text);
    else if (set->mark_count > 0)
        out_text(out, " (of unknown unit)");
    out_char(out, '\n');
    write_raw_values(out, set);
}

static void write_tree_text(const struct printer *printer, const struct cpu_node *node, size_t depth,
                            uint64_t *rows_left)
{
    uint64_t whole = printer->profile.root.total_cycles;
    bool shows_all = printer->report->options.limit == UINT64_MAX;
    for (; node && *rows_left > 0 && (shows_all || node->total_cycles >= whole / SHOWN_ONE_IN); node = node->next) {
        --*rows_left;
        out_format(printer->out, "%15s %7s %15s %11s  %*s%s\n", grouped_count(node->total_cycles).text,
                   kdebug_share_text(node->total_cycles, whole).text, grouped_count(node->cycles).text,
                   grouped_count(node->calls).text, (int)(2 * MIN(depth, MAX_INDENT)), "",
                   place_of(printer, node->address).text);
        write_tree_text(printer, node->first_child, depth + 1, rows_left);
    }
}

static void write_profile_text(const struct printer *printer)
{
    struct out *out = printer->out;
    const struct cpu_profile *profile = &printer->profile;
    uint64_t limit = printer->report->options.limit, rows_left = limit > UINT64_MAX / 2 ? limit : 2 * limit;
    const struct kdebug_process *process =
        id_map_get(&printer->report->pass->threads.processes, (uint32_t)profile->pid);
    out_text(out, "\nHottest addresses");
    if (process)
        out_format(out, " (images of %s: a guess, as they fit best)", process->label);
    out_format(out, "\n%15s %7s %15s %11s  %-14s Place\n", "Cycles", "Share", "Instructions", "Ranges", "Address");
    for (size_t i = 0; i < MIN(profile->hot_count, limit); i++) {
        const struct cpu_hot_spot *spot = profile->hot[i];
        bool has_image = cpu_profile_image(profile, printer->report->pass, spot->address);
        out_format(out, "%15s %7s %15s %11s  %-14s %s\n", grouped_count(spot->cycles).text,
                   kdebug_share_text(spot->cycles, profile->root.total_cycles).text,
                   grouped_count(spot->instructions).text, grouped_count(spot->ranges).text,
                   hex_text(spot->address).text, has_image ? place_of(printer, spot->address).text : "no image known");
    }
    out_format(out, "\nCall tree (a guess)%s\n%15s %7s %15s %11s  Function\n",
               limit == UINT64_MAX ? "" : ", the first branches of 1% and more; --top 0 shows all", "Cycles", "Share",
               "Own cycles", "Calls");
    write_tree_text(printer, profile->root.first_child, 0, &rows_left);
    out_text(out, "\n`tickscope view` draws the calls in time, and `tickscope dump FILE calls` lists them.\n");
}

static void write_caveat(struct out *out)
{
    const char *text = CPU_TRACE_CAVEAT, *second = strstr(text, ". ") + 2;
    out_format(out, "%.*s\n%s\n", (int)(second - text - 1), text, second);
}

static void write_text(const struct printer *printer)
{
    struct out *out = printer->out;
    const struct cpu_trace *trace = &printer->trace;
    write_caveat(out);
    out_format(out, "\nFiles (padding: %s)\n%15s %15s  Name\n", cpu_padding_name(trace->files.padding), "Bytes",
               "Offset");
    for (size_t i = 0; i < trace->files.list.count; i++) {
        const struct cpu_file *file = &trace->files.list.items[i];
        out_format(out, "%15s %15" PRIu64 "  ", grouped_count(file->size).text, file->offset);
        out_printable(out, file->key);
        out_text(out, file->end < file->stated_end ? " (cut off)\n" : "\n");
    }
    out_text(out, trace->manifest ? "\nManifest\n" : "\nThere is no manifest.");
    if (trace->manifest)
        kdebug_write_value(out, trace->manifest, 0);
    out_char(out, '\n');
    for (size_t i = 0; i < trace->sets.count; i++)
        write_set_text(printer, &trace->sets.items[i]);
    if (trace->sets.count == 0)
        out_text(out, "\n" CPU_TRACE_UNDECODED "\n");
    if (trace->sound_sets > 0)
        write_profile_text(printer);
}

static void write_histogram_json(struct json_writer *json, const char *key, const uint64_t *counts, size_t size)
{
    jw_object(json, key);
    for (size_t value = 0; value < size; value++)
        if (counts[value])
            jw_u64(json, grouped_count(value).text, counts[value]);
    jw_end_object(json);
}

static void write_set_json(struct json_writer *json, const struct cpu_set *set)
{
    jw_object(json, NULL);
    jw_string(json, "key", set->ranges->key);
    jw_array(json, "checks");
    for (enum cpu_check_kind kind = 0; kind < CPU_CHECK_COUNT; kind++) {
        jw_object(json, NULL);
        jw_string(json, "name", cpu_check_name(kind));
        jw_string(json, "result", cpu_check_result(&set->checks[kind]));
        jw_string(json, "detail", set->checks[kind].detail);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_bool(json, "decoded", set->is_sound);
    if (set->is_sound) {
        jw_u64(json, "ranges", set->range_count);
        jw_u64(json, "instructions", set->instructions);
        jw_u64(json, "cycles", set->cycles);
        jw_u64(json, "marks", set->mark_count);
        jw_u64(json, "first_time", set->first_time);
        jw_u64(json, "last_time", set->last_time);
        write_histogram_json(json, "endings", set->endings, CPU_ENDINGS);
        write_histogram_json(json, "high_bits", set->high_bits, CPU_HIGH_BIT_VALUES);
    }
    jw_end_object(json);
}

static void write_place_json(struct printer *printer, uint64_t address)
{
    const struct kdebug_image *image = cpu_profile_image(&printer->profile, printer->report->pass, address);
    jw_string(&printer->json, "address", hex_text(address).text);
    if (!image)
        return;
    char uuid[PUT_SLACK];
    *put_uuid(uuid, image->uuid) = '\0';
    jw_string(&printer->json, "image", image->path);
    jw_string(&printer->json, "uuid", uuid);
    jw_string(&printer->json, "offset", hex_text(address - image->address).text);
}

/* A flat list, parents first, since JSON readers limit nesting. */
static void write_tree_json(struct printer *printer, const struct cpu_node *node, size_t depth)
{
    struct json_writer *json = &printer->json;
    for (; node; node = node->next) {
        jw_object(json, NULL);
        jw_u64(json, "depth", depth);
        write_place_json(printer, node->address);
        jw_u64(json, "calls", node->calls);
        jw_u64(json, "cycles", node->total_cycles);
        jw_u64(json, "own_cycles", node->cycles);
        jw_u64(json, "instructions", node->total_instructions);
        jw_end_object(json);
        write_tree_json(printer, node->first_child, depth + 1);
    }
}

static void write_json(struct printer *printer)
{
    struct json_writer *json = &printer->json;
    const struct cpu_trace *trace = &printer->trace;
    jw_object(json, NULL);
    jw_string(json, "caveat", CPU_TRACE_CAVEAT);
    jw_u64(json, "level", level_of(trace));
    jw_string(json, "padding", cpu_padding_name(trace->files.padding));
    jw_array(json, "files");
    for (size_t i = 0; i < trace->files.list.count; i++) {
        const struct cpu_file *file = &trace->files.list.items[i];
        jw_object(json, NULL);
        jw_string(json, "key", file->key);
        jw_u64(json, "offset", file->offset);
        jw_u64(json, "size", file->size);
        jw_bool(json, "cut", file->end < file->stated_end);
        jw_end_object(json);
    }
    jw_end_array(json);
    kdebug_write_member(json, "manifest", trace->manifest);
    jw_string(json, "time_unit", trace->times_are_ticks ? "ticks" : NULL);
    jw_array(json, "sets");
    for (size_t i = 0; i < trace->sets.count; i++)
        write_set_json(json, &trace->sets.items[i]);
    jw_end_array(json);
    if (printer->profile.pid != KDEBUG_NO_PID)
        jw_i64(json, "guessed_pid", printer->profile.pid);
    jw_array(json, "hottest");
    for (size_t i = 0; i < MIN(printer->profile.hot_count, printer->report->options.limit); i++) {
        const struct cpu_hot_spot *spot = printer->profile.hot[i];
        jw_object(json, NULL);
        write_place_json(printer, spot->address);
        jw_u64(json, "cycles", spot->cycles);
        jw_u64(json, "instructions", spot->instructions);
        jw_u64(json, "ranges", spot->ranges);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "call_tree");
    write_tree_json(printer, printer->profile.root.first_child, 0);
    jw_end_array(json);
    jw_end_object(json);
    out_char(printer->out, '\n');
}

void kdebug_print_cpu_trace(struct kdebug_report *report)
{
    struct printer printer = {.report = report, .out = report->out, .json = {.out = report->out, .indented_levels = 2}};
    if (cpu_trace_read(&printer.trace, report->pass) &&
        cpu_profile_build(&printer.profile, &printer.trace, report->pass)) {
        if (report->options.format == TKS_KDEBUG_JSON)
            write_json(&printer);
        else
            write_text(&printer);
    }
    cpu_profile_free(&printer.profile);
    cpu_trace_free(&printer.trace);
}

static void write_gaps(struct out *out, const struct cpu_files *files)
{
    out_text(out,
             "  layouts            (payload offset mod 16384, header bytes, zeros, bytes from the first non-zero)\n");
    for (size_t i = 0; i < MIN(files->list.count, 2 * REPORTED_SETS); i++) {
        const struct cpu_file *file = &files->list.items[i];
        const char *kind = file->record_size == CPU_RANGE_BYTES  ? "Ranges"
                           : file->record_size == CPU_MARK_BYTES ? "UnitMarks"
                           : cpu_file_is_manifest(file)          ? "manifest"
                                                                 : "other";
        out_format(out, "    %-16s %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 "\n", kind, file->payload % 16384,
                   file->header_end - file->payload, file->first_nonzero - file->header_end,
                   file->stated_end - file->first_nonzero);
    }
}

/* Only numbers and our own words: no text, address or time of the trace. */
void kdebug_print_cpu_trace_bug_report(struct kdebug_report *report)
{
    static const char *const versions[] = {"api_ver", "format_maj_ver", "format_min_ver"};
    struct out *out = report->out;
    struct cpu_trace trace = {0};
    if (cpu_trace_read(&trace, report->pass)) {
        out_format(out, "Tickscope %s CPU Trace report: counts only, with no name, address or time\n", tks_version());
        out_text(out, "  (the layouts come from reverse engineering and have not been run on a real capture)\n");
        for (size_t i = 0; i < COUNT_OF(versions); i++)
            out_format(out, "  %-18s %" PRId64 "\n", versions[i],
                       (int64_t)kdebug_number(kdebug_search(trace.manifest, versions[i]), UINT64_MAX));
        out_format(out, "  %-18s %zu, padding %s\n", "files", trace.files.list.count,
                   cpu_padding_name(trace.files.padding));
        write_gaps(out, &trace.files);
        out_format(out, "  %-18s %zu, of which %zu passed\n  %-18s %s\n", "sets", trace.sets.count, trace.sound_sets,
                   "times are ticks", trace.times_are_ticks ? "yes" : "no");
        /* The sets that failed tell the most. */
        for (size_t i = 0, shown = 0; i < trace.sets.count && shown < REPORTED_SETS; i++) {
            const struct cpu_set *set = &trace.sets.items[i];
            if (set->is_sound && trace.sound_sets < trace.sets.count)
                continue;
            shown++;
            out_format(out, "Set %zu: %" PRIu64 " ranges, %" PRIu64 " marks\n", i, set->range_count, set->mark_count);
            write_checks(out, set);
            write_raw_values(out, set);
        }
    }
    cpu_trace_free(&trace);
}
