// Paths.cpp: carries the path of a member access through the optimiser.
#include "emit/Paths.h"
#include "emit/Tables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace vptrsan {
namespace {

constexpr StringLiteral DomainName = "vptrsan.paths";

// Returns the path's bytes that an alias scope carries. They are empty if the scope is not a path.
StringRef bytesOfScope(const MDOperand &Operand) {
  const auto *Scope = cast<MDNode>(Operand);
  const auto *Bytes = dyn_cast<MDString>(Scope->getOperand(0));
  const auto *Domain = dyn_cast<MDString>(cast<MDNode>(Scope->getOperand(1))->getOperand(0));
  return Bytes && Domain && Domain->getString() == DomainName ? Bytes->getString() : "";
}

template <class T> T readAt(StringRef Bytes, size_t Offset) {
  T Result;
  std::memcpy(&Result, Bytes.data() + Offset, sizeof Result);
  return Result;
}

vptrsan_step innermostOf(StringRef Bytes) {
  return readAt<vptrsan_step>(Bytes, Bytes.size() - sizeof(vptrsan_step));
}

} // namespace

std::string Path::bytes() const {
  const vptrsan_path Header = {static_cast<uint16_t>(Flags), static_cast<uint16_t>(Steps.size())};
  std::string Bytes(reinterpret_cast<const char *>(&Header), sizeof Header);
  Bytes.append(reinterpret_cast<const char *>(Steps.data()), Steps.size_in_bytes());
  return Flags & VPTRSAN_PATH_CALLS ? Bytes + Callee + '\0' : Bytes;
}

void attachPath(Instruction &Access, const Path &Named) {
  LLVMContext &Context = Access.getContext();
  MDNode *Scope = MDNode::get(Context, {MDString::get(Context, Named.bytes()),
                                        MDNode::get(Context, MDString::get(Context, DomainName))});
  Access.setMetadata(LLVMContext::MD_alias_scope,
                     MDNode::concatenate(Access.getMetadata(LLVMContext::MD_alias_scope),
                                         MDNode::get(Context, Scope)));
}

void removePaths(Instruction &Access) { Access.setMetadata(LLVMContext::MD_alias_scope, nullptr); }

StringRef pathOf(const Instruction &Access, bool IsWrite) {
  const MDNode *Scopes = Access.getMetadata(LLVMContext::MD_alias_scope);
  StringRef First;
  for (const MDOperand &Scope : Scopes ? Scopes->operands() : ArrayRef<MDOperand>()) {
    const StringRef Bytes = bytesOfScope(Scope);
    if (Bytes.empty())
      continue;
    const unsigned Flags = readAt<vptrsan_path>(Bytes, 0).flags;
    if (static_cast<bool>(Flags & VPTRSAN_PATH_WRITES) != IsWrite) {
      if (isa<MemTransferInst>(Access))
        continue;
      return "";
    }
    // The optimiser may have merged the accesses to neighbouring members of one class into a vector
    // access. The path of the first member then stands for all.
    if (!First.empty() && (readAt<vptrsan_path>(First, 0).flags != Flags ||
                           innermostOf(First).class_hash != innermostOf(Bytes).class_hash))
      return "";
    if (First.empty() || innermostOf(Bytes).offset < innermostOf(First).offset)
      First = Bytes;
  }
  return First;
}

Constant *emitPath(Module &M, StringRef Bytes) {
  const std::string Name = "path." + utohexstr(xxh3_64bits(Bytes));
  if (GlobalVariable *Known = M.getNamedGlobal("__vptrsan_" + Name))
    return Known;
  Constant *Contents = ConstantDataArray::getString(M.getContext(), Bytes, false);
  GlobalVariable *Record = makeRecord(M, Contents->getType(), Name);
  Record->setInitializer(Contents);
  Record->setAlignment(Align(alignof(vptrsan_step)));
  Record->setUnnamedAddr(GlobalValue::UnnamedAddr::Global); // The linker may merge equal ones.
  return Record;
}

} // namespace vptrsan
