/* Which tab shows which view, and which views stay in memory. Call all of these with the session locked.
 *
 * A view goes when its last tab picks another. When its last tab closes, it stays until another view is wanted,
 * because a page that reloads closes too. Past MAX_LOADED_VIEWS, the one that was used least recently goes although a
 * tab shows it. That tab's requests are then refused as stale, and its next "status" loads the view again. */
#ifndef QUERY_TABS_H
#define QUERY_TABS_H

#include "query/session.h"

/* Adds a view for the steps to load, after it has dropped those that no tab shows. NULL when memory runs out. */
struct held_view *session_hold_view(struct query_session *session, size_t view);
/* Drops views until one more may be loaded. */
void session_make_room(struct query_session *session);
void session_drop_views(struct query_session *session);

/* Finds the tab, or adds it. Past MAX_TABS it takes the place of the one that has been silent for longest. */
struct session_tab *session_tab(struct query_session *session, size_t id);
/* Gives a tab without a view the one of this generation, if that is still held. */
void tab_rejoin(struct query_session *session, struct session_tab *tab, uint64_t generation);
/* Shares the view if it is held, and else loads it. The tab's own view is loaded anew, unless another tab shows it. */
bool tab_show(struct query_session *session, struct session_tab *tab, size_t view, tks_error *error);
/* The work on a view ends once every tab that shows it has cancelled. */
void tab_cancel(struct query_session *session, struct session_tab *tab);
void tab_close(struct query_session *session, struct session_tab *tab);

#endif
