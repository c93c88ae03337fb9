/* The totals of a trace as text, JSON or CSV. */
#include "apple/analysis/totals.h"
#include "apple/report/report.h"

#include <inttypes.h>

static uint64_t nanoseconds(const struct kdebug_report *report, uint64_t ticks)
{
    return kdebug_nanoseconds(&report->pass->clock, ticks);
}

static size_t rows(const struct kdebug_report *report, const struct id_map *table)
{
    return (size_t)MIN(table->count, report->options.limit);
}

static const char *family_of(const struct kdebug_call_total *call)
{
    return call->signature->role == ROLE_BSD_CALL ? "bsd" : "mach";
}

static const char *thread_name(const struct kdebug_thread *thread)
{
    return thread->name ? thread->name : thread->is_idle ? "idle" : "";
}

static struct kdebug_figure duration(const struct kdebug_report *report, uint64_t ticks)
{
    return kdebug_duration_text(nanoseconds(report, ticks));
}

static void write_rest(const struct kdebug_report *report, const struct id_map *table)
{
    if (rows(report, table) < table->count)
        out_format(report->out, "  and %s more (--top 0 shows all)\n",
                   grouped_count(table->count - rows(report, table)).text);
}

static void write_calls_text(const struct kdebug_report *report, const struct kdebug_totals *totals)
{
    struct out *out = report->out;
    if (totals->by_call.count == 0) {
        out_text(out, "No system calls.\n");
        return;
    }
    out_format(out, "System calls, from start to end, waits included\n%11s %7s %11s %9s %11s %11s  Call\n", "Time",
               "Share", "Calls", "Errors", "Mean", "Longest");
    for (size_t i = 0; i < rows(report, &totals->by_call); i++) {
        const struct kdebug_call_total *call = totals->calls[i];
        uint64_t mean = nanoseconds(report, call->time) / MAX(call->count - call->unfinished, 1);
        out_format(out, "%11s %7s %11s %9s %11s %11s  %s", duration(report, call->time).text,
                   kdebug_share_text(call->time, totals->call_time).text, grouped_count(call->count).text,
                   grouped_count(call->errors).text, kdebug_duration_text(mean).text,
                   duration(report, call->longest).text, call->signature->call);
        if (call->unfinished > 0)
            out_format(out, " (%s unfinished)", grouped_count(call->unfinished).text);
        out_char(out, '\n');
    }
    write_rest(report, &totals->by_call);
}

static void write_cpu_text(const struct kdebug_report *report, const struct kdebug_totals *totals, bool by_thread)
{
    struct out *out = report->out;
    const struct id_map *table = by_thread ? &totals->by_thread : &totals->by_process;
    out_format(out, "\nCPU time by %s\n%11s %7s %11s  %s\n", by_thread ? "thread" : "process", "Time", "Share",
               "Switches", by_thread ? "    Thread  Process" : "Process");
    for (size_t i = 0; i < rows(report, table); i++) {
        const struct kdebug_cpu_total *total = (by_thread ? totals->threads : totals->processes)[i];
        out_format(out, "%11s %7s %11s  ", duration(report, total->time).text,
                   kdebug_share_text(total->time, totals->cpu_time).text, grouped_count(total->switches).text);
        if (by_thread)
            out_format(out, "%10" PRIu64 "  ", total->thread->tid);
        out_text(out, total->process ? total->process->label : "unknown");
        if (by_thread && thread_name(total->thread)[0])
            out_format(out, " %s", thread_name(total->thread));
        else if (total->idle_time > 0)
            out_format(out, ", of which idle %s", duration(report, total->idle_time).text);
        out_char(out, '\n');
    }
    write_rest(report, table);
}

static void write_text(const struct kdebug_report *report, const struct kdebug_totals *totals)
{
    write_calls_text(report, totals);
    if (totals->by_thread.count == 0) {
        out_text(report->out, "\nNo CPU time: that needs two context switches on a CPU (subclass 0x0140).\n");
        return;
    }
    write_cpu_text(report, totals, false);
    write_cpu_text(report, totals, true);
}

