#include "gpu/code/register_names.h"
#include "base/array.h"

#include <string.h>

#include "unit.h"

static void names_are_whole_words_with_their_operand(void **state)
{
    (void)state;
    const char *text = "v_add_co_u32_e32 v1, vcc_lo, -|s[2:3]|, a7 op_sel:v2x .v3 v[4 ttmp9 0xa1 :: v_dual_mov_b32 m0";
    const char *const expected[] = {"v1", "vcc_lo", "s[2:3]", "a7", "ttmp9", "m0"};
    const unsigned operands[] = {0, 1, 2, 3, 3, 4};
    struct amdgpu_register_name name = {0};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(amdgpu_next_register(text, &name));
        assert_int_equal(name.length, strlen(expected[i]));
        assert_memory_equal(text + name.start, expected[i], name.length);
        assert_int_equal(name.operand, operands[i]);
    }
    assert_false(amdgpu_next_register(text, &name));
}

static bool overlap(const char *one, const char *other)
{
    struct amdgpu_register_name a = {0}, b = {0};
    assert_true(amdgpu_next_register(one, &a) && amdgpu_next_register(other, &b));
    return a.first <= b.last && b.first <= a.last;
}

static void a_range_stands_for_each_of_its_registers(void **state)
{
    (void)state;
    assert_true(overlap("v[98:101]", "v99") && overlap("v[98:101]", "v[100:103]") && overlap("v[5]", "v5"));
    assert_true(overlap("vcc", "vcc_hi") && overlap("exec_lo", "exec") && overlap("m0", "m0"));
    assert_false(overlap("v[98:101]", "v102") || overlap("v1", "a1") || overlap("v99999999999", "s[0:9]"));
    assert_false(overlap("vcc_lo", "vcc_hi") || overlap("exec", "vcc") || overlap("scc", "s0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_whole_words_with_their_operand),
        cmocka_unit_test(a_range_stands_for_each_of_its_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
