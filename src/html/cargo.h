/* All that a page carries besides the viewer. Zeroed is empty. */
#ifndef HTML_CARGO_H
#define HTML_CARGO_H

#include "base/map.h"
#include "family/file_sink.h"

#define WAYS_ROUND_SIZE                                                                                                \
    "Choose a part with --dispatch, --engine or --run, open it with `tickscope view`, or export it with --format "     \
    "perfetto"

struct cargo_file {
    const char *place; /* in the page's file system */
    struct input content;
    struct file_maker maker; /* if it has a function, that gives the content */
    uint64_t size;
};

struct cargo_marker {
    size_t view;
    int64_t time;
    const char *name; /* may be NULL */
};

typedef ARRAY(const char *) text_list;

struct cargo {
    const char *name; /* what the trace is called */
    const char *path; /* the place at which it is opened */
    text_list flags;
    ARRAY(struct cargo_file) files;
    uint64_t bytes; /* of all files */
    ARRAY(struct cargo_marker) markers;
    text_list notes;

    struct map places; /* those that are taken */
    struct arena arena;
};

void cargo_free(struct cargo *cargo);

/* Sets `*file` to a copy of the input's description that lasts as long as the cargo, with its size. */
bool cargo_keep_content(struct cargo *cargo, struct input content, struct cargo_file *file, tks_error *error);
/* The same for a file that is made. It fails as soon as a browser could not open the cargo with `other_bytes` and this.
 */
bool cargo_measure_made(const struct cargo *cargo, struct file_maker maker, uint64_t other_bytes,
                        struct cargo_file *file, tks_error *error);
/* The file's place and content must last as long as the cargo. A place that is taken keeps its file. */
bool cargo_add_file(struct cargo *cargo, struct cargo_file file, tks_error *error);
/* Fails if a browser could not open the cargo with this many more bytes. */
bool cargo_check_room(const struct cargo *cargo, uint64_t bytes, tks_error *error);

/* These copy their texts. A note that is there already is not added again. */
bool cargo_add_flag_word(struct cargo *cargo, const char *word, tks_error *error);
PRINTF_LIKE(3) bool cargo_add_note(struct cargo *cargo, tks_error *error, const char *format, ...);

/* "1.2 MB" */
struct size_text {
    char text[32];
};
struct size_text size_text_of(uint64_t bytes);

#endif
