/* The images of each process, from their "signatures", and the symbols that Xcode 8 to 11 keep beside those. */
#include "apple/instruments/form.h"
#include "apple/instruments/values.h"
#include "base/put.h"
#include "base/text.h"

#include <strings.h>

static const uint32_t SIGNATURE_MAGIC = 0xff01ff02, CACHE_MAGIC = 0x00c0ffee;
/* Offsets in a signature, in each of its images and segments, and in what may follow them. */
enum { IMAGE_COUNT = 20, FIRST_IMAGE = 24, SEGMENT_COUNT = 48, PATH_BYTES = 52, IMAGE_PATH = 56 };
enum { SEGMENT_ADDRESS = 16, SEGMENT_SIZE = 24, SEGMENT_BYTES = 32, CACHE_UUID = 8, CACHE_BASE = 24, CACHE_BYTES = 32 };

struct reading {
    struct recording *recording;
    struct keyed *form;
    struct address_spaces *spaces;
};

static bool is_ok(const struct reading *reading)
{
    return kdebug_ok(&reading->recording->source);
}

static void add_image(const struct reading *reading, int32_t pid, const uint8_t *image, uint64_t base)
{
    enum { MAX_PATH_BYTES = 1024 };
    char path[MAX_PATH_BYTES + 1] = "";
    memcpy(path, image + IMAGE_PATH, MIN(load32(image + PATH_BYTES), MAX_PATH_BYTES));
    struct mapped_segment mapped = {.path = namer_text(&reading->recording->namer, path)};
    memcpy(mapped.uuid, image, sizeof mapped.uuid);
    const uint8_t *first = image + IMAGE_PATH + load32(image + PATH_BYTES);
    const uint8_t *end = first + (size_t)load32(image + SEGMENT_COUNT) * SEGMENT_BYTES;
    for (const uint8_t *segment = first; segment < end; segment += SEGMENT_BYTES)
        if (memcmp(segment, "__TEXT", sizeof "__TEXT") == 0)
            mapped.image_start = base + load64(segment + SEGMENT_ADDRESS);
    for (const uint8_t *segment = first; segment < end && is_ok(reading); segment += SEGMENT_BYTES) {
        memcpy(mapped.name, segment, SEGMENT_NAME_BYTES);
        mapped.start = base + load64(segment + SEGMENT_ADDRESS);
        mapped.size = load64(segment + SEGMENT_SIZE);
        /* The kernel's code is in __TEXT_EXEC. */
        if (text_starts(mapped.name, "__TEXT") && mapped.size > 0)
            spaces_add_segment(reading->spaces, pid, &mapped);
    }
}

/* Returns the part about the shared cache that follows the images, or NULL. `base` is added to each address. */
static const uint8_t *add_signature(const struct reading *reading, int32_t pid, const struct kdebug_value *value,
                                    uint64_t base)
{
    struct kdebug_source *source = &reading->recording->source;
    const struct kdebug_value *data = keyed_data(reading->form, value);
    if (!data || !kdebug_remember(source, data->size, "images and symbols"))
        return NULL;
    const uint8_t *at = (const uint8_t *)data->bytes, *end = at + data->size;
    bool is_whole = data->size >= FIRST_IMAGE && load32(at) == SIGNATURE_MAGIC;
    uint32_t count = is_whole ? load32(at + IMAGE_COUNT) : 0;
    at += is_whole ? FIRST_IMAGE : 0;
    for (uint32_t i = 0; i < count && is_whole && is_ok(reading); i++) {
        uint64_t size = UINT64_MAX;
        if (end - at >= IMAGE_PATH)
            size =
                (uint64_t)IMAGE_PATH + load32(at + PATH_BYTES) + (uint64_t)load32(at + SEGMENT_COUNT) * SEGMENT_BYTES;
        is_whole = size <= (uint64_t)(end - at);
        if (is_whole)
            add_image(reading, pid, at, base);
        at += is_whole ? size : 0;
    }
    if (!is_whole)
        kdebug_warn(source, "DAMAGED", "form.template's list of the images of process %d is damaged", (int)pid);
    return is_whole && end - at >= CACHE_BYTES && load32(at) == CACHE_MAGIC ? at : NULL;
}

/* Its key is the cache's UUID, as data or as text. */
static const struct kdebug_value *signatures_of_cache(struct keyed *form, const uint8_t uuid[16])
{
    char text[2 * PUT_SLACK];
    *put_uuid(text, uuid) = '\0';
    const struct kdebug_value *caches =
        keyed_member(form, form->top, "com.apple.xray.symbolstore.sharedcache.signatures");
    for (struct keyed_item cache = keyed_items(form, caches); keyed_next(form, &cache);) {
        const struct kdebug_value *bytes = keyed_data(form, cache.key);
        const char *name = keyed_text(form, cache.key);
        if ((bytes && bytes->size == 16 && memcmp(bytes->bytes, uuid, 16) == 0) ||
            (name && strcasecmp(name, text) == 0))
            return cache.value;
    }
    return NULL;
}

