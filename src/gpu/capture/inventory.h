/* The files of a trace, and the dispatches that they form. scan.h finds the files, and grouping.h the dispatches. */
#ifndef GPU_CAPTURE_INVENTORY_H
#define GPU_CAPTURE_INVENTORY_H

#include "gpu/capture/answers.h"
#include "gpu/capture/container/container.h"
#include "gpu/capture/file_name.h"
#include "gpu/code/chip.h"
#include "os/folder.h"
#include "os/input.h"
#include "tickscope/gpu.h"

enum { ATT_MAX_ENGINE = 4095 };

/* It need not be a file of its own, but it is named as one: the input's name is its folder, a slash and a file name. */
struct att_file {
    struct input input;
    const char *folder; /* one pointer for all files of a folder */
    const char *prefix;
    uint64_t size; /* as it is stored, which sets a stream's work budget */
    struct att_name name;
    const char *copy_of; /* the name of the file that it is a copy of, or NULL */
    bool named_by_user;  /* it lies in a --code-objects folder */
    bool named_itself;   /* that flag names this very file */
    /* NULL unless it is a stream of a container, whose name is then its folder. */
    const struct att_container_stream *contained;
};

typedef ARRAY(struct att_file) att_files;

struct att_engine {
    unsigned number;
    const struct att_file *files; /* its stream, or its parts of a ui_output folder */
    size_t file_count;
    uint64_t occupancy_offset, realtime_offset; /* of its rows in those two shared files; 0 if it has none */
};

/* In the order in which they are preferred. */
enum att_own_listing { ATT_OWN_CODE_JSON, ATT_OWN_STATS_CSV, ATT_OWN_LISTINGS };

struct att_capture {
    tks_gpu_dispatch info;
    size_t serial; /* tells it from the others. Unlike its index, picks do not change it */
    bool prefix_names_process;
    ARRAY(struct att_engine) engines;
    bool has_unpicked_engines;    /* the options left some out */
    const struct att_file *files; /* of a ui_output folder: all of it */
    size_t file_count;
    struct input own_listings[ATT_OWN_LISTINGS]; /* one that it lacks has no name */
    const char *decoded_folder;  /* its ui_output folder, also beside raw files; NULL if there is none */
    struct att_decoded *decoded; /* see decoded.h */
    struct warnings warnings;    /* from finding it */
    struct att_answers *answers; /* all about its code, if it is of a portable copy; else NULL */
};

/* Zeroed is empty. */
struct att_inventory {
    ARRAY(struct att_capture) captures;
    att_files streams, decoded_parts, stats, objects, results, pc_samples;
    const char *rocprofv2_folder; /* the first one, or NULL. They are not read */
    ARRAY(struct att_container *) containers;
    tks_error container_failure; /* of the first container that was passed over */
    struct warnings warnings;
    struct arena arena;
};

/* Sets the file's `prefix` itself. What the file points to must outlive the inventory. False when memory runs out. */
bool att_inventory_add(struct att_inventory *inventory, struct att_file file);
void att_capture_free(struct att_capture *capture);
void att_inventory_free(struct att_inventory *inventory);

/* The ui_output folder's file of this kind, or NULL. */
const struct att_file *att_capture_part(const struct att_capture *capture, enum att_file_kind kind);

/* The header of a stream that starts with these 8 bytes. */
uint64_t att_header_word(const struct att_file *stream, const uint8_t *start);

/* The first stream of a dispatch that lies in a container; NULL for any other dispatch. */
const struct att_container_stream *att_capture_contained(const struct att_capture *capture);

/* Whether one of the folders lies in the other, as far as their paths tell. */
bool att_folders_are_nested(const char *a, const char *b);

#endif
