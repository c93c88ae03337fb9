/* Fills the viewer's model from a kdebug trace. */
#ifndef APPLE_VIEW_LOAD_H
#define APPLE_VIEW_LOAD_H

#include "model/model.h"
#include "tickscope/kdebug.h"

/* Takes over a fresh pass, which then lasts as long as the model. */
bool kdebug_load(tks_kdebug *pass, struct model *model, tks_error *error);

#endif
