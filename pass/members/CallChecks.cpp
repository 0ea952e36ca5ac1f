// CallChecks.cpp: marks the calls of member functions whose own accesses cannot be checked.
#include "members/CallChecks.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {
namespace {

constexpr StringLiteral CallPathKind = "vptrsan.call_path";
constexpr uint64_t MaxCheckedByCall = 4 * uint64_t{VPTRSAN_GRANULE};

// The last step of a call's path names the function's class.
uint64_t sizeOfCalledClass(StringRef Bytes) {
  vptrsan_path Header;
  vptrsan_step Last;
  std::memcpy(&Header, Bytes.data(), sizeof Header);
  std::memcpy(&Last, Bytes.data() + sizeof Header + (Header.steps - 1) * sizeof Last, sizeof Last);
  return Last.class_size;
}

} // namespace

void markCallCheck(CallBase &Call, Value *Object, StringRef Bytes) {
  IRBuilder<> B(&Call);
  emitMarker(B, Marker::CheckCall,
             {Object, emitPath(*Call.getModule(), Bytes),
              B.getInt64(std::min(sizeOfCalledClass(Bytes), MaxCheckedByCall))});
}

void attachCallPath(CallBase &Call, const Path &Named) {
  LLVMContext &Context = Call.getContext();
  Call.setMetadata(CallPathKind, MDNode::get(Context, MDString::get(Context, Named.bytes())));
}

void markRemainingCalls(Function &F) {
  const unsigned Kind = F.getContext().getMDKindID(CallPathKind);
  for (Instruction &I : instructions(F))
    if (const MDNode *Attached = isa<CallBase>(I) ? I.getMetadata(Kind) : nullptr) {
      auto &Call = cast<CallBase>(I);
      markCallCheck(Call, Call.getArgOperand(thisIndex(Call)),
                    cast<MDString>(Attached->getOperand(0))->getString());
      Call.setMetadata(Kind, nullptr);
    }
}

} // namespace vptrsan
