/* What limits occupancy, for people. */
#include "gpu/report/tables.h"

const char *const amdgpu_limit_names[AMDGPU_LIMIT_COUNT] = {"wave slots", "vector registers", "scalar registers",
                                                            "LDS"};

const char *page_occupancy_line(struct page *page, const struct gpu_occupancy *occupancy)
{
    const struct amdgpu_residency *residency = &occupancy->residency;
    const char *seen =
        page_format(page, "a SIMD held up to %u wave%s", occupancy->observed, occupancy->observed == 1 ? "" : "s");
    if (residency->waves == 0)
        return page_format(page, "%s. The limit is not known without the chip and the code.", seen);
    return page_format(page, "%s. The limit is %u, set by %s%s.", seen, residency->waves,
                       amdgpu_limit_names[residency->limit],
                       occupancy->has_descriptor ? "" : " (a guess from the listing)");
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

void page_add_occupancy(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_occupancy *occupancy = &tables->explanation->occupancy;
    const struct amdgpu_resources *resources = &occupancy->resources;
    const struct amdgpu_residency *residency = &occupancy->residency;
    page_add(page, PAGE_HEADING, "Occupancy");
    page_add(page, PAGE_TEXT, "In this trace %s", page_occupancy_line(page, occupancy));
    if (residency->waves > 0) {
        page_table(page, "lrrl", "Resource\tUsed\tAllows waves\tNext step");
        add_resource(page, residency, AMDGPU_LIMIT_VGPRS, resources->vgprs, residency->next_vgprs);
    }
    if (residency->waves > 0 && occupancy->has_descriptor) {
        add_resource(page, residency, AMDGPU_LIMIT_SGPRS, resources->sgprs, residency->next_sgprs);
        add_resource(page, residency, AMDGPU_LIMIT_LDS, resources->lds_bytes, residency->next_lds_bytes);
        page_add(page, PAGE_TEXT, "Spilled registers: %u vector, %u scalar. Scratch memory: %u bytes a work-item.",
                 resources->vgpr_spills, resources->sgpr_spills, resources->scratch_bytes);
        if (occupancy->observed < residency->waves)
            page_add(page, PAGE_TEXT,
                     "Fewer waves ran than fit: the grid is small, or the launch asks for more LDS, which a trace does "
                     "not show.");
    }
    if (occupancy->span > 0)
        page_add(page, PAGE_TEXT,
                 "The tail, with under half of the peak of %s waves on the traced engines, is %s of the elapsed time.",
                 page_number(page, occupancy->peak), page_percent(page, ratio(occupancy->tail, occupancy->span)));
}
