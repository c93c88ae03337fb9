/* The address space of each process of a run: where its images lay, and the symbols that old bundles keep for it. The
 * functions that add give false with an error in the namer's source. */
#ifndef APPLE_INSTRUMENTS_SPACES_H
#define APPLE_INSTRUMENTS_SPACES_H

#include "apple/symbols/namer.h"

struct mapped_segment {
    uint64_t start;
    uint64_t size; /* 0 if it is not known. Then it ends where the image's symbols say that it does */
    uint64_t image_start;
    uint8_t uuid[16];
    char name[SEGMENT_NAME_BYTES + 1];
    const char *path; /* one of the namer's texts, or NULL */
};

/* The kernel's images serve every process. */
enum { KERNEL_PID = 0 };

/* Zeroed but for `namer` is empty. */
struct address_spaces {
    struct apple_namer *namer;
    struct id_map by_pid;
    size_t segment_count; /* but for the kernel's */
    struct arena arena;
};

bool spaces_add_segment(struct address_spaces *spaces, int32_t pid, const struct mapped_segment *segment);
/* Xcode 8 to 11 name each sampled address. Their texts must be the namer's. */
bool spaces_add_function(struct address_spaces *spaces, int32_t pid, struct symbol_range function);
bool spaces_add_address(struct address_spaces *spaces, int32_t pid, uint64_t address, uint32_t line);

/* Call it only after all has been added. NULL with an error. */
const struct apple_frame *spaces_frame(struct address_spaces *spaces, int32_t pid, uint64_t address,
                                       enum address_kind kind);
void spaces_free(struct address_spaces *spaces);

#endif
