#include "tickscope/core.h"

const char *tks_version(void)
{
    return TICKSCOPE_VERSION;
}
