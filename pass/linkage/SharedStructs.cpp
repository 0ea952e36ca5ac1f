// SharedStructs.cpp: lists the functions by which a source file shares structs without a vptr.
#include "linkage/SharedStructs.h"
#include "Options.h"
#include "emit/Tables.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vptrsan {
namespace {

constexpr StringLiteral TakesAttribute = "vptrsan.takes";

vptrsan_taker takerOf(const GlobalValue &Symbol) {
  const StringRef Name = GlobalValue::dropLLVMManglingEscape(Symbol.getName());
  const bool IsDefined = !Symbol.isDeclarationForLinker();
  const bool IsInline = Symbol.hasLinkOnceODRLinkage() || Symbol.hasWeakODRLinkage();
  return vptrsan_taker_hash(Name.data(), Name.size()) | (IsDefined ? VPTRSAN_TAKER_IS_DEFINED : 0) |
         (IsInline ? VPTRSAN_TAKER_IS_INLINE : 0) |
         (Symbol.hasHiddenVisibility() ? VPTRSAN_TAKER_IS_HIDDEN : 0);
}

GlobalVariable *emitSharedStruct(Module &M, StringRef Record, ArrayRef<vptrsan_taker> Takers) {
  const StringRef Name = Record.data() + headerOf(Record).name;
  IRBuilder<> B(M.getContext());
  Constant *Fields[] = {
      B.getInt64(vptrsan_taker_hash(Name.data(), Name.size())),
      ConstantDataArray::getString(
          M.getContext(), Record.substr(sizeof(vptrsan_class), sizeof(vptrsan_identity)), false),
      B.getInt32(0), B.getInt32(Takers.size()), ConstantDataArray::get(M.getContext(), Takers)};
  GlobalVariable *Entry =
      makeRecord(M, ConstantStruct::getTypeForElements(Fields), "shared_struct");
  Fields[2] = distance(Entry, offsetof(vptrsan_shared_struct, record),
                       emitClassRecord(M, Record, false), 32);
  Entry->setInitializer(ConstantStruct::getAnon(Fields));
  Entry->setSection(VPTRSAN_SHARED_STRUCT_SECTION);
  return Entry;
}

} // namespace

void noteStructs(Module &M, ClassInfo &Info) {
  for (Function &F : M) {
    // The declaration may have been emitted before the clang plugin tagged it.
    StringRef Takes = Info.methodOf(F).Takes;
    for (const User *U : F.users())
      if (const auto *Call = dyn_cast<CallBase>(U);
          Call && Takes.empty() && Call->getCalledOperand() == &F)
        Takes = Info.methodOf(*Call).Takes;
    if (!Takes.empty() && !F.hasLocalLinkage())
      F.addFnAttr(TakesAttribute, Takes);
  }
}

void listSharedStructs(Module &M) {
  MapVector<StringRef, SmallVector<vptrsan_taker>> ByRecord;
  for (const GlobalValue &Symbol : M.global_values()) {
    const auto *F =
        isa<GlobalIFunc>(Symbol) ? nullptr : dyn_cast_or_null<Function>(Symbol.getAliaseeObject());
    if (!F || Symbol.hasLocalLinkage() || (Symbol.isDeclarationForLinker() && Symbol.use_empty()))
      continue;
    for (const StringRef Tag : split(F->getFnAttribute(TakesAttribute).getValueAsString(), ' '))
      if (!Tag.empty())
        ByRecord[Tag.drop_front()].push_back(
            takerOf(Symbol) | static_cast<vptrsan_taker>(Tag.front() - '0') * VPTRSAN_TAKER_COPIES);
  }
  SmallVector<GlobalValue *> Entries;
  for (auto &[Encoded, Takers] : ByRecord) {
    std::vector<char> Bytes;
    cantFail(decodeBase64(Encoded, Bytes));
    const StringRef Record(Bytes.data(), Bytes.size());
    sort(Takers);
    if (!isIgnored("type", Record.data() + headerOf(Record).name))
      Entries.push_back(emitSharedStruct(M, Record, Takers));
  }
  appendToUsed(M, Entries);
  for (Function &F : M)
    F.removeFnAttr(TakesAttribute);
}

} // namespace vptrsan
