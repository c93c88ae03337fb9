#include "gpu/capture/container/tinygrad.h"

#include "base/bytes.h"
#include "base/map.h"
#include "base/text.h"
#include "gpu/capture/container/pickle.h"
#include "gpu/capture/header.h"
#include "gpu/capture/inventory.h"
#include "gpu/code/bare_kernel.h"

#include <inttypes.h>
#include <stdio.h>

enum word {
    STREAM_EVENT = 1,
    PROGRAM_EVENT,
    DEVICE_EVENT,
    DEVICE,
    KERN,
    ENGINE,
    BLOB,
    ITRACE,
    EXEC_TAG,
    NAME,
    LIB,
    BASE,
    TAG,
    PROPS,
    TARGET_VERSION,
    WORD_COUNT,
};

static const char *const words[WORD_COUNT] = {
    [STREAM_EVENT] = "ProfileSQTTEvent",
    [PROGRAM_EVENT] = "ProfileProgramEvent",
    [DEVICE_EVENT] = "ProfileDeviceEvent",
    [DEVICE] = "device",
    [KERN] = "kern",
    [ENGINE] = "se",
    [BLOB] = "blob",
    [ITRACE] = "itrace",
    [EXEC_TAG] = "exec_tag",
    [NAME] = "name",
    [LIB] = "lib",
    [BASE] = "base",
    [TAG] = "tag",
    [PROPS] = "props",
    [TARGET_VERSION] = "gfx_target_version",
};

enum { MAX_NAME_BYTES = 1024 };
/* A pickle can refer to one value many times. So the memory for its values, and the streams and code that its events
 * stand for, each have a budget that follows the file's size. */
enum { FREE_VALUE_BYTES = 64 << 20, FREE_EVENT_BYTES = 16 << 20, MAX_GROWTH = 16, EVENT_COST = 512 };

static const struct att_recorder tinygrad = {
    .for_larger_buffer = "set a larger SQTT_BUFFER_SIZE",
    .for_instructions = "record with SQTT_ITRACE_SE_MASK=-1",
};

struct device {
    uint32_t group;  /* of all its loads */
    uint64_t number; /* 1 for "AMD:1" */
    bool is_amd;
    const struct amdgpu_chip *chip;
};

struct program {
    const struct device *device;
    struct pickle_value name;
};

struct profile {
    struct att_container *container;
    struct input_reader reader;
    uint64_t cost;
    bool has_events;
    struct map devices;    /* by name */
    struct map groups;     /* by device, and the name or tag of a program */
    uint32_t group_count;  /* of devices too */
    struct map dispatches; /* the latest number, by group and exec_tag */
    uint32_t dispatch_count;
    struct map engines;             /* those that each dispatch has */
    ARRAY(struct program) programs; /* beside the container's objects */
    ARRAY(const struct device *) devices_of_streams;
};

