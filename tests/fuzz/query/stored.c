/* A file of markers or a palette: either a change is refused and the file is untouched, or nothing else in it is lost.
 */
#include "os/text_input.h"
#include "query/client.h"

#include <glob.h>

/* Adds to the store and takes that away again. */
static void change_and_undo(struct query_session *session, const char *path, const char *change, const char *undo,
                            const uint8_t *data, size_t size)
{
    fuzz_save(path, data, size);
    size_t length, length_after;
    char *text = input_read_text(input_of_file(path), SIZE_MAX / 2, &length, NULL);
    json_t *reply = fuzz_ask(session, change), *second_reply = fuzz_ask(session, undo);
    char *text_after = input_read_text(input_of_file(path), SIZE_MAX / 2, &length_after, NULL);
    bool is_refused = json_object_get(reply, "error") != NULL;
    FUZZ_REQUIRE(is_refused == (json_object_get(second_reply, "error") != NULL));
    if (is_refused) {
        FUZZ_REQUIRE(!text || (length == length_after && memcmp(text, text_after, length) == 0));
    } else {
        json_t *before = json_loadb(text, length, 0, NULL), *after = json_loadb(text_after, length_after, 0, NULL);
        json_object_del(json_object_get(after, "colors"), "a name that is too long to be guessed");
        FUZZ_REQUIRE(after && (!before || json_equal(before, after)));
        json_decref(before);
        json_decref(after);
    }
    json_decref(reply);
    json_decref(second_reply);
    free(text);
    free(text_after);
}

#define MARKER(change) "{\"query\":\"markers\",\"change\":\"" change "\",\"time\":-719283746501928}"
#define COLOR "{\"query\":\"palette\",\"name\":\"a name that is too long to be guessed\",\"color\":\"#102030\"}"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct query_session *session;
    static glob_t markers;
    if (!session) {
        session = fuzz_session("trace");
        json_decref(fuzz_ask(session, MARKER("add")));
        FUZZ_REQUIRE(glob("tickscope/markers/*.json", 0, NULL, &markers) == 0);
    }
    change_and_undo(session, markers.gl_pathv[0], MARKER("add"), MARKER("remove"), data, size);
    change_and_undo(session, "tickscope/palette.json", COLOR, COLOR, data, size);
    return 0;
}
