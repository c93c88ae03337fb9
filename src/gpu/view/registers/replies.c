#include "gpu/view/registers/replies.h"

#include "gpu/code/registers/effects.h"

bool reply_text(struct request *request, const char *key, struct out *text)
{
    const char *string = out_string(text);
    bool ok = string || fail_memory(request->error);
    jw_string(&request->json, key, string);
    out_free(text);
    return ok;
}

bool reply_parts(struct request *request, const char *key, unsigned first, amdgpu_parts parts)
{
    struct out text = {0};
    amdgpu_parts_write(&text, first, parts);
    return reply_text(request, key, &text);
}

void reply_doubts(struct json_writer *json, unsigned doubts)
{
    static const struct {
        enum amdgpu_doubt doubt;
        const char *phrase;
    } phrases[] = {
        {AMDGPU_DOUBT_CALL, "a call"},
        {AMDGPU_DOUBT_JUMP, "a return or a jump to code that is not known"},
        {AMDGPU_DOUBT_VECTOR_INDEX, "an access to vector registers by index"},
        {AMDGPU_DOUBT_SCALAR_INDEX, "an access to scalar registers by index"},
        {AMDGPU_DOUBT_UNDECODED, "an instruction that could not be decoded"},
        {AMDGPU_DOUBT_VECTOR_BANKS, "a switch of register banks"},
    };
    jw_array(json, "doubts");
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (doubts & phrases[i].doubt)
            jw_string(json, NULL, phrases[i].phrase);
    jw_end_array(json);
}
