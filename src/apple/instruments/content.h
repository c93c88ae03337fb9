/* What a file of a bundle holds. Instruments compresses most with zlib, and leaves others plain. A file that is damaged
 * gives a warning and the bytes before the damage; only a failure of the machine is left as an error in the source. */
#ifndef APPLE_INSTRUMENTS_CONTENT_H
#define APPLE_INSTRUMENTS_CONTENT_H

#include "apple/file/document.h"
#include "apple/file/source.h"
#include "apple/instruments/bundle.h"

struct content {
    struct kdebug_source *source;
    const struct bundle_file *file;
    struct input_reader reader;
    uint64_t offset;
    bool is_zlib, has_ended, is_damaged;
};

/* `content` must be closed either way. */
bool content_open(struct content *content, struct kdebug_source *source, const struct bundle_file *file);
/* The next bytes, which are fewer only at the end. */
size_t content_read(struct content *content, void *bytes, size_t size);
/* Reads the rest, since a checksum stands at the end. */
void content_check_rest(struct content *content);
void content_close(struct content *content);

typedef ARRAY(uint8_t) content_bytes;

/* All of it, to be freed, which the source's budget pays for. Returns whether it is whole. */
bool content_read_all(struct kdebug_source *source, const struct bundle_file *file, content_bytes *bytes);
/* As a property list. NULL if it is none, with a warning. */
const struct kdebug_value *content_read_plist(struct kdebug_source *source, const struct bundle_file *file,
                                              struct arena *arena);

/* A warning, or an error if memory ran out. The problem's message goes on from the file's name. */
void content_report(struct kdebug_source *source, const struct bundle_file *file, const tks_error *problem);

/* As the user sees it in the bundle. */
const char *content_name(const struct bundle_file *file);

#endif
