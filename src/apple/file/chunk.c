#include "apple/file/chunk.h"

#include "base/array.h"

#include <inttypes.h>
#include <stdio.h>

static const struct kdebug_chunk_kind kinds[] = {
    {KDEBUG_V3, CHUNK_BINARY, "file header"},
    {0x1b00, CHUNK_BINARY, "old configuration"},
    {TAG_CPU_MAP, CHUNK_BINARY, "CPU map"},
    {TAG_THREAD_MAP, CHUNK_BINARY, "thread map"},
    {TAG_RECORDS, CHUNK_BULK, "records"},
    {TAG_COMPRESSED_RECORDS, CHUNK_BULK, "compressed records"},
    {TAG_PADDING, CHUNK_BULK, "padding"},
    {0x5002, CHUNK_DOCUMENT, "AGX driver"},
    {0x5067, CHUNK_BULK, "symbols"},
    {0x5069, CHUNK_BULK, "symbolication data"},
    {TAG_OTHER_RECORDS, CHUNK_BULK, "records of an unknown layout"},
    {0x51fa, CHUNK_DOCUMENT, "property list"},
    {0x51ff, CHUNK_DOCUMENT, "IOKit registry"},
    {TAG_NESTED_FILE, CHUNK_BULK, "nested file"},
    {0x8001, CHUNK_DOCUMENT, "shared cache images"},
    {0x8002, CHUNK_BINARY, "stackshot"},
    {TAG_IMAGES, CHUNK_DOCUMENT, "images"},
    {TAG_KEXTS, CHUNK_DOCUMENT, "kernel extensions"},
    {0x8006, CHUNK_DOCUMENT, "configuration"},
    {0x8007, CHUNK_BINARY, "end time"},
    {0x8008, CHUNK_DOCUMENT, "display"},
    {0x800c, CHUNK_BINARY, "sub-file id"},
    {0x800e, CHUNK_BULK, "padding"},
    {TAG_CODES, CHUNK_BINARY, "trace codes"},
    {TAG_PROCESSES, CHUNK_DOCUMENT, "processes"},
    {TAG_LOG_EVENTS, CHUNK_DOCUMENT, "log events"},
    {TAG_LOG_STRINGS, CHUNK_DOCUMENT, "log strings"},
    {0x8013, CHUNK_BINARY, "time synchronisation"},
    {0x8014, CHUNK_BINARY, "catalog"},
    {0x8016, CHUNK_DOCUMENT, "statistics"},
    {0x8020, CHUNK_DOCUMENT, "property list"},
    {0x8030, CHUNK_BINARY, "passive collection interval"},
    {TAG_MACHINE, CHUNK_DOCUMENT, "machine"},
    {0x9000, CHUNK_BINARY, "tailspin stackshot"},
    {0x9003, CHUNK_BINARY, "tailspin metadata"},
    {0x9005, CHUNK_BINARY, "tailspin shared cache images"},
    {TAG_CPU_TRACE_FILE, CHUNK_BULK, "CPU Trace file"},
    {TAG_MACH_CALLS, CHUNK_DOCUMENT, "Mach system calls"},
};

const struct kdebug_chunk_kind *kdebug_chunk_kind(uint32_t tag)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].tag == tag)
            return &kinds[i];
    return NULL;
}

const char *kdebug_chunk_name(uint32_t tag)
{
    const struct kdebug_chunk_kind *kind = kdebug_chunk_kind(tag);
    return kind ? kind->name : "unknown";
}

struct kdebug_chunk_label kdebug_chunk_label(const struct kdebug_chunk *chunk)
{
    struct kdebug_chunk_label label;
    snprintf(label.text, sizeof label.text, "chunk 0x%" PRIx32 " (%s) at offset %" PRIu64, chunk->tag,
             kdebug_chunk_name(chunk->tag), chunk->offset);
    return label;
}
