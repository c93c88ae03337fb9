/* The four kinds of input give the same bytes, and a member's damage reaches its reader by name. */
#include "os/input.h"

#include "base/text.h"
#include "os/window.h"

#include <errno.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "unit.h"

enum { LARGEST = 400000, PADDING = 1000 };

static const enum unpack_format member_formats[] = {UNPACK_DEFLATE, UNPACK_ZSTD};

struct blob {
    uint8_t *bytes;
    size_t size;
};

/* Noise with runs in it, so that it packs a little. */
static struct blob make_content(uint64_t *seed, size_t size)
{
    struct blob blob = {malloc(size + 1), size};
    for (size_t i = 0; i < size; i++)
        blob.bytes[i] = i > 0 && unit_random(seed) % 2 ? blob.bytes[i - 1] : (uint8_t)unit_random(seed);
    return blob;
}

static struct blob pack(struct blob content, enum unpack_format format)
{
    size_t capacity = content.size + content.size / 8 + 1000;
    struct blob packed = {.bytes = malloc(capacity)};
    if (format == UNPACK_ZSTD) {
        ZSTD_CCtx *context = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        packed.size = ZSTD_compress2(context, packed.bytes, capacity, content.bytes, content.size);
        ZSTD_freeCCtx(context);
        assert_false(ZSTD_isError(packed.size));
        return packed;
    }
    z_stream stream = {.next_in = content.bytes,
                       .avail_in = (unsigned)content.size,
                       .next_out = packed.bytes,
                       .avail_out = (unsigned)capacity};
    int window_bits = format == UNPACK_GZIP ? MAX_WBITS + 16 : -MAX_WBITS;
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed.size = stream.total_out;
    deflateEnd(&stream);
    return packed;
}

/* A file that has other bytes on both sides of these. */
static struct unit_file write_padded(struct blob blob)
{
    uint8_t *bytes = malloc(PADDING + blob.size + PADDING);
    memset(bytes, 'x', PADDING + blob.size + PADDING);
    memcpy(bytes + PADDING, blob.bytes, blob.size);
    struct unit_file file = unit_write_file(bytes, PADDING + blob.size + PADDING);
    free(bytes);
    return file;
}

/* Reads forward, backward and past the end. */
static void assert_reads(struct input input, const uint8_t *expected, size_t size, uint64_t *seed)
{
    static uint8_t bytes[LARGEST + 10];
    struct input_reader reader;
    assert_true(input_open(&reader, input, NULL));
    assert_int_equal(reader.size, size);
    for (int i = 0; i < 8; i++) {
        size_t offset = unit_random(seed) % (size + 10), asked = unit_random(seed) % (size + 10);
        size_t got = input_read_at(&reader, bytes, asked, offset);
        assert_int_equal(errno, 0);
        assert_int_equal(got, MIN(asked, size - MIN(offset, size)));
        assert_memory_equal(bytes, expected + MIN(offset, size), got);
    }
    assert_true(input_read_exactly(&reader, bytes, size, 0, NULL));
    assert_memory_equal(bytes, expected, size);
    input_close(&reader);
    input_close(&reader);
}

static void assert_whole_and_parts(struct input input, struct blob content, uint64_t *seed)
{
    assert_reads(input, content.bytes, content.size, seed);
    size_t offset = unit_random(seed) % (content.size + 1), size = unit_random(seed) % (content.size + 1);
    size_t held = MIN(size, content.size - offset);
    struct input part = input_of_part("part", input, offset, size);
    assert_reads(part, content.bytes + offset, held, seed);
    size_t inner = held / 3;
    assert_reads(input_of_part("inner", part, inner, UINT64_MAX), content.bytes + offset + inner, held - inner, seed);
}

