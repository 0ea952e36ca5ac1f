/* report/json.h: logs findings as lines of JSON; docs/formats.md has the format. */
#pragma once
#include "report/finding.h"

/* Appends the finding to the JSON log, if there is one. The caller holds the report lock.
 * `leaked_bytes` is 0 unless the finding is a leak. */
void json_log(const struct finding *f, size_t leaked_bytes);
/* Appends a comma and the member "stack". The caller holds the report lock. */
void json_add_frames(struct text *out, const uintptr_t *frames, size_t depth)
    CORE_API(json_add_frames);
