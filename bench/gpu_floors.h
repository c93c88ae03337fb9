/* What decoding a thread trace cannot be faster than. Both take the path of one .att file. */
#ifndef BENCH_GPU_FLOORS_H
#define BENCH_GPU_FLOORS_H

#include "tickscope/core.h"

bool gpu_only_read(const char *path, tks_error *error);
bool gpu_only_tokenize(const char *path, tks_error *error);

#endif
