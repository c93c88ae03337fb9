#include "gpu/code/resources.h"

#include "base/bytes.h"
#include "base/text.h"
#include "gpu/code/elf_file.h"
#include "gpu/code/residency.h"

#include <ctype.h>

enum { LDS_AT = 0, SCRATCH_AT = 4, RSRC1_AT = 48, PROPERTIES_AT = 56 };
enum { MAX_REGISTERS = 1024, MAX_GROUP_SIZE = 1024 };

/* The metadata is MessagePack. Only numbers, texts, maps and arrays occur in what we read of it. */
struct cursor {
    const uint8_t *at, *end;
};

struct value {
    enum { OTHER, NUMBER, TEXT, LIST, MAP } type;
    uint64_t number; /* or the count of bytes, items or pairs */
    const char *text;
};

static uint64_t take_big_endian(struct cursor *cursor, size_t size)
{
    uint64_t number = 0;
    for (; size > 0 && cursor->at < cursor->end; size--)
        number = number << 8 | *cursor->at++;
    return number;
}

static struct value take_text(struct cursor *cursor, uint64_t length)
{
    struct value value = {TEXT, MIN(length, (uint64_t)(cursor->end - cursor->at)), (const char *)cursor->at};
    cursor->at += value.number;
    return value;
}

/* Takes a whole value, or the head of a container. */
static struct value take(struct cursor *cursor)
{
    unsigned tag = (unsigned)take_big_endian(cursor, 1);
    if (tag < 0x80)
        return (struct value){NUMBER, tag, NULL};
    if (tag < 0xa0)
        return (struct value){tag < 0x90 ? MAP : LIST, tag & 15, NULL};
    if (tag < 0xc0)
        return take_text(cursor, tag & 31);
    if ((tag >= 0xc4 && tag <= 0xc6) || (tag >= 0xd9 && tag <= 0xdb))
        return take_text(cursor, take_big_endian(cursor, 1u << (tag - (tag < 0xd9 ? 0xc4 : 0xd9))));
    if (tag >= 0xca && tag <= 0xd3)
        return (struct value){tag < 0xcc ? OTHER : NUMBER, take_big_endian(cursor, 1u << (tag & 3)), NULL};
    if (tag >= 0xdc && tag <= 0xdf)
        return (struct value){tag < 0xde ? LIST : MAP, take_big_endian(cursor, 2u << (tag & 1)), NULL};
    return (struct value){OTHER, 0, NULL};
}

static uint64_t members_of(struct value value)
{
    return value.type == MAP ? 2 * value.number : value.type == LIST ? value.number : 0;
}

static void skip_members(struct cursor *cursor, struct value value)
{
    for (uint64_t left = members_of(value); left > 0 && cursor->at < cursor->end; left--)
        left += members_of(take(cursor));
}

static bool is_text(struct value value, const char *text)
{
    return value.type == TEXT && value.number == strlen(text) && memcmp(value.text, text, strlen(text)) == 0;
}

/* The value of a key in the map at `map`, which is left after that value's head. */
static struct value seek_member(struct cursor *map, const char *key)
{
    struct value head = take(map);
    for (uint64_t left = head.type == MAP ? head.number : 0; left > 0 && map->at < map->end; left--) {
        struct value name = take(map), value = take(map);
        if (is_text(name, key))
            return value;
        skip_members(map, value);
    }
    return (struct value){OTHER, 0, NULL};
}

static uint32_t number_member(struct cursor map, const char *key, uint32_t most)
{
    struct value value = seek_member(&map, key);
    return value.type == NUMBER && value.number <= most ? (uint32_t)value.number : 0;
}

static void read_kernel(struct cursor kernel, unsigned granule, struct amdgpu_resources *resources)
{
    /* The descriptor has the count rounded up, and wins where it reserves more. */
    unsigned vgprs = number_member(kernel, ".vgpr_count", resources->vgprs);
    resources->vgprs = vgprs + granule > resources->vgprs && vgprs ? vgprs : resources->vgprs;
    resources->sgprs = number_member(kernel, ".sgpr_count", MAX_REGISTERS);
    resources->vgpr_spills = number_member(kernel, ".vgpr_spill_count", UINT32_MAX);
    resources->sgpr_spills = number_member(kernel, ".sgpr_spill_count", UINT32_MAX);
    resources->group_size = number_member(kernel, ".max_flat_workgroup_size", MAX_GROUP_SIZE);
    struct value required = seek_member(&kernel, ".reqd_workgroup_size");
    uint64_t size = required.type == LIST && required.number == 3;
    for (int axis = 0; size && axis < 3; axis++)
        size *= take(&kernel).number & 0xffff;
    resources->group_size_is_fixed = size > 0 && size <= MAX_GROUP_SIZE;
    resources->group_size = resources->group_size_is_fixed ? (uint32_t)size : resources->group_size;
}

static bool find_kernel(struct cursor note, const char *name, struct cursor *kernel)
{
    struct value kernels = seek_member(&note, "amdhsa.kernels");
    for (uint64_t left = kernels.type == LIST ? kernels.number : 0; left > 0 && note.at < note.end; left--) {
        struct cursor search = *kernel = note;
        struct value symbol = seek_member(&search, ".symbol");
        symbol.number -= MIN(symbol.number, strlen(".kd"));
        if (is_text(symbol, name))
            return true;
        skip_members(&note, take(&note));
    }
    return false;
}

