#include "apple/cpu_trace/files.h"

#include "base/text.h"
#include "os/file.h"
#include "os/folder.h"

#include <inttypes.h>

enum { PAGE = 16384, REPORTED_GAP = 16324, MAX_KEY = 4096, FILE_COST = 2 * MAX_KEY };

static bool spool_payload(struct cpu_files *files, struct kdebug_source *source, struct cpu_file *file)
{
    if (!files->spool)
        files->spool = tmpfile();
    if (!files->spool)
        return fail_errno(&source->error, "make a temporary file for", source->name);
    file->stored_at = files->spooled;
    while (file->end < file->stated_end) {
        size_t held = kdebug_source_fill(source, 1);
        if (held == 0)
            break;
        size_t size = (size_t)MIN(held, file->stated_end - file->end);
        if (fwrite(source->at, 1, size, files->spool) != size)
            return fail_errno(&source->error, "write the temporary file for", source->name);
        source->at += size;
        file->end += size;
        files->spooled += size;
    }
    return fflush(files->spool) == 0 || fail_errno(&source->error, "write the temporary file for", source->name);
}

void cpu_files_take_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct cpu_files *files = user;
    struct kdebug_source *source = &pass->source;
    if (!kdebug_chunk_is(chunk, TAG_CPU_TRACE_FILE) || !kdebug_remember(source, FILE_COST, "CPU Trace files"))
        return;
    uint64_t payload = chunk->offset + KDEBUG_CHUNK_HEADER;
    struct cpu_file file = {
        .payload = payload, .stored_at = payload, .end = payload, .stated_end = kdebug_chunk_end(chunk)};
    /* The files are read side by side, and each step back would unpack an archive's member from its start. */
    if (kdebug_source_is_plain_file(source) && !source->input->unpacking)
        file.end = MIN(file.stated_end, source->input->size);
    else if (!spool_payload(files, source, &file))
        return;
    if (!ARRAY_PUSH(&files->list, file))
        kdebug_fail_memory(source);
}

static bool read_at(const struct cpu_files *files, const struct cpu_file *file, uint64_t offset, void *bytes,
                    size_t size, struct kdebug_source *source)
{
    uint64_t stored_at = file->stored_at + (offset - file->payload);
    if (files->spool)
        return file_read_exactly(fileno(files->spool), bytes, size, stored_at, source->name, &source->error);
    return input_read_exactly(source->input, bytes, size, stored_at, &source->error);
}

bool cpu_file_read(const struct cpu_files *files, const struct cpu_file *file, uint64_t from, void *bytes, size_t size,
                   struct kdebug_source *source)
{
    return read_at(files, file, file->offset + from, bytes, size, source);
}

/* The size of the content without the zeros at its end. */
static uint64_t size_before_zeros(const struct cpu_files *files, const struct cpu_file *file,
                                  struct kdebug_source *source)
{
    uint8_t bytes[PAGE];
    for (uint64_t end = file->size; end > 0;) {
        size_t size = (size_t)MIN(sizeof bytes, end);
        if (!cpu_file_read(files, file, end - size, bytes, size, source))
            return file->size;
        for (; size > 0; size--, end--)
            if (bytes[size - 1])
                return end;
    }
    return 0;
}

void cpu_file_find_blank_tail(const struct cpu_files *files, struct cpu_file *file, struct kdebug_source *source)
{
    bool is_ranges = file->record_size == CPU_RANGE_BYTES;
    size_t size = is_ranges ? CPU_RANGE_BYTES : CPU_MARK_BYTES;
    uint64_t used = size_before_zeros(files, file, source);
    if (file->size - used < (is_ranges ? CPU_BLANK_RANGES * size : size) || file->size == size)
        return;
    /* If the zeros start before a record's last field, it is torn. That field has the cycles or the time. */
    size_t last_field = is_ranges ? 8 : 16;
    uint64_t kept = used / size + (used % size > last_field);
    file->blank_tail = file->size - kept * size;
    kdebug_warn(source, "NOT_RECORDS",
                "the last %" PRIu64 " bytes of %s are left out: they are zeros, as an interrupted copy leaves them",
                file->blank_tail, file->key);
}

/* What follows "prefix/0-" in a key. */
static const char *kind_of(const char *key)
{
    const char *name = path_name(key), *dash = strrchr(name, '-');
    return dash ? dash + 1 : name;
}

static bool describes_compression(const char *key)
{
    return strstr(path_name(key), "Compression-");
}

bool cpu_file_is_manifest(const struct cpu_file *file)
{
    return text_equal(path_name(file->key), "manifest.json");
}

struct cpu_file *cpu_file_sibling(const struct cpu_files *files, const struct cpu_file *file, const char *name)
{
    char key[MAX_KEY + 64];
    int length = snprintf(key, sizeof key, "%.*s%s", (int)(kind_of(file->key) - file->key), file->key, name);
    return map_get(&files->by_key, key, MIN((size_t)length, sizeof key - 1));
}

