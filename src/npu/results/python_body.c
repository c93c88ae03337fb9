#include "npu/results/python_body.h"

#include "base/text.h"
#include "text/csv_read.h"

/* False when memory runs out. */
static bool split_body(struct aie_python_body *body)
{
    char *rest = body->text, *line;
    bool inside = false;
    for (size_t number = 1; (line = csv_next_line(&rest)); number++) {
        const char *text = text_trim(line);
        if (!inside)
            inside = text_starts(text, "if __name__");
        else if (*text == '#')
            aie_metadata_take_line(&body->metadata_text, text);
        else if (*text && !ARRAY_PUSH(&body->lines, (struct aie_python_line){text, number}))
            return false;
    }
    return true;
}

bool aie_python_body_read(const struct aie_result *result, struct aie_python_body *body, tks_error *error)
{
    body->text = strdup(result->bytes);
    if (!body->text || !split_body(body))
        return fail_memory(error);
    const char *json = out_string(&body->metadata_text.json);
    if (!json)
        return fail_memory(error);
    if (body->lines.count == 0 || !text_equal(ARRAY_LAST(&body->lines)->text, "sys.exit(0)"))
        return fail(error, TKS_ERROR_INPUT, "%s is cut short: it does not end with sys.exit(0)", result->name);
    body->lines.count--;
    tks_error why;
    if (body->metadata_text.inside && !aie_metadata_parse(&body->metadata, json, &why))
        return fail(error, why.status, "%s: %s", result->name, why.message);
    return true;
}

void aie_python_body_free(struct aie_python_body *body)
{
    free(body->text);
    free(body->lines.items);
    out_free(&body->metadata_text.json);
    aie_metadata_free(&body->metadata);
}
