/* Records, events and logs as a line of JSON each. Registers and addresses are strings: not all fit a double. */
#include "apple/events/render.h"
#include "apple/report/report.h"

static struct json_writer begin_line(const struct kdebug_report *report, uint64_t timestamp)
{
    const struct kdebug_clock *clock = &report->pass->clock;
    struct json_writer json = {.out = report->out};
    jw_object(&json, NULL);
    jw_u64(&json, "timestamp", timestamp);
    if (clock->has_timebase)
        jw_i64(&json, "relative_ns", kdebug_nanoseconds_between(clock, clock->origin, timestamp));
    return json;
}

static void end_line(struct json_writer *json)
{
    jw_end_object(json);
    out_char(json->out, '\n');
}

static void write_date(struct json_writer *json, const struct kdebug_report *report, int64_t microseconds,
                       int32_t minutes_west)
{
    jw_string(json, "time",
              kdebug_date_text(microseconds, report->options.time == TKS_KDEBUG_TIME_LOCAL ? minutes_west : 0).text);
}

static void write_registers(struct json_writer *json, const char *key, const tks_kdebug_record *record)
{
    jw_array(json, key);
    for (size_t i = 0; i < COUNT_OF(record->arguments); i++)
        jw_string(json, NULL, hex_text(record->arguments[i]).text);
    jw_end_array(json);
}

static struct json_writer begin_record(const struct kdebug_report *report, const tks_kdebug_record *record,
                                       const struct kdebug_process *process)
{
    const tks_kdebug *pass = report->pass;
    struct json_writer json = begin_line(report, record->timestamp);
    if (report->options.time >= TKS_KDEBUG_TIME_UTC)
        write_date(&json, report, kdebug_wall_microseconds(&pass->clock, record->timestamp), pass->clock.minutes_west);
    jw_u64(&json, "cpu", record->cpu);
    jw_u64(&json, "tid", record->tid);
    if (process)
        jw_i64(&json, "pid", process->pid);
    else
        jw_string(&json, "pid", NULL);
    jw_string(&json, "process", process ? process->name : NULL);
    jw_u64(&json, "event_id", record->debugid & ~3u);
    jw_string(&json, "name", kdebug_name_of(&pass->codes, record->debugid));
    write_registers(&json, "arguments", record);
    return json;
}

void kdebug_write_record_json(struct kdebug_report *report, const tks_kdebug_record *record)
{
    static const char *const functions[] = {"none", "start", "end", "all"};
    struct json_writer json = begin_record(report, record, kdebug_process_of(&report->pass->threads, record->tid));
    jw_string(&json, "function", functions[record->debugid & 3]);
    end_line(&json);
}

static void write_call(struct json_writer *json, const struct kdebug_event *event)
{
    const struct kdebug_signature *signature = event->pair->signature;
    int32_t error = kdebug_call_error(event);
    jw_string(json, "call", signature->call);
    if (signature->prototype)
        jw_string(json, "prototype", signature->prototype);
    jw_array(json, "paths");
    for (size_t i = 0; i < event->pair->path_count; i++)
        jw_string(json, NULL, kdebug_path(event->pair, i));
    jw_end_array(json);
    jw_i64(json, "error", error);
    if (error)
        jw_string(json, "error_name", kdebug_error_name(signature->role, error));
}

static void write_frames(struct json_writer *json, const struct kdebug_decoder *decoder)
{
    jw_array(json, "frames");
    for (size_t i = 0; i < decoder->frames.count; i++) {
        const tks_kdebug_frame *frame = &decoder->frames.items[i];
        jw_object(json, NULL);
        jw_string(json, "address", hex_text(frame->address).text);
        jw_bool(json, "kernel", frame->in_kernel);
        if (frame->has_image) {
            char uuid[PUT_SLACK];
            *put_uuid(uuid, frame->uuid) = '\0';
            jw_string(json, "uuid", uuid);
            jw_string(json, "offset", hex_text(frame->offset).text);
        }
        jw_end_object(json);
    }
    jw_end_array(json);
}

void kdebug_write_event_json(struct kdebug_report *report, const struct kdebug_event *event, bool has_stack)
{
    tks_kdebug *pass = report->pass;
    char *text = put_begin(&pass->text, KDEBUG_MAX_TEXT);
    if (!text) {
        kdebug_fail_memory(&pass->source);
        return;
    }
    *put_event(text, &pass->decoder, event) = '\0';
    const tks_kdebug_record *first = &event->pair->first;
    struct json_writer json = begin_record(report, first, event->process);
    jw_string(&json, "text", text);
    if (!event->last) {
        jw_string(&json, "end", NULL);
    } else {
        jw_u64(&json, "end", event->last->timestamp);
        if (pass->clock.has_timebase)
            jw_i64(&json, "duration_ns",
                   kdebug_nanoseconds_between(&pass->clock, first->timestamp, event->last->timestamp));
        if ((event->last->debugid & 3) == TKS_KDEBUG_END)
            write_registers(&json, "results", event->last);
    }
    if (event->pair->signature->call)
        write_call(&json, event);
    if (has_stack) {
        jw_u64(&json, "sampled_tid", kdebug_sampled_tid(event));
        write_frames(&json, &pass->decoder);
    }
    end_line(&json);
}

void kdebug_write_log_json(struct kdebug_report *report, const tks_kdebug_log *log)
{
    struct json_writer json = begin_line(report, log->timestamp);
    write_date(&json, report, log->microseconds, log->minutes_west);
    jw_u64(&json, "tid", log->tid);
    jw_i64(&json, "pid", log->pid);
    jw_string(&json, "process", log->process);
    jw_string(&json, "level", kdebug_log_level_name(log->level));
    jw_string(&json, "sender", log->sender);
    jw_string(&json, "subsystem", log->subsystem);
    jw_string(&json, "category", log->category);
    jw_string(&json, "format", log->format);
    jw_string(&json, "message", log->message);
    end_line(&json);
}
