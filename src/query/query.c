#include "base/text.h"
#include "query/json_members.h"
#include "query/queries.h"
#include "query/tabs.h"

static bool query_select_view(struct request *request)
{
    size_t view = request_index(request, "view", SIZE_MAX);
    if (view >= request->session->view_count)
        return refuse_request(request);
    return tab_show(request->session, request->tab, view, request->error);
}

static bool query_cancel(struct request *request)
{
    tab_cancel(request->session, request->tab);
    return true;
}

static bool query_close(struct request *request)
{
    tab_close(request->session, request->tab);
    return true;
}

/* These need no view, and so must not load one. */
static const struct query tab_queries[] = {
    {"selectView", query_select_view, false}, {"close", query_close, false}, {0}};

static const struct query queries[] = {
    {"status", query_status, true},
    {"cancel", query_cancel, false},
    {"tracks", query_tracks, true},
    {"frame", query_frame, true},
    {"hit", query_hit, true},
    {"slice", query_slice, true},
    {"find", query_find, true},
    {"table", query_table, true},
    {"flame", query_flame, true},
    {"tileMap", query_tile_map, true},
    {"markers", query_markers, false},
    {"palette", query_palette, false},
    {"context", query_context, true},
    {"report", query_report, false},
    {"survey", query_survey, false},
    {"analyse", query_analyse, false},
    {"baseline", query_baseline, false},
    {0},
};

/* `list` may be NULL. */
static const struct query *find_in(const struct query *list, const char *name)
{
    for (const struct query *query = list; query && query->name; query++)
        if (text_equal(query->name, name))
            return query;
    return NULL;
}

static const struct query *find_query(const struct query_session *session, const char *name)
{
    const struct query *query = find_in(queries, name);
    if (!query)
        query = find_in(tab_queries, name);
    if (query || !session->trace)
        return query;
    return find_in(session->trace->family->viewer->queries, name);
}

/* A tab without a view gets the one that "shows" names, else the one that it had last. */
static bool give_tab_a_view(struct request *request)
{
    struct session_tab *tab = request->tab;
    size_t view = request_index(request, "shows", SIZE_MAX);
    return tab_show(request->session, tab, view < request->session->view_count ? view : tab->view, request->error);
}

static bool refuse_as_stale(struct request *request)
{
    jw_bool(&request->json, "stale", true);
    return true;
}

static bool run_query(struct request *request, const struct query *query)
{
    struct query_session *session = request->session;
    struct session_tab *tab = session_tab(session, request_index(request, "tab", 0));
    request->tab = tab;
    /* A request can arrive after its page's farewell, and must not keep a view for it. */
    if (tab->has_closed)
        return refuse_as_stale(request);
    if (find_in(tab_queries, query->name))
        return query->answer(request);
    size_t generation = request_index(request, "generation", SIZE_MAX);
    if (generation != SIZE_MAX) {
        tab_rejoin(session, tab, generation);
        if (!tab->held || tab->held->generation != generation)
            return refuse_as_stale(request);
    }
    if (!tab->held && !give_tab_a_view(request))
        return false;
    struct held_view *held = tab->held;
    held->last_use = tab->last_use;
    request->held = held;
    request->model = held->model;
    request->analysis = held->analysis.result;
    request->family_memo = &held->family_memo;
    request->source_roots =
        (struct source_roots){session->path, session->options.source_roots, session->options.source_root_count};
    if (query->locks_model)
        pthread_mutex_lock(&request->model->lock);
    bool ok = query->answer(request);
    if (query->locks_model)
        pthread_mutex_unlock(&request->model->lock);
    return ok;
}

static bool dispatch(struct request *request)
{
    struct query_session *session = request->session;
    const json_t *object = request->members.object;
    if (!json_is_object(object))
        return fail(request->error, TKS_ERROR_ARGUMENT, "a request must be a JSON object");
    const char *name = request_text(request, "query");
    if (text_equal(name, "open")) {
        session->is_for_editor |= !session->path;
        return query_session_open(session, request_text(request, "path"), request->error);
    }
    const struct query *query = find_query(session, name);
    if (!query)
        return fail(request->error, TKS_ERROR_ARGUMENT, "there is no query \"%s\"", name);
    if (!session->trace)
        return fail(request->error, TKS_ERROR_ARGUMENT, "no trace is open");
    pthread_mutex_lock(&session->lock);
    bool ok = run_query(request, query);
    pthread_mutex_unlock(&session->lock);
    return ok;
}

/* Takes what the request has written. False when memory ran out, and then `reply` is as it was. */
static bool write_reply(struct request *request, struct out *reply)
{
    jw_end_object(&request->json);
    const struct out *json = request->json.out, *binary = &request->binary;
    uint32_t length = (uint32_t)json->text.count;
    if (json->failed || binary->failed || !ARRAY_RESERVE(&reply->text, sizeof length + length + binary->text.count))
        return fail_memory(request->error);
    out_bytes(reply, &length, sizeof length);
    out_bytes(reply, json->text.items, length);
    out_bytes(reply, binary->text.items, binary->text.count);
    return true;
}

static bool refuse(struct request *request)
{
    jw_string(&request->json, "error", request->error->message);
    return true;
}

static bool answer_with(query_fn *answer, struct request request, struct out *reply)
{
    struct out json = {0};
    request.json = (struct json_writer){.out = &json, .is_for_people = true};
    jw_object(&request.json, NULL);
    bool ok = answer(&request) && write_reply(&request, reply);
    out_free(&json);
    out_free(&request.binary);
    return ok;
}

bool query_answer(struct query_session *session, const char *text, size_t length, struct out *reply)
{
    tks_error error = {0};
    json_t *members = json_loadb(text, length, JSON_DECODE_INT_AS_REAL, NULL);
    struct request request = {.session = session, .members = members_of(members), .error = &error};
    bool ok = answer_with(dispatch, request, reply) || answer_with(refuse, request, reply);
    json_decref(members);
    return ok && !reply->failed;
}
