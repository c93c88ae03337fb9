/* The queries of the Explain tab. The trace's family gives its content. */
#include "query/queries.h"
#include "query/tabs.h"

bool query_report(struct request *request)
{
    struct json_writer *json = &request->json;
    jw_bool(json, "isAnalysed", request->analysis != NULL);
    if (request->analysis)
        return request->session->analyses->write_section(request);
    jw_array(json, "blocks");
    jw_end_array(json);
    return true;
}

bool query_analyse(struct request *request)
{
    struct query_session *session = request->session;
    struct held_view *held = request->held;
    if (session->analyses && held->state == LOAD_DONE && !request->analysis) {
        held->model->cancelled = false;
        for (size_t i = 0; i < session->tab_count; i++)
            if (session->tabs[i].held == held)
                session->tabs[i].wants_to_cancel = false;
        session_schedule(session, held, WORK_ANALYSE_AS_ASKED);
    }
    return true;
}

/* Only an editor names files. A browser gets those of the command line. */
bool query_baseline(struct request *request)
{
    struct query_session *session = request->session;
    if (!session->is_for_editor)
        return refuse_request(request);
    const char *path = arena_string(&session->arena, request_text(request, "path"));
    const char *const *paths =
        path ? (const char *const *)arena_copy(&session->arena, (const void *)&path, sizeof path) : NULL;
    if (!paths)
        return fail_memory(request->error);
    session->options.baselines = paths;
    session->options.baseline_count = 1;
    session_drop_views(session);
    return tab_show(session, request->tab, request->tab->view, request->error);
}
