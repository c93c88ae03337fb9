/* A portable copy of a thread trace: what an exported HTML file holds. It ships together with its reader, so it is no
 * stored format.
 *
 * Whatever the original was, the copy is a folder. It has the picked dispatches' streams under numbered names, and an
 * index in place of all other files. No text of the index is ever opened as a path.
 *
 * The index is a JSON array of rows. A row is an array: its kind, and then the cells that portable.c lists. */
#ifndef GPU_CAPTURE_PORTABLE_H
#define GPU_CAPTURE_PORTABLE_H

#include "base/arena.h"
#include "base/out.h"

#define ATT_PORTABLE_INDEX "tickscope_portable.json"

enum { ATT_PORTABLE_MAX_CELLS = 13 };

enum att_row_kind {
    ATT_ROW_TRACE,
    ATT_ROW_RANK,
    ATT_ROW_WARNING,
    ATT_ROW_GIVEN_LISTING,
    ATT_ROW_FRAME,
    ATT_ROW_INSTRUCTION,
    ATT_ROW_FUNCTION,
    ATT_ROW_DISPATCH,
    /* The rest are about the latest dispatch. */
    ATT_ROW_CONTAINER,
    ATT_ROW_STREAM,
    ATT_ROW_PART,
    ATT_ROW_ENGINE,
    ATT_ROW_OWN_LISTING,
    ATT_ROW_CODE,
    ATT_ROW_CODE_FILE,
    ATT_ROW_ORIGIN,
    ATT_ROW_PLACE,
    ATT_ROW_KERNEL_NAME,
    ATT_ROW_LOAD,
    ATT_ROW_KINDS,
};

struct att_row_layout {
    const char *name;
    const char *cells; /* a letter each: 'n' is a number, 't' a text, and 'p' a text that may hold paths */
};

extern const struct att_row_layout att_row_layouts[ATT_ROW_KINDS];

struct att_cell {
    uint64_t number;
    const char *text;
};

/* Sets `*index` to the path of the copy's index, or to NULL if `path` is no copy. False when memory runs out. */
bool att_portable_find_index(struct arena *arena, const char *path, const char **index);

/* The places of a copy's files. Like att_portable_root(), they return NULL when memory runs out. */
const char *att_portable_dispatch_folder(struct arena *arena, const char *copy, size_t dispatch);
const char *att_portable_file(struct arena *arena, const char *copy, size_t dispatch, size_t file);
const char *att_portable_own_listing(struct arena *arena, const char *copy, size_t dispatch, size_t kind);
const char *att_portable_given_listing(struct arena *arena, const char *copy);

/* The folder that a trace's file names start with: its path, or the folder around it if it was a file. */
const char *att_portable_root(struct arena *arena, const char *path, bool was_file);
/* Writes the text with a mark wherever a path starts with `root`, so that a copy does not tell where it was made. */
void att_portable_hide_root(struct out *out, const char *text, const char *root);
/* Writes it with the copy's own root for each mark. */
void att_portable_restore_root(struct out *out, const char *text, const char *root);

#endif
