#include "html/write.h"

#include "base/map.h"
#include "base/put.h"
#include "os/folder.h"
#include "text/json_write.h"

#include <inttypes.h>
#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>

/* A multiple of 3, so that only the last piece of a file needs base64's padding. */
enum { PIECE_BYTES = 3 << 15 };

struct writer {
    struct export_job *job;
    const struct cargo *cargo;
    uint64_t written;
    uint64_t hash;
    uint64_t done;          /* bytes of files that are packed */
    uint64_t bytes_of_file; /* so far, of the one at hand */
    z_stream stream;
    char plain[PIECE_BYTES];
    uint8_t packed[PIECE_BYTES];
};

static void write_bytes(struct writer *writer, const char *bytes, size_t size)
{
    out_bytes(writer->job->out, bytes, size);
    writer->written += size;
}

static void write_text(struct writer *writer, const char *text)
{
    write_bytes(writer, text, strlen(text));
}

static void write_base64(struct writer *writer, const uint8_t *bytes, size_t size)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = (size + 2) / 3 * 4;
    char *at = put_begin(writer->job->out, length);
    if (!at)
        return;
    for (size_t i = 0; i < size; i += 3) {
        size_t count = MIN(size - i, 3);
        uint32_t bits = 0;
        for (size_t k = 0; k < count; k++)
            bits |= (uint32_t)bytes[i + k] << (16 - 8 * k);
        for (size_t k = 0; k < 4; k++)
            *at++ = (char)(k <= count ? letters[bits >> (18 - 6 * k) & 63] : '=');
    }
    put_end(writer->job->out, at);
    writer->written += length;
}

static bool goes_on(struct writer *writer)
{
    struct export_job *job = writer->job;
    const tks_options *options = &job->trace->options;
    if (export_ok(job) && options->on_progress &&
        !options->on_progress(options->user, writer->done, writer->cargo->bytes))
        fail_stopped(&job->failure);
    return export_ok(job);
}

static bool hash_piece(void *user, const char *bytes, size_t size)
{
    struct writer *writer = user;
    writer->hash = hash_bytes(writer->hash, bytes, size);
    writer->bytes_of_file += size;
    return goes_on(writer);
}

static void start_packed_piece(struct writer *writer)
{
    writer->stream.next_out = writer->packed;
    writer->stream.avail_out = PIECE_BYTES;
}

/* Packs all that the stream has been given. With Z_FINISH that ends the file. */
static void pack(struct writer *writer, int flush)
{
    z_stream *stream = &writer->stream;
    for (bool has_more = true; has_more;) {
        bool has_ended = deflate(stream, flush) == Z_STREAM_END;
        has_more = flush == Z_FINISH ? !has_ended : stream->avail_in > 0;
        if (stream->avail_out > 0 && !has_ended)
            continue;
        write_base64(writer, writer->packed, PIECE_BYTES - stream->avail_out);
        start_packed_piece(writer);
    }
}

static bool pack_piece(void *user, const char *bytes, size_t size)
{
    struct writer *writer = user;
    writer->stream.next_in = (const Bytef *)bytes;
    writer->stream.avail_in = (uInt)size;
    pack(writer, Z_NO_FLUSH);
    writer->bytes_of_file += size;
    writer->done += size;
    return goes_on(writer);
}

static void read_input(struct writer *writer, const struct cargo_file *file, tks_write_fn *take)
{
    tks_error *error = &writer->job->failure;
    struct input_reader reader;
    if (!input_open(&reader, file->content, error))
        return;
    bool ok = true;
    for (uint64_t offset = 0; ok && offset < file->size; offset += PIECE_BYTES) {
        size_t size = (size_t)MIN(file->size - offset, PIECE_BYTES);
        ok = input_read_exactly(&reader, writer->plain, size, offset, error) && take(writer, writer->plain, size);
    }
    input_close(&reader);
}

