/* Where dyld loaded which image, in each process. Zeroed is empty. */
#ifndef APPLE_EVENTS_IMAGES_H
#define APPLE_EVENTS_IMAGES_H

#include "apple/symbols/namer.h"
#include "base/id_map.h"
#include "base/map.h"

struct kdebug_image {
    uint64_t address;
    uint8_t uuid[16];
    const char *path; /* may be NULL */
};

/* Sorted by address. */
typedef ARRAY(struct kdebug_image) kdebug_image_list;

/* The images of KDEBUG_NO_PID apply to every process. */
struct kdebug_images {
    struct id_map by_pid;
    struct arena lists;
    struct map paths;
};

/* These two return false when memory runs out. */
bool kdebug_images_add(struct kdebug_images *images, int32_t pid, uint64_t address, const void *uuid);
bool kdebug_images_set_path(struct kdebug_images *images, int32_t pid, uint64_t address, const char *path);
void kdebug_images_remove(struct kdebug_images *images, int32_t pid, uint64_t address, const void *uuid);
void kdebug_images_clear(struct kdebug_images *images, int32_t pid);
/* The nearest at or below the address, since the records give no sizes; NULL if there is none. */
const struct kdebug_image *kdebug_images_find(const struct kdebug_images *images, int32_t pid, uint64_t address);
void kdebug_images_free(struct kdebug_images *images);

/* `image` may be NULL. The frame is NULL with an error. */
const struct apple_frame *kdebug_frame_at(struct apple_namer *namer, const struct kdebug_image *image, uint64_t address,
                                          enum address_kind kind);

/* "draw+0x14" if the namer has its symbol. Otherwise "libdemo.dylib+0x1f40", with the UUID for an image without a
 * path, or the bare address. Unlike a frame, it takes no memory. */
struct kdebug_place {
    char text[320];
};

struct kdebug_place kdebug_place_of(struct apple_namer *namer, const struct kdebug_image *image, uint64_t address);

#endif
