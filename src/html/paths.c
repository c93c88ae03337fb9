#include "html/paths.h"

#include "base/text.h"
#include "os/folder.h"

#include <stdio.h>

/* The length of the start that only the file system can resolve: up to the last "..". */
static size_t length_to_resolve(const char *path)
{
    size_t length = 0;
    for (const char *at = path; *at; at += strspn(at, "/")) {
        size_t name_length = strcspn(at, "/");
        bool goes_up = name_length == 2 && text_starts(at, "..");
        at += name_length;
        if (goes_up)
            length = (size_t)(at - path);
    }
    return length;
}

/* Works in place. */
static void drop_idle_parts(char *path)
{
    char *end = path;
    for (const char *at = path + strspn(path, "/"); *at; at += strspn(at, "/")) {
        size_t length = strcspn(at, "/");
        if (length != 1 || *at != '.') {
            *end++ = '/';
            memmove(end, at, length);
            end += length;
        }
        at += length;
    }
    *end = '\0';
}

const char *plain_path(struct arena *arena, const char *path, tks_error *error)
{
    size_t length = length_to_resolve(path);
    const char *start = "";
    if (length > 0 || path[0] != '/') {
        const char *unresolved = length > 0 ? arena_text(arena, path, length) : ".";
        start = unresolved ? path_resolve(arena, unresolved) : NULL;
    }
    char *whole = start ? arena_format(arena, "%s/%s", start, path + length) : NULL;
    if (whole)
        drop_idle_parts(whole);
    else if (arena->failed)
        fail_memory(error);
    else
        fail_errno(error, "open", path);
    return whole;
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    bool is_inside = strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
    return is_inside ? path + length : NULL;
}

const char *harmless_name(const char *path)
{
    static const char *const variables[] = {"HOME", "USER", "LOGNAME"};
    const char *name = path_name(path);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && text_equal(name, path_name(value)))
            return "home";
    }
    return name[0] ? name : "root";
}

const char *place_join(struct arena *arena, const char *folder, const char *rest)
{
    enum { ESCAPE_LENGTH = 3 };
    size_t folder_length = strlen(folder);
    size_t left = strlen(rest);
    char *place = arena_alloc(arena, folder_length + ESCAPE_LENGTH * left + 1);
    if (!place)
        return NULL;
    memcpy(place, folder, folder_length + 1);
    for (char *end = place + folder_length; left > 0;) {
        uint32_t character;
        size_t length = text_read_character(rest, left, &character);
        if (length > 0)
            memcpy(end, rest, length);
        else
            snprintf(end, ESCAPE_LENGTH + 1, "%%%02X", (unsigned char)*rest);
        end += length > 0 ? length : ESCAPE_LENGTH;
        rest += MAX(length, 1);
        left -= MAX(length, 1);
    }
    return place;
}
