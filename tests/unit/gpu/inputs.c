/* A capture reads the same wherever its bytes lie. All data is synthetic: one gfx950 wave that adds and then waits. */
#include "base/out.h"
#include "gpu/capture/grouping.h"
#include "gpu/capture/sniff.h"
#include "gpu/read/reader.h"
#include "gpu/read/selection.h"

#include <elf.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <zlib.h>

#include "unit.h"

/* stream() of tests/gpu/capture.py. It loads code object 1, and starts a wave at ENTRY. */
static const char stream_in_hex[] =
    "11801f0000000000828042c300524f43828042c301020800828042c304010000828042c300300000828042c304040000828042c30000"
    "0000828042c304020000828042c300001000828042c304030000828042c3127f0000828042c304000000828042c30600000085181310"
    "0012851a7f00000090014300000050000d01000040000d0200000a2800010d0300005000460000000000000000000000000000000000";
enum { ENTRY = 0x1300, LOAD_SIZE = 0x3000 };
static uint8_t stream[sizeof stream_in_hex / 2];

static const char expected_records[] = "120+20 v_add_f32_e32 v0, v0, v1; 140+64 s_waitcnt vmcnt(0); ";

static const char stats_csv[] = "CodeObj,Vaddr,Instruction\n1,4864,; scale\n1,4864,\"v_add_f32_e32 v0, v0, v1\"\n"
                                "1,4868,s_waitcnt vmcnt(0)\n";
static const char code_json[] =
    "{\"code\": [[\"; scale\", 0, 0, \"\", 1, 4864], [\"v_add_f32_e32 v0, v0, v1\", 0, 1, \"\", 1, 4864],"
    "[\"s_waitcnt vmcnt(0)\", 0, 2, \"\", 1, 4868]]}";
static const char wave_json[] = "{\"wave\": {\"instructions\": [[120, 6, 16, 20, 1], [140, 9, 64, 64, 2]],"
                                "\"begin\": 100, \"cu\": 1, \"end\": 220}}";
static const char results_json[] =
    "{\"rocprofiler-sdk-tool\": [{\"code_objects\": [{\"code_object_id\": 1, \"load_base\": 4096}]}]}";

/* The kernel lies far from both ends, so its bytes are read only when a wave reaches it. */
static struct code_object {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    uint8_t gap[40000];
    uint32_t code[12000];
    char names[8];
    Elf64_Sym symbols[2];
    Elf64_Shdr sections[4];
} object;

#define SECTION_OF(member) .sh_offset = offsetof(struct code_object, member), .sh_size = sizeof object.member

static void make_object(void)
{
    enum { MACHINE_AMDGPU = 224, CHIP_GFX950 = 0x4f, CODE = 1, NAMES = 2, SYMBOLS = 3 };
    static const uint32_t kernel[] = {0x02000300, 0xbf8c0f70, 0xbf810000};
    object.header = (Elf64_Ehdr){.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                                 .e_type = ET_DYN,
                                 .e_machine = MACHINE_AMDGPU,
                                 .e_version = EV_CURRENT,
                                 .e_phoff = offsetof(struct code_object, segment),
                                 .e_shoff = offsetof(struct code_object, sections),
                                 .e_flags = CHIP_GFX950,
                                 .e_phentsize = sizeof(Elf64_Phdr),
                                 .e_phnum = 1,
                                 .e_shentsize = sizeof(Elf64_Shdr),
                                 .e_shnum = COUNT_OF(object.sections)};
    object.segment = (Elf64_Phdr){.p_type = PT_LOAD, .p_memsz = LOAD_SIZE};
    memcpy(object.code, kernel, sizeof kernel);
    memcpy(object.names, "\0scale", sizeof "\0scale");
    object.symbols[1] =
        (Elf64_Sym){.st_name = 1, .st_info = STT_FUNC, .st_shndx = CODE, .st_value = ENTRY, .st_size = sizeof kernel};
    object.sections[CODE] =
        (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXECINSTR, .sh_addr = ENTRY, SECTION_OF(code)};
    object.sections[NAMES] = (Elf64_Shdr){.sh_type = SHT_STRTAB, SECTION_OF(names)};
    object.sections[SYMBOLS] = (Elf64_Shdr){.sh_type = SHT_SYMTAB, .sh_link = NAMES, SECTION_OF(symbols)};
}

static int make_data(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof stream; i++)
        stream[i] = (uint8_t)strtoul((char[]){stream_in_hex[2 * i], stream_in_hex[2 * i + 1], '\0'}, NULL, 16);
    make_object();
    return 0;
}

enum place { IN_A_FILE, IN_A_PART, IN_MEMORY, IN_A_MEMBER, PLACE_COUNT };

/* What the inputs of one test point to. */
static struct arena storage;
static ARRAY(struct unit_file *) files;

static int free_storage(void **state)
{
    (void)state;
    for (; files.count > 0; files.count--)
        unlink(files.items[files.count - 1]->path);
    arena_free(&storage);
    storage = (struct arena){0};
    return 0;
}

