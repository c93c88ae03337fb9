/* The events of each generation and module, by number. The names are those of AMD's aie-rt driver. */
#include "npu/events/hardware.h"

#include <stddef.h>

/* clang-format off */

/* These give a row of names that differ in a number. */
#define TWO(before, after) before "0" after, before "1" after
#define FOUR(before, after) TWO(before, after), before "2" after, before "3" after
#define EIGHT(before) FOUR(before, ""), before "4", before "5", before "6", before "7"
#define SIXTEEN(before) EIGHT(before), before "8", before "9", before "10", before "11", before "12", before "13", \
    before "14", before "15"
#define FOR_SIX(names) names("0"), names("1"), names("2"), names("3"), names("4"), names("5")
#define FOR_EIGHT(names) FOR_SIX(names), names("6"), names("7")
#define FOR_SIXTEEN(names) FOR_EIGHT(names), names("8"), names("9"), names("10"), names("11"), names("12"), \
    names("13"), names("14"), names("15")

#define FIRST_EVENTS "NONE", "TRUE", "GROUP_0", "TIMER_SYNC", "TIMER_VALUE_REACHED"
#define COMBOS FOUR("COMBO_EVENT_", "")
#define EDGES TWO("EDGE_DETECTION_EVENT_", "")
#define BROADCASTS "GROUP_BROADCAST", SIXTEEN("BROADCAST_")
#define INTERFACE_BROADCASTS "GROUP_BROADCAST_A", SIXTEEN("BROADCAST_A_")
#define USER_EVENTS "GROUP_USER_EVENT", FOUR("USER_EVENT_", "")
#define ECC_ERRORS(memory) memory "_ECC_ERROR_SCRUB_CORRECTED", memory "_ECC_ERROR_SCRUB_2BIT", \
    memory "_ECC_ERROR_1BIT", memory "_ECC_ERROR_2BIT"
#define AXI_ERRORS "AXI_MM_DECODE_NSU_ERROR", "AXI_MM_SLAVE_NSU_ERROR", "AXI_MM_UNSUPPORTED_TRAFFIC", \
    "AXI_MM_UNSECURE_ACCESS_IN_SECURE_MODE", "AXI_MM_BYTE_STROBE_ERROR"

#define PORT_STATES(prefix, k) prefix "IDLE_" k, prefix "RUNNING_" k, prefix "STALLED_" k, prefix "TLAST_" k
#define PORT(k) PORT_STATES("PORT_", k)
#define PORTS "GROUP_STREAM_SWITCH", FOR_EIGHT(PORT)

/* Both channels into memory, then both out of it. */
#define CHANNELS(dma, channel, in, out) TWO(dma "S2MM_" channel, "_" in), TWO(dma "MM2S_" channel, "_" out)
#define EACH_CHANNEL(name) CHANNELS("DMA_", "", name, name)
#define AIE1_DMA "GROUP_DMA_ACTIVITY", EACH_CHANNEL("START_BD"), EACH_CHANNEL("FINISHED_BD"), \
    EACH_CHANNEL("GO_TO_IDLE"), EACH_CHANNEL("STALLED_LOCK_ACQUIRE")
#define AIE2_DMA(noc, channel) noc "GROUP_DMA_ACTIVITY", \
    CHANNELS(noc "DMA_", channel, "START_TASK", "START_TASK"), \
    CHANNELS(noc "DMA_", channel, "FINISHED_BD", "FINISHED_BD"), \
    CHANNELS(noc "DMA_", channel, "FINISHED_TASK", "FINISHED_TASK"), \
    CHANNELS(noc "DMA_", channel, "STALLED_LOCK", "STALLED_LOCK"), \
    CHANNELS(noc "DMA_", channel, "STREAM_STARVATION", "STREAM_BACKPRESSURE"), \
    CHANNELS(noc "DMA_", channel, "MEMORY_BACKPRESSURE", "MEMORY_STARVATION")

#define AIE1_LOCK(k) "LOCK_" k "_ACQ", "LOCK_" k "_REL"
#define AIE1_INTERFACE_LOCK(k) "LOCK_" k "_ACQUIRED", "LOCK_" k "_RELEASED"
#define LOCK_STATES(lock, released) lock "_ACQ_EQ", lock "_ACQ_GE", released "_REL", lock "_EQUAL_TO_VALUE"
#define MEMORY_LOCK(k) LOCK_STATES("LOCK_SEL" k, "LOCK_" k)
#define MEMORY_TILE_LOCK(k) LOCK_STATES("LOCK_SEL" k, "LOCK_SEL" k)
#define INTERFACE_LOCK(k) LOCK_STATES("LOCK_" k, "LOCK_" k)
#define NOC0_LOCK(k) LOCK_STATES("NOC0_LOCK_" k, "NOC0_LOCK_" k)
#define NOC1_LOCK(k) LOCK_STATES("NOC1_LOCK_" k, "NOC1_LOCK_" k)
#define AIE2PS_PORT(k) PORT_STATES("STREAM_SWITCH_PORT_", k)

