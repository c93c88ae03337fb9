#include "apple/events/images.h"

#include "apple/file/threads.h"
#include "apple/symbols/readable_name.h"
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

const struct apple_frame *kdebug_frame_at(struct apple_namer *namer, const struct kdebug_image *image, uint64_t address,
                                          enum address_kind kind)
{
    if (!image)
        return namer_frame_at(namer, NULL, address, kind);
    const struct apple_mapping mapping = {image->address, image->address, image->uuid, "__TEXT", image->path};
    return namer_frame_at(namer, &mapping, address, kind);
}

static bool name_place(struct apple_namer *namer, const struct kdebug_image *image, uint64_t address,
                       struct kdebug_place *place)
{
    struct symbol_hit hit;
    if (!symbol_library_find(&namer->library, image->uuid, "__TEXT", address - image->address, &hit))
        return false;
    struct out name = {0};
    out_readable_name(&name, hit.function->name);
    if (!out_string(&name))
        kdebug_fail_memory(namer->source);
    size_t length = name.failed ? 0 : MIN(name.text.count, sizeof place->text - PUT_SLACK);
    char *at = put_bytes(place->text, name.failed ? "" : name.text.items, length);
    text_clean(place->text, (size_t)(at - place->text));
    if (hit.offset > 0)
        at = put_hex(put_text(at, "+"), hit.offset);
    *at = '\0';
    out_free(&name);
    return true;
}

struct kdebug_place kdebug_place_of(struct apple_namer *namer, const struct kdebug_image *image, uint64_t address)
{
    struct kdebug_place place;
    if (image && name_place(namer, image, address, &place))
        return place;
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
