/* minizip reads the archive's directory. The members are then read as any other input is. */
#include "os/zip.h"

#include "base/text.h"
#include "os/folder.h"

#include <errno.h>
#include <unzip.h>

enum { MAX_PATH_BYTES = 4096, IS_ENCRYPTED = 1, BUFFER_BYTES = 4096 };

/* minizip asks for one byte at a time. */
struct stream {
    struct input_reader reader;
    uint64_t offset;
    uint64_t buffer_offset;
    size_t buffered;
    uint8_t buffer[BUFFER_BYTES];
    tks_error failure;
};

static voidpf open_stream(voidpf stream, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return stream;
}

static size_t read_at(struct stream *stream, void *bytes, size_t size)
{
    size_t got = input_read_at(&stream->reader, bytes, size, stream->offset);
    if (got < size && errno != 0)
        input_fail(&stream->reader, &stream->failure);
    return got;
}

static uLong read_stream(voidpf user, voidpf opened, void *bytes, uLong size)
{
    (void)opened;
    struct stream *stream = user;
    size_t got;
    if (size > sizeof stream->buffer) {
        got = read_at(stream, bytes, size);
    } else {
        if (stream->offset < stream->buffer_offset ||
            stream->offset - stream->buffer_offset + size > stream->buffered) {
            stream->buffer_offset = stream->offset;
            stream->buffered = read_at(stream, stream->buffer, sizeof stream->buffer);
        }
        size_t skipped = (size_t)(stream->offset - stream->buffer_offset);
        got = MIN(size, stream->buffered - skipped);
        memcpy(bytes, stream->buffer + skipped, got);
    }
    stream->offset += got;
    return got;
}

static ZPOS64_T tell_stream(voidpf user, voidpf opened)
{
    (void)opened;
    return ((const struct stream *)user)->offset;
}

static long seek_stream(voidpf user, voidpf opened, ZPOS64_T offset, int origin)
{
    (void)opened;
    struct stream *stream = user;
    if (origin == ZLIB_FILEFUNC_SEEK_CUR)
        offset += stream->offset;
    else if (origin == ZLIB_FILEFUNC_SEEK_END)
        offset += stream->reader.size;
    if (offset > stream->reader.size)
        return -1;
    stream->offset = offset;
    return 0;
}

static int has_failed(voidpf user, voidpf opened)
{
    (void)opened;
    return ((const struct stream *)user)->failure.status != TKS_OK;
}

bool zip_is_archive(struct input input, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    char start[4];
    size_t got = input_read_at(&reader, start, sizeof start, 0);
    if (got < sizeof start && errno != 0)
        input_fail(&reader, error);
    input_close(&reader);
    return got == sizeof start && memcmp(start, "PK\3\4", sizeof start) == 0;
}

struct listing {
    struct input archive;
    unzFile zip;
    struct arena *arena;
    archive_members *members;
    tks_error *error;
};

static bool fail_damaged(const struct listing *listing)
{
    return fail(listing->error, TKS_ERROR_INPUT, "%s is a zip archive that is cut off or damaged",
                listing->archive.name);
}

/* Of the data of the member at hand, which follows a header of its own. */
static bool find_offset(const struct listing *listing, uint64_t *offset)
{
    int status = unzOpenCurrentFile2(listing->zip, NULL, NULL, true);
    if (status == UNZ_INTERNALERROR)
        return fail_memory(listing->error);
    if (status != UNZ_OK)
        return fail_damaged(listing);
    *offset = unzGetCurrentFileZStreamPos64(listing->zip);
    unzCloseCurrentFile(listing->zip);
    return true;
}

static bool add_member(const struct listing *listing, const char *path, const unz_file_info64 *entry)
{
    const char *name = arena_format(listing->arena, "%s/%s", listing->archive.name, path);
    if (!name)
        return fail_memory(listing->error);
    bool is_deflated = entry->compression_method == Z_DEFLATED;
    if (entry->flag & IS_ENCRYPTED)
        return fail(listing->error, TKS_ERROR_INPUT, "%s is encrypted. Unpack the archive first", name);
    if (!is_deflated && entry->compression_method != 0)
        return fail(listing->error, TKS_ERROR_INPUT,
                    "%s is packed with zip's method %lu, and only deflate can be read. Unpack the archive first", name,
                    entry->compression_method);
    uint64_t offset = 0;
    if (!find_offset(listing, &offset))
        return false;
    struct input stored = input_of_part(name, listing->archive, offset, entry->compressed_size);
    const struct input *packed = arena_copy(listing->arena, &stored, sizeof stored);
    if (!packed)
        return fail_memory(listing->error);
    struct archive_member member = {name + strlen(listing->archive.name) + 1, .stored_size = entry->compressed_size};
    member.input = input_of_member(name, packed, is_deflated ? UNPACK_DEFLATE : UNPACK_NONE, entry->uncompressed_size);
    member.input.has_checksum = is_deflated;
    member.input.checksum = (uint32_t)entry->crc;
    return ARRAY_PUSH(listing->members, member) || fail_memory(listing->error);
}