static bool read_header(const struct cpu_files *files, struct cpu_file *file, tks_kdebug *pass)
{
    uint8_t bytes[PAGE];
    size_t size = (size_t)MIN(sizeof bytes, file->end - file->payload), used = 0;
    if (!read_at(files, file, file->payload, bytes, size, &pass->source))
        return false;
    struct arena arena = {0};
    tks_error problem = {0};
    const char *key = kdebug_text(
        kdebug_member(kdebug_json_parse(bytes, size, &used, &arena, &(uint64_t){UINT64_MAX}, &problem), "Key"), NULL);
    file->key = key ? arena_text(&pass->arena, key, strnlen(key, MAX_KEY)) : NULL;
    if ((key && !file->key) || problem.status == TKS_ERROR_MEMORY)
        kdebug_fail_memory(&pass->source);
    else if (!key && file->end == file->stated_end)
        kdebug_warn(&pass->source, "BAD_CHUNK", "the CPU Trace file at offset %" PRIu64 " has no name; it is left out",
                    file->payload - KDEBUG_CHUNK_HEADER);
    arena_free(&arena);
    if (!file->key)
        return false;
    /* A line feed after the JSON belongs to it, if the zeros follow. */
    if (used + 1 < size && bytes[used] == '\n' && bytes[used + 1] == 0)
        used++;
    for (file->first_nonzero = file->header_end = file->payload + used; file->first_nonzero < file->end;) {
        size = (size_t)MIN(sizeof bytes, file->end - file->first_nonzero);
        if (!read_at(files, file, file->first_nonzero, bytes, size, &pass->source))
            return false;
        for (size_t i = 0; i < size; i++, file->first_nonzero++)
            if (bytes[i])
                return true;
    }
    file->first_nonzero = file->stated_end;
    return true;
}

static void classify(const struct cpu_files *files, struct cpu_file *file)
{
    bool is_ranges = text_equal(kind_of(file->key), "Ranges.bin");
    if (describes_compression(file->key) || !(is_ranges || text_equal(kind_of(file->key), "UnitMarks.bin")))
        return;
    file->record_size = is_ranges ? CPU_RANGE_BYTES : CPU_MARK_BYTES;
    file->is_compressed =
        cpu_file_sibling(files, file, is_ranges ? "Compression-Ranges.bin" : "Compression-UnitMarks.bin");
}

static uint64_t start_by(enum cpu_padding padding, const struct cpu_file *file)
{
    return padding == PADDING_FILE_ALIGNED      ? (file->header_end + PAGE - 1) / PAGE * PAGE
           : padding == PADDING_PAYLOAD_ALIGNED ? file->payload + PAGE
                                                : file->header_end + REPORTED_GAP;
}

static bool is_json(const struct cpu_file *file)
{
    return cpu_file_is_manifest(file) || describes_compression(file->key);
}

static bool has_plain_records(const struct cpu_file *file)
{
    return file->record_size && !file->is_compressed;
}

/* 0 if the rule cannot be right. Whole records count for more than contents that start with the first non-zero byte. */
static size_t score(const struct cpu_files *files, enum cpu_padding padding)
{
    size_t exact = 0;
    bool whole = true, confirmed = false;
    for (const struct cpu_file *file = files->list.items; file < files->list.items + files->list.count; file++) {
        uint64_t start = start_by(padding, file);
        bool is_blank = file->first_nonzero == file->stated_end;
        if (is_blank && file->header_end == file->stated_end)
            continue; /* an empty file may lack the zeros */
        if (start > file->first_nonzero || (is_json(file) && !is_blank && start != file->first_nonzero))
            return 0;
        exact += start == file->first_nonzero;
        confirmed |= is_json(file) && !is_blank;
        whole &= !has_plain_records(file) || (file->stated_end - start) % file->record_size == 0;
    }
    return whole ? 1 + files->list.count + exact : confirmed ? exact : 0;
}

static void place(struct cpu_file *file, enum cpu_padding padding)
{
    if (padding != PADDING_UNKNOWN) {
        file->offset = start_by(padding, file);
    } else {
        size_t size = has_plain_records(file) ? file->record_size : 1;
        uint64_t zeros = (size - (file->stated_end - file->first_nonzero) % size) % size;
        file->offset = file->first_nonzero - (zeros <= file->first_nonzero - file->header_end ? zeros : 0);
    }
    file->offset = MIN(file->offset, file->end);
    file->size = file->end - file->offset;
}

void cpu_files_finish(struct cpu_files *files, tks_kdebug *pass)
{
    size_t count = 0, best = 0;
    for (size_t i = 0; i < files->list.count; i++)
        if (read_header(files, &files->list.items[i], pass))
            files->list.items[count++] = files->list.items[i];
    files->list.count = count;
    for (size_t i = count; i-- > 0;) {
        struct map_entry *entry = map_put(&files->by_key, files->list.items[i].key, strlen(files->list.items[i].key));
        if (entry)
            entry->value = &files->list.items[i];
        else
            kdebug_fail_memory(&pass->source);
    }
    for (size_t i = 0; i < count; i++)
        classify(files, &files->list.items[i]);
    files->padding = PADDING_UNKNOWN;
    for (enum cpu_padding padding = 0; padding < PADDING_UNKNOWN; padding++) {
        size_t points = score(files, padding);
        files->padding = points > best ? padding : files->padding;
        best = MAX(points, best);
    }
    for (size_t i = 0; i < count; i++)
        place(&files->list.items[i], files->padding);
    if (files->padding == PADDING_UNKNOWN)
        kdebug_warn(&pass->source, "UNKNOWN_PADDING",
                    "no known rule gives where the CPU Trace files start, so their leading zero bytes and all-zero "
                    "records may be lost");
}

const char *cpu_padding_name(enum cpu_padding padding)
{
    static const char *const names[] = {"file-aligned", "payload-aligned", "fixed-gap", "unknown"};
    return names[padding];
}

void cpu_files_free(struct cpu_files *files)
{
    if (files->spool)
        fclose(files->spool);
    map_free(&files->by_key);
    free(files->list.items);
}