bool tinygrad_is_profile(const uint8_t *start, size_t size)
{
    /* The class of the first event comes at once, and all such classes are named alike. */
    char text[256];
    size = MIN(size, sizeof text - 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(start[i] ? start[i] : ' ');
    text[size] = '\0';
    const char *name = strstr(text, "Profile");
    return name && strstr(name, "Event");
}

static uint64_t budget(const struct profile *profile, uint64_t free_bytes)
{
    uint64_t size = profile->reader.size, stored_size = profile->container->stored_size;
    /* Compression may enlarge the budget only so far. */
    if (stored_size > 0)
        size = MIN(size, MAX_GROWTH * stored_size);
    return free_bytes + MAX_GROWTH * size;
}

static bool charge(struct profile *profile, uint64_t cost, tks_error *error)
{
    profile->cost += cost;
    uint64_t limit = budget(profile, FREE_EVENT_BYTES);
    return profile->cost <= limit ||
           fail(error, TKS_ERROR_INPUT,
                "%s repeats its events beyond the limit for a profile of its size, %" PRIu64 " MiB",
                profile->reader.input.name, limit >> 20);
}

/* A value that is no text gives "", and a long text is cut. */
static bool read_name(struct profile *profile, struct pickle_value value, char name[MAX_NAME_BYTES], tks_error *error)
{
    size_t size = value.kind == PICKLE_TEXT ? (size_t)MIN((uint64_t)value.size, MAX_NAME_BYTES - 1) : 0;
    name[size] = '\0';
    return input_read_exactly(&profile->reader, name, size, value.offset, error);
}

/* NULL after a failure. */
static struct device *find_device(struct profile *profile, struct pickle_value event, tks_error *error)
{
    char name[MAX_NAME_BYTES];
    if (!read_name(profile, pickle_member(event, DEVICE), name, error))
        return NULL;
    struct map_entry *entry = map_put(&profile->devices, name, strlen(name));
    if (entry && !entry->value) {
        const char *colon = strchr(name, ':');
        struct device device = {.group = profile->group_count++,
                                .number = colon ? strtoull(colon + 1, NULL, 10) : 0,
                                .is_amd = text_starts(name, "AMD")};
        entry->value = arena_copy(&profile->devices.keys, &device, sizeof device);
    }
    if (entry && entry->value)
        return entry->value;
    fail_memory(error);
    return NULL;
}

/* The group of the device's programs that have this name or tag. Without either, it is that of all its programs. */
static bool find_group(struct profile *profile, const struct device *device, struct pickle_value label, uint32_t *group,
                       tks_error *error)
{
    *group = device->group;
    if (label.kind != PICKLE_TEXT && label.kind != PICKLE_INTEGER)
        return true;
    struct {
        uint32_t device, kind;
        uint64_t tag;
        char name[MAX_NAME_BYTES];
    } key = {device->group, label.kind, label.kind == PICKLE_INTEGER ? label.integer : 0, ""};
    if (!read_name(profile, label, key.name, error))
        return false;
    uint32_t *known = map_index(&profile->groups, &key, sizeof key - sizeof key.name + strlen(key.name));
    if (!known)
        return fail_memory(error);
    if (*known == UINT32_MAX)
        *known = profile->group_count++;
    *group = *known;
    return true;
}

static bool take_bytes(struct profile *profile, struct pickle_value value, struct input *bytes, tks_error *error)
{
    return charge(profile, value.size, error) &&
           pickle_bytes(&profile->reader, value, &profile->container->arena, bytes, error);
}

/* A stream may name its program by tag or by name, or wrongly, so the load joins a group for each. */
static bool add_loads(struct profile *profile, const struct device *device, struct pickle_value event, tks_error *error)
{
    struct att_container *container = profile->container;
    struct pickle_value base = pickle_member(event, BASE);
    const struct pickle_value labels[] = {pickle_member(event, TAG), pickle_member(event, NAME), {0}};
    struct att_container_load load = {
        .order = (uint32_t)container->objects.count - 1, .address = base.integer, .object = container->objects.count};
    for (size_t i = 0; i < COUNT_OF(labels) && base.kind == PICKLE_INTEGER; i++) {
        if (!find_group(profile, device, labels[i], &load.group, error))
            return false;
        if (!ARRAY_PUSH(&container->loads, load))
            return fail_memory(error);
    }
    return true;
}

static bool add_program(struct profile *profile, const struct device *device, struct pickle_value event,
                        tks_error *error)
{
    struct pickle_value lib = pickle_member(event, LIB);
    struct input object = input_of_memory("", "", 0);
    if (pickle_is_bytes(lib) && !take_bytes(profile, lib, &object, error))
        return false;
    struct program program = {device, pickle_member(event, NAME)};
    if (!ARRAY_PUSH(&profile->programs, program) || !att_container_add_object(profile->container, object))
        return fail_memory(error);
    return add_loads(profile, device, event, error);
}

/* Old profiles have no exec_tag. There, an engine that comes again shows that the kernel has run again. */
static bool number_dispatch(struct profile *profile, struct pickle_value exec_tag, struct att_container_stream *stream)
{
    const uint64_t run[] = {stream->load_groups[0], exec_tag.kind == PICKLE_INTEGER ? exec_tag.integer : UINT64_MAX};
    uint32_t *number = map_index(&profile->dispatches, run, sizeof run);
    if (!number)
        return false;
    uint32_t place[] = {*number, stream->engine};
    if (*number == UINT32_MAX || map_get(&profile->engines, place, sizeof place))
        *number = ++profile->dispatch_count;
    place[0] = *number;
    stream->dispatch = *number;
    return map_index(&profile->engines, place, sizeof place) != NULL;
}

static bool add_stream(struct profile *profile, const struct device *device, struct pickle_value event,
                       tks_error *error)
{
    struct att_container *container = profile->container;
    struct pickle_value blob = pickle_member(event, BLOB), engine = pickle_member(event, ENGINE);
    struct pickle_value itrace = pickle_member(event, ITRACE);
    if (!pickle_is_bytes(blob) || engine.kind != PICKLE_INTEGER || engine.integer > ATT_MAX_ENGINE) {
        warn(&container->warnings, "DAMAGED",
             "%s has a ProfileSQTTEvent without bytes in `blob` or without an engine up to %d in `se`. It is left out",
             container->stored.name, ATT_MAX_ENGINE);
        return true;
    }
    struct att_container_stream stream = {
        .agent = device->number,
        .engine = (unsigned)engine.integer,
        .load_groups = {0, device->group},
        .loads_before = (uint32_t)container->objects.count,
        .omits_instructions = itrace.kind == PICKLE_INTEGER && itrace.integer == 0,
    };
    if (!take_bytes(profile, blob, &stream.input, error))
        return false;
    if (!find_group(profile, device, pickle_member(event, KERN), &stream.load_groups[0], error))
        return false;
    if (!number_dispatch(profile, pickle_member(event, EXEC_TAG), &stream))
        return fail_memory(error);
    if (!ARRAY_PUSH(&profile->devices_of_streams, device) || !att_container_add_stream(container, stream))
        return fail_memory(error);
    return true;
}

/* 110501 is gfx1151, and 90010 is gfx90a. */
static void note_chip(struct device *device, struct pickle_value event)
{
    struct pickle_value version = pickle_member(pickle_member(event, PROPS), TARGET_VERSION);
    if (version.kind != PICKLE_INTEGER)
        return;
    char name[48];
    snprintf(name, sizeof name, "gfx%" PRIu64 "%" PRIx64 "%" PRIx64, version.integer / 10000,
             version.integer / 100 % 100, version.integer % 100);
    device->chip = amdgpu_chip_by_name(name);
}

static bool on_event(void *user, unsigned class_word, struct pickle_value event, tks_error *error)
{
    struct profile *profile = user;
    if (class_word > DEVICE_EVENT)
        return true;
    profile->has_events = true;
    struct device *device = charge(profile, EVENT_COST, error) ? find_device(profile, event, error) : NULL;
    if (!device)
        return false;
    if (class_word == STREAM_EVENT)
        return add_stream(profile, device, event, error);
    if (class_word == PROGRAM_EVENT)
        return !device->is_amd || add_program(profile, device, event, error);
    note_chip(device, event);
    return true;
}

/* The events of devices come last, so a profile that is cut has lost them. */
static const struct amdgpu_chip *guess_chip(struct profile *profile)
{
    static const char *const usual_chips[] = {"", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"};
    struct att_container *container = profile->container;
    uint64_t word = 0;
    struct att_header header = {0};
    struct input_reader reader;
    if (input_open(&reader, container->streams.items[0].input, NULL))
        input_read_at(&reader, &word, sizeof word, 0);
    input_close(&reader);
    att_header_parse(word, &header);
    const struct amdgpu_chip *chip = amdgpu_chip_by_name(usual_chips[header.isa]);
    warn(&container->warnings, "GUESSED",
         "%s names no known chip for its hand-assembled kernels. Unless --chip names one, the guess is %s",
         container->stored.name, chip ? chip->name : "left to the disassembler");
    return chip;
}

static bool complete_bare_kernels(struct profile *profile, tks_error *error)
{
    struct att_container *container = profile->container;
    const struct amdgpu_chip *guess = NULL;
    for (size_t i = 0; i < container->objects.count; i++) {
        const struct program *program = &profile->programs.items[i];
        struct input *object = &container->objects.items[i];
        struct bare_kernel kernel;
        char name[MAX_NAME_BYTES];
        if (!bare_kernel_find(*object, &kernel, error))
            return false;
        if (!kernel.is_found)
            continue;
        if (!program->device->chip && !guess)
            guess = guess_chip(profile);
        const struct amdgpu_chip *chip = program->device->chip ? program->device->chip : guess;
        if (!read_name(profile, program->name, name, error))
            return false;
        if (!bare_kernel_complete(object, &kernel, name[0] ? name : "kernel", chip, &container->arena, error))
            return false;
    }
    return true;
}

static bool fail_without_streams(const struct profile *profile, tks_error *error)
{
    const struct att_container *container = profile->container;
    const char *name = container->stored.name;
    if (container->warnings.list.count > 0)
        return fail(error, TKS_ERROR_INPUT, "%s, and no thread trace remains",
                    container->warnings.list.items[0]->message);
    if (profile->has_events)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is a tinygrad profile without a thread trace. Record it on the AMD device with VIZ=2", name);
    return fail(error, TKS_ERROR_INPUT,
                "%s is a Python pickle, but not a tinygrad profile with a thread trace: it has no ProfileSQTTEvent",
                name);
}

static bool read_profile(struct profile *profile, tks_error *error)
{
    struct att_container *container = profile->container;
    struct pickle_visitor visitor = {words, WORD_COUNT, on_event, profile, budget(profile, FREE_VALUE_BYTES)};
    tks_error problem = {0};
    bool is_cut;
    if (!pickle_read(container->content, &visitor, &is_cut, &problem)) {
        bool is_over_budget = !charge(profile, 0, error);
        if (is_over_budget)
            return false;
        if (!att_container_salvage(container, container->streams.count > 0, is_cut ? "CUT" : "DAMAGED", &problem,
                                   error))
            return false;
    }
    if (container->streams.count == 0)
        return fail_without_streams(profile, error);
    for (size_t i = 0; i < container->streams.count; i++)
        container->streams.items[i].chip = profile->devices_of_streams.items[i]->chip;
    return complete_bare_kernels(profile, error);
}

bool tinygrad_read(struct att_container *container, tks_error *error)
{
    container->recorder = &tinygrad;
    struct profile profile = {.container = container};
    bool ok = input_open(&profile.reader, container->content, error) && read_profile(&profile, error);
    input_close(&profile.reader);
    map_free(&profile.devices);
    map_free(&profile.groups);
    map_free(&profile.dispatches);
    map_free(&profile.engines);
    free(profile.programs.items);
    free(profile.devices_of_streams.items);
    return ok;
}
