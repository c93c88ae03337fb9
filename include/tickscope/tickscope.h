/* The whole public API of libtickscope. docs/api.md has a walk through it. */
#ifndef TICKSCOPE_TICKSCOPE_H
#define TICKSCOPE_TICKSCOPE_H

#include "tickscope/aie.h"
#include "tickscope/aie_script.h"
#include "tickscope/core.h"
#include "tickscope/dump.h"
#include "tickscope/export.h"
#include "tickscope/gpu.h"
#include "tickscope/gpu_code.h"
#include "tickscope/gpu_explain.h"
#include "tickscope/gpu_stats.h"
#include "tickscope/kdebug_report.h"
#include "tickscope/report.h"
#include "tickscope/trace.h"

#endif
