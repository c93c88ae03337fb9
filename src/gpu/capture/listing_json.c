#include "gpu/capture/listing_json.h"

#include "base/out.h"
#include "base/text.h"
#include "text/json_read.h"

/* The members of a row of "code". PC sampling adds more after these. */
enum { TEXT, UNUSED, LINE, SOURCE, OBJECT, ADDRESS, HITS, LATENCY, STALL, IDLE, MEMBER_COUNT };

struct reading {
    struct att_listing *listing;
    struct amdgpu_program *program;
    bool has_code;
    uint64_t numbers[MEMBER_COUNT];
    unsigned members_seen; /* a bit for each that had its proper type */
    struct out text, source;
};

static void take_member(struct reading *reading, const struct json_item *item, size_t member)
{
    bool is_text = member == TEXT || member == SOURCE;
    if (member >= MEMBER_COUNT) {
        reading->listing->is_pc_sampling |= item->kind == JSON_IS_ARRAY;
    } else if (item->kind == (is_text ? JSON_IS_STRING : JSON_IS_INTEGER)) {
        reading->members_seen |= 1u << member;
        reading->numbers[member] = (uint64_t)item->integer;
        if (is_text)
            out_text(member == TEXT ? &reading->text : &reading->source, item->text);
    }
}

static bool end_row(struct reading *reading, size_t index, tks_error *error)
{
    const unsigned needed = 1u << TEXT | 1u << LINE | 1u << OBJECT | 1u << ADDRESS;
    if ((reading->members_seen & needed) != needed)
        return fail(error, TKS_ERROR_INPUT, "%s: row %zu is not [text, _, line, source, code object, address, ...]",
                    reading->listing->input.name, index);
    static const char *const totals[] = {"Hit", "Latency", "Stall", "Idle"};
    for (unsigned member = HITS; member <= IDLE && !reading->listing->missing_total; member++)
        if (!(reading->members_seen >> member & 1))
            reading->listing->missing_total = totals[member - HITS];
    if (!out_string(&reading->text) || !out_string(&reading->source))
        return fail_memory(error);
    const uint64_t *numbers = reading->numbers;
    struct att_listing_row row = {
        .object = numbers[OBJECT],
        .address = numbers[ADDRESS],
        .line = numbers[LINE],
        .totals = {numbers[HITS], (int64_t)numbers[LATENCY], (int64_t)numbers[STALL], (int64_t)numbers[IDLE]}};
    bool ok = att_listing_add(reading->listing, reading->program, row, reading->text.text.items,
                              reading->source.text.items, error);
    memset(reading->numbers, 0, sizeof reading->numbers);
    reading->members_seen = 0;
    reading->text.text.count = reading->source.text.count = 0;
    return ok;
}

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    struct reading *reading = user;
    if (item->depth == 0 || !text_equal(item->path[0].key, "code"))
        return JSON_GO_ON;
    reading->has_code = true;
    if (item->depth == 3)
        take_member(reading, item, item->path[2].index);
    bool ends_row = item->depth == 2 && item->kind != JSON_IS_ARRAY;
    return !ends_row || end_row(reading, item->path[1].index, error) ? JSON_GO_ON : JSON_FAILED;
}

bool att_listing_read_json(struct att_listing *listing, struct amdgpu_program *program, tks_error *error)
{
    struct reading reading = {.listing = listing, .program = program};
    bool ok = json_read(listing->input, 0, visit, &reading, error);
    if (ok && !reading.has_code)
        ok = fail(error, TKS_ERROR_INPUT, "%s is not a listing: it has no \"code\" member", listing->input.name);
    out_free(&reading.text);
    out_free(&reading.source);
    return ok;
}
