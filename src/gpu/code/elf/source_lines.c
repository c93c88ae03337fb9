#include "gpu/code/elf/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdio.h>

enum { MAX_SCOPE_DEPTH = 256, MAX_PATH_BYTES = 4096 };

/* The function that an instruction belongs to, and the calls that were inlined to get there. */
struct scope {
    const char *function;
    const tks_source_frame *caller;
};

struct search {
    struct amdgpu_program *program;
    amdgpu_instructions *instructions;
    struct scope *scopes; /* one for each instruction */
    Dwarf_Files *files;
    const char *build_folder;
};

static const tks_source_frame *make_frame(const struct search *search, const char *file, int64_t line,
                                          struct scope scope)
{
    char path[MAX_PATH_BYTES];
    if (file[0] != '/' && search->build_folder && search->build_folder[0] == '/') {
        snprintf(path, sizeof path, "%s/%s", search->build_folder, file);
        file = path;
    }
    return amdgpu_program_frame(search->program, file, line, scope.function ? scope.function : "", scope.caller);
}

/* Gives `scope` to the instructions in the entry's address ranges; NULL only asks. Returns whether there are any. */
static bool claim(struct search *search, Dwarf_Die *entry, const struct scope *scope)
{
    const amdgpu_instructions *instructions = search->instructions;
    bool any = false;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &low, &high)) > 0;) {
        size_t at;
        PARTITION_POINT(at, instructions->count, i, instructions->items[i].address < low);
        for (; at < instructions->count && instructions->items[at].address < high; at++) {
            if (!scope)
                return true;
            search->scopes[at] = *scope;
            any = true;
        }
    }
    return any;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? value : 0;
}

static bool visit_children(struct search *search, Dwarf_Die *parent, struct scope outer, unsigned depth)
{
    Dwarf_Die entry;
    if (depth > MAX_SCOPE_DEPTH || dwarf_child(parent, &entry) != 0)
        return true;
    do {
        int tag = dwarf_tag(&entry);
        struct scope scope = outer;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            if (!claim(search, &entry, NULL))
                continue;
            scope = (struct scope){.function = dwarf_diename(&entry)};
            if (tag == DW_TAG_inlined_subroutine) {
                const char *file = dwarf_filesrc(search->files, number_of(&entry, DW_AT_call_file), NULL, NULL);
                scope.caller =
                    make_frame(search, file ? file : "/?", (uint32_t)number_of(&entry, DW_AT_call_line), outer);
                if (!scope.caller)
                    return false;
            }
            claim(search, &entry, &scope);
        } else if (tag != DW_TAG_lexical_block && tag != DW_TAG_namespace) {
            continue;
        }
        if (!visit_children(search, &entry, scope, depth + 1))
            return false;
    } while (dwarf_siblingof(&entry, &entry) == 0);
    return true;
}

static bool search_unit(struct search *search, Dwarf_Die *unit)
{
    /* A unit that states no ranges can still have a line table, as assemblers write them. */
    bool has_ranges = dwarf_hasattr(unit, DW_AT_ranges) || dwarf_hasattr(unit, DW_AT_high_pc);
    if ((has_ranges && !claim(search, unit, NULL)) || dwarf_getsrcfiles(unit, &search->files, NULL) != 0)
        return true;
    Dwarf_Attribute attribute;
    search->build_folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!visit_children(search, unit, (struct scope){0}, 0))
        return false;
    for (size_t i = 0; i < search->instructions->count; i++) {
        tks_gpu_instruction *instruction = &search->instructions->items[i];
        Dwarf_Line *row = dwarf_getsrc_die(unit, instruction->address);
        const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
        int line;
        if (!file || dwarf_lineno(row, &line) != 0)
            continue;
        instruction->source = make_frame(search, file, (uint32_t)line, search->scopes[i]);
        if (!instruction->source)
            return false;
    }
    return true;
}

bool amdgpu_find_source_lines(const struct amdgpu_object *object, struct amdgpu_program *program,
                              amdgpu_instructions *instructions)
{
    if (!object->dwarf)
        return true;
    struct search search = {
        .program = program, .instructions = instructions, .scopes = calloc(instructions->count, sizeof(struct scope))};
    bool ok = search.scopes != NULL;
    Dwarf_Die unit;
    uint8_t unit_type;
    for (Dwarf_CU *at = NULL; ok && dwarf_get_units(object->dwarf, at, &at, NULL, &unit_type, &unit, NULL) == 0;)
        if (unit_type == DW_UT_compile || unit_type == DW_UT_skeleton)
            ok = search_unit(&search, &unit);
    free(search.scopes);
    return ok;
}
