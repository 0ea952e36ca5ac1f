// ChooseInlineEvents.cpp: decides which constructions and destructions are recorded without a call.
#include "objects/ChooseInlineEvents.h"
#include "emit/ColdBlocks.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Analysis/ValueTracking.h"

namespace vptrsan {
namespace {

constexpr StringLiteral InlineEventAttribute = "vptrsan.inline";
// A function with more events than this seldom runs any of them often, and they all stay calls.
constexpr size_t MaxEventsOfFunction = 64;
// The inline code searches this many bytes of a destroyed object for further vptrs.
constexpr uint64_t MaxEndedBytes = 264;

bool beginsDestruction(const Instruction &I, const Value *Object) {
  return markerOf(&I) == Marker::DestroyBegin && I.getOperand(0) == Object;
}

// Returns whether the destruction began in the same block, with nothing since that could hand the
// storage to other code. The caller has checked that it began only once.
bool isQuiet(const CallInst &End) {
  for (const Instruction *I = End.getPrevNode(); I; I = I->getPrevNode()) {
    if (beginsDestruction(*I, End.getArgOperand(0)))
      return true;
    if (I->isAtomic() ||
        (isa<CallBase>(I) && !isa<IntrinsicInst>(I) && markerOf(I) == Marker::None))
      return false;
  }
  return false;
}

InlineEvent choose(const CallInst &Event, ArrayRef<CallInst *> All) {
  const Value *Object = Event.getArgOperand(0);
  const bool Ends = markerOf(&Event) == Marker::DestroyEnd;
  const auto *Size = dyn_cast<ConstantInt>(Event.getArgOperand(1));
  if (Ends ? !Size || Size->getZExtValue() > MaxEndedBytes : !isa<Constant>(Event.getArgOperand(2)))
    return InlineEvent::None;
  const auto Begins = [&](const CallInst *Other) { return beginsDestruction(*Other, Object); };
  // A base's destructor records no stack, so its call is no slower than the inline code would be.
  if (Begins(&Event) && (*find_if(All, Begins) != &Event || !isa<Constant>(Event.getArgOperand(1))))
    return InlineEvent::None;
  if (isa<AllocaInst>(getUnderlyingObject(Object)))
    return InlineEvent::OnLocal;
  if (!Ends || none_of(All, Begins))
    return InlineEvent::Other;
  // Only the runtime can end an object whose storage may have gone, or may be another thread's.
  return count_if(All, Begins) == 1 && isQuiet(Event) ? InlineEvent::QuietEnd : InlineEvent::None;
}

} // namespace

void chooseInlineEvents(Function &F) {
  SmallVector<CallInst *> Events;
  for (Instruction &I : instructions(F))
    if (const Marker Kind = markerOf(&I); Kind >= Marker::Construct && Kind <= Marker::DestroyEnd)
      Events.push_back(cast<CallInst>(&I));
  // The locals of a coroutine that is not split yet have still to move to its frame on the heap.
  if (Events.empty() || F.hasOptNone() || F.hasOptSize() || F.isPresplitCoroutine())
    return;
  const BlockSet Cold = findColdBlocks(F);
  erase_if(Events, [&](CallInst *Event) { return Cold.contains(Event->getParent()); });
  if (Events.size() > MaxEventsOfFunction)
    return;
  for (CallInst *Event : Events)
    if (const char Choice = static_cast<char>(choose(*Event, Events)))
      Event->addFnAttr(Attribute::get(F.getContext(), InlineEventAttribute, {&Choice, 1}));
}

InlineEvent inlineEventOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Attribute Choice =
      Call ? Call->getAttributes().getFnAttr(InlineEventAttribute) : Attribute();
  return Choice.isValid() ? static_cast<InlineEvent>(Choice.getValueAsString()[0])
                          : InlineEvent::None;
}

} // namespace vptrsan
