// GuardCookies.cpp: has the runtime poison the array cookie.
#include "bounds/GuardCookies.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {

void guardCookies(Function &F) {
  if (!isFullMode())
    return;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call && !Call->arg_empty() ? Call->getCalledFunction() : nullptr;
    if (StoreInst *Store = Callee && isArrayOperatorNew(*Callee) && !isCustomOperatorNew(*Callee)
                               ? cookieStoreOf(*Call)
                               : nullptr) {
      IRBuilder<> B(Store->getNextNode());
      exemptFromInlineCost(*B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_guard_cookie),
                                         Store->getPointerOperand()));
    }
    LoadInst *Load = Callee && isArrayOperatorDelete(*Callee) ? cookieLoadOf(*Call) : nullptr;
    if (!Load || isExemptAccess(*Load))
      continue;
    // The optimiser leaves a volatile load alone, so it cannot lose its exemption.
    exemptAccess(*Load);
    Load->setVolatile(true);
    IRBuilder<> B(Load);
    if (isChecked(F))
      exemptFromInlineCost(*B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_check_cookie),
                                         Load->getPointerOperand()));
  }
}

} // namespace vptrsan
