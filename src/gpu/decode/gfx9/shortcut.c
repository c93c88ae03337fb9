#include "gpu/decode/gfx9/shortcut.h"

/* Takes the immediates before `mark` while the cursor has room. */
static NEVER_INLINE void take_immediates(const struct att_stream *stream, struct gfx9_cursor *cursor,
                                         struct att_wave *wave, int64_t begin, gfx9_mark mark)
{
    wave->count = (size_t)(cursor->next - wave->records);
    const gfx9_mark *status = cursor->statuses;
    for (; gfx9_mark_status(*status) == GFX9_IMMEDIATE && *status < mark && wave->count < wave->capacity; status++)
        gfx9_wave_immediate(stream, wave, begin + gfx9_mark_cycles(*status));
    cursor->statuses = status;
    cursor->next = wave->records + wave->count;
    cursor->previous_end = att_record_end(att_wave_last(wave));
}

/* The usual INST token follows its issue and at most one later stall or issue, which can wait for the next token. */
static ALWAYS_INLINE bool is_usual(const gfx9_mark *issue, gfx9_mark mark)
{
    gfx9_mark if_immediate = issue[1] | -(gfx9_mark)(gfx9_mark_status(issue[1]) != GFX9_IMMEDIATE);
    return LIKELY(gfx9_mark_status(issue[0]) == GFX9_ISSUES) && LIKELY(issue[0] < mark) && LIKELY(issue[2] > mark) &&
           LIKELY(if_immediate > mark);
}

static ALWAYS_INLINE const gfx9_mark *take(const struct att_stream *stream, struct gfx9_waves *waves,
                                           const struct gfx9_block *block, const gfx9_mark *token, bool keeps_spans)
{
    const int64_t begin = block->begin;
    for (const gfx9_mark *end = block->tokens + block->token_count; token < end; token++) {
        gfx9_mark mark = *token;
        unsigned word = load16(block->bytes + gfx9_mark_offset(mark)), number = bits(word, 5, 10);
        const struct gfx9_op *op = &gfx9_ops[bits(word, 11, 15)];
        struct gfx9_cursor *cursor = &waves->cursors[number];
        if (UNLIKELY(bits(word, 0, 3) != GFX9_INST) || UNLIKELY(!op->is_plain))
            break;
        if (UNLIKELY(gfx9_mark_status(*cursor->statuses) == GFX9_IMMEDIATE) && cursor->next)
            take_immediates(stream, cursor, &waves->waves[number].wave, begin, mark);
        tks_gpu_record *record = cursor->next;
        unsigned stalls = *cursor->statuses & GFX9_STALLS;
        const gfx9_mark *issue = cursor->statuses + stalls;
        int64_t tried = begin + gfx9_mark_cycles(*cursor->statuses), issued = begin + gfx9_mark_cycles(*issue);
        /* Only a stall in an earlier cycle belongs to the issue. */
        if (UNLIKELY((uintptr_t)record >= (uintptr_t)cursor->limit) || !is_usual(issue, mark) ||
            UNLIKELY(tried + stalls > issued) || UNLIKELY(gfx9_mark_status(*cursor->statuses) == GFX9_IMMEDIATE))
            break;

        int64_t from = MAX(tried, cursor->previous_end);
        if (UNLIKELY(from > issued)) {
            /* It overlaps the record before, which gives way unless it is as short as can be. */
            if (record[-1].time + GFX9_TICK_CYCLES > issued)
                break;
            waves->phase += issue[1] > mark || gfx9_mark_status(issue[1]) == GFX9_STALLS;
            gfx9_clip(record - 1, issued);
            from = issued;
        }
        int64_t finish = gfx9_finish(op, issued, begin + gfx9_mark_cycles(mark), waves->phase + number / 16);
        att_record_set(record, from, finish - from, issued - from, op->tail);
        cursor->statuses = issue + 1;
        cursor->next = record + 1;
        cursor->previous_end = finish;
        if (keeps_spans && stalls)
            att_wave_enter(&waves->waves[number].wave, TKS_GPU_STALL, tried);
        if (keeps_spans)
            att_wave_enter(&waves->waves[number].wave, TKS_GPU_EXEC, issued);
    }
    return token;
}

const gfx9_mark *gfx9_take_shortcuts(const struct att_stream *stream, struct gfx9_waves *waves,
                                     const struct gfx9_block *block, const gfx9_mark *token)
{
    return stream->keeps_spans ? take(stream, waves, block, token, true) : take(stream, waves, block, token, false);
}
