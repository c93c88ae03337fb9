#include "npu/copy/walk.h"
#include "os/folder.h"

bool copy_name(const struct file_sink *sink, const char *path, tks_error *error)
{
    return sink->add_file(sink->user, path, input_of_memory(path, "", 0), error);
}

bool copy_input(const struct file_sink *sink, struct input input, tks_error *error)
{
    if (!path_is_readable(input.name))
        return copy_name(sink, input.name, error);
    return sink->add_file(sink->user, input.name, input, error);
}