static struct input put_file(const char *name, const void *bytes, size_t size)
{
    struct unit_file written = unit_write_file(bytes, size);
    struct unit_file *file = arena_copy(&storage, &written, sizeof written);
    assert_true(ARRAY_PUSH(&files, file));
    struct input input = input_of_file(file->path);
    input.name = name;
    return input;
}

static struct input put_part(const char *name, const void *bytes, size_t size)
{
    const size_t margin = 1001;
    uint8_t *whole = memset(arena_alloc(&storage, size + 2 * margin), 0xa5, size + 2 * margin);
    memcpy(whole + margin, bytes, size);
    return input_of_part(name, put_file("container", whole, size + 2 * margin), margin, size);
}

static struct input put_member(const char *name, const void *bytes, size_t size)
{
    uLongf packed_size = compressBound(size);
    uint8_t *packed = arena_alloc(&storage, packed_size);
    assert_int_equal(compress(packed, &packed_size, bytes, size), Z_OK);
    struct input part = put_part("container", packed, packed_size);
    return input_of_member(name, arena_copy(&storage, &part, sizeof part), UNPACK_ZLIB, size);
}

static struct input put(enum place place, const char *name, const void *bytes, size_t size)
{
    if (place == IN_MEMORY)
        return input_of_memory(name, bytes, size);
    return (place == IN_A_FILE ? put_file : place == IN_A_PART ? put_part : put_member)(name, bytes, size);
}

/* The rest of these do what the reader of a container would. */
static struct att_reader *new_reader(void)
{
    struct att_reader *reader = calloc(1, sizeof *reader);
    assert_non_null(reader);
    reader->options.threads = 1;
    reader->library = (struct att_library){.lock = PTHREAD_MUTEX_INITIALIZER, .inventory = &reader->inventory};
    return reader;
}

static void add(struct att_reader *reader, enum place place, const char *name, const void *bytes, size_t size)
{
    static const char folder[] = "/nowhere/container";
    struct att_file file = {.input = put(place, path_join(&storage, folder, name), bytes, size),
                            .folder = folder,
                            .size = size,
                            .name = att_parse_name(name)};
    assert_true(att_inventory_add(&reader->inventory, file));
}

struct seen {
    struct att_reader *reader;
    struct out text;
};

static bool note_records(void *state, const tks_gpu_piece *piece)
{
    struct seen *seen = state;
    for (size_t i = 0; i < piece->record_count; i++) {
        const tks_gpu_record *record = &piece->records[i];
        const struct amdgpu_function *function = att_reader_function_of(seen->reader, record->instruction);
        const char *text =
            function ? function->instructions[record->instruction - function->info.first_instruction].text : "?";
        out_format(&seen->text, "%" PRId64 "+%" PRId64 " %s; ", record->time, record->duration, text);
    }
    return true;
}

static bool note_warnings(void *user, const tks_gpu_summary *summary)
{
    struct seen *seen = user;
    for (size_t i = 0; i < summary->warning_count; i++)
        out_text(&seen->text, summary->warnings[i]->message);
    return true;
}

static void check_records_and_close(struct att_reader *reader)
{
    struct seen seen = {.reader = reader};
    tks_gpu_visitor visitor = {.user = &seen, .piece = note_records, .end_dispatch = note_warnings};
    assert_true(att_group_files(&reader->inventory, NULL));
    assert_true(att_select_captures(reader, &reader->options, NULL));
    assert_true(att_reader_read(reader, &visitor, false, NULL));
    assert_string_equal(out_string(&seen.text), expected_records);
    out_free(&seen.text);
    att_reader_close(reader);
}

static void a_stream_and_its_code_object(void **state)
{
    (void)state;
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        struct att_reader *reader = new_reader();
        add(reader, place, "synthetic_7_shader_engine_0_1.att", stream, sizeof stream);
        add(reader, place, "synthetic_gfx950_code_object_id_1.out", &object, sizeof object);
        check_records_and_close(reader);
    }
}

static void a_stream_and_its_stats_csv(void **state)
{
    (void)state;
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        struct att_reader *reader = new_reader();
        add(reader, place, "synthetic_7_shader_engine_0_1.att", stream, sizeof stream);
        add(reader, place, "stats_ui_output_agent_7_dispatch_1.csv", stats_csv, strlen(stats_csv));
        check_records_and_close(reader);
    }
}

static void a_ui_output_folder(void **state)
{
    (void)state;
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        struct att_reader *reader = new_reader();
        add(reader, place, "code.json", code_json, strlen(code_json));
        add(reader, place, "se0_sm0_sl0_wv0.json", wave_json, strlen(wave_json));
        check_records_and_close(reader);
    }
}

