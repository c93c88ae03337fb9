/* The public functions that start a pass over a stream, and take its records, events and logs. */
#include "apple/events/pass.h"
#include "apple/events/render.h"

tks_kdebug *tks_kdebug_open_stream(tks_read_fn *read, void *user, const tks_kdebug_options *given, tks_error *error)
{
    tks_kdebug_options options;
    if (!copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!read) {
        fail(error, TKS_ERROR_ARGUMENT, "no read function was given");
        return NULL;
    }
    return kdebug_pass_open((struct kdebug_location){.read = read, .read_user = user}, &options, error);
}

tks_status tks_kdebug_next_records(tks_kdebug *pass, const tks_kdebug_record **records, size_t *count, tks_error *error)
{
    while (kdebug_next_selected(pass) && pass->count == 0)
        continue;
    *records = pass->records;
    *count = pass->next = pass->count;
    return *count > 0 ? TKS_OK : error_hand_over(&pass->source.error, error);
}

tks_status tks_kdebug_next_event(tks_kdebug *pass, const tks_kdebug_event **result, tks_error *error)
{
    pass->decoder.tracks_images = true;
    const struct kdebug_event *event = kdebug_next_event(pass);
    char *text = event ? put_begin(&pass->text, KDEBUG_MAX_TEXT) : NULL;
    *result = text ? &pass->event : NULL;
    if (event && !text)
        kdebug_fail_memory(&pass->source);
    if (!text)
        return error_hand_over(&pass->source.error, error);
    *put_event(text, &pass->decoder, event) = '\0';
    bool has_stack = kdebug_resolve_frames(&pass->decoder, event);
    pass->event = (tks_kdebug_event){.first = &event->pair->first,
                                     .last = event->last,
                                     .text = text,
                                     .has_stack = has_stack,
                                     .frames = pass->decoder.frames.items,
                                     .frame_count = pass->decoder.frames.count,
                                     .user_extra = pass->decoder.has_user_extra ? &pass->decoder.user_extra : NULL};
    return TKS_OK;
}

tks_status tks_kdebug_next_log(tks_kdebug *pass, const tks_kdebug_log **log, tks_error *error)
{
    kdebug_logs_read(pass);
    *log = kdebug_logs_next(pass);
    return *log ? TKS_OK : error_hand_over(&pass->source.error, error);
}

const char *tks_kdebug_event_name(const tks_kdebug *pass, uint32_t debugid)
{
    return kdebug_name_of(&pass->codes, debugid);
}

const char *tks_kdebug_process_of(const tks_kdebug *pass, uint64_t tid, int32_t *pid)
{
    const struct kdebug_process *process = kdebug_process_of(&pass->threads, tid);
    if (pid)
        *pid = kdebug_pid(process);
    return process ? process->name : NULL;
}

bool tks_kdebug_nanoseconds(const tks_kdebug *pass, uint64_t ticks, uint64_t *nanoseconds)
{
    *nanoseconds = pass->clock.has_timebase ? kdebug_nanoseconds(&pass->clock, ticks) : 0;
    return pass->clock.has_timebase;
}

bool tks_kdebug_wall_time(const tks_kdebug *pass, uint64_t timestamp, int64_t *microseconds)
{
    bool is_known = pass->clock.has_timebase && pass->clock.has_wall_time;
    *microseconds = is_known ? kdebug_wall_microseconds(&pass->clock, timestamp) : 0;
    return is_known;
}
