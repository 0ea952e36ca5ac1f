// MarkTypedCopies.cpp: tells the runtime of each memcpy or memmove whose destination has the type
// of a polymorphic class. Only such a copy is damage when it brings part of another object.
#include "objects/MarkTypedCopies.h"
#include "emit/RuntimeCalls.h"
#include "objects/ClassInfo.h"

namespace vptrsan {

void markTypedCopies(Function &F, ClassInfo &Info) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Target = dyn_cast<CallInst>(&I);
    if (!Target || Info.methodOf(*Target).Role != tag::Role::CopyTarget)
      continue;
    Value *To = Target->getArgOperand(0);
    for (User *U : Target->users()) {
      auto *Copy = dyn_cast<CallBase>(U);
      if (!isChecked(F) || !Copy || Copy->arg_size() < 3 ||
          !Copy->getArgOperand(1)->getType()->isPointerTy() ||
          !Copy->getArgOperand(2)->getType()->isIntegerTy(64))
        continue;
      IRBuilder<> B(Copy);
      B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_copy_over_object),
                   {To, Copy->getArgOperand(1), Copy->getArgOperand(2)});
    }
    Target->replaceAllUsesWith(To);
    Target->eraseFromParent();
  }
}

} // namespace vptrsan