/* Processes can share the signatures of the system's libraries, whose addresses then count from the cache's base. */
static void add_cached_images(const struct reading *reading, int32_t pid, const struct kdebug_value *keys,
                              const uint8_t *cache)
{
    struct keyed *form = reading->form;
    struct id_map wanted = {0};
    for (struct keyed_item key = keyed_items(form, keys); keyed_next(form, &key) && key.value;)
        if (!id_map_set(&wanted, kdebug_number(key.value, 0), form))
            kdebug_fail_memory(&reading->recording->source);
    struct keyed_item image =
        keyed_items(form, wanted.count > 0 ? signatures_of_cache(form, cache + CACHE_UUID) : NULL);
    while (keyed_next(form, &image) && is_ok(reading)) {
        uint64_t key = kdebug_number(image.key, UINT64_MAX);
        const char *text = keyed_text(form, image.key);
        if ((!text || text_to_u64(text, &key)) && id_map_get(&wanted, key))
            add_signature(reading, pid, image.value, load64(cache + CACHE_BASE));
    }
    id_map_free(&wanted);
}

static void read_new_images(const struct reading *reading)
{
    struct keyed *form = reading->form;
    uint32_t run = reading->recording->run;
    const struct kdebug_value *kernels = keyed_member(form, form->top, "com.apple.xray.symbolstore.kern.signatures");
    add_signature(reading, KERNEL_PID, keyed_numbered(form, kernels, run), 0);
    const struct kdebug_value *runs = keyed_member(form, form->top, "com.apple.xray.symbolstoremanager.symbolstores");
    struct keyed_item process = keyed_items(form, keyed_numbered(form, runs, run));
    while (keyed_next(form, &process) && is_ok(reading)) {
        /* The key is the device's id, a dot and the pid. */
        const char *key = keyed_text(form, process.key), *dot = key ? strrchr(key, '.') : NULL;
        uint64_t pid;
        if (!dot || !text_to_u64(dot + 1, &pid) || pid > INT32_MAX)
            continue;
        const struct kdebug_value *signature =
            keyed_member(form, process.value, "com.apple.xray.symbolstore.signature");
        const uint8_t *cache = add_signature(reading, (int32_t)pid, signature, 0);
        if (cache)
            add_cached_images(reading, (int32_t)pid, keyed_member(form, process.value, "dsc_load_addresses"), cache);
    }
}

static const struct kdebug_value *member_at(const keyed_members *members, uint64_t index)
{
    return index < members->count ? members->items[index] : NULL;
}

static const char *text_of(const struct reading *reading, const struct kdebug_value *value)
{
    const char *text = keyed_text(reading->form, value);
    return text ? namer_text(&reading->recording->namer, text) : NULL;
}

/* Its members are its name, file and image, one that is not known, a count, so many pairs of an address and a line,
 * and then its start and size. */
static void add_old_symbol(const struct reading *reading, int32_t pid, const keyed_members *members)
{
    enum { NAME, SOURCE_FILE, IMAGE, COUNT = 4, FIRST_PAIR };
    uint64_t count = MIN(kdebug_number(member_at(members, COUNT), 0), members->count / 2);
    uint64_t start = kdebug_number(member_at(members, FIRST_PAIR + 2 * count), 0);
    uint64_t size = kdebug_number(member_at(members, FIRST_PAIR + 2 * count + 1), 0);
    const struct symbol_range function = {
        start, start + size, text_of(reading, member_at(members, NAME)),
        text_of(reading, member_at(members, SOURCE_FILE)),
        .image = text_of(reading, keyed_member(reading->form, member_at(members, IMAGE), "$1"))};
    if (!function.name || !spaces_add_function(reading->spaces, pid, function))
        return;
    for (uint64_t i = 0; i < count && is_ok(reading); i++) {
        uint64_t address = kdebug_number(member_at(members, FIRST_PAIR + 2 * i), 0);
        uint64_t line = kdebug_number(member_at(members, FIRST_PAIR + 2 * i + 1), 0);
        spaces_add_address(reading->spaces, pid, address, (uint32_t)line);
    }
}

/* False when memory runs out. */
static bool add_old_process(const struct reading *reading, int32_t pid, const keyed_members *members)
{
    enum { KERNEL_SIGNATURE = 1, SIGNATURE, COUNT = 4, FIRST_SYMBOL };
    add_signature(reading, KERNEL_PID, member_at(members, KERNEL_SIGNATURE), 0);
    add_signature(reading, pid, member_at(members, SIGNATURE), 0);
    uint64_t count = MIN(kdebug_number(member_at(members, COUNT), 0), members->count);
    keyed_members symbol = {0};
    bool ok = true;
    for (uint64_t i = 0; ok && i < count && is_ok(reading); i++) {
        ok = keyed_unnamed(reading->form, member_at(members, FIRST_SYMBOL + i), &symbol);
        if (ok)
            add_old_symbol(reading, pid, &symbol);
    }
    free((void *)symbol.items);
    return ok;
}

/* The dictionary's members are a count, and then each pid and its process in turn. */
static void read_old_symbols(const struct reading *reading, const struct kdebug_value *by_pid)
{
    keyed_members entries = {0}, process = {0};
    bool ok = keyed_unnamed(reading->form, by_pid, &entries);
    for (size_t i = 1; ok && i + 1 < entries.count && is_ok(reading); i += 2) {
        uint64_t pid = kdebug_number(entries.items[i], UINT64_MAX);
        ok = keyed_unnamed(reading->form, entries.items[i + 1], &process);
        if (ok)
            ok = add_old_process(reading, pid <= INT32_MAX ? (int32_t)pid : KERNEL_PID, &process);
    }
    if (!ok)
        kdebug_fail_memory(&reading->recording->source);
    free((void *)entries.items);
    free((void *)process.items);
}

void form_read_images(struct recording *recording, struct keyed *form, const struct kdebug_value *run)
{
    const struct reading reading = {recording, form, &recording->values->spaces};
    read_new_images(&reading);
    read_old_symbols(&reading, keyed_member(form, run, "symbolsByPid"));
}
