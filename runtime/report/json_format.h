/* report/json_format.h: the constants that the writer and the reader of JSON logs share. Users
 * store logs, so removing a member or changing its meaning needs a new version. Adding one does
 * not. */
#pragma once

enum { JSON_FORMAT_VERSION = 1, JSON_LINE_BYTES = 8 << 20 };
/* Every report starts with this text, which appears nowhere else in it. */
#define JSON_LINE_START "{\"version\":"
