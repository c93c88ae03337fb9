/* The ports by which the programmable logic feeds the array, as a design lists them in plip_info.json:
 * {"plios": [{"column": 2, "channel": 0}, ...]}. */
#ifndef NPU_SETUP_PLIO_PORTS_H
#define NPU_SETUP_PLIO_PORTS_H

#include "npu/setup/choice.h"

enum { AIE_LAST_PLIO_PORT = 7 };

/* Fills an entry for each column of the partition. Without the file, that is port 0 of each, with a warning. */
bool aie_read_plio_ports(struct aie_chooser *chooser, struct aie_port_list *columns);

#endif
