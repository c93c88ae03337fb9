/* What `aie locations` and `aie check` say about control code and scripts, as text or JSON. */
#ifndef NPU_REPORT_CODE_H
#define NPU_REPORT_CODE_H

#include "base/out.h"
#include "tickscope/aie_script.h"

/* Both pass their own `user` to the source's `on_warning`. */

/* `*count` gets the number of layer boundaries. */
bool npu_write_locations(tks_aie_source source, bool as_json, struct out *out, size_t *count, tks_error *error);

struct finding_counts {
    size_t errors, warnings;
};

bool npu_write_check(const char *script, tks_aie_source source, bool as_json, struct out *out,
                     struct finding_counts *counts, tks_error *error);

#endif
