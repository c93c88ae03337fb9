/* What a script's addresses and its own register writes say of a counter, whatever its label claims. */
#ifndef NPU_SCRIPT_REGISTERS_H
#define NPU_SCRIPT_REGISTERS_H

#include "base/id_map.h"
#include "npu/script/script.h"

/* The registers as the begin probe leaves them. Zeroed is empty. */
struct aie_registers {
    struct id_map values; /* by address */
    struct arena arena;
};

/* False when memory runs out. */
bool aie_registers_read(struct aie_registers *registers, const struct aie_script *script);
void aie_registers_free(struct aie_registers *registers);

/* Sets the module and number of the counter at its address. AIE_DEVICE_UNTOLD, and no change, if there is none. */
enum aie_device aie_place_counter(struct aie_counter *counter);

/* For a placed counter of a VE2. Corrects what the writes contradict, and keeps what they leave open. A counter that is
 * set up for something without a name gets the unknown event, and a description in `arena`. Returns whether
 * the script gives the counter its event. */
bool aie_apply_writes(const struct aie_registers *registers, struct aie_counter *counter, struct arena *arena);

#endif
