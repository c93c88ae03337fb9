#include "family/table_sink.h"

void tables_write(struct export_job *job, const struct table_writer *writer, void *user)
{
    struct table_sink sink = {.job = job, .writer = writer, .user = user};
    job->trace->family->walk_tables(&sink);
}

void tables_begin(struct table_sink *sink, struct table_schema schema)
{
    const struct export_job *job = sink->job;
    sink->schema = schema;
    sink->writer->begin(sink->user, &sink->schema);
    tables_add_metadata(sink, "schema_version", INTEGER(EXPORT_VERSION));
    tables_add_metadata(sink, "kind", TEXT(job->trace->family->name));
    tables_add_metadata(sink, "tickscope_version", TEXT(tks_version()));
    tables_add_metadata(sink, "from", TEXT(job->options.from));
    tables_add_metadata(sink, "to", TEXT(job->options.to));
}

void tables_add_metadata(struct table_sink *sink, const char *key, struct cell value)
{
    if (export_ok(sink->job))
        sink->writer->metadata(sink->user, key, value);
}

void tables_end(struct table_sink *sink, bool synthetic)
{
    tables_add_metadata(sink, "synthetic", INTEGER(synthetic));
    sink->writer->end(sink->user, &sink->schema);
}
