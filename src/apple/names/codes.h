/* The name and the signature of each event id: built in, from the trace, and from the user. */
#ifndef APPLE_NAMES_CODES_H
#define APPLE_NAMES_CODES_H

#include "apple/file/document.h"
#include "apple/names/signature.h"
#include "base/id_map.h"

enum { KDEBUG_MAX_NAME = 127, KDEBUG_MAX_CODES_FILE = 64 << 20 };

struct kdebug_name_run {
    uint32_t first_id;
    const char *names;
};

/* The extra names are those that pykdebugparser lacks. */
extern const struct kdebug_name_run kdebug_common_names[], kdebug_extra_names[];

/* A later one wins. */
enum kdebug_name_origin { NAME_BUILT_IN, NAME_FROM_TRACE, NAME_FROM_USER };

struct kdebug_codes {
    struct id_map names, signatures; /* these win over the built-in ones */
    const struct kdebug_codes *built_in;
    /* Only the built-in tables have these: for a disk request with its completion, and for a completion alone. */
    const struct kdebug_signature *disk_io, *disk_completion;
    struct arena arena;
    bool all;
    unsigned revision; /* never 0; rises when a name changes */
};

/* All that return bool give false when memory runs out. */
bool kdebug_codes_init(struct kdebug_codes *codes, bool all);
/* Adds the extra tables. */
bool kdebug_codes_widen(struct kdebug_codes *codes);
void kdebug_codes_free(struct kdebug_codes *codes);

bool kdebug_codes_set_name(struct kdebug_codes *codes, uint32_t id, const char *text, size_t length,
                           enum kdebug_name_origin origin);
/* `base` is KDEBUG_BSD_CALLS or KDEBUG_MACH_CALLS. NULL when memory runs out. */
struct kdebug_signature *kdebug_codes_set_call(struct kdebug_codes *codes, uint32_t base,
                                               const struct kdebug_call *call, bool is_extra);

struct kdebug_codes_read {
    size_t names, bad_lines, first_bad_line;
};

/* Takes the text of a trace.codes file. */
bool kdebug_codes_add_names(struct kdebug_codes *codes, const char *text, size_t size, enum kdebug_name_origin origin,
                            struct kdebug_codes_read *read);
/* Takes a trace's list of Mach system calls. */
bool kdebug_codes_add_prototypes(struct kdebug_codes *codes, const struct kdebug_value *document);

struct kdebug_named {
    uint32_t id;
    const char *name;
};

/* All names, sorted, as an array in `arena`. NULL when memory runs out. */
const struct kdebug_named *kdebug_codes_list(const struct kdebug_codes *codes, struct arena *arena, size_t *count);
/* Whether events of this id get a line. */
bool kdebug_is_printed(const struct kdebug_codes *codes, uint32_t id);

/* These return NULL if there is none. */
const char *kdebug_name_of(const struct kdebug_codes *codes, uint32_t debugid);

static inline const struct kdebug_signature *kdebug_signature_of(const struct kdebug_codes *codes, uint32_t debugid)
{
    const struct kdebug_signature *own = id_map_get(&codes->signatures, debugid & ~3u);
    return own ? own : id_map_get(&codes->built_in->signatures, debugid & ~3u);
}

/* With `all`, a system call that no table knows is still printed, under its event's name or its number. NULL for other
 * events, and when memory runs out. */
const struct kdebug_signature *kdebug_improvise_call(struct kdebug_codes *codes, uint32_t debugid, bool *had_memory);

#endif
