#include "cli/kinds.h"

const struct cli_kind *const cli_kinds[] = {
#ifdef TICKSCOPE_GPU
    &gpu_cli,
#endif
#ifdef TICKSCOPE_KDEBUG
    &kdebug_cli,
#endif
#ifdef TICKSCOPE_AIE
    &aie_cli,
#endif
    NULL,
};

const struct cli_kind *cli_kind_of(const tks_trace *trace)
{
    const struct cli_kind *const *kind = cli_kinds;
    while (kind[1] && (*kind)->kind != tks_kind(trace))
        kind++;
    return *kind;
}