static void objects_of_one_name_stay_apart(void **state)
{
    (void)state;
    struct code_object *other = arena_copy(&storage, &object, sizeof object);
    other->names[1] = 'w';
    other->names[2] = 'h';
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        struct att_reader *reader = new_reader();
        struct input first = put(place, "kernel", &object, sizeof object),
                     second = put(place, "kernel", other, sizeof object);
        const struct amdgpu_object *opened = att_library_object(&reader->library, first, NULL);
        assert_string_equal(opened->symbols.items[0].name, "scale");
        assert_string_equal(att_library_object(&reader->library, second, NULL)->symbols.items[0].name, "whale");
        assert_ptr_equal(att_library_object(&reader->library, first, NULL), opened);
        att_reader_close(reader);
    }
}

static void check_refusal(struct input input, const char *message)
{
    tks_error error;
    assert_null(amdgpu_object_open(input, &error));
    assert_string_equal(error.message, message);
}

static void a_bad_code_object_is_refused_by_its_name(void **state)
{
    (void)state;
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        check_refusal(put(place, "kernel", stream, sizeof stream), "kernel is not an ELF file");
        check_refusal(put(place, "kernel", &object, sizeof object / 2), "kernel is a damaged or cut ELF file");
    }
    struct input file = put_file("file", &object, sizeof object);
    check_refusal(input_of_part("kernel", file, 0, sizeof object + 1), "kernel is cut short");
    check_refusal(input_of_part("kernel", file, sizeof object, UINT64_MAX), "kernel is cut short");
    check_refusal(input_of_memory("kernel", "", 0), "kernel is empty");

    const size_t huge = 8 << 20;
    void *padded = memcpy(arena_alloc(&storage, huge), &object, sizeof object);
    check_refusal(put_member("kernel", padded, huge),
                  "kernel grows by more than the limit of 100 times; unpack it yourself if you trust it");
}

/* Its header asks for a write-ahead log, as it does if the writer used one. */
static uint8_t *make_database(size_t *size)
{
    sqlite3 *db;
    sqlite3_int64 length;
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    const char *script = "CREATE TABLE rocpd_info_code_object_0a (id, load_base, load_size);"
                         "INSERT INTO rocpd_info_code_object_0a VALUES (1, 4096, 64);"
                         "CREATE TABLE rocpd_info_agent_0a (name, extdata)";
    assert_int_equal(sqlite3_exec(db, script, NULL, NULL, NULL), SQLITE_OK);
    uint8_t *serialized = sqlite3_serialize(db, "main", &length, 0);
    *size = (size_t)length;
    uint8_t *bytes = arena_copy(&storage, serialized, *size);
    sqlite3_free(serialized);
    sqlite3_close(db);
    bytes[18] = bytes[19] = 2;
    return bytes;
}

static void check_results_and_free(struct att_results *results)
{
    assert_int_equal(results->objects.count, 1);
    assert_int_equal(att_results_object(results, 1)->load_base, 4096);
    att_results_free(results);
}

static void results_files(void **state)
{
    (void)state;
    size_t size;
    const uint8_t *database = make_database(&size);
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        struct att_results from_json = {0}, from_db = {0}, from_cut_db = {0};
        assert_true(att_results_read_json(&from_json, put(place, "json", results_json, strlen(results_json)), NULL));
        assert_true(att_results_read_db(&from_db, put(place, "db", database, size), NULL));
        assert_false(att_results_read_db(&from_cut_db, put(place, "db", database, size / 3 * 2), NULL));
        check_results_and_free(&from_json);
        check_results_and_free(&from_db);
        check_results_and_free(&from_cut_db);
    }
}

static void check_content(enum place place, const void *bytes, size_t size, enum att_content expected)
{
    uint64_t found_size;
    enum att_content content;
    struct input input = put(place, "nameless", bytes, size);
    assert_true(att_sniff(input, &found_size, &content, NULL));
    assert_int_equal(content, expected);
    assert_int_equal(found_size, size);
    assert_int_equal(att_is_surely_stream(input, NULL), expected == ATT_CONTENT_STREAM);
}

static void sniffing(void **state)
{
    (void)state;
    size_t size;
    const uint8_t *database = make_database(&size);
    for (enum place place = 0; place < PLACE_COUNT; place++) {
        check_content(place, stream, sizeof stream, ATT_CONTENT_STREAM);
        check_content(place, &object, sizeof object, ATT_CONTENT_CODE_OBJECT);
        check_content(place, database, size, ATT_CONTENT_DATABASE);
        check_content(place, stats_csv, strlen(stats_csv), ATT_CONTENT_LISTING);
        check_content(place, wave_json, strlen(wave_json), ATT_CONTENT_FOREIGN);
    }
}

/* An argument names a case to skip. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_skip_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_stream_and_its_code_object, free_storage),
        cmocka_unit_test_teardown(a_stream_and_its_stats_csv, free_storage),
        cmocka_unit_test_teardown(a_ui_output_folder, free_storage),
        cmocka_unit_test_teardown(objects_of_one_name_stay_apart, free_storage),
        cmocka_unit_test_teardown(a_bad_code_object_is_refused_by_its_name, free_storage),
        cmocka_unit_test_teardown(results_files, free_storage),
        cmocka_unit_test_teardown(sniffing, free_storage),
    };
    return cmocka_run_group_tests(tests, make_data, NULL);
}