/* Leaves `found` at the first pipeline. A Vulkan driver writes an object for each. */
static bool find_pipeline(struct cursor note, const char *name, struct cursor *found)
{
    (void)name;
    struct value pipelines = seek_member(&note, "amdpal.pipelines");
    *found = note;
    return pipelines.type == LIST && pipelines.number > 0;
}

/* Leaves `found` at the hardware stage whose entry point has the name. */
static bool find_stage(struct cursor note, const char *name, struct cursor *found)
{
    if (!find_pipeline(note, name, &note))
        return false;
    struct value stages = seek_member(&note, ".hardware_stages");
    for (uint64_t left = stages.type == MAP ? stages.number : 0; left > 0 && note.at < note.end; left--) {
        skip_members(&note, take(&note));
        struct cursor search = *found = note;
        if (is_text(seek_member(&search, ".entry_point"), name))
            return true;
        skip_members(&note, take(&note));
    }
    return false;
}

typedef bool note_search(struct cursor note, const char *name, struct cursor *found);

struct metadata_query {
    note_search *search;
    const char *name;
    struct cursor *found;
};

static bool search_note(void *context, const uint8_t *note, size_t size)
{
    const struct metadata_query *query = context;
    return query->search((struct cursor){note, note + size}, query->name, query->found);
}

static bool find_metadata(const struct amdgpu_object *object, note_search *search, const char *name,
                          struct cursor *found)
{
    struct metadata_query query = {search, name, found};
    return amdgpu_elf_search_metadata(object, search_note, &query);
}

bool amdgpu_read_pipeline_hash(const struct amdgpu_object *object, uint64_t hash[2])
{
    struct cursor pipeline;
    if (!find_metadata(object, find_pipeline, "", &pipeline))
        return false;
    struct value halves = seek_member(&pipeline, ".internal_pipeline_hash");
    hash[0] = take(&pipeline).number;
    hash[1] = take(&pipeline).number;
    return halves.type == LIST && halves.number == 2;
}

/* A shader of a Vulkan pipeline has no descriptor. */
static bool read_stage(const struct amdgpu_object *object, const char *name, struct amdgpu_resources *resources)
{
    struct cursor stage;
    if (!find_metadata(object, find_stage, name, &stage))
        return false;
    unsigned wave_size = number_member(stage, ".wavefront_size", 64);
    if (wave_size != 32 && wave_size != 64)
        return false;
    *resources = (struct amdgpu_resources){
        .vgprs = number_member(stage, ".vgpr_count", MAX_REGISTERS),
        .sgprs = number_member(stage, ".sgpr_count", MAX_REGISTERS),
        .lds_bytes = number_member(stage, ".lds_size", UINT32_MAX),
        /* Mesa states it for a whole wave. */
        .scratch_bytes = number_member(stage, ".scratch_memory_size", UINT32_MAX) / wave_size,
        .spills_are_unknown = true,
        .wave_size = wave_size,
    };
    return true;
}

bool amdgpu_read_resources(const struct amdgpu_object *object, uint64_t address, struct amdgpu_resources *resources)
{
    const struct amdgpu_symbol *symbol = amdgpu_object_symbol_at(object, address);
    if (!symbol || !object->chip)
        return false;
    if (!symbol->descriptor)
        return read_stage(object, symbol->name, resources);
    const uint8_t *descriptor = symbol->descriptor;
    unsigned wave_size = bits(load16(descriptor + PROPERTIES_AT), 10, 10) ? 32 : 64;
    unsigned granule = amdgpu_descriptor_granule(object->chip, wave_size);
    *resources = (struct amdgpu_resources){.vgprs = (bits(load32(descriptor + RSRC1_AT), 0, 5) + 1) * granule,
                                           .lds_bytes = load32(descriptor + LDS_AT),
                                           .scratch_bytes = load32(descriptor + SCRATCH_AT),
                                           .wave_size = wave_size};
    struct cursor kernel;
    if (find_metadata(object, find_kernel, symbol->name, &kernel))
        read_kernel(kernel, granule, resources);
    return true;
}

/* One more than the highest register of a file that `text` names, as in "v7" or "a[0:15]". */
static unsigned registers_named(const char *text, char file)
{
    unsigned long count = 0;
    const char *operands = text + strcspn(text, " ");
    for (const char *at = strchr(operands, file); at; at = strchr(at + 1, file)) {
        const char *last = at[1] == '[' ? at + 1 + strcspn(at + 1, ":]") : at;
        if (!isalnum((unsigned char)at[-1]) && at[-1] != '_' && *last && isdigit((unsigned char)last[1]))
            count = MAX(count, MIN(strtoul(last + 1, NULL, 10), MAX_REGISTERS) + 1);
    }
    return (unsigned)count;
}

unsigned amdgpu_count_vgprs(const tks_gpu_instruction *instructions, size_t count)
{
    unsigned plain = 0, accumulating = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned v = registers_named(instructions[i].text, 'v'), a = registers_named(instructions[i].text, 'a');
        plain = MAX(plain, v);
        accumulating = MAX(accumulating, a);
    }
    return accumulating ? (plain + 3) / 4 * 4 + accumulating : plain;
}
