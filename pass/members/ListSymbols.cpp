// ListSymbols.cpp: lists the functions that a file defines and calls, as abi.h describes them.
#include "members/ListSymbols.h"
#include "Options.h"
#include "emit/RuntimeCalls.h"
#include "emit/Tables.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vptrsan {
namespace {

std::optional<vptrsan_symbol_kind> kindOf(const GlobalValue &Symbol, ClassInfo &Info) {
  // A file that calls an inline function also defines it.
  if (!Symbol.isDeclarationForLinker())
    return Symbol.isDiscardableIfUnused() ? std::nullopt : std::optional(VPTRSAN_SYMBOL_DEFINED);
  const auto *F = dyn_cast<Function>(&Symbol);
  if (!F || F->use_empty() || F->hasExternalWeakLinkage() || isRuntimeFunction(*F))
    return std::nullopt;
  if (Info.methodOf(*F).IsOwn || any_of(F->users(), [&](const User *U) {
        const auto *Call = dyn_cast<CallBase>(U);
        return Call && Call->getCalledOperand() == F && Info.methodOf(*Call).IsOwn;
      }))
    return VPTRSAN_SYMBOL_CALLED;
  const bool IsRuntime = isStandardFunction(*F) || isGlobalOperatorNew(*F) ||
                         isGlobalOperatorDelete(*F) || isAbiFunction(*F);
  return isMangled(*F) && !IsRuntime ? std::optional(VPTRSAN_SYMBOL_CALLED_SYSTEM) : std::nullopt;
}

} // namespace

void listSymbols(Module &M, ClassInfo &Info) {
  if (!isFullMode())
    return;
  // The first entry shows that the module has a file in full mode.
  SmallVector<vptrsan_symbol> Entries = {VPTRSAN_SYMBOL_DEFINED};
  for (const GlobalValue &Symbol : M.global_values())
    if (const auto Kind =
            Symbol.getValueType()->isFunctionTy() ? kindOf(Symbol, Info) : std::nullopt) {
      const StringRef Name = GlobalValue::dropLLVMManglingEscape(Symbol.getName());
      Entries.push_back(vptrsan_symbol_hash(Name.data(), Name.size()) + *Kind);
    }
  Constant *Contents = ConstantDataArray::get(M.getContext(), Entries);
  GlobalVariable *List = makeRecord(M, Contents->getType(), "symbols");
  List->setInitializer(Contents);
  List->setSection(VPTRSAN_SYMBOL_SECTION);
  appendToUsed(M, List);
}

} // namespace vptrsan
