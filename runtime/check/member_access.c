/* check/member_access.c: reports the use of a member that the object does not have. */
#include "check/member_access.h"
#include "check/access.h"
#include "members/destroyed.h"
#include "members/members.h"
#include "members/suspects.h"
#include "report/report.h"

static void report_use(const struct member_verdict *verdict, const struct frame_record *frame) {
  static const enum kind kinds[] = {[MEMBER_DESTROYED] = KIND_USE_AFTER_DESTROY,
                                    [MEMBER_DESTROYED_TWICE] = KIND_DOUBLE_DELETE,
                                    [MEMBER_OF_OTHER_CLASS] = KIND_TYPE_CONFUSION,
                                    [MEMBER_OF_OTHER_LAYOUT] = KIND_LAYOUT_MISMATCH};
  const struct member_use *use = &verdict->use;
  access_report(&(struct fault){.kind = kinds[verdict->state],
                                .address = use->address,
                                .access = use->address,
                                .size = use->path->flags & VPTRSAN_PATH_CALLS ? 0 : use->size,
                                .is_write = use->path->flags & VPTRSAN_PATH_WRITES,
                                .frame = frame,
                                .member = verdict});
}

static void check_marks(struct member_use use, const struct frame_record *frame) {
  if (report_is_running())
    return;
  struct member_verdict verdict = members_classify(use);
  const bool is_error = verdict.state == MEMBER_OF_OTHER_LAYOUT
                            ? suspects_confirm_layout(&verdict)
                            : verdict.state == MEMBER_OF_OTHER_CLASS ||
                                  (verdict.state != MEMBER_USABLE && destroyed_confirm(&verdict));
  if (is_error)
    report_use(&verdict, frame);
}

void member_access_check(struct member_use use, const struct frame_record *frame) {
  if (shadow_is_clean(use.address, use.size, SHADOW_FORBIDS))
    check_marks(use, frame);
  access_check_slow(use.address, use.size, use.path->flags & VPTRSAN_PATH_WRITES, 0,
                    (struct caller){frame, NULL});
}

/* A function in another file may be uninstrumented, and then none of its accesses is checked. One
 * of the program's own may work before the constructor has run, if it touches no member. */
static void check_storage(struct member_use use, const struct frame_record *frame) {
  static const char *const states[KIND_COUNT] = {
      [KIND_HEAP_USE_AFTER_FREE] = "an object that was deleted",
      [KIND_POOL_USE_AFTER_RELEASE] = "an object in a slot that its pool has taken back",
      [KIND_INITIALIZATION_ORDER] = "a global variable whose initializer has not run yet"};
  const uint8_t code = *shadow_of(use.address);
  const bool is_suspect =
      code == VPTRSAN_SHADOW_HEAP_FREED || code == VPTRSAN_SHADOW_POOL_RELEASED ||
      (code == VPTRSAN_SHADOW_UNCONSTRUCTED && use.path->flags & VPTRSAN_PATH_CALLS_STANDARD);
  if (!(use.path->flags & VPTRSAN_PATH_CALLS_UNSEEN) || report_is_running() || !is_suspect)
    return;
  const enum kind kind = access_classify(use.address, frame);
  if (!states[kind])
    return;
  TEXT_ON_STACK(sentence, 512);
  text_add(&sentence, "Call to %s() on %s.",
           (const char *)(vptrsan_path_steps(use.path) + use.path->steps), states[kind]);
  access_report(&(struct fault){
      .kind = kind, .sentence = sentence.data, .address = use.address, .frame = frame});
}

void member_access_check_call(struct member_use use, const struct frame_record *frame) {
  if (use.address >= ADDRESS_LIMIT)
    return;
  if (shadow_is_poison(use.address))
    check_storage(use, frame);
  else
    check_marks(use, frame);
}

void member_access_check_generation(struct member_use use, vptrsan_generation generation,
                                    const struct frame_record *frame) {
  if (report_is_running())
    return;
  const struct member_verdict verdict = slots_classify(use, generation);
  if (verdict.state != MEMBER_USABLE)
    report_use(&verdict, frame);
}
