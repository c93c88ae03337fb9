/* What limits occupancy, for people and as JSON. */
#include "gpu/report/tables.h"

const char *const amdgpu_limit_names[AMDGPU_LIMIT_COUNT] = {"wave slots", "vector registers", "scalar registers",
                                                            "LDS"};

static const char *limit_cause(struct page *page, const struct gpu_occupancy *occupancy)
{
    const char *name = amdgpu_limit_names[occupancy->residency.limit];
    if (occupancy->check == LIMIT_UNEXPLAINED)
        return "as further waves queued; what sets it is not known";
    if (occupancy->check == LIMIT_SEEN)
        return "as further waves queued; that LDS sets it is a guess";
    if (!occupancy->vgprs_are_known)
        return page_format(page, "set by %s (a guess%s)", name,
                           occupancy->lds == LDS_KNOWN ? "" : "; the LDS is not known");
    if (gpu_limit_is_guessed(occupancy))
        return page_format(page, "set by %s (a guess: the LDS that the launch adds is not known)", name);
    return page_format(page, "set by %s", name);
}

static const char *occupancy_line(struct page *page, const struct gpu_occupancy *occupancy)
{
    const char *seen =
        page_format(page, "a SIMD held up to %u wave%s", occupancy->observed, occupancy->observed == 1 ? "" : "s");
    if (occupancy->residency.waves == 0)
        return page_format(page, "%s. The limit is not known without the chip and the code.", seen);
    return page_format(page, "%s. The limit is %u, %s.", seen, occupancy->residency.waves,
                       limit_cause(page, occupancy));
}

void page_occupancy(struct page *page, const struct gpu_explanation *explanation)
{
    page_add(page, PAGE_TEXT, "Occupancy: %s", occupancy_line(page, &explanation->occupancy))->section = "occupancy";
}

static void add_resource(struct page *page, const struct amdgpu_residency *residency, enum amdgpu_limit limit,
                         int64_t used, int64_t next)
{
    page_add(page, PAGE_ROW, "%s\t%s\t%u\t%s", amdgpu_limit_names[limit], page_number(page, used),
             residency->waves_by[limit],
             residency->next_waves && used > next
                 ? page_format(page, "%s fewer, for %u waves", page_number(page, used - next), residency->next_waves)
                 : "");
}

static void add_resources(struct page *page, const struct gpu_occupancy *occupancy)
{
    const struct amdgpu_resources *resources = &occupancy->resources;
    const struct amdgpu_residency *residency = &occupancy->residency;
    page_table(page, "lrrl", "Resource\tUsed\tAllows waves\tNext step");
    add_resource(page, residency, AMDGPU_LIMIT_VGPRS, resources->vgprs, residency->next_vgprs);
    if (occupancy->has_descriptor)
        add_resource(page, residency, AMDGPU_LIMIT_SGPRS, resources->sgprs, residency->next_sgprs);
    if (occupancy->lds == LDS_UNKNOWN)
        page_add(page, PAGE_ROW, "%s\tnot known\t\t", amdgpu_limit_names[AMDGPU_LIMIT_LDS]);
    else
        add_resource(page, residency, AMDGPU_LIMIT_LDS, resources->lds_bytes, residency->next_lds_bytes);
    if (occupancy->lds == LDS_AT_LEAST)
        page_add(page, PAGE_TEXT, "That is the LDS of the code object. This trace does not show what the launch adds.");
    if (resources->spills_are_unknown)
        page_add(page, PAGE_TEXT, "Scratch memory: %u bytes a work-item.", resources->scratch_bytes);
    else if (occupancy->has_descriptor)
        page_add(page, PAGE_TEXT, "Spilled registers: %u vector, %u scalar. Scratch memory: %u bytes a work-item.",
                 resources->vgpr_spills, resources->sgpr_spills, resources->scratch_bytes);
}

void page_add_occupancy(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_occupancy *occupancy = &tables->explanation->occupancy;
    const struct amdgpu_residency *residency = &occupancy->residency;
    page_add(page, PAGE_HEADING, "Occupancy");
    page_add(page, PAGE_TEXT, "In this trace %s", occupancy_line(page, occupancy));
    if (occupancy->group_is_known)
        page_add(page, PAGE_TEXT, "A workgroup has %u wave%s.", occupancy->group_waves,
                 occupancy->group_waves == 1 ? "" : "s");
    if (residency->waves_by[AMDGPU_LIMIT_SLOTS] > 0)
        add_resources(page, occupancy);
    if (occupancy->observed < residency->waves)
        page_add(page, PAGE_TEXT, "Fewer waves ran than fit: the grid is small%s.",
                 occupancy->lds == LDS_KNOWN ? ", or waves end as fast as they are launched"
                                             : ", or the launch asks for more LDS");
    if (occupancy->span > 0)
        page_add(page, PAGE_TEXT,
                 "The tail, with under half of the peak of %s on the traced engines, is %s of the elapsed time.",
                 page_count(page, (size_t)occupancy->peak, "wave", "waves"),
                 page_percent(page, ratio(occupancy->tail, occupancy->span)));
}

void write_occupancy_json(struct json_writer *json, const struct gpu_explanation *explanation)
{
    const struct gpu_occupancy *occupancy = &explanation->occupancy;
    const struct amdgpu_resources *has = &occupancy->resources;
    const struct amdgpu_residency *residency = &occupancy->residency;
    int64_t longest = gpu_elapsed_cycles(explanation);
    const struct {
        const char *key;
        bool is_known;
        int64_t value;
    } members[] = {
        {"observed_waves_per_simd", true, occupancy->observed},
        {"waves_per_simd", residency->waves > 0, residency->waves},
        {"waves_per_workgroup", occupancy->group_waves > 0, occupancy->group_waves},
        {"workgroup_size", has->group_size_is_fixed, has->group_size},
        {"vgprs", has->vgprs > 0, has->vgprs},
        {"sgprs", occupancy->has_descriptor, has->sgprs},
        {"lds_bytes", occupancy->lds != LDS_UNKNOWN, has->lds_bytes},
        {"scratch_bytes", occupancy->has_descriptor, has->scratch_bytes},
        {"vgpr_spills", occupancy->has_descriptor && !has->spills_are_unknown, has->vgpr_spills},
        {"sgpr_spills", occupancy->has_descriptor && !has->spills_are_unknown, has->sgpr_spills},
        {"next_waves_per_simd", residency->next_waves > 0, residency->next_waves},
        {"next_vgprs", residency->next_waves > 0, residency->next_vgprs},
        {"next_sgprs", residency->next_waves > 0, residency->next_sgprs},
        {"next_lds_bytes", residency->next_waves > 0, residency->next_lds_bytes},
        {"peak_waves", true, occupancy->peak},
        {"elapsed_cycles", true, occupancy->span},
        {"longest_engine_cycles", longest > 0, longest},
        {"tail_cycles", true, occupancy->tail},
    };
    bool has_limit = residency->waves > 0 && occupancy->check != LIMIT_UNEXPLAINED;
    jw_object(json, "occupancy");
    jw_bool(json, "guessed", gpu_limit_is_guessed(occupancy));
    jw_string(json, "limit", has_limit ? amdgpu_limit_names[residency->limit] : NULL);
    jw_bool(json, "waves_queued", occupancy->waves_queued);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        jw_known(json, members[i].key, members[i].is_known ? members[i].value : -1);
    jw_end_object(json);
}