static bool list_members(const struct listing *listing, uint64_t archive_size, bool (*wanted)(const char *name))
{
    uint64_t stored_bytes = 0;
    int status = unzGoToFirstFile(listing->zip);
    for (; status == UNZ_OK; status = unzGoToNextFile(listing->zip)) {
        char path[MAX_PATH_BYTES + 1] = "";
        unz_file_info64 entry;
        if (unzGetCurrentFileInfo64(listing->zip, &entry, path, MAX_PATH_BYTES, NULL, 0, NULL, 0) != UNZ_OK)
            return fail_damaged(listing);
        /* Members that overlap could make a small archive stand for any amount of work. */
        if (entry.compressed_size > archive_size - stored_bytes)
            return fail_damaged(listing);
        stored_bytes += entry.compressed_size;
        /* Some programs on Windows write its own separator. */
        for (char *separator = strchr(path, '\\'); separator; separator = strchr(separator, '\\'))
            *separator = '/';
        const char *name = path_name(path);
        if (!text_starts(name, "._") && wanted(name) && !add_member(listing, path, &entry))
            return false;
    }
    return status == UNZ_END_OF_LIST_OF_FILE || fail_damaged(listing);
}

bool zip_list(struct input archive, bool (*wanted)(const char *name), struct arena *arena, archive_members *members,
              tks_error *error)
{
    struct stream stream = {0};
    if (!input_open(&stream.reader, archive, error))
        return false;
    zlib_filefunc64_def functions = {.zopen64_file = open_stream,
                                     .zread_file = read_stream,
                                     .ztell64_file = tell_stream,
                                     .zseek64_file = seek_stream,
                                     .zclose_file = has_failed,
                                     .zerror_file = has_failed,
                                     .opaque = &stream};
    errno = 0;
    const struct listing listing = {archive, unzOpen2_64(archive.name, &functions), arena, members, error};
    bool ok;
    if (listing.zip)
        ok = list_members(&listing, stream.reader.size, wanted);
    else
        ok = errno == ENOMEM ? fail_memory(error) : fail_damaged(&listing);
    if (listing.zip)
        unzClose(listing.zip);
    input_close(&stream.reader);
    if (stream.failure.status != TKS_OK)
        return error_hand_over(&stream.failure, error) == TKS_OK;
    return ok;
}

/* The entry of a folder has no name of its own. */
static bool is_file_name(const char *name)
{
    return name[0] != '\0' && !text_equal(name, ".DS_Store");
}

static struct mount *mount_archive(const char *path, tks_error *error)
{
    struct mount *mount = calloc(1, sizeof *mount);
    if (!mount) {
        fail_memory(error);
        return NULL;
    }
    const char *name = arena_string(&mount->arena, path);
    mount->path = path_resolve(&mount->arena, path);
    struct input archive = input_of_file(mount->path);
    archive.name = name;
    if (!name)
        fail_memory(error);
    else if (!mount->path)
        fail_errno(error, "open", path);
    else if (zip_list(archive, is_file_name, &mount->arena, &mount->members, error))
        return mount_enter(mount, error) ? mount : NULL;
    mount_free(mount);
    return NULL;
}

const char *zip_mount(const char *path, struct mount **mount, struct arena *arena, tks_error *error)
{
    *mount = NULL;
    struct stat status;
    size_t length = path_leading_file(path, &status);
    if (length == 0)
        return path;
    const char *archive = arena_text(arena, path, length);
    if (!archive) {
        fail_memory(error);
        return NULL;
    }
    tks_error problem = {0};
    if (!zip_is_archive(input_of_file(archive), &problem))
        return error_hand_over(&problem, error) == TKS_OK ? path : NULL;
    *mount = mount_archive(archive, error);
    if (!*mount)
        return NULL;
    if (path[length])
        return path;
    const char *content = mount_content(*mount, arena);
    const char *inside = content ? arena_format(arena, "%s/%s", path, content) : NULL;
    if (!inside)
        fail_memory(error);
    return inside;
}
