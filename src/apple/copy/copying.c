#include "apple/copy/copying.h"

bool copying_add_input(struct copying *copying, const char *path, struct input content)
{
    const struct file_sink *sink = copying->sink;
    return path ? sink->add_file(sink->user, path, content, copying->error) : fail_memory(copying->error);
}

bool copying_add_bytes(struct copying *copying, const char *path, const void *bytes, size_t size)
{
    return copying_add_input(copying, path, input_of_memory(path, bytes, size));
}

bool copying_add_note(struct copying *copying, const char *sentence)
{
    const struct file_sink *sink = copying->sink;
    return sentence ? sink->add_note(sink->user, sentence, copying->error) : fail_memory(copying->error);
}
