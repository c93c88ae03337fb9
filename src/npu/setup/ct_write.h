/* Makes the CT script that reads a set of counters at each SAVE_TIMESTAMPS of a program. */
#ifndef NPU_SETUP_CT_WRITE_H
#define NPU_SETUP_CT_WRITE_H

#include "base/out.h"
#include "npu/code/code.h"
#include "npu/setup/counters.h"
#include "tickscope/aie_script.h"

/* The code of the warning that XRT cannot take the script. */
#define AIE_TOO_LARGE "SCRIPT_TOO_LARGE"

/* A valid script that probes nothing. */
extern const char aie_empty_script[];
/* The same for an inference that the settings leave out. Reports list its runs, but make no program of them. */
extern const char aie_idle_script[];

/* Both fail, saying why, if there is nothing that XRT could probe. */
bool aie_ct_require_places(const struct aie_code *code, tks_error *error);
bool aie_ct_write(const struct aie_code *code, const struct aie_setup *setup, tks_aie_dialect dialect, struct out *out,
                  struct warnings *warnings, tks_error *error);

/* The file's name. `suffix`, unless it is "", sets it apart from others of that slot and uid; it may be any text. */
char *aie_ct_name(struct arena *arena, tks_aie_dialect dialect, uint32_t slot, uint32_t uid, const char *suffix);
/* The name of the script for one inference of a kernel, as AMD's plugin forms it. */
char *aie_ct_inference_name(struct arena *arena, uint32_t slot, const char *kernel, uint32_t inference,
                            const char *suffix);

#endif
