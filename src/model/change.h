/* What the files that change a model share. */
#ifndef MODEL_CHANGE_H
#define MODEL_CHANGE_H

#include "model/model.h"

static inline void begin_change(struct model *model)
{
    pthread_mutex_lock(&model->lock);
}

/* `ok` says that the change found its memory. */
static inline void end_change(struct model *model, bool ok)
{
    if (!ok)
        model->out_of_memory = true;
    model->revision++;
    pthread_mutex_unlock(&model->lock);
}

/* A clean copy, made within a change. "" when memory runs out. */
const char *model_keep_text(struct model *model, const char *text);
void model_free_track(struct model_track *track);

#endif
