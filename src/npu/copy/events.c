#include "npu/copy/walk.h"
#include "npu/events/capture.h"

static bool copy_all(const struct file_sink *sink, const input_list *inputs, tks_error *error)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!copy_input(sink, inputs->items[i], error))
            return false;
    return true;
}

static bool copy_flag(const struct file_sink *sink, const char *flag, const char *path, tks_error *error)
{
    return !path || sink->add_path_flag(sink->user, flag, path, error);
}

/* A build folder has many designs and programs. Only those that have a part in the result are copied. */
static bool copy_consulted(const struct event_source *source, const struct event_capture *capture,
                           const struct file_sink *sink, tks_error *error)
{
    if (!copy_all(sink, &capture->consulted_designs, error) || !copy_all(sink, &capture->consulted_programs, error))
        return false;
    /* The names of all programs together tell how their columns map to the trace's. */
    for (size_t i = 0; i < source->programs.count; i++)
        if (!copy_name(sink, source->programs.items[i].name, error))
            return false;
    if (capture->consulted_designs.count > 0 &&
        !sink->add_note(sink->user, "It holds the whole text of the design that names the slots.", error))
        return false;
    return capture->consulted_programs.count == 0 ||
           sink->add_note(sink->user, "It holds the whole ELF of each traced core, with its machine code.", error);
}

bool event_walk_files(const struct event_source *source, const struct file_sink *sink, tks_error *error)
{
    if (!copy_all(sink, &source->traces, error))
        return false;
    if (source->timestamps.name && !copy_input(sink, source->timestamps, error))
        return false;
    struct event_capture *capture = event_capture_read(source, true, error);
    bool ok = capture && copy_consulted(source, capture, sink, error);
    event_capture_free(capture);
    return ok && copy_flag(sink, "--design", source->design_path, error) &&
           copy_flag(sink, "--elf", source->program_path, error);
}