static void every_kind_gives_the_same_bytes(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 12; round++) {
        uint64_t seed = round;
        struct blob content = make_content(&seed, round < 3 ? round : unit_random(&seed) % LARGEST);
        struct unit_file file = unit_write_file(content.bytes, content.size);
        assert_whole_and_parts(input_of_file(file.path), content, &seed);
        assert_whole_and_parts(input_of_memory("memory", content.bytes, content.size), content, &seed);
        struct input plain = input_of_file(file.path);
        assert_whole_and_parts(input_of_member("stored", &plain, UNPACK_NONE, content.size), content, &seed);
        unlink(file.path);

        for (size_t i = 0; i < COUNT_OF(member_formats); i++) {
            struct blob packed = pack(content, member_formats[i]);
            struct unit_file archive = write_padded(packed);
            struct input stored = input_of_part("archive", input_of_file(archive.path), PADDING, packed.size);
            struct input member = input_of_member("member", &stored, member_formats[i], content.size);
            assert_whole_and_parts(member, content, &seed);
            assert_string_equal(input_holding_file(&member), archive.path);
            unlink(archive.path);
            free(packed.bytes);
        }
        free(content.bytes);
    }
}

static void assert_window_shows(struct input input, struct blob content)
{
    struct window window;
    assert_true(window_open_unpacked(&window, input, NULL));
    for (int pass = 0; pass < 2; pass++) {
        window_seek(&window, 0);
        for (size_t size; (size = window_fill(&window, 1)) > 0; window.at += size)
            assert_memory_equal(window.at, content.bytes + window_offset(&window), size);
        assert_int_equal(window_offset(&window), content.size);
    }
    assert_true(window_check(&window, NULL));
    assert_int_equal(window_unpack_ending(&window).kind, UNPACK_WHOLE);
    window_close(&window);
}

static void a_member_may_be_a_compressed_file_or_hold_a_member(void **state)
{
    (void)state;
    static const enum unpack_format file_formats[] = {UNPACK_GZIP, UNPACK_ZSTD};
    uint64_t seed = 1;
    struct blob content = make_content(&seed, LARGEST);
    for (size_t i = 0; i < 4; i++) {
        enum unpack_format inner = file_formats[i / 2], outer = member_formats[i % 2];
        struct blob file = pack(content, inner), packed = pack(file, outer);
        struct input stored = input_of_memory("archive", packed.bytes, packed.size);
        struct input member = input_of_member("member", &stored, outer, file.size);
        assert_window_shows(member, content);
        assert_reads(input_of_member("nested", &member, inner, content.size), content.bytes, content.size, &seed);
        free(packed.bytes);
        free(file.bytes);
    }
    free(content.bytes);
}

static tks_error error_of_window(struct input input)
{
    tks_error error = {0};
    struct window window;
    if (!window_open_unpacked(&window, input, &error))
        return error;
    while (window_fill(&window, 1) > 0)
        window.at = window.end;
    window_check(&window, &error);
    window_close(&window);
    return error;
}

static void assert_refused(struct blob packed, enum unpack_format format, size_t stated_size, const char *cause)
{
    static uint8_t bytes[LARGEST + 1];
    struct input stored = input_of_memory("archive", packed.bytes, packed.size);
    struct input member = input_of_member("member", &stored, format, stated_size);
    struct input_reader reader;
    tks_error error = {0};
    assert_true(input_open(&reader, member, NULL));
    assert_false(input_read_exactly(&reader, bytes, stated_size, 0, &error));
    input_close(&reader);
    assert_int_equal(error.status, TKS_ERROR_INPUT);
    assert_true(text_starts(error.message, "member: "));
    assert_non_null(strstr(error.message, cause));
    assert_non_null(strstr(error_of_window(member).message, cause));
}

