/* What a table says of the row that the user has picked: more than its cells hold, and where it leads. */
#ifndef MODEL_ROW_DETAILS_H
#define MODEL_ROW_DETAILS_H

#include "model/search.h"

enum { MODEL_MAX_ROW_LINKS = 3 };

/* Leads to the rows of a table that have one value in a column. */
struct model_row_link {
    const char *text;
    const char *table; /* its title */
    size_t column;
    const char *value;
    bool is_sorted;
    size_t sort; /* the column whose greatest values then come first */
};

/* Texts must be literals, last as long as the model, or lie in the arena of `more`. */
struct model_row_details {
    /* Facts to show after the cells. One with the name of a column replaces that cell. */
    struct model_details more;
    /* These two start as the table's `place` gives them. A row without a time may still have the place's track. */
    bool has_place;
    struct model_place place;
    bool has_slice;
    struct model_slice slice;
    /* What the place and the slice are to the row, such as "Its longest call". NULL if they are the row itself. */
    const char *lead;
    struct model_row_link links[MODEL_MAX_ROW_LINKS];
    size_t link_count;
};

/* Only reads the model, whose lock the caller holds. Free the details with model_free_row_details(). */
struct model_row_details model_describe_row(const struct model_table *table, size_t row);
void model_free_row_details(struct model_row_details *details);

/* For a table's `describe`. These give the row the slice that starts at its place, on its track, if there is one. */
void model_find_row_slice(struct model_row_details *details, int64_t detail);
void model_find_any_row_slice(struct model_row_details *details);
void model_add_row_link(struct model_row_details *details, struct model_row_link link);

#endif
