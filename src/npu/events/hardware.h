/* The parts of an AI Engine array that can be traced. */
#ifndef NPU_EVENTS_HARDWARE_H
#define NPU_EVENTS_HARDWARE_H

#include <stdbool.h>
#include <stdint.h>

/* A trace unit watches eight events, its slots. A tile can turn eight of its stream ports into events. */
enum { EVENT_SLOTS = 8, EVENT_PORTS = 8 };

enum event_generation { GENERATION_UNKNOWN, GENERATION_AIE1, GENERATION_AIE2, GENERATION_AIE2P, GENERATION_AIE2PS };

/* What a trace unit belongs to. A compute tile has two: its core, and the memory module beside that. */
enum event_module { MODULE_CORE, MODULE_MEMORY, MODULE_MEMORY_TILE, MODULE_INTERFACE, MODULE_COUNT };

/* The numbers are the hardware's. */
enum event_mode { MODE_EVENT_TIME, MODE_EVENT_PC, MODE_EXECUTION };

struct event_place {
    enum event_module module;
    unsigned column, row;
};

static inline uint64_t event_place_key(struct event_place place)
{
    return (uint64_t)place.module << 32 | (uint64_t)place.column << 16 | place.row;
}

/* Orders units as the array has them: by column, then row, and a core before its memory module. */
static inline uint32_t event_place_rank(struct event_place place)
{
    return place.column << 16 | place.row << 8 | place.module;
}

enum { MAX_EVENT_CLOCK_MHZ = 100000 };

static inline bool event_clock_is_possible(double mhz)
{
    return mhz >= 1 && mhz <= (double)MAX_EVENT_CLOCK_MHZ;
}

/* "AIE2P"; NULL if it is not known. */
const char *event_generation_name(enum event_generation generation);
/* For programs, as mlir-aie has them: "core", "mem", "memtile" and "shim". */
const char *event_module_key(enum event_module module);
/* For people: "memory tile". */
const char *event_module_name(enum event_module module);
const char *event_mode_name(enum event_mode mode);

/* AMD's name for an event's number; NULL if it has none. An unknown generation is taken for AIE2. */
const char *event_name(enum event_generation generation, enum event_module module, uint8_t number);

#endif
