/* The reports that a family makes. */
#ifndef FAMILY_REPORTS_H
#define FAMILY_REPORTS_H

#include "family/family.h"

struct family_reports {
    bool has_explain;
};

#endif
