/* Each reader gives the same from a file, a part of one, memory and an archive's member. All data is synthetic. */
#include "base/text.h"
#include "npu/results/reader.h"
#include "npu/setup/counter_file.h"
#include "npu/setup/ini.h"

#include "input_forms.h"

#define SCRIPT                                                                                                         \
    "begin\n{\nstart = timestamp32()\n}\n"                                                                             \
    "jprobe:a.asm:uc0:line4,8\n{\nts_0 = timestamp32()\n}\n"

/* So many that the map does not fit into the buffer through which it is read. */
enum { MAP_ENTRIES = 12000 };

static void write_map(struct out *map)
{
    out_text(map, "{\"debug\": [");
    for (unsigned line = 1; line <= MAP_ENTRIES; line++)
        out_format(map, "%s{\"operation\": \"SAVE_TIMESTAMPS %u\", \"file\": \"a.asm\", \"line\": %u}",
                   line > 1 ? "," : "", 2 * line, line);
    out_text(map, "]}");
}

static void assert_is_the_map(const struct aie_code *code)
{
    assert_int_equal(code->places.count, MAP_ENTRIES);
    for (uint32_t i = 0; i < MAP_ENTRIES; i++) {
        assert_int_equal(code->places.items[i].line, i + 1);
        assert_int_equal(code->places.items[i].id, 2 * (i + 1));
    }
}

/* A header, the headers of three sections, the names, and the map as .dump. */
static void write_elf(struct out *elf, const struct out *map)
{
    static const char names[] = "\0.shstrtab\0.dump";
    enum { HEADER = 52, SECTION = 40, NAMES_AT = HEADER + 3 * SECTION };
    const uint8_t header[HEADER] = {
        0x7f, 'E', 'L', 'F', 1, 1, 1, 0x40, [32] = HEADER, [46] = SECTION, [48] = 3, [50] = 1};
    const uint32_t sections[3][SECTION / 4] = {
        {0}, {1, 3, 0, 0, NAMES_AT, sizeof names}, {11, 1, 0, 0, NAMES_AT + sizeof names, (uint32_t)map->text.count}};
    out_bytes(elf, header, sizeof header);
    out_bytes(elf, sections, sizeof sections);
    out_bytes(elf, names, sizeof names);
    out_bytes(elf, map->text.items, map->text.count);
}

static void an_elf_and_a_map(void **state)
{
    (void)state;
    struct out map = {0}, bytes = {0};
    write_map(&map);
    write_elf(&bytes, &map);
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input held;
        struct aie_elf elf;
        struct aie_code code;
        assert_true(aie_elf_open(&elf, hold_input(&held, form, "a.elf", bytes.text.items, bytes.text.count), NULL));
        assert_true(aie_code_from_elf(&code, &elf, elf.instances.items, AIE_KEEP_ALL, NULL));
        assert_is_the_map(&code);
        aie_code_free(&code);
        aie_elf_close(&elf);
        release_input(&held);

        tks_error error;
        assert_false(
            aie_elf_open(&elf, hold_input(&held, form, "a.elf", bytes.text.items, bytes.text.count - 1), &error));
        assert_string_equal(error.message, "a.elf is a damaged ELF: a section reaches past the end of the file");
        aie_elf_close(&elf);
        release_input(&held);

        assert_true(
            aie_code_from_map(&code, hold_input(&held, form, "map.json", map.text.items, map.text.count), NULL));
        assert_is_the_map(&code);
        aie_code_free(&code);
        release_input(&held);
    }
    out_free(&map);
    out_free(&bytes);
}

static void a_list_of_lines(void **state)
{
    (void)state;
    static const char text[] = "filepath,filename,line_numbers\nx,aie_runtime_control1.asm,\"4,8\"";
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input held;
        struct aie_code code;
        struct warnings warnings = {0};
        assert_true(aie_code_from_csv(&code, hold_text(&held, form, "lines.csv", text), &warnings, NULL));
        assert_int_equal(warnings.list.count, 0);
        assert_int_equal(code.places.count, 2);
        assert_int_equal(code.places.items[1].uc, 4);
        assert_int_equal(code.places.items[1].line, 8);
        aie_code_free(&code);
        release_input(&held);
    }
}

static void settings(void **state)
{
    (void)state;
    static const char text[] = "stray\n[AIE_dtrace_settings]\ntile_based_aie_metrics=all:compute_io_bound";
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input held;
        struct aie_settings read = {0};
        struct arena arena = {0};
        struct warnings warnings = {0};
        assert_true(aie_ini_read(hold_text(&held, form, "xrt.ini", text), &read, &arena, &warnings, NULL));
        assert_string_equal(read.values[AIE_CORE_METRICS], "all:compute_io_bound");
        assert_int_equal(warnings.list.count, 1);
        assert_true(text_starts(warnings.list.items[0]->message, "xrt.ini:1: "));
        warnings_free(&warnings);
        arena_free(&arena);
        release_input(&held);
    }
}

static void a_list_of_counters(void **state)
{
    (void)state;
    static const char text[] =
        "{\"counters\": [{\"column\": 3, \"row\": 0, \"counter\": 1, \"module\": \"interface_tile\"}]}";
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input held;
        struct aie_geometry geometry = aie_ve2;
        struct aie_setup setup = {0};
        struct input input = hold_text(&held, form, "counters.json", text);
        assert_true(aie_counter_file_read(input, TKS_AIE_DIALECT_HEAD, &geometry, &setup, NULL));
        assert_int_equal(setup.counters.count, 1);
        assert_int_equal(setup.counters.items[0].column, 3);
        aie_setup_free(&setup);
        release_input(&held);
    }
}

static void a_script(void **state)
{
    (void)state;
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input held;
        struct aie_script script;
        assert_true(aie_script_read(&script, hold_text(&held, form, "a.ct", SCRIPT), NULL));
        assert_int_equal(script.findings.count, 0);
        assert_int_equal(script.probes.count, 3);
        assert_int_equal(script.probes.items[2].number, 8);
        aie_script_free(&script);
        release_input(&held);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_elf_and_a_map),   cmocka_unit_test(a_list_of_lines), cmocka_unit_test(settings),
        cmocka_unit_test(a_list_of_counters), cmocka_unit_test(a_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
