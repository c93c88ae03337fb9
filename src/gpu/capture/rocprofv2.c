#include "gpu/capture/rocprofv2.h"

#include "base/text.h"
#include "text/json_read.h"

/* What the members of a file's top object say of its writer. */
struct marks {
    bool of_version_2, of_version_3;
};

static enum json_verdict note_member(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    struct marks *marks = user;
    marks->of_version_2 |= json_at(item, "se_filenames") || json_at(item, "top_n");
    marks->of_version_3 |= json_at(item, "gfxip") || json_at(item, "version");
    return marks->of_version_3 ? JSON_DONE : JSON_GO_ON;
}

bool att_rocprofv2_wrote_listing(struct input code_json)
{
    struct marks marks = {0};
    json_read(code_json, 0, note_member, &marks, NULL);
    return marks.of_version_2 && !marks.of_version_3;
}

bool att_rocprofv2_wrote_folder(const struct att_capture *decoded, const char *folder_name)
{
    const struct att_file *index = att_capture_part(decoded, ATT_FILENAMES_JSON);
    const struct att_file *code = att_capture_part(decoded, ATT_CODE_JSON);
    struct marks marks = {.of_version_2 = text_ends_any_case(folder_name, "_ui")};
    if (index || code)
        json_read(index ? index->input : code->input, 0, note_member, &marks, NULL);
    return marks.of_version_2 && !marks.of_version_3;
}
