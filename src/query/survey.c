#include "family/reply.h"
#include "query/queries.h"

static const struct family_survey *survey_of(const struct query_session *session)
{
    return session->view_count > 1 ? session->trace->family->viewer->survey : NULL;
}

void survey_describe(const struct query_session *session, struct json_writer *json)
{
    const struct family_survey *survey = survey_of(session);
    if (!survey)
        return;
    jw_object(json, "survey");
    jw_string(json, "title", survey->title);
    jw_bool(json, "comesFirst", survey->comes_first(session->trace));
    jw_end_object(json);
}

void survey_make(struct query_session *session)
{
    struct page page = {.is_for_viewer = true};
    tks_error failure = {0};
    session->interrupts_side_work = false;
    session->is_reading_again = true;
    pthread_mutex_unlock(&session->lock);
    bool ok = survey_of(session)->fill(session->trace, &page, &failure);
    if (ok && !page_finish(&page))
        ok = fail_memory(&failure);
    pthread_mutex_lock(&session->lock);
    session->is_reading_again = false;
    if (!ok)
        page_free(&page);
    if (!ok && session->interrupts_side_work)
        return;
    session->survey.page = page;
    session->survey.failure = failure;
    session->survey.state = SURVEY_DONE;
}

static void write_link(struct json_writer *json, const void *user, const struct page_link *link)
{
    (void)user;
    jw_object(json, "link");
    jw_u64(json, "view", link->item);
    jw_end_object(json);
}

bool query_survey(struct request *request)
{
    struct query_session *session = request->session;
    struct session_survey *survey = &session->survey;
    if (!survey_of(session))
        return refuse_request(request);
    if (survey->state == SURVEY_UNWANTED) {
        survey->state = SURVEY_WANTED;
        pthread_cond_signal(&session->wake);
    }
    struct json_writer *json = &request->json;
    jw_bool(json, "isDone", survey->state == SURVEY_DONE);
    jw_u64(json, "done", survey->done);
    jw_u64(json, "total", survey->total);
    jw_string(json, "failure", survey->failure.message);
    jw_array(json, "blocks");
    write_page_blocks(json, &survey->page, write_link, NULL);
    jw_end_array(json);
    return true;
}