static void damage_is_an_error_that_names_its_cause(void **state)
{
    (void)state;
    uint64_t seed = 2;
    struct blob content = make_content(&seed, LARGEST);
    for (size_t i = 0; i < COUNT_OF(member_formats); i++) {
        enum unpack_format format = member_formats[i];
        struct blob packed = pack(content, format);
        assert_refused(packed, format, LARGEST + 1, "unpacks to 400000 bytes, but 400001 are stated");
        assert_refused(packed, format, LARGEST - 1, "unpacks to more than the 399999 bytes");
        assert_refused((struct blob){packed.bytes, packed.size - 1}, format, LARGEST, "data is cut off");
        for (int cuts = 0; cuts < 10; cuts++)
            assert_refused((struct blob){packed.bytes, unit_random(&seed) % packed.size}, format, LARGEST, "cut off");
        if (format == UNPACK_ZSTD) {
            packed.bytes[packed.size - 1] ^= 1;
            assert_refused(packed, format, LARGEST, "checksum");
        }
        packed.bytes[0] = 0xff;
        assert_refused(packed, format, LARGEST, "data is damaged (");
        free(packed.bytes);
    }
    free(content.bytes);
}

static void damage_of_a_member_is_not_taken_for_the_end_of_a_file_in_it(void **state)
{
    (void)state;
    uint64_t seed = 3;
    struct blob content = make_content(&seed, LARGEST);
    struct blob file = pack(content, UNPACK_GZIP), packed = pack(file, UNPACK_DEFLATE);
    struct input stored = input_of_memory("archive", packed.bytes, packed.size - 100);
    tks_error error = error_of_window(input_of_member("member", &stored, UNPACK_DEFLATE, file.size));
    assert_true(text_starts(error.message, "member: the deflate data is cut off"));
    free(packed.bytes);
    free(file.bytes);
    free(content.bytes);
}

static struct blob repeat(struct blob once, size_t count)
{
    struct blob all = {malloc(once.size * count), once.size * count};
    for (size_t i = 0; i < count; i++)
        memcpy(all.bytes + i * once.size, once.bytes, once.size);
    free(once.bytes);
    return all;
}

static tks_error error_of_last_byte(struct input input)
{
    struct input_reader reader;
    tks_error error = {0};
    uint8_t byte;
    assert_true(input_open(&reader, input, NULL));
    input_read_exactly(&reader, &byte, 1, reader.size - 1, &error);
    input_close(&reader);
    return error;
}

static void growth_has_one_limit_for_all_layers(void **state)
{
    (void)state;
    enum { ONE = 1 << 20, COPIES = (UNPACK_FREE_BYTES >> 20) + 8 };
    const uint64_t size = (uint64_t)ONE * COPIES;
    struct blob zeros = {calloc(ONE, 1), ONE};
    struct blob bomb = repeat(pack(zeros, UNPACK_ZSTD), COPIES);
    struct input stored = input_of_memory("archive", bomb.bytes, bomb.size);
    tks_error error = error_of_last_byte(input_of_member("bomb", &stored, UNPACK_ZSTD, size));
    assert_non_null(strstr(error.message, "grows by more than the limit"));

    /* gzip alone always stays below the limit. */
    struct blob file = repeat(pack(zeros, UNPACK_GZIP), COPIES), packed = pack(file, UNPACK_ZSTD);
    stored = input_of_memory("archive", file.bytes, file.size);
    assert_int_equal(error_of_last_byte(input_of_member("file", &stored, UNPACK_GZIP, size)).status, TKS_OK);
    stored = input_of_memory("archive", packed.bytes, packed.size);
    struct input member = input_of_member("member", &stored, UNPACK_ZSTD, file.size);
    error = error_of_last_byte(input_of_member("file", &member, UNPACK_GZIP, size));
    assert_non_null(strstr(error.message, "grows by more than the limit"));
    free(packed.bytes);
    free(file.bytes);
    free(bomb.bytes);
    free(zeros.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_gives_the_same_bytes),
        cmocka_unit_test(a_member_may_be_a_compressed_file_or_hold_a_member),
        cmocka_unit_test(damage_is_an_error_that_names_its_cause),
        cmocka_unit_test(damage_of_a_member_is_not_taken_for_the_end_of_a_file_in_it),
        cmocka_unit_test(growth_has_one_limit_for_all_layers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
