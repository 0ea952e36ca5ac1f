/* Fuzzes the parser of VPTRSAN_OPTIONS and ASAN_OPTIONS. */
#include "base/options.h"
#include <assert.h>
#include <string.h>

static bool parse(struct options *o, struct slice pairs, bool is_foreign) {
  TEXT_ON_STACK(error, 64);
  memset(o, 0, sizeof *o);
  options_set_defaults(o);
  const bool is_good = options_parse(o, pairs, is_foreign, &error);
  assert(is_good == !error.size);
  assert(o->exitcode <= UINT8_MAX && o->color <= WHEN_NEVER && o->guard_side <= GUARD_RANDOM);
  assert(memchr(o->log_path.text, 0, sizeof o->log_path.text));
  return is_good;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static struct options own, foreign;
  const bool is_good = parse(&own, (struct slice){data, size}, false);
  const bool is_good_as_foreign = parse(&foreign, (struct slice){data, size}, true);
  assert(!is_good || (is_good_as_foreign && own.exitcode == foreign.exitcode &&
                      strcmp(own.log_path.text, foreign.log_path.text) == 0));
  return 0;
}
