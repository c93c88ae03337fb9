/* What a family gives the viewer. Only `load` is needed; the rest may be NULL. */
#ifndef FAMILY_VIEWER_H
#define FAMILY_VIEWER_H

#include "family/family.h"
#include "family/page.h"
#include "family/request.h"

struct analysis_wish {
    size_t view;
    bool is_asked_for; /* by the user, and not just part of loading */
    /* The baselines that the user named, the oldest first. They are of the same family, and outlive the analysis. If
     * one cannot be opened, there are none, and the failure is set. */
    tks_trace *const *baselines;
    size_t baseline_count;
    const tks_error *baseline_failure;
};

/* What the section "diff" says in place of a comparison. The reason follows the second. */
#define BASELINE_MISSING                                                                                               \
    "There is no baseline. Run `tickscope view AFTER --baseline BEFORE`; in VS Code, use \"Tickscope: Compare With "   \
    "Baseline\"."
#define BASELINE_UNUSABLE "The baseline cannot be used: "

/* A button of the viewer's Explain tab. "findings" is shown first, and "diff" when there is a baseline.
 *
 * A first section "overview" is no button but the tab that the viewer opens on. Its title is the verdict, and each of
 * its headings starts a card, which holds a chart, a short table or the first findings. */
struct report_section {
    const char *key, *title;
};

/* For analyses that draw on the timeline or link into it. A family without them still gets an Explain tab with the
 * pages of its `explain` and `diff` (family/reports.h). */
struct family_analyses {
    const struct report_section *sections; /* up to one without a key */
    /* Runs after `load`, and may add tracks. NULL if it was cancelled, or the view is too large to get it unasked. */
    void *(*run)(tks_trace *trace, struct model *model, const struct analysis_wish *wish);
    void (*free)(void *analysis);
    /* Writes "blocks" for the request's "section". The request has an analysis, and the model is not locked. */
    query_fn *write_section;
    /* Asked only if the user has named baselines: why the section "diff" compares with none of them, or NULL. The user
     * is then warned that they are ignored. */
    const char *(*why_no_diff)(const void *analysis);
};

/* A report on all views of a trace together, which becomes a tab if there are several. */
struct family_survey {
    const char *title;
    /* Whether the views are so many that the viewer opens on this tab. */
    bool (*comes_first)(const tks_trace *trace);
    /* May read the whole trace, and be cancelled. In the page's links, `item` is a view. */
    bool (*fill)(tks_trace *trace, struct page *page, tks_error *error);
};

/* A trace has views, such as dispatches, and the viewer shows one at a time. */
struct family_viewer {
    /* Fills the model (model/model.h) while queries read it. It may be called again for the same view. */
    bool (*load)(void *state, size_t view, struct model *model, tks_error *error);

    /* These two are NULL if there is always one view. This also gives the view to show first. */
    size_t (*count_views)(void *state, size_t *first);
    /* Called for each view with `reads` false, and later, in the background, with true. False if it was cancelled. */
    bool (*name_view)(void *state, size_t view, bool reads, struct out *name);

    const struct family_survey *survey;

    const struct family_analyses *analyses;
    /* In place of those, for a family whose kinds of trace each have their own. */
    const struct family_analyses *(*choose_analyses)(const void *state);
    const struct query *queries; /* its own, up to one without a name */
    /* These two are called with the model locked. This adds members to the reply about one slice. */
    bool (*add_to_slice)(struct request *request, const struct model_track *track, size_t level, size_t index);
    /* Adds to the text that tells an assistant what the user sees from `from` to `to`. */
    void (*add_to_context)(struct out *text, const struct model *model, int64_t from, int64_t to);
};

#endif
