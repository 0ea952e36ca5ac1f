// The rows for the printf and scanf families, and the conversions in their formats.
// RUN: %vptrsan_cxx -std=c++17 %s -o %t
// RUN: %t right
// RUN: env VPTRSAN_OPTIONS=symbolize=0 %t wrong
// RUN: env VPTRSAN_OPTIONS=symbolize=0:halt_on_vptr_write=1 %t vptr
#include "../support/rows.h"

// Makes a row for a function that takes `...`, and one for its form that takes a va_list.
#define BOTH(ROW_KIND, name, v_name, what, last, ...) \
  ROW_KIND(name, what, call(__VA_ARGS__, last));      \
  ROW_KIND(v_name, what, call_with_list(last, __VA_ARGS__))

static FILE *sink() { return fopen("/dev/null", "w"); }

static void printing() {
  char *made;
  BOTH(READS, "printf", "vprintf", "abc", p, "%s");
  BOTH(READS, "__printf_chk", "__vprintf_chk", "abc", p, 1, "%s");
  BOTH(READS, "fprintf", "vfprintf", "abc", p, sink(), "%s");
  BOTH(READS, "__fprintf_chk", "__vfprintf_chk", "abc", p, sink(), 1, "%s");
  BOTH(READS, "dprintf", "vdprintf", "abc", p, 1, "%s");
  BOTH(READS, "__dprintf_chk", "__vdprintf_chk", "abc", p, 1, 1, "%s");
  BOTH(READS, "asprintf", "vasprintf", "abc", p, &made, "%s");
  BOTH(READS, "__asprintf_chk", "__vasprintf_chk", "abc", p, &made, 1, "%s");
  BOTH(READS, "wprintf", "vwprintf", L"abc", p, L"%ls");
  BOTH(READS, "__wprintf_chk", "__vwprintf_chk", "abc", p, 1, L"%s");
  BOTH(READS, "fwprintf", "vfwprintf", L"abc", p, sink(), L"%S");
  BOTH(READS, "__fwprintf_chk", "__vfwprintf_chk", L"abc", p, sink(), 1, L"%ls");
  BOTH(WRITES, "asprintf", "vasprintf", 8, 123, p, "%d");
  BOTH(WRITES, "sprintf", "vsprintf", 4, 123, p, "%d");
  BOTH(WRITES, "__sprintf_chk", "__vsprintf_chk", 4, 123, p, 1, room, "%d");
  BOTH(WRITES, "snprintf", "vsnprintf", 4, 123456, p, 4L, "%d");
  BOTH(WRITES, "__snprintf_chk", "__vsnprintf_chk", 4, 123, p, 4L, 1, room, "%d");
  BOTH(WRITES, "swprintf", "vswprintf", 16, 123, p, 4L, L"%d");
  BOTH(WRITES, "__swprintf_chk", "__vswprintf_chk", 16, 123, p, 4L, 1, wide_room, L"%d");
  if (!is_mode("right")) WRITES("swprintf", 12, call(p, 4L, L"%d", 123456));

  READS("printf", "a format", call(p));
  ROW("printf", 3, "abc", call("%.3s", p));
  ROW("printf", 3, "abc", call("%-*.*s", 9, 3, p));
  READS("printf", "abc", call("%% %5.2f %Lg %c %zu %#llx %p %m %s %.*s", 1.0, 2.0L, 'c', 1L, 1L, p, nullptr, -1, p));
  WRITES("printf", 4, call("%n", p));
  WRITES("printf", 1, call("%hhn", p));
  if (is_mode("right")) READS("printf", "abc", call("%2$s %1$d %3$.*1$s", 3, p, p));
}

static void scanning() {
#define SCANNING(prefix)                                                          \
  BOTH(WRITES, prefix "sscanf", prefix "vsscanf", 4, p, "1", "%d");               \
  BOTH(WRITES, prefix "fscanf", prefix "vfscanf", 8, p, stream(), "%s");          \
  BOTH(WRITES, prefix "scanf", prefix "vscanf", 8, p, (dup2(source(), 0), "%s")); \
  BOTH(WRITES, prefix "swscanf", prefix "vswscanf", 12, p, L"ab", L"%l[a-z]");    \
  BOTH(WRITES, prefix "fwscanf", prefix "vfwscanf", 8, p, stream(), L"%s");       \
  BOTH(WRITES, prefix "wscanf", prefix "vwscanf", 4, p, (dup2(source(), 0), L"%d"))
  SCANNING("");
  SCANNING("__isoc99_");

  static const struct {
    const char *format;
    size_t size;
  } conversions[] = {{"%hhd", 1}, {"%hu", 2}, {"%lx", 8}, {"%lld", 8}, {"%zu", 8}, {"%f", 4}, {"%lf", 8}, {"%Lf", 10}, {"%p", 8}, {"%c", 1}, {"%3c", 3}, {"%3s", 4}, {"%ls", 20}, {"%ms", 8}, {"%[^]4]", 4}, {"%*[1]%s", 4}, {"%*2d%n", 4}};
  for (const auto &conversion : conversions) WRITES("__isoc99_sscanf", conversion.size, call("1234", conversion.format, p));
  WRITES("__isoc99_sscanf", 4, call("1 2", "%d %d %d", spare, p, 1L));
  WRITES("__isoc99_sscanf", 4, call("1", "%d%n", spare, p));
  READS("__isoc99_sscanf", "123", call(p, "%d", spare));
}

static void go_through_rows() {
  printing();
  scanning();
}
