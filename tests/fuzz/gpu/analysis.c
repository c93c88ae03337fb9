/* The analyses, on waves that take any path through a small program at any times. The first byte picks the family. Each
 * four after it are a record's instruction, gap, stall and length; or, from 0xff, the next wave's place. The waves
 * alternate between two dispatches, which are compared. */
#include "support/fuzz.h"

#include "formats/page_text.h"
#include "gpu/analysis/diff/side_by_side.h"
#include "gpu/analysis/excerpt.h"
#include "gpu/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { WAVES = 8 };

static const char *const code[] = {"; kernel",
                                   "s_load_dword s0, s[0:1], 0",
                                   "global_load_dword v2, v[0:1], off",
                                   "ds_read_b32 v3, v0",
                                   "s_waitcnt vmcnt(0) lgkmcnt(0)",
                                   "s_waitcnt vmcnt(1)",
                                   "s_barrier",
                                   "s_barrier_wait -1",
                                   "v_mfma_f32_16x16x32_f16 v[8:11], v[0:3], v[4:7], v[8:11]",
                                   "v_wmma_f32_1x2x3_new v0, v0, v1",
                                   "v_add_f32 v0, v0, v1",
                                   "s_nop 0",
                                   "scratch_load_dword v2, off, s0",
                                   "s_cbranch_scc1 65530",
                                   "flat_load_dword v2, v[0:1]",
                                   "s_sleep 1",
                                   "s_wait_loadcnt_dscnt 0x100",
                                   "buffer_load_dwordx4 v1, s[4:7], 0 offen nt lds",
                                   "ds_read_b128 v[4:7], v0",
                                   "ds_read_u8 v3, v0",
                                   "v_pk_mul_f32 v[0:1], v[0:1], v[2:3]",
                                   "v_div_scale_f32 v1, vcc, v2, v2, v3",
                                   "v_exp_f32 v1, v1",
                                   "v_ldexp_f32 v1, v1, v2",
                                   "v_accvgpr_read_b32 v0, a0",
                                   "v_mfma_scale_f32_16x16x128_f8f6f4 v[8:11], v[0:3], v[4:7], v[8:11], v0, v1",
                                   "s_endpgm",
                                   "; helper",
                                   "s_mov_b32 s0, 0",
                                   "s_waitcnt lgkmcnt(1)",
                                   "s_setpc_b64 s[30:31]"};

static void save(size_t side, const char *name, struct out *text)
{
    char path[80];
    snprintf(path, sizeof path, "ui_output_agent_1_dispatch_%zu", side + 1);
    mkdir(path, 0700);
    snprintf(path + strlen(path), sizeof path - strlen(path), "/%s", name);
    fuzz_save(path, (const uint8_t *)text->text.items, text->text.count);
    out_free(text);
}

static void save_code(size_t side, unsigned family)
{
    struct out text = {0};
    for (size_t i = 0; i < COUNT_OF(code); i++)
        out_format(&text, "%s[\"%s\",0,%zu,\"a.h:%zu -> k.hip:%zu\",1,%zu,0,0,0,0]", i ? "," : "{\"code\":[", code[i],
                   i, i % 3, i % 5 + side, 4096 + 8 * (i + (code[i][0] == ';')));
    out_text(&text, "]}");
    save(side, "code.json", &text);
    out_format(&text, "{\"gfxip\":%u}", 9 + family % 4);
    save(side, "filenames.json", &text);
}

/* Mostly small, and now and then past 32 bits. */
static int64_t cycles_of(uint8_t byte)
{
    return byte < 250 ? byte : INT64_C(1) << (2 * byte - 476);
}

/* Returns the bytes that it took. */
static size_t save_wave(size_t number, const uint8_t *data, size_t size)
{
    struct out text = {0};
    size_t at = size >= 4 && data[0] == 0xff ? 4 : 0;
    int64_t begin = at ? cycles_of(data[1]) : 0, time = begin, tail = at ? (int8_t)data[2] : 0;
    out_format(&text, "{\"wave\":{\"cu\":0,\"begin\":%" PRId64 ",\"instructions\":[", begin);
    for (size_t first = at; at + 4 <= size && data[at] != 0xff; at += 4) {
        int64_t stall = cycles_of(data[at + 2]), length = data[at + 3] & 63;
        time += cycles_of(data[at + 1]);
        out_format(&text, "%s[%" PRId64 ",%d,%" PRId64 ",%" PRId64 ",%zu]", at > first ? "," : "", time,
                   data[at] / 19 % 13, stall, stall + length, data[at] % COUNT_OF(code));
        time += data[at + 3] < 192 ? stall + length : 0;
    }
    out_format(&text, "],\"end\":%" PRId64 "}}", MAX(time + tail, begin));
    char name[40];
    snprintf(name, sizeof name, "se0_sm%zu_sl%zu_wv0.json", number / 4, number / 2 % 2);
    save(number % 2, name, &text);
    return at;
}

