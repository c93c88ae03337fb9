#include "gpu/capture/only_kernel.h"

/* The kernels seen while looking for the only one. */
struct kernel_census {
    size_t count;
    struct att_pc entry;
    uint64_t end;
};

static void count_listed_kernels(struct kernel_census *census, const struct att_listing *listing)
{
    for (size_t i = 0; i < listing->functions.count; i++) {
        const struct amdgpu_function *function = listing->functions.items[i];
        struct att_pc entry = {function->info.code_object, function->info.address};
        if (census->count == 0 || !att_pc_equal(entry, census->entry))
            *census = (struct kernel_census){census->count + 1, entry, function->end};
    }
}

static void count_compiled_kernels(struct kernel_census *census, struct att_search *search, enum att_trust trust,
                                   struct warnings *warnings)
{
    att_candidates *candidates = att_search_candidates(search, 0, AMDGPU_ISA_UNKNOWN);
    if (candidates && trust == ATT_DOUBTED)
        att_search_add_foreign(search, 0, candidates);
    for (size_t i = 0; candidates && i < candidates->count && census->count < 2; i++) {
        const struct att_candidate *candidate = &candidates->items[i];
        tks_error error;
        const struct amdgpu_object *object =
            candidate->trust == trust ? att_library_object(search->library, candidate->input, &error) : NULL;
        if (!object && candidate->is_expected && candidate->trust == trust)
            warn(warnings, "CODE_MISMATCH", "%s. It is not used", error.message);
        for (size_t k = 0; object && k < object->symbols.count; k++) {
            struct att_pc entry = {MAX(candidate->id, 1), object->symbols.items[k].address};
            if (object->symbols.items[k].is_kernel && (census->count == 0 || !att_pc_equal(entry, census->entry)))
                *census = (struct kernel_census){census->count + 1, entry, object->memory_size};
        }
    }
}

bool att_guess_load(struct att_search *search, uint64_t start, struct att_load *load, struct warnings *warnings)
{
    struct kernel_census census = {0};
    for (size_t i = 0; i < search->library->listings.count; i++)
        count_listed_kernels(&census, &search->library->listings.items[i]);
    if (census.count != 1) {
        census.count = 0;
        count_compiled_kernels(&census, search, ATT_TRUSTED, warnings);
    }
    if (census.count != 1) {
        bool had_none = census.count == 0;
        census.count = 0;
        count_listed_kernels(&census, att_search_own_listing(search, warnings));
        if (census.count == 0 && had_none)
            count_compiled_kernels(&census, search, ATT_DOUBTED, warnings);
    }
    if (census.count != 1 || census.entry.object == 0)
        return false;
    /* Code objects load at page boundaries, which shows whether waves start past a preload header. */
    uint64_t address = start - census.entry.address;
    address -= address % AMDGPU_PAGE_BYTES == AMDGPU_PRELOAD_BYTES ? AMDGPU_PRELOAD_BYTES : 0;
    *load = (struct att_load){census.entry.object, address, MAX(census.end, start - address + 4), .from_start = true,
                              .guessed = true};
    return true;
}
