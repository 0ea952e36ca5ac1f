// CheckPointerPairs.cpp: checks each ordering comparison and each subtraction of two pointers.
#include "bounds/CheckPointerPairs.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {

// The standard library orders unrelated pointers on purpose, as in std::less.
void checkPointerPairs(Function &F) {
  if (!checksPointerPairs() || !isFullMode() || !isChecked(F) || isStandardFunction(F))
    return;
  for (Instruction &I : instructions(F)) {
    const auto *Comparison = dyn_cast<ICmpInst>(&I);
    SmallVector<Value *, 2> Pair;
    if (Comparison && Comparison->isRelational())
      append_range(Pair, I.operands());
    else if (isNamed(I, "sub.ptr.sub"))
      for (Value *Operand : I.operands())
        if (auto *Cast = dyn_cast<PtrToIntOperator>(Operand))
          Pair.push_back(Cast->getPointerOperand());
    IRBuilder<> B(&I);
    if (Pair.size() == 2 && Pair[0]->getType() == B.getPtrTy())
      B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_check_pointer_pair), Pair)
          ->setCannotMerge();
  }
}

} // namespace vptrsan