static void check_sums(const struct gpu_explanation *explanation)
{
    int64_t lifetimes = 0, phases = 0, bubbles = 0;
    for (size_t i = 0; i < explanation->waves.count; i++)
        lifetimes += explanation->waves.items[i].end - explanation->waves.items[i].begin;
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++) {
        struct gpu_tally tally = explanation->budget[cause];
        FUZZ_REQUIRE(tally.exposed >= 0 && tally.exposed <= tally.cycles);
        bubbles += explanation->matrix.causes[cause];
    }
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        phases += explanation->phases[phase].cycles;
    const struct gpu_matrix_pipe *pipe = &explanation->matrix;
    FUZZ_REQUIRE(lifetimes == explanation->total.cycles && phases == lifetimes);
    FUZZ_REQUIRE(bubbles == pipe->bubbles && pipe->busy + bubbles + pipe->edges == pipe->span);
}

static void check_bounds(const struct gpu_explanation *explanation)
{
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    /* Only the matrix pipe's can be unknown. */
    for (size_t unit = 0; unit < UNIT_COUNT; unit++)
        FUZZ_REQUIRE(bound->least[unit] <= bound->cycles || (unit == UNIT_MATRIX && isnan(bound->least[unit])));
    for (size_t i = 0; i < explanation->findings.count; i++) {
        const struct gpu_finding *finding = &explanation->findings.items[i];
        FUZZ_REQUIRE(finding->gain >= 0 && finding->gain <= 1 && finding->weight >= 0);
    }
}

static void check_excerpts(const struct gpu_explanation *explanation)
{
    for (size_t i = 0; i < explanation->loops.count; i++) {
        const struct gpu_loop *loop = &explanation->loops.items[i];
        FUZZ_REQUIRE((loop->excerpt != NULL) == (place_cycles(loop->typical) > 0));
        if (!loop->excerpt)
            continue;
        FUZZ_REQUIRE(loop->excerpt->slot_count > 0 && loop->typical_number > 0);
        FUZZ_REQUIRE(loop->excerpt->matrix_busy <= MIN(place_cycles(loop->typical), explanation->matrix.busy));
        for (size_t k = 1; k < loop->excerpt->pipe_count; k++)
            FUZZ_REQUIRE(loop->excerpt->pipe[k].place.begin == loop->excerpt->pipe[k - 1].place.end);
    }
}

/* Each column has each row with an instruction once, in order. */
static void check_side_by_side(const struct gpu_diff *diff)
{
    struct gpu_side_by_side columns;
    FUZZ_REQUIRE(gpu_set_side_by_side(diff, &columns));
    for (enum gpu_side side = 0; side < SIDES; side++) {
        uint32_t next = 0;
        for (size_t i = 0; i < columns.lines.count; i++)
            if (columns.lines.items[i].rows[side] != GPU_NONE)
                FUZZ_REQUIRE(columns.lines.items[i].rows[side] == next++);
        FUZZ_REQUIRE(next == diff->sides[side]->rows.count || !diff->sides[side]->rows.items[next].instruction);
    }
    gpu_side_by_side_free(&columns);
}

static void write_all(const struct gpu_explanation *before, const struct gpu_explanation *after)
{
    struct out out = {.write = fuzz_write};
    struct json_writer json = {.out = &out};
    struct page page = {0};
    struct gpu_diff diff;
    FUZZ_REQUIRE(gpu_compare(before, after, &diff));
    page_heading(&page, before);
    page_diff(&page, &diff, 2);
    if (!diff.why_not)
        check_side_by_side(&diff);
    if (!before->why_empty) {
        page_budget(&page, before);
        page_findings(&page, before, SIZE_MAX);
        page_tables(&page, before, TKS_GPU_SHOW_ALL, 3);
    }
    out_page(&out, &page, false);
    jw_object(&json, NULL);
    write_explanation_json(&json, before);
    write_diff_json(&json, &diff);
    out_flush(&out);
    out_free(&out);
    page_free(&page);
    gpu_diff_free(&diff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    for (size_t side = 0; side < SIDES; side++)
        save_code(side, data[0]);
    for (size_t wave = 0, at = 1; wave < WAVES; wave++)
        at += save_wave(wave, data + at, size - at);
    gpu_explanations all = {0};
    tks_error error;
    tks_trace *trace = tks_open(".", &(tks_options){.size = sizeof(tks_options), .threads = 1}, NULL);
    FUZZ_REQUIRE(trace && gpu_explain_all_with_excerpts(trace, &all, &error) && all.count == SIDES);
    for (size_t side = 0; side < SIDES; side++) {
        check_sums(all.items[side]);
        check_bounds(all.items[side]);
        check_excerpts(all.items[side]);
    }
    write_all(all.items[BEFORE], all.items[AFTER]);
    gpu_explanations_free(&all);
    tks_close(trace);
    return 0;
}
