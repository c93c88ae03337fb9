/* The files that Instruments saved: a .trace bundle, as a folder or zipped, or the XML of `xctrace export`. */
#ifndef APPLE_INSTRUMENTS_BUNDLE_H
#define APPLE_INSTRUMENTS_BUNDLE_H

#include "base/map.h"
#include "os/input.h"

struct bundle_file {
    const char *path; /* within the bundle, in lower case */
    struct input input;
};

struct bundle_run {
    uint32_t number;
    ARRAY(const char *) stores; /* their folders within the bundle, by number */
};

/* It does not change once it is found, so any number of reads may share it. */
struct bundle {
    const char *name;
    bool is_xml; /* then `files` has just that one */
    ARRAY(struct bundle_file) files;
    ARRAY(struct bundle_run) runs; /* those with a store, by number */
    uint32_t named_run;            /* N if the path was a bundle's folder TraceN.run; otherwise 0 */
    size_t other_bundles;          /* in the same folder or archive */
    bool has_allocations, has_old_samples;
    uint64_t stored_bytes;
    struct map files_by_path;
    struct arena arena;
};

/* If they cannot look, they say why. The second asks whether a folder holds a zipped bundle, or the XML. */
bool bundle_recognises(const char *path, tks_error *error);
bool bundle_lies_in(const char *folder, tks_error *error);
bool bundle_is_zipped(const char *path, tks_error *error);

/* `bundle` must be zeroed, and be freed either way. */
bool bundle_find(struct bundle *bundle, const char *path, tks_error *error);
void bundle_free(struct bundle *bundle);

/* NULL if the bundle lacks it. The two are joined with a slash, unless `folder` is NULL. */
const struct bundle_file *bundle_file_at(const struct bundle *bundle, const char *folder, const char *name);

#endif
