// The rows for <string.h> and <wchar.h>.
// RUN: %vptrsan_cxx -std=c++17 %s -o %t
// RUN: %t right
// RUN: env VPTRSAN_OPTIONS=symbolize=0 %t wrong
// RUN: env VPTRSAN_OPTIONS=symbolize=0:halt_on_vptr_write=1 %t vptr
#include "../support/rows.h"

static void copying() {
  EACH("memcpy", "mempcpy", "memmove", "__memcpy_chk", "__mempcpy_chk", "__memmove_chk") {
    WRITES(name, 70, call(p, spare, 70L, room));
    READS(name, "abcdefgh", call(spare, p, 9L, sizeof spare));
  }
  EACH("wmemcpy", "wmempcpy", "wmemmove", "__wmemcpy_chk", "__wmempcpy_chk", "__wmemmove_chk") {
    WRITES(name, 12, call(p, L"abc", 3L, wide_room));
    READS(name, L"ab", call(spare, p, 3L, 100L));
  }
  EACH("memset", "__memset_chk") WRITES(name, 1000, call(p, 1, 1000L, room));
  EACH("wmemset", "__wmemset_chk") WRITES(name, 12, call(p, 1, 3L, wide_room));
  EACH("bzero", "explicit_bzero", "__explicit_bzero_chk") WRITES(name, 9, call(p, 9L, room));
  WRITES("bcopy", 9, call(spare, p, 9L));
  WRITES("memccpy", 3, call(p, "abcdef", 'c', 6L));
  EACH("strcpy", "stpcpy", "__strcpy_chk", "__stpcpy_chk") {
    WRITES(name, 4, call(p, "abc", room));
    READS(name, "abc", call(spare, p, sizeof spare));
  }
  EACH("wcscpy", "wcpcpy", "__wcscpy_chk", "__wcpcpy_chk") WRITES(name, 16, call(p, L"abc", wide_room));
  EACH("strncpy", "stpncpy", "__strncpy_chk", "__stpncpy_chk") {
    WRITES(name, 9, call(p, "abc", 9L, room));
    READS(name, "abc", call(spare, p, 100L, sizeof spare));
    ROW(name, 3, "abc", call(spare, p, 3L, sizeof spare));
  }
  EACH("wcsncpy", "wcpncpy", "__wcsncpy_chk", "__wcpncpy_chk") WRITES(name, 20, call(p, L"abc", 5L, wide_room));
  EACH("strcat", "__strcat_chk") READS(name, "ab\0\0", call(p, "cd", room));
  EACH("strncat", "__strncat_chk") READS(name, "ab\0\0", call(p, "cdef", 2L, room));
  EACH("wcscat", "__wcscat_chk") READS(name, L"ab\0\0", call(p, L"cd", wide_room));
  EACH("wcsncat", "__wcsncat_chk") READS(name, L"ab\0\0", call(p, L"cdef", 2L, wide_room));
  WRITES("strxfrm", 4, call(p, "abc", 100L));
  WRITES("wcsxfrm", 16, call(p, L"abc", 100L));
}

static void searching() {
  EACH("strlen", "strdup", "strrchr", "strchr", "strchrnul") READS(name, "abc", call(p, 'z'));
  EACH("wcslen", "wcsdup", "wcsrchr", "wcschr", "wcschrnul") READS(name, L"abc", call(p, 'z'));
  EACH("strnlen", "strndup") ROW(name, 3, "abc", call(p, 3L));
  ROW("wcsnlen", 12, L"abc", call(p, 3L));
  EACH("strchr", "memchr") ROW(name, 3, "abc", call(p, 'c', 100L));
  ROW("wmemchr", 12, L"abc", call(p, 'c', 100L));
  ROW("memrchr", 3, "abc", call(p, 'a', 3L));
  ROW("memmem", 3, "abc", call(p, 3L, "z", 1L));
  EACH("strstr", "strcasestr", "strcspn", "strpbrk", "strcoll", "strtok") {
    READS(name, "abc", call(p, "z"));
    READS(name, "xyz", call(strcpy(spare, "abc"), p));
  }
  EACH("wcsstr", "wcscspn", "wcspbrk") READS(name, L"abc", call(p, L"z"));
  READS("strspn", "abc", call(p, "abc"));
  READS("wcsspn", L"abc", call(p, L"abc"));
  READS("strtok_r", "abc", call(p, "z", spare));
  EACH("strtok", "strtok_r") READS(name, ",,,", call(p, ",", spare));
  READS("strsep", "abc", call(&p, "z"));
  EACH("memcmp", "bcmp", "strcmp", "strncmp", "strcasecmp", "strncasecmp") {
    READS(name, "abcdefghijklmnopqrstuvwxyz", call(p, "abcdefghijklmnopqrstuvwxyz", 27L));
    ROW(name, 3, "abc", call("abd", p, 3L));
  }
  EACH("wmemcmp", "wcscmp", "wcsncmp") READS(name, L"abc", call(p, L"abc", 4L));
}

static void converting() {
  const char *narrow = "abc";
  const wchar_t *wide = L"abc";
  EACH("mbstowcs", "__mbstowcs_chk") WRITES(name, 16, call(p, narrow, 4L, wide_room));
  WRITES("wcstombs", 4, call(p, wide, 4L, room));
  EACH("mbsrtowcs", "__mbsrtowcs_chk") WRITES(name, 16, call(p, &narrow, 4L, nullptr, wide_room));
  EACH("wcsrtombs", "__wcsrtombs_chk") WRITES(name, 4, call(p, &wide, 4L, nullptr, room));
  EACH("mbsnrtowcs", "__mbsnrtowcs_chk") WRITES(name, 12, call(p, &narrow, 3L, 3L, nullptr, wide_room));
  EACH("wcsnrtombs", "__wcsnrtombs_chk") WRITES(name, 3, call(p, &wide, 3L, 3L, nullptr, room));
  EACH("wcrtomb", "wctomb") WRITES(name, 1, call(p, L'a', nullptr));
}

static void go_through_rows() {
  copying();
  searching();
  converting();
}
