#include "apple/copy/lists.h"

#include "apple/instruments/content.h"
#include "base/text.h"
#include "os/folder.h"

static char *masked(struct copying *copying, const char *bytes, size_t size)
{
    char *copy = arena_text(&copying->arena, bytes, size);
    if (copy)
        device_ids_mask(&copying->ids, copy, size);
    return copy;
}

/* libplist reads a text that is not UTF-8, but writes a list with one that nothing can read. */
static void replace_invalid_bytes(char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character;
        size_t length = (unsigned char)*text < 0x80 ? 1 : text_read_character(text, left, &character);
        if (length == 0)
            *text = '?';
        text += MAX(length, 1);
        left -= MAX(length, 1);
    }
}

plist_t list_text(struct copying *copying, const char *text)
{
    char *copy = masked(copying, text, strlen(text));
    if (copy)
        replace_invalid_bytes(copy);
    return plist_new_string(copy ? copy : "");
}

plist_t list_data(struct copying *copying, const char *bytes, size_t size)
{
    const char *copy = masked(copying, bytes, size);
    return plist_new_data(copy ? copy : "", copy ? size : 0);
}

const char *path_in_copy(struct copying *copying, const struct bundle_file *file)
{
    return path_join(&copying->arena, copying->trace->bundle.name, content_name(file));
}

bool copy_as_list(struct copying *copying, const struct bundle_file *file, plist_t list)
{
    char *bytes = NULL;
    uint32_t size = 0;
    plist_to_bin(list, &bytes, &size);
    plist_free(list);
    bool ok = bytes && !copying->arena.failed ? copying_add_bytes(copying, path_in_copy(copying, file), bytes, size)
                                              : fail_memory(copying->error);
    free(bytes);
    return ok;
}
