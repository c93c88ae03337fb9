/* Makes frames of addresses, and stacks of frames. What it hands out lasts as long as it does. Its functions give NULL
 * or false when memory or its budget runs out, with an error in the source. */
#ifndef APPLE_SYMBOLS_NAMER_H
#define APPLE_SYMBOLS_NAMER_H

#include "apple/symbols/frame.h"
#include "apple/symbols/library.h"
#include "base/id_map.h"
#include "base/out.h"

struct apple_namer {
    struct kdebug_source *source;
    struct symbol_library library;
    ARRAY(const struct apple_function *) functions; /* by number */
    ARRAY(const struct apple_stack *) stacks;       /* likewise */
    size_t swift_symbols;                           /* that stay mangled */

    struct map texts, functions_by_name, frames, stacks_by_frames;
    struct id_map names;                       /* from the addresses of a table's symbols to readable ones */
    ARRAY(const struct apple_frame *) pending; /* of the stack in the making */
    struct apple_stack *lent;
    struct out scratch;
    struct arena arena;
};

/* `namer` must be zeroed. `paths` are the user's files and folders with symbols. */
bool namer_start(struct apple_namer *namer, struct kdebug_source *source, const char *const *paths, size_t path_count);
/* Call it after the last frame. It warns if the user's files were of no use. */
void namer_finish(struct apple_namer *namer);
void namer_free(struct apple_namer *namer);

/* A segment of an image in a process. */
struct apple_mapping {
    uint64_t start;
    uint64_t image_start; /* that of the segment __TEXT, from which a frame without a name is counted */
    const uint8_t *uuid;
    const char *segment;
    const char *path; /* may be NULL */
};

/* A return address lies just after its call, which may be the last instruction of a line or a function. */
enum address_kind { ADDRESS_EXACT, ADDRESS_OF_RETURN };

/* The innermost frame at the address. `mapping` may be NULL. */
const struct apple_frame *namer_frame_at(struct apple_namer *namer, const struct apple_mapping *mapping,
                                         uint64_t address, enum address_kind kind);
/* The same for a caller that has looked the address up itself. `image` is a path, or NULL. */
const struct apple_frame *namer_frame_of(struct apple_namer *namer, const struct symbol_hit *hit, const char *image,
                                         uint64_t address);

/* A frame as another program has named it. Its texts need not last, and all but the name may be NULL. */
struct named_frame {
    const char *name, *image, *file;
    uint32_t line;
    uint64_t address;
};
const struct apple_frame *namer_frame_named(struct apple_namer *namer, struct named_frame named);

/* Adds the next frame outwards to the stack in the making, with those that it is inlined in. Takes NULL, and fails. */
bool namer_push(struct apple_namer *namer, const struct apple_frame *frame);
/* Ends that stack. Equal stacks are one. */
const struct apple_stack *namer_take_stack(struct apple_namer *namer);

/* The same for a stack that is not kept. It has no number, and is gone at the next call. */
const struct apple_stack *namer_lend_stack(struct apple_namer *namer);

/* This namer's function with the name and the image of another namer's. NULL if it has met none. */
const struct apple_function *namer_same_function(const struct apple_namer *namer, const struct apple_function *other);

/* A copy that is safe to print. Equal texts are one pointer. */
const char *namer_text(struct apple_namer *namer, const char *text);

/* "inner < outer", with at most `most` frames and then "...". */
void out_stack(struct out *out, const struct apple_stack *stack, size_t most);

#endif
