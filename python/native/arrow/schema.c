#include "arrow/schema.h"

/* A consumer may move a child out and keep it longer than its parent, so each owns its texts. */
static void release_field(struct ArrowSchema *field)
{
    free((void *)field->name);
    free((void *)field->format);
    field->release = NULL;
}

static void release_schema(struct ArrowSchema *schema)
{
    struct ArrowSchema *fields = schema->private_data;
    for (int64_t i = 0; fields && i < schema->n_children; i++)
        if (fields[i].release)
            fields[i].release(&fields[i]);
    free((void *)schema->children);
    free(fields);
    schema->release = NULL;
}

/* The schema can be released whether or not this succeeds. */
static bool begin_schema(struct ArrowSchema *schema, size_t capacity)
{
    struct ArrowSchema **children = (struct ArrowSchema **)calloc(capacity + 1, sizeof *children);
    struct ArrowSchema *fields = calloc(capacity + 1, sizeof *fields);
    *schema = (struct ArrowSchema){
        .format = "+s", .name = "", .children = children, .release = release_schema, .private_data = fields};
    return children && fields;
}

static bool add_field(struct ArrowSchema *schema, const char *name, const char *format)
{
    struct ArrowSchema *field = (struct ArrowSchema *)schema->private_data + schema->n_children;
    schema->children[schema->n_children++] = field;
    *field = (struct ArrowSchema){
        .format = strdup(format), .name = strdup(name), .flags = ARROW_FLAG_NULLABLE, .release = release_field};
    return field->format && field->name;
}

bool schema_from_fields(PyObject *fields, struct ArrowSchema *schema)
{
    Py_ssize_t count = PyTuple_Size(fields);
    bool ok = begin_schema(schema, (size_t)count);
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        const char *name, *format;
        ok = PyArg_ParseTuple(PyTuple_GetItem(fields, i), "yy", &name, &format) && add_field(schema, name, format);
    }
    if (ok)
        return true;
    release_schema(schema);
    if (!PyErr_Occurred())
        PyErr_NoMemory();
    return false;
}

bool schema_copy(const struct ArrowSchema *original, struct ArrowSchema *copy)
{
    bool ok = begin_schema(copy, (size_t)original->n_children);
    for (int64_t i = 0; ok && i < original->n_children; i++)
        ok = add_field(copy, original->children[i]->name, original->children[i]->format);
    if (!ok)
        release_schema(copy);
    return ok;
}
