/* report/json_format.h: what the writer and the reader of JSON logs agree on. Users store logs, so
 * a member may be added, but one that goes or changes its meaning takes a new version. */
#pragma once

enum { JSON_FORMAT_VERSION = 1, JSON_LINE_BYTES = 8 << 20 };
/* Every report starts with this, and holds it nowhere else. */
#define JSON_LINE_START "{\"version\":"
