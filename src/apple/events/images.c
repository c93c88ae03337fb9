#include "apple/events/images.h"

#include "apple/file/threads.h"
#include "base/put.h"
#include "base/text.h"
#include "os/folder.h"

/* Keeps the cost of an insertion bounded; a process has a few thousand. */
enum { MAX_IMAGES = 1 << 15 };

static kdebug_image_list *list_of(const struct kdebug_images *images, int32_t pid)
{
    return id_map_get(&images->by_pid, (uint32_t)pid);
}

static size_t count_up_to(const kdebug_image_list *list, uint64_t address)
{
    size_t count;
    PARTITION_POINT(count, list->count, i, list->items[i].address <= address);
    return count;
}

static struct kdebug_image *nearest(const kdebug_image_list *list, uint64_t address)
{
    size_t count = list ? count_up_to(list, address) : 0;
    return count ? &list->items[count - 1] : NULL;
}

static struct kdebug_image *image_at(const kdebug_image_list *list, uint64_t address)
{
    struct kdebug_image *image = nearest(list, address);
    return image && image->address == address ? image : NULL;
}

bool kdebug_images_add(struct kdebug_images *images, int32_t pid, uint64_t address, const void *uuid)
{
    kdebug_image_list *list = id_map_obtain(&images->by_pid, (uint32_t)pid, &images->lists, sizeof *list);
    if (!list || !ARRAY_RESERVE(list, list->count + 1))
        return false;
    struct kdebug_image *image = image_at(list, address);
    if (image ? memcmp(image->uuid, uuid, sizeof image->uuid) == 0 : list->count == MAX_IMAGES)
        return true;
    if (!image) {
        size_t before = count_up_to(list, address);
        image = &list->items[before];
        memmove(image + 1, image, (list->count++ - before) * sizeof *image);
    }
    *image = (struct kdebug_image){.address = address};
    memcpy(image->uuid, uuid, sizeof image->uuid);
    return true;
}

bool kdebug_images_set_path(struct kdebug_images *images, int32_t pid, uint64_t address, const char *path)
{
    struct kdebug_image *image = image_at(list_of(images, pid), address);
    if (!image || !path[0])
        return true;
    const struct map_entry *entry = map_put(&images->paths, path, strlen(path));
    image->path = entry ? entry->key : NULL;
    return entry;
}

void kdebug_images_remove(struct kdebug_images *images, int32_t pid, uint64_t address, const void *uuid)
{
    kdebug_image_list *list = list_of(images, pid);
    struct kdebug_image *image = image_at(list, address);
    if (list && image && memcmp(image->uuid, uuid, sizeof image->uuid) == 0)
        memmove(image, image + 1, (--list->count - (size_t)(image - list->items)) * sizeof *image);
}

void kdebug_images_clear(struct kdebug_images *images, int32_t pid)
{
    kdebug_image_list *list = list_of(images, pid);
    if (list && pid != KDEBUG_NO_PID)
        list->count = 0;
}

const struct kdebug_image *kdebug_images_find(const struct kdebug_images *images, int32_t pid, uint64_t address)
{
    const struct kdebug_image *own = nearest(list_of(images, pid), address);
    const struct kdebug_image *shared = nearest(list_of(images, KDEBUG_NO_PID), address);
    return own && (!shared || own->address >= shared->address) ? own : shared;
}

void kdebug_images_free(struct kdebug_images *images)
{
    for (size_t i = 0; i < images->by_pid.capacity; i++) {
        kdebug_image_list *list = images->by_pid.entries[i].value;
        if (list)
            free(list->items);
    }
    id_map_free(&images->by_pid);
    arena_free(&images->lists);
    map_free(&images->paths);
}

struct kdebug_place kdebug_place_of(const struct kdebug_image *image, uint64_t address)
{
    struct kdebug_place place;
    char *at = place.text;
    if (image) {
        const char *name = image->path ? path_name(image->path) : "";
        at = name[0] ? put_bytes(at, name, strnlen(name, sizeof place.text - PUT_SLACK)) : put_uuid(at, image->uuid);
        text_clean(place.text, (size_t)(at - place.text));
        *at++ = '+';
    }
    *put_hex(at, address - (image ? image->address : 0)) = '\0';
    return place;
}
