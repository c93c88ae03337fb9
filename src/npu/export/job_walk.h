/* The walk as a part of an export: the job's range goes in, and its failures and warnings come out. */
#ifndef NPU_EXPORT_JOB_WALK_H
#define NPU_EXPORT_JOB_WALK_H

#include "family/export_job.h"
#include "npu/analysis/walk.h"

/* Makes `*walk`, runs it and frees it, which leaves its rates and what it found. The visitor reports a failure through
 * the job. False if the job has failed. */
bool aie_job_walk(struct export_job *job, struct aie_walk *walk, const struct aie_visitor *visitor, void *user);

#endif