#define ANY_CORE \
    FIRST_EVENTS, FOUR("PERF_CNT_", ""), COMBOS, \
    [15] = "GROUP_PC_EVENT", FOUR("PC_", ""), "PC_RANGE_0_1", "PC_RANGE_2_3", \
    [22] = "GROUP_STALL", "MEMORY_STALL", "STREAM_STALL", "CASCADE_STALL", "LOCK_STALL", "DEBUG_HALTED", "ACTIVE", \
        "DISABLED", "ECC_ERROR_STALL", "ECC_SCRUBBING_STALL", \
    [32] = "GROUP_PROGRAM_FLOW", TWO("INSTR_EVENT_", ""), "INSTR_CALL", "INSTR_RETURN", "INSTR_VECTOR", "INSTR_LOAD", \
        "INSTR_STORE", "INSTR_STREAM_GET", "INSTR_STREAM_PUT", "INSTR_CASCADE_GET", "INSTR_CASCADE_PUT", \
        "INSTR_LOCK_ACQUIRE_REQ", "INSTR_LOCK_RELEASE_REQ", \
    [46] = TWO("GROUP_ERRORS_", ""), \
    [55] = "PM_REG_ACCESS_FAILURE", "STREAM_PKT_PARITY_ERROR", "CONTROL_PKT_ERROR", "AXI_MM_SLAVE_ERROR", \
        "INSTR_DECOMPRSN_ERROR", "DM_ADDRESS_OUT_OF_RANGE", ECC_ERRORS("PM"), "PM_ADDRESS_OUT_OF_RANGE", \
        "DM_ACCESS_TO_UNAVAILABLE", "LOCK_ACCESS_TO_UNAVAILABLE", \
    [73] = PORTS, BROADCASTS, USER_EVENTS

#define ANY_MEMORY \
    FIRST_EVENTS, TWO("PERF_CNT_", ""), COMBOS, \
    [15] = "GROUP_WATCHPOINT", TWO("WATCHPOINT_", ""), \
    [76] = "GROUP_MEMORY_CONFLICT", EIGHT("CONFLICT_DM_BANK_"), \
    [86] = "GROUP_ERRORS", ECC_ERRORS("DM"), "DM_PARITY_ERROR_BANK_2", "DM_PARITY_ERROR_BANK_3", \
        "DM_PARITY_ERROR_BANK_4", "DM_PARITY_ERROR_BANK_5", "DM_PARITY_ERROR_BANK_6", "DM_PARITY_ERROR_BANK_7", \
        EACH_CHANNEL("ERROR"), \
    [106] = BROADCASTS, USER_EVENTS

typedef const char *const event_table[UINT8_MAX + 1];

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the macros join texts on purpose. */
static event_table aie1_core = {
    ANY_CORE,
    [48] = "SRS_SATURATE", "UPS_SATURATE", "FP_OVERFLOW", "FP_UNDERFLOW", "FP_INVALID", "FP_DIV_BY_ZERO",
        "TLAST_IN_WSS_WORDS_0_2",
    [68] = "INSTR_EVENT_2", "INSTR_EVENT_3",
};

static event_table aie1_memory = {
    ANY_MEMORY,
    [20] = AIE1_DMA, EACH_CHANNEL("MEMORY_CONFLICT"),
    [43] = "GROUP_LOCK", FOR_SIXTEEN(AIE1_LOCK),
};

static event_table aie1_interface = {
    FIRST_EVENTS, TWO("PERF_CNT_", ""), COMBOS,
    [11] = AIE1_DMA,
    [28] = "GROUP_LOCK", FOR_SIXTEEN(AIE1_INTERFACE_LOCK),
    [61] = "GROUP_ERRORS", "AXI_MM_SLAVE_TILE_ERROR", "CONTROL_PKT_ERROR", AXI_ERRORS, EACH_CHANNEL("ERROR"),
    [73] = PORTS, INTERFACE_BROADCASTS, USER_EVENTS,
};

