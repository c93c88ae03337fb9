#include "query/tools/answer_part.h"

#include "family/tools.h"

bool answer_part_is_full(const struct answer_part *part)
{
    return part->kept->text.count > TOOL_MAX_ANSWER_BYTES;
}

bool answer_part_write(void *user, const char *bytes, size_t length)
{
    struct answer_part *part = user;
    size_t skipped = MIN(length, part->offset - part->skipped);
    part->skipped += skipped;
    /* One byte past the limit shows that there is more. */
    size_t room = TOOL_MAX_ANSWER_BYTES + 1 - part->kept->text.count;
    out_bytes(part->kept, bytes + skipped, MIN(length - skipped, room));
    return !answer_part_is_full(part);
}

/* After the last whole line, or if there is none, after the last whole character. */
static size_t place_to_cut(const char *text)
{
    for (size_t end = TOOL_MAX_ANSWER_BYTES; end > 0; end--)
        if (text[end - 1] == '\n')
            return end;
    size_t end = TOOL_MAX_ANSWER_BYTES;
    while (end > TOOL_MAX_ANSWER_BYTES - 3 && (text[end] & 0xc0) == 0x80)
        end--;
    return end;
}

bool answer_part_end(struct answer_part *part, tks_error *error)
{
    struct out *kept = part->kept;
    if (kept->failed)
        return fail_memory(error);
    if (part->offset > 0 && kept->text.count == 0)
        return fail(error, TKS_ERROR_ARGUMENT, "the answer has only %zu bytes, so nothing begins at offset %zu",
                    part->skipped, part->offset);
    if (!answer_part_is_full(part))
        return true;
    size_t end = kept->text.count = place_to_cut(kept->text.items);
    out_format(kept, "%s[The answer is cut here. For the next part, repeat the call with offset %zu.]\n",
               kept->text.items[end - 1] == '\n' ? "" : "\n", part->offset + end);
    return true;
}
