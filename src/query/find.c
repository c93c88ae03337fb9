/* The next slice that has a label, or that holds a text in its name or its facts.
 *
 * Names are found through the zoom summary, at little cost. Facts exist only once a slice is described, so a request
 * reads those of a few thousand slices. If that is not enough its reply has "resume", which the client adds to the same
 * request to go on. */
#include "base/text.h"
#include "query/json_members.h"
#include "query/queries.h"

#include <strings.h>

/* A request stops at whichever comes first. A sample's stack makes many facts. */
enum { MAX_SLICES_READ = 8192, MAX_FACTS_READ = 8 * MAX_SLICES_READ };

struct search {
    struct request *request;
    struct model_filter filter;
    const char *text; /* NULL if facts do not count */
    bool backwards;
    size_t facts_read;
    struct model_slice at; /* how far it has come, or what it has found */
};

enum outcome { FOUND, NOT_FOUND, PAUSED, OUT_OF_MEMORY };

/* The label "label", or else every label that holds "text" or has it as its address. Free the set also after a
 * failure. */
static bool find_labels(const struct request *request, struct label_set *labels)
{
    const struct model *model = request->model;
    if (!label_set_begin(labels, model->labels.count))
        return false;
    size_t label = request_index(request, "label", SIZE_MAX);
    if (label != SIZE_MAX)
        return label >= model->labels.count || label_set_add(labels, label);
    const char *text = request_text(request, "text");
    uint64_t address = 0;
    bool is_address = text_starts(text, "0x") && text_to_u64(text, &address);
    for (size_t i = 0; i < model->labels.count; i++) {
        const tks_gpu_instruction *instruction = model->labels.items[i].instruction;
        bool lies_there = is_address && instruction && instruction->address == address;
        if ((lies_there || text_holds_any_case(model->labels.items[i].text, text)) && !label_set_add(labels, i))
            return false;
    }
    return true;
}

/* An instruction's operands are in its name, and the other slices of a thread trace only point to instructions. */
static bool has_own_facts(const struct model_track *track)
{
    const struct model_setup *setup = &track->model->setup;
    if (!setup->describe || track->spec.kind == MODEL_COUNTER)
        return false;
    return !setup->has_code || track->spec.kind == MODEL_MARKS;
}

/* These say where a slice ran, or are the same for all of its name. With them, "read" would match every "thread". */
static bool is_backdrop(const char *fact_name)
{
    static const char *const names[] = {"thread", "woken by", "started on", "where", "prototype"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(fact_name, names[i]) == 0)
            return true;
    return false;
}

static enum outcome read_facts(struct search *search, struct model_slice slice)
{
    const struct model *model = search->request->model;
    const struct model_track *track = model->tracks.items[slice.track];
    struct model_item item = series_item(model_series(track, slice.level), slice.index);
    struct model_details details = describe_slice(model, track, slice.level, &item);
    enum outcome outcome = details.arena.failed ? OUT_OF_MEMORY : NOT_FOUND;
    for (size_t i = 0; outcome == NOT_FOUND && i < details.facts.count; i++)
        if (text_holds_any_case(details.facts.items[i].value, search->text) &&
            !is_backdrop(details.facts.items[i].name))
            outcome = FOUND;
    search->facts_read += details.facts.count;
    free(details.facts.items);
    arena_free(&details.arena);
    return outcome;
}

static enum outcome search_facts(struct search *search, struct model_slice until)
{
    gathered_slices slices = {0};
    bool ok = model_slices_between(search->request->model, has_own_facts, search->at, until, search->backwards,
                                   MAX_SLICES_READ, &slices);
    enum outcome outcome = ok ? NOT_FOUND : OUT_OF_MEMORY;
    for (size_t i = 0; outcome == NOT_FOUND && i < slices.count; i++) {
        search->at = slices.items[i];
        outcome = read_facts(search, search->at);
        if (outcome == NOT_FOUND && (i + 1 == MAX_SLICES_READ || search->facts_read >= MAX_FACTS_READ))
            outcome = PAUSED;
    }
    free(slices.items);
    return outcome;
}

/* Facts are read up to the next name that matches; without one, up to before `until`. */
static enum outcome search_on(struct search *search, struct model_slice until)
{
    struct model_slice named;
    bool has_named = model_slice_next(search->request->model, &search->filter, search->at, search->backwards, &named);
    enum outcome outcome = search->text ? search_facts(search, has_named ? named : until) : NOT_FOUND;
    if (outcome != NOT_FOUND || !has_named)
        return outcome;
    search->at = named;
    return FOUND;
}

/* The slice or the bare start in a member; `otherwise` if there is none. */
static struct model_slice slice_in(const struct request *request, const char *name, struct model_slice otherwise)
{
    const struct request inner = {.members = members_within(request->members, name)};
    if (!inner.members.object)
        return otherwise;
    return (struct model_slice){(int64_t)request_number(&inner, "start", 0), request_index(&inner, "track", SIZE_MAX),
                                request_index(&inner, "level", 0), request_index(&inner, "index", 0)};
}

static void write_resume(struct json_writer *json, struct model_slice at, bool has_wrapped)
{
    jw_object(json, "resume");
    jw_i64(json, "start", at.start);
    jw_u64(json, "track", at.track);
    jw_u64(json, "level", at.level);
    jw_u64(json, "index", at.index);
    jw_bool(json, "hasWrapped", has_wrapped);
    jw_end_object(json);
}

static bool write_next_slice(struct request *request, const struct label_set *labels)
{
    const struct request resume = {.members = members_within(request->members, "resume")};
    struct search search = {.request = request,
                            .filter = {labels, request_track(request), request_index(request, "level", 0)},
                            .backwards = request_flag(request, "backwards")};
    if (!search.filter.track && request_index(request, "label", SIZE_MAX) == SIZE_MAX)
        search.text = request_text(request, "text");
    int64_t direction = search.backwards ? -1 : 1;
    struct model_slice near_edge = {.start = -direction * MODEL_FOREVER};
    struct model_slice far_edge = {.start = direction * MODEL_FOREVER};
    struct model_slice from = slice_in(request, "from", near_edge);
    /* A search that has wrapped ends where it began, but includes that slice. */
    struct model_slice past_from = {.start = from.start + direction};
    bool has_wrapped = request_flag(&resume, "hasWrapped");
    search.at = slice_in(request, "resume", from);
    enum outcome outcome = search_on(&search, has_wrapped ? past_from : far_edge);
    if (outcome == NOT_FOUND && !has_wrapped && request_flag(request, "wraps")) {
        has_wrapped = true;
        search.at = near_edge;
        outcome = search_on(&search, past_from);
    }
    if (outcome == OUT_OF_MEMORY)
        return fail_memory(request->error);
    if (outcome == PAUSED)
        write_resume(&request->json, search.at, has_wrapped);
    return outcome != FOUND || write_slice(request, search.at);
}

bool query_find(struct request *request)
{
    struct label_set labels;
    bool ok = find_labels(request, &labels) ? write_next_slice(request, &labels) : fail_memory(request->error);
    label_set_free(&labels);
    return ok;
}