static void read_made(struct writer *writer, const struct cargo_file *file, tks_write_fn *take)
{
    struct out out = {.write = take, .user = writer};
    tks_error failure = {0};
    file->maker.make(file->maker.context, &out, &failure);
    out_close(&out, &failure);
    if (failure.status == TKS_OK && writer->bytes_of_file != file->size)
        fail(&failure, TKS_ERROR_IO, "%s changed while it was being read", path_name(file->place));
    if (failure.status != TKS_OK)
        export_fail_with(writer->job, &failure);
}

/* Gives all of the file to `take`, piece by piece. */
static void read_pieces(struct writer *writer, const struct cargo_file *file, tks_write_fn *take)
{
    writer->bytes_of_file = 0;
    if (goes_on(writer))
        (file->maker.make ? read_made : read_input)(writer, file, take);
}

static void describe_cargo(struct json_writer *json, const struct cargo *cargo)
{
    jw_string(json, "version", tks_version());
    jw_string(json, "name", cargo->name);
    jw_string(json, "path", cargo->path);
    jw_strings(json, "flags", cargo->flags.items, cargo->flags.count);
    jw_array(json, "files");
    for (size_t i = 0; i < cargo->files.count; i++) {
        jw_object(json, NULL);
        jw_string(json, "path", cargo->files.items[i].place);
        jw_u64(json, "size", cargo->files.items[i].size);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "markers");
    for (size_t i = 0; i < cargo->markers.count; i++) {
        const struct cargo_marker *marker = &cargo->markers.items[i];
        jw_object(json, NULL);
        jw_u64(json, "view", marker->view);
        jw_i64(json, "time", marker->time);
        if (marker->name)
            jw_string(json, "name", marker->name);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_strings(json, "holds", cargo->notes.items, cargo->notes.count);
}

/* Only a "<" can end a script early or change how its end is found, and in JSON it can only be part of a string. */
static void write_json_as_script_text(struct writer *writer, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "<");
        write_bytes(writer, text, length);
        text += length;
        for (; *text == '<'; text++)
            write_text(writer, "\\u003c");
    }
}

static void write_manifest(struct writer *writer)
{
    struct out text = {0};
    struct json_writer json = {.out = &text};
    jw_object(&json, NULL);
    describe_cargo(&json, writer->cargo);
    char id[32];
    snprintf(id, sizeof id, "%016" PRIx64,
             text.failed ? 0 : hash_bytes(writer->hash, text.text.items, text.text.count));
    jw_string(&json, "id", id);
    jw_end_object(&json);
    if (export_has_memory(writer->job, out_string(&text) != NULL)) {
        write_text(writer, "<script type=\"application/json\" id=\"manifest\">");
        write_json_as_script_text(writer, text.text.items);
        write_text(writer, "</script>");
    }
    out_free(&text);
}

static void write_file(struct writer *writer, const struct cargo_file *file)
{
    deflateReset(&writer->stream);
    start_packed_piece(writer);
    write_text(writer, "\n<script type=\"application/gzip\">");
    read_pieces(writer, file, pack_piece);
    pack(writer, Z_FINISH);
    write_text(writer, "</script>");
}

/* The files are read twice. The first time gives the page's id, and finds what cannot be read before a pipe has got a
 * part of the page. */
static void write_all(struct writer *writer, const struct page_template *page)
{
    const struct cargo *cargo = writer->cargo;
    for (size_t i = 0; i < cargo->files.count; i++)
        read_pieces(writer, &cargo->files.items[i], hash_piece);
    if (!export_ok(writer->job))
        return;
    write_text(writer, page->text);
    write_manifest(writer);
    for (size_t i = 0; i < cargo->files.count && export_ok(writer->job); i++)
        write_file(writer, &cargo->files.items[i]);
    if (export_ok(writer->job))
        write_text(writer, page->tail);
}

uint64_t write_page(struct export_job *job, const struct page_template *page, const struct cargo *cargo)
{
    enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        fail_memory(&job->failure);
        return 0;
    }
    writer->job = job;
    writer->cargo = cargo;
    int status = deflateInit2(&writer->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (export_has_memory(job, status == Z_OK)) {
        write_all(writer, page);
        deflateEnd(&writer->stream);
    }
    uint64_t written = writer->written;
    free(writer);
    return written;
}
