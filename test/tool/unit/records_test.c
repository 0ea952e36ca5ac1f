/* Unit tests of the validation of class records. */
#include "tool/records.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct sample {
  struct vptrsan_class header;
  struct vptrsan_identity identity;
  struct vptrsan_member member;
  char name[8];
};

static const struct sample good = {
    .header = {.version = VPTRSAN_CLASS_VERSION, .record_size = sizeof good, .subobjects = 1, .members = 1, .name = offsetof(struct sample, name)},
    .name = "Monster",
};

struct first_version {
  uint32_t version, record_size, data_size, subobjects;
  struct vptrsan_identity identity;
  char text[104];
};

static const struct first_version old = {1, sizeof old, 12, 1, {.id = 7}, "class\tMonster\nfile\ta.cpp\nsize\t16\nmember\t8\t4\tMonster::hp\tint\nslot\t2\ttick()\n"};

static enum records_status status_of(const void *sample, size_t size) {
  struct vptrsan_class *record;
  const enum records_status status = records_next(&(struct records_reader){.bytes = sample, .size = size}, &record);
  if (status == RECORDS_FOUND)
    free(record);
  return status;
}

static void padding_is_skipped(void **state) {
  (void)state;
  char bytes[1 + 16 + sizeof good + 11] = {0};
  memcpy(bytes + 1 + 16, &good, sizeof good);
  struct records_reader reader = {.bytes = bytes + 1, .size = sizeof bytes - 1};
  struct vptrsan_class *record;
  assert_int_equal(records_next(&reader, &record), RECORDS_FOUND);
  assert_memory_equal(record, &good, sizeof good);
  free(record);
  assert_int_equal(records_next(&reader, &record), RECORDS_END);
  assert_int_equal(status_of(NULL, 0), RECORDS_END);
}

static void the_first_version_is_converted(void **state) {
  (void)state;
  struct vptrsan_class *record;
  assert_int_equal(records_next(&(struct records_reader){.bytes = (const char *)&old, .size = sizeof old}, &record), RECORDS_FOUND);
  assert_string_equal(vptrsan_class_string(record, record->name), "Monster");
  assert_string_equal(vptrsan_class_string(record, record->source), "a.cpp");
  assert_int_equal(vptrsan_class_subobjects(record)->id, 7);
  assert_int_equal(record->size, 16);
  assert_int_equal(record->members, 2);
  const struct vptrsan_member *members = vptrsan_class_members(record);
  assert_true(members[0].kind == VPTRSAN_MEMBER_FIELD && members[0].offset == 8 && members[0].size == 4);
  assert_string_equal(vptrsan_class_string(record, members[0].type), "int");
  assert_true(members[1].kind == VPTRSAN_MEMBER_SLOT && members[1].offset == 2);
  assert_string_equal(vptrsan_class_string(record, members[1].name), "tick()");
  free(record);
}

static void every_cut_is_noticed(void **state) {
  (void)state;
  for (size_t size = 1; size < sizeof good; size++) {
    assert_int_equal(status_of(&good, size), RECORDS_TRUNCATED);
    assert_int_equal(status_of(&old, size), RECORDS_TRUNCATED);
  }
}

static void bad_headers_are_refused(void **state) {
  (void)state;
  struct sample bad = good;
  bad.header.version++;
  assert_int_equal(status_of(&bad, sizeof bad), RECORDS_OTHER_VERSION);
  bad = good;
  bad.header.subobjects = UINT16_MAX;
  assert_int_equal(status_of(&bad, sizeof bad), RECORDS_BAD_SIZE);
  bad = good;
  bad.header.members = UINT32_MAX;
  assert_int_equal(status_of(&bad, sizeof bad), RECORDS_BAD_SIZE);
  const uint32_t sizes[] = {0, 24, offsetof(struct sample, name), sizeof good - 1};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    bad = good;
    bad.header.record_size = sizes[i];
    assert_int_equal(status_of(&bad, sizeof bad), RECORDS_BAD_SIZE);
  }
}

static void bad_text_is_refused(void **state) {
  (void)state;
  struct sample bad = good;
  bad.member.type = sizeof bad;
  assert_int_equal(status_of(&bad, sizeof bad), RECORDS_BAD_TEXT);
  bad = good;
  memset(bad.name, 'x', sizeof bad.name);
  assert_int_equal(status_of(&bad, sizeof bad), RECORDS_BAD_TEXT);
  struct first_version bad_old = old;
  bad_old.text[0] = 'g';
  assert_int_equal(status_of(&bad_old, sizeof bad_old), RECORDS_BAD_TEXT);
  bad_old = old;
  memset(bad_old.text + 6, 'x', sizeof bad_old.text - 6);
  assert_int_equal(status_of(&bad_old, sizeof bad_old), RECORDS_BAD_TEXT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(padding_is_skipped),
      cmocka_unit_test(the_first_version_is_converted),
      cmocka_unit_test(every_cut_is_noticed),
      cmocka_unit_test(bad_headers_are_refused),
      cmocka_unit_test(bad_text_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