static void write_cpu_json(const struct kdebug_report *report, struct json_writer *json, const char *key,
                           struct kdebug_cpu_total *const *totals, size_t count)
{
    jw_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct kdebug_cpu_total *total = totals[i];
        jw_object(json, NULL);
        if (total->thread) {
            jw_u64(json, "tid", total->thread->tid);
            jw_string(json, "name", thread_name(total->thread));
        }
        if (total->process)
            jw_i64(json, "pid", total->process->pid);
        else
            jw_string(json, "pid", NULL);
        jw_string(json, "process", total->process ? total->process->name : NULL);
        jw_u64(json, "switches", total->switches);
        jw_u64(json, "ticks", total->time);
        jw_u64(json, "time_ns", nanoseconds(report, total->time));
        jw_u64(json, "idle_ns", nanoseconds(report, total->idle_time));
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_json(const struct kdebug_report *report, const struct kdebug_totals *totals)
{
    struct json_writer json = {.out = report->out, .indented_levels = 2};
    jw_object(&json, NULL);
    jw_string(&json, "kind", "kdebug");
    jw_bool(&json, "timebase_guessed", !report->pass->clock.has_timebase);
    jw_array(&json, "system_calls");
    for (size_t i = 0; i < rows(report, &totals->by_call); i++) {
        const struct kdebug_call_total *call = totals->calls[i];
        jw_object(&json, NULL);
        jw_string(&json, "name", call->signature->call);
        jw_string(&json, "family", family_of(call));
        jw_u64(&json, "count", call->count);
        jw_u64(&json, "errors", call->errors);
        jw_u64(&json, "unfinished", call->unfinished);
        jw_u64(&json, "ticks", call->time);
        jw_u64(&json, "time_ns", nanoseconds(report, call->time));
        jw_u64(&json, "longest_ns", nanoseconds(report, call->longest));
        jw_end_object(&json);
    }
    jw_end_array(&json);
    write_cpu_json(report, &json, "processes", totals->processes, rows(report, &totals->by_process));
    write_cpu_json(report, &json, "threads", totals->threads, rows(report, &totals->by_thread));
    jw_end_object(&json);
    out_char(report->out, '\n');
}

static void write_cpu_csv(const struct kdebug_report *report, const struct kdebug_cpu_total *total)
{
    struct out *out = report->out;
    out_text(out, total->thread ? "thread," : "process,");
    out_csv_text(out, total->thread ? thread_name(total->thread) : total->process ? total->process->name : "");
    out_char(out, ',');
    if (total->process)
        out_i64(out, total->process->pid);
    out_char(out, ',');
    if (total->thread)
        out_u64(out, total->thread->tid);
    out_format(out, ",%" PRIu64 ",,%" PRIu64 ",%" PRIu64 "\n", total->switches, total->time,
               nanoseconds(report, total->time));
}

static void write_csv(const struct kdebug_report *report, const struct kdebug_totals *totals)
{
    out_text(report->out, "kind,name,pid,tid,count,errors,ticks,time_ns\n");
    for (size_t i = 0; i < rows(report, &totals->by_call); i++) {
        const struct kdebug_call_total *call = totals->calls[i];
        out_format(report->out, "%s,", family_of(call));
        out_csv_text(report->out, call->signature->call);
        out_format(report->out, ",,,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", call->count, call->errors,
                   call->time, nanoseconds(report, call->time));
    }
    for (size_t i = 0; i < rows(report, &totals->by_process); i++)
        write_cpu_csv(report, totals->processes[i]);
    for (size_t i = 0; i < rows(report, &totals->by_thread); i++)
        write_cpu_csv(report, totals->threads[i]);
}

void kdebug_print_stats(struct kdebug_report *report)
{
    tks_kdebug *pass = report->pass;
    struct kdebug_totals totals = {0};
    if (kdebug_totals_read(&totals, pass) && kdebug_can_report(&pass->source)) {
        kdebug_warn_of_guessed_timebase(pass);
        tks_kdebug_format format = report->options.format;
        (format == TKS_KDEBUG_JSON ? write_json : format == TKS_KDEBUG_CSV ? write_csv : write_text)(report, &totals);
    }
    kdebug_totals_free(&totals);
}
