#include "gpu_floors.h"

#include "gpu/capture/header.h"
#include "gpu/decode/gfx9/block.h"
#include "gpu/decode/rdna/block.h"

bool gpu_only_read(const char *path, tks_error *error)
{
    struct window window;
    if (!window_open(&window, input_of_file(path), error))
        return false;
    while (window_fill(&window, 1) > 0)
        window.at = window.end;
    window_close(&window);
    return true;
}

static void tokenize_gfx9(struct att_source *source)
{
    static struct gfx9_tokenizer tokenizer;
    static struct gfx9_block block;
    gfx9_tokenizer_init(&tokenizer, source);
    while (gfx9_make_block(&tokenizer, &block))
        continue;
}

static void tokenize_rdna(struct att_source *source, enum amdgpu_isa isa)
{
    static struct rdna_tokenizer tokenizer;
    static struct rdna_block block;
    rdna_tokenizer_init(&tokenizer, source, isa);
    while (rdna_make_block(&tokenizer, &block))
        continue;
}

bool gpu_only_tokenize(const char *path, tks_error *error)
{
    struct att_source source;
    struct att_header header;
    if (!att_source_open(&source, input_of_file(path), error))
        return false;
    bool is_trace = att_header_parse(load64(source.window.at), &header);
    if (is_trace && header.isa == AMDGPU_GFX9)
        tokenize_gfx9(&source);
    else if (is_trace)
        tokenize_rdna(&source, header.isa);
    att_source_close(&source);
    return is_trace || fail(error, TKS_ERROR_INPUT, "%s is no thread trace", path);
}
