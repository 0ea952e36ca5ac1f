// MarkObjectUses.cpp: puts a marker at each use of an object that FindObjectUses.cpp finds.
#include "objects/MarkObjectUses.h"
#include "Options.h"
#include "emit/RuntimeCalls.h"
#include "emit/Tables.h"
#include "objects/FindObjectUses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

// A column of the type-check cache holds, for each vptr, the last expected class that matched.
// Ordinary calls choose their column by the expected class's depth. A vtable has only one class at
// each depth, so those calls do not evict each other.
enum : uint8_t { AnyClassColumn, ExactClassColumn, DowncastColumn, FirstDepthColumn };

const Class *expectedClass(const ObjectUse &Use) {
  return Use.Callee && !Use.Callee->Owner->Subobjects.empty() ? Use.Callee->Owner : nullptr;
}

unsigned columnOf(const ObjectUse &Use) {
  const Class *Expected = expectedClass(Use);
  if (Use.Kind == VPTRSAN_USE_DELETE_EXACT)
    return ExactClassColumn;
  if (!Expected)
    return AnyClassColumn;
  if (Use.Kind == VPTRSAN_USE_DOWNCAST && Use.Slot != 0)
    return DowncastColumn;
  return FirstDepthColumn +
         Expected->Header.depth % (VPTRSAN_TYPE_CACHE_COLUMNS - FirstDepthColumn);
}

// Returns the number that stands for the expected class in the type-check cache. It is positive, so
// that its sum with a vptr is never 0, the value of an empty entry.
uint32_t keyOf(const ObjectUse &Use) {
  vptrsan_identity Question{};
  if (const Class *Expected = expectedClass(Use))
    Question = Expected->Subobjects[0];
  if (Use.Kind == VPTRSAN_USE_DOWNCAST)
    Question.offset = Use.Slot;
  const StringRef Bytes(reinterpret_cast<const char *>(&Question), sizeof Question);
  return (xxh3_64bits(Bytes) & INT32_MAX) | 1;
}

GlobalVariable *emitSite(Module &M, const ObjectUse &Use) {
  const Class *Expected = expectedClass(Use);
  const std::string Function =
      Use.Callee && Use.Kind != VPTRSAN_USE_DOWNCAST ? Use.Callee->Name : "";
  const std::string Name =
      "site." + utohexstr(xxh3_64bits(((Expected ? Expected->Record->getName() : "") + Function +
                                       "." + Twine(Use.Kind) + "." + Twine(Use.Slot))
                                          .str()));
  if (GlobalVariable *Known = M.getNamedGlobal("__vptrsan_" + Name))
    return Known;
  IRBuilder<> B(M.getContext());
  Constant *Fields[] = {B.getInt32(0),
                        B.getInt32(keyOf(Use)),
                        ConstantInt::getSigned(B.getInt32Ty(), Use.Slot),
                        B.getInt16(Use.Kind),
                        B.getInt16(columnOf(Use)),
                        ConstantDataArray::getString(M.getContext(), Function)};
  GlobalVariable *Site = makeRecord(M, ConstantStruct::getTypeForElements(Fields), Name);
  // In a large data section, the site could be too far from its class record for a 32-bit distance.
  Site->setCodeModel(CodeModel::Small);
  if (Expected)
    Fields[SiteExpected] = distance(Site, 0, Expected->Record, 32);
  Site->setInitializer(ConstantStruct::getAnon(Fields));
  return Site;
}

void markUse(const ObjectUse &Use) {
  IRBuilder<> B(Use.At);
  // The operand of an unchecked downcast may be a dangling pointer, so its vptr is not loaded here.
  if (Use.Callee && Use.Callee->Role == tag::Role::QuietDowncast) {
    emitMarker(B, Marker::Downcast,
               {Use.Object, ConstantPointerNull::get(B.getPtrTy()),
                emitSite(*Use.At->getModule(), Use), B.getInt64(0)});
    return;
  }
  auto *Vptr = dyn_cast<LoadInst>(Use.At);
  if (Vptr) {
    // The marker follows the load, so that a null or unmapped object faults on the program's own
    // instruction.
    B.SetInsertPoint(Vptr->getNextNode());
  } else {
    if (Use.Kind == VPTRSAN_USE_DOWNCAST)
      B.SetInsertPoint(
          SplitBlockAndInsertIfThen(B.CreateIsNotNull(Use.Object), Use.At->getIterator(), false));
    B.SetCurrentDebugLocation(Use.At->getDebugLoc());
    Vptr = B.CreateAlignedLoad(B.getPtrTy(), Use.Object, Align(1));
  }
  B.SetCurrentDebugLocation(Use.At->getDebugLoc());
  exemptAccess(*Vptr);
  for (User *Address : Vptr->users())
    for (User *Reader : Address->users())
      if (auto *Entry = dyn_cast<LoadInst>(Reader))
        exemptAccess(*Entry);
  const Class *Expected = expectedClass(Use);
  emitMarker(B, Marker::Check,
             {Use.Object, Vptr, emitSite(*Use.At->getModule(), Use),
              B.getInt64(Expected ? Expected->Subobjects[0].id : 0)});
}

} // namespace

void markObjectUses(Function &F, ClassInfo &Info) {
  if (isChecked(F))
    for (const ObjectUse &Use : findObjectUses(F, Info))
      if (!Use.Callee || !isIgnored("type", Use.Callee->Owner->Name))
        markUse(Use);
  Info.removeNotes(F,
                   {tag::Role::Downcast, tag::Role::QuietDowncast, tag::Role::MemberPointerCall});
}

} // namespace vptrsan
