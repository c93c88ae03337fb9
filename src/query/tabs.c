#include "query/tabs.h"

#include "query/tables/order.h"

static bool is_shown(const struct query_session *session, const struct held_view *held)
{
    for (size_t i = 0; i < session->tab_count; i++)
        if (session->tabs[i].held == held)
            return true;
    return false;
}

static void detach(struct session_tab *tab)
{
    for (size_t i = 0; i < tab->orders.count; i++)
        table_order_free(tab->orders.items[i]);
    free((void *)tab->orders.items);
    memo_forget(&tab->memo);
    *tab = (struct session_tab){.id = tab->id, .last_use = tab->last_use, .view = tab->view};
}

static void drop_view(struct query_session *session, size_t place)
{
    struct held_view *held = session->held.items[place];
    struct model *model = held->model;
    for (size_t i = 0; i < session->tab_count; i++)
        if (session->tabs[i].held == held)
            detach(&session->tabs[i]);
    session_free_analysis(session, &held->analysis);
    memo_forget(&held->family_memo);
    /* A step frees a model that it is still filling. */
    if (held == session->in_step) {
        model->cancelled = true;
        session->in_step = NULL;
    } else {
        model_free(model);
    }
    free(held);
    session->held.count--;
    for (size_t i = place; i < session->held.count; i++)
        session->held.items[i] = session->held.items[i + 1];
}

/* `spared` may be NULL. */
static void drop_unshown_views(struct query_session *session, const struct held_view *spared)
{
    for (size_t i = session->held.count; i-- > 0;)
        if (session->held.items[i] != spared && !is_shown(session, session->held.items[i]))
            drop_view(session, i);
}

void session_drop_views(struct query_session *session)
{
    while (session->held.count > 0)
        drop_view(session, session->held.count - 1);
}

/* A view that waits for its turn takes no memory yet, and so does not count. */
void session_make_room(struct query_session *session)
{
    for (;;) {
        struct held_view *const *views = session->held.items;
        size_t loaded = 0;
        size_t stalest = 0;
        for (size_t i = 0; i < session->held.count; i++) {
            if (views[i]->work == WORK_LOAD)
                continue;
            if (loaded == 0 || views[i]->last_use < views[stalest]->last_use)
                stalest = i;
            loaded++;
        }
        if (loaded < MAX_LOADED_VIEWS)
            return;
        drop_view(session, stalest);
    }
}

struct held_view *session_hold_view(struct query_session *session, size_t view)
{
    drop_unshown_views(session, NULL);
    struct held_view *held = malloc(sizeof *held);
    struct model *model = model_new();
    if (!held || !model || !ARRAY_PUSH(&session->held, held)) {
        free(held);
        model_free(model);
        return NULL;
    }
    model->item_limit = session->options.item_limit;
    for (size_t i = 0; i < session->open_warnings.list.count; i++)
        model_note(model, MODEL_WARNING, "%s", session->open_warnings.list.items[i]->message);
    session->generations++;
    *held = (struct held_view){view, session->generations, model, .last_use = session->uses};
    session_schedule(session, held, WORK_LOAD);
    return held;
}

static void cancel_if_all_agree(struct query_session *session, struct held_view *held)
{
    if (held->state != LOAD_RUNNING || !is_shown(session, held))
        return;
    for (size_t i = 0; i < session->tab_count; i++)
        if (session->tabs[i].held == held && !session->tabs[i].wants_to_cancel)
            return;
    held->model->cancelled = true;
    if (held == session->in_step)
        return;
    held->state = held->work == WORK_LOAD ? LOAD_CANCELLED : LOAD_DONE;
    held->work = WORK_NONE;
}

void tab_cancel(struct query_session *session, struct session_tab *tab)
{
    tab->wants_to_cancel = tab->held->state == LOAD_RUNNING;
    cancel_if_all_agree(session, tab->held);
}

static void leave_view(struct query_session *session, struct session_tab *tab)
{
    struct held_view *held = tab->held;
    detach(tab);
    if (held)
        cancel_if_all_agree(session, held);
}

/* Whether the view is still loading while another one waits. */
static bool holds_up_another(const struct query_session *session, const struct held_view *held)
{
    for (size_t i = 0; held->state == LOAD_RUNNING && i < session->held.count; i++)
        if (session->held.items[i] != held && session->held.items[i]->state == LOAD_RUNNING)
            return true;
    return false;
}

void tab_close(struct query_session *session, struct session_tab *tab)
{
    const struct held_view *held = tab->held;
    leave_view(session, tab);
    tab->has_closed = true;
    if (held)
        drop_unshown_views(session, holds_up_another(session, held) ? NULL : held);
}

/* A tab that has closed, or else the one that has been silent for longest. */
static struct session_tab *least_needed_tab(struct query_session *session)
{
    struct session_tab *least = session->tabs;
    for (struct session_tab *tab = least + 1; tab < session->tabs + session->tab_count; tab++) {
        bool is_less_needed = tab->has_closed == least->has_closed ? tab->last_use < least->last_use : tab->has_closed;
        if (is_less_needed)
            least = tab;
    }
    return least;
}

static struct session_tab *add_tab(struct query_session *session, size_t id)
{
    struct session_tab *tab = NULL;
    if (session->tab_count < MAX_TABS) {
        tab = &session->tabs[session->tab_count++];
    } else {
        tab = least_needed_tab(session);
        tab_close(session, tab);
    }
    *tab = (struct session_tab){id, .view = session->first_view};
    return tab;
}

struct session_tab *session_tab(struct query_session *session, size_t id)
{
    size_t place = 0;
    while (place < session->tab_count && session->tabs[place].id != id)
        place++;
    struct session_tab *tab = place < session->tab_count ? &session->tabs[place] : add_tab(session, id);
    session->uses++;
    tab->last_use = session->uses;
    return tab;
}

void tab_rejoin(struct query_session *session, struct session_tab *tab, uint64_t generation)
{
    for (size_t i = 0; !tab->held && i < session->held.count; i++) {
        struct held_view *held = session->held.items[i];
        if (held->generation == generation) {
            tab->held = held;
            tab->view = held->view;
        }
    }
}

/* One that was cancelled is only a part of the view, which is not what another tab has asked for. */
static struct held_view *find_view_to_share(const struct query_session *session, size_t view)
{
    for (size_t i = 0; i < session->held.count; i++)
        if (session->held.items[i]->view == view && !session->held.items[i]->model->cancelled)
            return session->held.items[i];
    return NULL;
}

bool tab_show(struct query_session *session, struct session_tab *tab, size_t view, tks_error *error)
{
    const struct held_view *before = tab->held;
    leave_view(session, tab);
    struct held_view *shared = find_view_to_share(session, view);
    if (shared && shared == before && !is_shown(session, shared))
        shared = NULL;
    if (before)
        drop_unshown_views(session, shared);
    tab->view = view;
    tab->held = shared ? shared : session_hold_view(session, view);
    return tab->held ? true : fail_memory(error);
}
