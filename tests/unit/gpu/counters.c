#include "gpu/code/counters.h"
#include "base/out.h"
#include "gpu/code/operands.h"

#include "unit.h"

static void write_link(void *out, const struct amdgpu_wait_link *link)
{
    out_format(out, " %s:%u%s", amdgpu_counter_name(link->counter), (unsigned)link->operation.record,
               link->certain ? "" : "?");
}

/* Each wait gives '|', then the counter and the place of each operation that it retires. */
static void check(enum amdgpu_isa isa, const char *const *texts, const char *expected)
{
    static struct amdgpu_outstanding outstanding;
    memset(outstanding.counts, 0, sizeof outstanding.counts);
    struct out out = {0};
    for (size_t i = 0; texts[i]; i++) {
        struct amdgpu_counter_use use = amdgpu_counter_use(isa, texts[i]);
        out_text(&out, use.waits ? "|" : "");
        amdgpu_outstanding_step(&outstanding, &use, i, 0, write_link, &out);
    }
    assert_string_equal(out_string(&out), expected);
    out_free(&out);
}

#define CHECK(isa, expected, ...) check(AMDGPU_##isa, (const char *[]){__VA_ARGS__, NULL}, expected)

static void stores_share_the_counter_only_on_gfx9(void **state)
{
    (void)state;
    CHECK(GFX9, "| vmcnt:0| vmcnt:1", "global_load_dword v0", "global_store_dword v0", "s_waitcnt vmcnt(1)",
          "s_waitcnt vmcnt(0)");
    CHECK(GFX11, "|| vmcnt:0| vscnt:1", "global_load_b32 v0", "global_store_b32 v0", "s_waitcnt vmcnt(1)",
          "s_waitcnt vmcnt(0)", "s_waitcnt_vscnt null, 0x0");
    CHECK(GFX12, "| loadcnt:1| storecnt:0", "global_atomic_add_u32 v0", "global_atomic_add_u32 v0 th:TH_ATOMIC_RETURN",
          "s_wait_loadcnt 0x0", "s_wait_storecnt 0x0");
}

static void only_a_wait_for_zero_proves_an_unordered_return(void **state)
{
    (void)state;
    CHECK(GFX9, "| lgkmcnt:0? lgkmcnt:1| lgkmcnt:0 lgkmcnt:2", "s_buffer_load_dword s0", "ds_read_b32 v0",
          "ds_read_b32 v1", "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)");
    CHECK(GFX9, "| vmcnt:0 lgkmcnt:0", "flat_load_dword v0", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)");
    CHECK(GFX9, "|| vmcnt:0", "buffer_load_dword v0, s[0:3], 0 offen lds", "s_waitcnt lgkmcnt(0)",
          "s_waitcnt vmcnt(0)");
}

static void the_split_counters_of_rdna4_and_gfx1250(void **state)
{
    (void)state;
    CHECK(GFX12, "| loadcnt:0 dscnt:2| loadcnt:1 dscnt:3 dscnt:4 kmcnt:5", "global_load_b32 v0", "global_load_b32 v1",
          "ds_load_b32 v2", "ds_load_b32 v3", "ds_load_b32 v4", "s_load_b32 s0", "s_wait_loadcnt_dscnt 0x102",
          "s_wait_alu 0xfffe", "s_wait_idle");
    CHECK(GFX12, "| samplecnt:0| bvhcnt:1", "image_sample v0", "image_bvh_intersect_ray v0", "s_wait_samplecnt 0x0",
          "s_wait_bvhcnt 0x0");
    CHECK(GFX1250, "| asynccnt:0| tensorcnt:1|| xcnt:0", "global_load_async_to_lds_b32 v0", "tensor_load_to_lds s[0:3]",
          "s_wait_asynccnt 0x0", "s_wait_tensorcnt 0x0", "s_wait_loadcnt 0x0", "s_wait_xcnt 0x0");
}

static void written_operands_are_told_from_read_ones(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        struct amdgpu_writes writes;
    } cases[] = {
        {"v_add_f32_e32 v0, v1, v2", {1, 0}},
        {"v_fmac_f32_e32 v0, v1, v2", {1, 1}},
        {"v_add_co_u32_e32 v0, vcc, v1, v2", {3, 0}},
        {"v_swap_b32 v0, v1", {3, 3}},
        {"v_cmpx_lt_f32_e32 v0, v1", {0, 0}},
        {"v_dual_mov_b32 v0, v1 :: v_dual_fmac_f32 v3, v4, v5", {5, 4}},
        {"global_load_dword v0, v[2:3], off", {1, 0}},
        {"global_store_dword v[2:3], v0, off", {0, 0}},
        {"global_atomic_add v[2:3], v0, off", {0, 0}},
        {"global_atomic_add v1, v[2:3], v0, off sc0", {1, 0}},
        {"buffer_load_dwordx4 v0, s[0:3], 0 offen lds", {0, 0}},
        {"ds_write_b32 v0, v1", {0, 0}},
        {"ds_read_b32 v0, v1", {1, 0}},
        {"s_cmp_eq_u32 s0, s1", {0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct amdgpu_writes writes = amdgpu_writes(cases[i].text);
        if (writes.written != cases[i].writes.written || writes.also_read != cases[i].writes.also_read)
            assert_string_equal(cases[i].text, "its expected operands");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_share_the_counter_only_on_gfx9),
        cmocka_unit_test(only_a_wait_for_zero_proves_an_unordered_return),
        cmocka_unit_test(the_split_counters_of_rdna4_and_gfx1250),
        cmocka_unit_test(written_operands_are_told_from_read_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
