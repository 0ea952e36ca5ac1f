/* report/switches.c: applies the options of AddressSanitizer's that turn a check off. */
#include "report/switches.h"
#include "base/options.h"
#include "shadow/shadow.h"

/* The libc functions that each option covers. A * stands for any prefix. */
static const struct {
  const option_flag *is_on;
  const char *functions;
} by_function[] = {
    {&options.replace_intrin, "memcpy memmove memset"},
    {&options.intercept_intrin, "memcpy memmove memset"},
    {&options.replace_str, "strcpy stpcpy strncpy stpncpy strcat strncat strdup atoi atol atoll "
                           "strtol strtoll"},
    {&options.intercept_strlen, "strlen strnlen"},
    {&options.intercept_strcmp, "strcmp strncmp"},
    {&options.intercept_strchr, "strchr strchrnul strrchr"},
    {&options.intercept_strstr, "strstr strcasestr"},
    {&options.intercept_strspn, "strspn strcspn"},
    {&options.intercept_strpbrk, "strpbrk"},
    {&options.intercept_strtok, "strtok"},
    {&options.intercept_strndup, "strndup"},
    {&options.intercept_memcmp, "memcmp bcmp"},
    {&options.intercept_memmem, "memmem"},
    {&options.intercept_send, "send sendto sendmsg sendmmsg"},
    {&options.intercept_stat, "*stat *stat64"},
};

static bool is_listed(struct slice function, const char *functions) {
  for (struct slice list = slice_of(functions); list.size;) {
    struct slice name = slice_next(&list, ' ');
    const size_t skipped =
        slice_consume(&name, "*") && function.size > name.size ? function.size - name.size : 0;
    if (slice_equals((struct slice){function.data + skipped, function.size - skipped}, name))
      return true;
  }
  return false;
}

static bool function_is_off(const struct fault *fault) {
  const struct slice function = slice_of(fault->function);
  for (size_t i = 0; i < COUNT_OF(by_function); i++)
    if (!*by_function[i].is_on && is_listed(function, by_function[i].functions))
      return true;
  /* check_printf covers only what a format reads, so the write to sprintf's buffer stays
   * checked. */
  if (!options.check_printf && !fault->is_write && is_listed(function, "*printf"))
    return true;
  /* With strict_memcmp=0, only the first byte is checked, because a comparison may stop at any
   * later one. */
  return !options.strict_memcmp && fault->address != fault->access &&
         is_listed(function, "memcmp bcmp");
}

/* Returns whether poison_partial=0 hides this overflow, because it stays within a partly
 * addressable granule. */
static bool overflow_is_off(const struct fault *fault) {
  return !options.poison_partial && fault->size && fault->address < ADDRESS_LIMIT &&
         *shadow_of(fault->address) && *shadow_of(fault->address) < GRANULE &&
         fault->access + fault->size <= round_up(fault->address + 1, GRANULE);
}

static bool kind_is_off(enum kind kind, const struct fault *fault) {
  switch (kind) {
  case KIND_HEAP_USE_AFTER_FREE:
    return !options.poison_heap;
  case KIND_HEAP_BUFFER_OVERFLOW:
    return !options.poison_heap || overflow_is_off(fault);
  case KIND_GLOBAL_BUFFER_OVERFLOW:
    return !options.report_globals || overflow_is_off(fault);
  case KIND_STACK_USE_AFTER_RETURN:
    return !options.detect_stack_use_after_return;
  case KIND_USE_AFTER_POISON:
    return !options.allow_user_poisoning;
  case KIND_INTRA_OBJECT_OVERFLOW:
    return !options.detect_intra_object_overflow;
  case KIND_CONTAINER_OVERFLOW:
    return !options.detect_container_overflow;
  case KIND_ODR_VIOLATION:
  case KIND_LAYOUT_MISMATCH:
    return !options.detect_odr_violation;
  default:
    return false;
  }
}

bool switches_turn_off(enum kind kind, const struct fault *fault) {
  return kind_is_off(kind, fault) || (fault->function && function_is_off(fault));
}
