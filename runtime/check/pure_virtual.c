/* check/pure_virtual.c: finds the object of a pure virtual call, and words the report. */
#include "check/pure_virtual.h"
#include "check/access.h"
#include "os/pages.h"
#include "report/leaks.h"

void pure_virtual_report(uintptr_t first, uintptr_t second, const struct frame_record *frame) {
  /* `this` is the first argument, or the second if the function returns its result in memory. */
  const uintptr_t object = first < ADDRESS_LIMIT && record_is_live(registry_get(first))     ? first
                           : second < ADDRESS_LIMIT && record_is_live(registry_get(second)) ? second
                                                                                            : first;
  TEXT_ON_STACK(sentence, 512);
  text_add(&sentence, "Call to a pure virtual function, on an object that is being constructed or "
                      "destroyed, or has been. Its class is now ");
  const size_t before = sentence.size;
  if (pages_are_readable(object))
    report_add_class_name(&sentence, object);
  text_add(&sentence, sentence.size > before ? "." : "abstract.");
  access_report(&(struct fault){.kind = KIND_PURE_VIRTUAL_CALL,
                                .sentence = sentence.data,
                                .address = object,
                                .frame = frame,
                                .is_fatal = true});
}
