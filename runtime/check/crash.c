/* check/crash.c: diagnoses a fault on a guard page, or a crash. */
#include "check/crash.h"
#include "arch/fault_context.h"
#include "arch/instructions.h"
#include "check/access.h"
#include "heap/guard_pages.h"
#include "heap/heap.h"
#include <signal.h>

/* A fault this close to the stack pointer is taken for a stack overflow. */
#define STACK_OVERFLOW_REACH (64 * KB)

struct fault crash_fault(int signal_number, uintptr_t address, const void *context,
                         const struct frame_record *frame) {
  const struct fault_context registers = fault_context_read(context);
  return (struct fault){.address = address,
                        .access = address,
                        .is_write = registers.is_write,
                        .frame = frame,
                        .interrupted_pc = registers.pc,
                        .signal_number = signal_number,
                        .is_fatal = true};
}

/* The program may protect pages of its own live blocks, so a fault in one of those does not count.
 */
bool crash_is_in_guard_page(uintptr_t address) {
  struct block block;
  if (slab_zone_holds(address))
    return !slab_of(address)->slots; /* The slab is not in use, so its pages are inaccessible. */
  if (!heap_owns(address) || address < LARGE_ZONE)
    return false;
  const bool is_found = heap_find(address, &block);
  if (is_found && *block.state && round_down(block.begin, PAGE_BYTES) <= address &&
      address < round_up(block.begin + block.size, PAGE_BYTES))
    return false;
  return is_found || (address >= GUARDED_ZONE && heap_find_nearest(address, &block));
}

/* Returns whether a read of a freed block was the load of a vptr, and if so fills in the vptr where
 * it is known. The block's pages are gone, and the heap has kept only its first word. */
static bool reads_vptr(const struct fault *fault, struct verdict *verdict) {
  struct paged_place place;
  if (!paged_locate(&guarded_zone, fault->address, &place))
    return verdict->record;
  const uintptr_t first_word = place.slot->first_word;
  const bool was_object = first_word == TOMBSTONE || vtables_is_valid_vptr(first_word);
  if (place.slot->begin != fault->address) /* A secondary base, or an object from make_shared. */
    return verdict->record || (was_object && instructions_call_through_table(fault->interrupted_pc,
                                                                             pages_are_readable));
  verdict->vptr = first_word;
  return was_object;
}

void crash_report_guard_page(struct fault fault) {
  struct verdict verdict = {.state = OBJECT_POISONED, .record = registry_get(fault.address)};
  fault.kind = access_classify(fault.address, fault.frame);
  fault.size = 1; /* The kernel does not give the size of the access. */
  if (fault.kind == KIND_HEAP_USE_AFTER_FREE && !fault.is_write && reads_vptr(&fault, &verdict)) {
    fault.verdict = &verdict;
    fault.size = sizeof(void *);
  }
  access_report(&fault);
}

static void describe_segv(struct fault *fault, void *context, struct text *sentence) {
  const struct fault_context registers = fault_context_read(context);
  const uintptr_t sp = registers.stack_pointer;
  fault->kind = KIND_SEGV;
  if (!registers.is_page_fault) {
    text_add(sentence, "Access through a wild pointer, or a misaligned vector access. The "
                       "processor does not give the address.");
  } else if (fault->address == fault->interrupted_pc && pages_are_readable(sp)) {
    text_add(sentence, "Call or jump to an address that holds no code.");
    fault->is_call = true;
    fault->interrupted_pc = fault_context_undo_call(context);
  } else if (fault->address + STACK_OVERFLOW_REACH > sp &&
             (fault->address < sp + STACK_OVERFLOW_REACH || !pages_are_readable(sp))) {
    fault->kind = KIND_STACK_OVERFLOW;
    text_add(sentence, "The stack is used up, by endless recursion or by very large locals. "
                       "`ulimit -s` sets its size.");
  } else {
    text_add(sentence, "%s %s.", fault->is_write ? "Write" : "Read",
             fault->address < PAGE_BYTES ? "through a null pointer"
             : fault->is_write           ? "to memory that is not writable"
                                         : "from memory that is not mapped");
  }
}

void crash_report(struct fault *fault, void *context) {
  TEXT_ON_STACK(sentence, 160);
  if (fault->signal_number == SIGSEGV) {
    describe_segv(fault, context, &sentence);
  } else if (fault->signal_number == SIGBUS) {
    fault->kind = KIND_BUS;
    text_add(&sentence, "Bus error, as from an access past the end of a mapped file.");
  } else if (fault->signal_number == SIGABRT) {
    fault->kind = KIND_ABRT;
    text_add(&sentence,
             "The program has called abort, as a failed assertion or an uncaught exception does.");
  } else if (fault->signal_number == SIGTRAP) {
    fault->kind = KIND_TRAP;
    text_add(&sentence, "Breakpoint instruction, with no debugger attached.");
  } else {
    fault->kind = fault->signal_number == SIGILL ? KIND_ILL : KIND_FPE;
    text_add(&sentence, fault->kind == KIND_ILL
                            ? "Illegal instruction, or a trap."
                            : "Arithmetic error, such as an integer division by zero.");
  }
  fault->sentence = sentence.data;
  access_report(fault);
}