static event_table aie2_core = {
    ANY_CORE,
    [13] = EDGES,
    [48] = "SRS_OVERFLOW", "UPS_OVERFLOW", "FP_HUGE", "INT_FP_0", "FP_INVALID", "FP_INF",
    [68] = "INSTR_WARNING", "INSTR_ERROR", "DECOMPRESSION_UNDERFLOW", "STREAM_SWITCH_PORT_PARITY_ERROR",
        "PROCESSOR_BUS_ERROR",
};

static event_table aie2_memory = {
    ANY_MEMORY,
    [11] = EDGES,
    [18] = AIE2_DMA("", ""),
    [43] = "GROUP_LOCK", FOR_EIGHT(MEMORY_LOCK),
    [101] = "LOCK_ERROR", "DMA_TASK_TOKEN_STALL",
};

static event_table aie2_memory_tile = {
    FIRST_EVENTS, FOUR("PERF_CNT", "_EVENT"), COMBOS, EDGES,
    [15] = "GROUP_WATCHPOINT", FOUR("WATCHPOINT_", ""),
    [20] = AIE2_DMA("", "SEL"),
    [45] = "GROUP_LOCK", FOR_EIGHT(MEMORY_TILE_LOCK),
    [78] = PORTS,
    [111] = "GROUP_MEMORY_CONFLICT", SIXTEEN("CONFLICT_DM_BANK_"),
    [128] = "GROUP_ERRORS", ECC_ERRORS("DM"), "DMA_S2MM_ERROR", "DMA_MM2S_ERROR", "STREAM_SWITCH_PARITY_ERROR",
        "STREAM_PKT_ERROR", "CONTROL_PKT_ERROR", "AXI_MM_SLAVE_ERROR", "LOCK_ERROR", "DMA_TASK_TOKEN_STALL",
    [141] = BROADCASTS, "GROUP_USER_EVENT", TWO("USER_EVENT_", ""),
};

static event_table aie2_interface = {
    FIRST_EVENTS, TWO("PERF_CNT_", ""), COMBOS, EDGES,
    [13] = AIE2_DMA("", ""),
    [38] = "GROUP_LOCK", FOR_SIX(INTERFACE_LOCK),
    [63] = "GROUP_ERRORS", "AXI_MM_SLAVE_ERROR", "CONTROL_PKT_ERROR", "STREAM_SWITCH_PARITY_ERROR", AXI_ERRORS,
        "DMA_S2MM_ERROR", "DMA_MM2S_ERROR", "LOCK_ERROR", "DMA_TASK_TOKEN_STALL",
    [76] = PORTS, INTERFACE_BROADCASTS, TWO("USER_EVENT_", ""),
};

static event_table aie2ps_interface = {
    FIRST_EVENTS, TWO("PERF_CNT_", ""), COMBOS, EDGES,
    [13] = AIE2_DMA("NOC0_", ""), AIE2_DMA("NOC1_", ""),
    [63] = "NOC0_GROUP_LOCK", FOR_SIX(NOC0_LOCK), "NOC1_GROUP_LOCK", FOR_SIX(NOC1_LOCK),
    [113] = "GROUP_ERRORS", "AXI_MM_SLAVE_ERROR", "CONTROL_PKT_ERROR", "STREAM_SWITCH_PARITY_ERROR", AXI_ERRORS,
        TWO("NOC", "_DMA_S2MM_ERROR"), TWO("NOC", "_DMA_MM2S_ERROR"), TWO("NOC", "_LOCK_ERROR"),
        TWO("NOC", "_TASK_TOKEN_STALL"), TWO("NOC", "_DMA_HW_ERROR"),
    [132] = "STREAM_SWITCH_GROUP_ERRORS", FOR_EIGHT(AIE2PS_PORT), INTERFACE_BROADCASTS, TWO("USER_EVENT_", ""),
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* clang-format on */

/* The one event of a core that AIE2P and AIE2PS changed. */
enum { SPARSITY_OVERFLOW = 70 };

const char *event_name(enum event_generation generation, enum event_module module, uint8_t number)
{
    static const event_table *const aie1[MODULE_COUNT] = {&aie1_core, &aie1_memory, NULL, &aie1_interface};
    static const event_table *const aie2[MODULE_COUNT] = {&aie2_core, &aie2_memory, &aie2_memory_tile, &aie2_interface};
    if (generation == GENERATION_AIE1)
        return aie1[module] ? (*aie1[module])[number] : NULL;
    if (generation == GENERATION_AIE2PS && module == MODULE_INTERFACE)
        return aie2ps_interface[number];
    if (generation >= GENERATION_AIE2P && module == MODULE_CORE && number == SPARSITY_OVERFLOW)
        return "SPARSITY_OVERFLOW";
    return (*aie2[module])[number];
}
