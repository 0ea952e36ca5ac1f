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

vptrsan_step outermostOf(StringRef Bytes) {
  return readAt<vptrsan_step>(Bytes, sizeof(vptrsan_path));
}

vptrsan_step innermostOf(StringRef Bytes) {
  return readAt<vptrsan_step>(Bytes, Bytes.size() - sizeof(vptrsan_step));
}

// The optimiser merges accesses to different members into a vector access, or into one access
// through a chosen pointer. If both paths start or end in one class, this returns a step that spans
// both of its members. Otherwise it returns nothing.
StringRef unite(StringRef First, StringRef Second, LLVMContext &Context) {
  const unsigned Flags = readAt<vptrsan_path>(First, 0).flags;
  for (const auto StepOf : {outermostOf, innermostOf}) {
    const vptrsan_step One = StepOf(First), Other = StepOf(Second);
    if (Flags != readAt<vptrsan_path>(Second, 0).flags || One.class_hash != Other.class_hash ||
        One.class_size != Other.class_size)
      continue;
    const uint16_t Begin = std::min(One.offset, Other.offset);
    const auto Size = static_cast<uint16_t>(
        std::min(std::max(One.offset + One.size, Other.offset + Other.size) - Begin, UINT16_MAX));
    const Path United{Flags, {{One.class_hash, One.class_size, 0, Begin, Size}}, ""};
    return MDString::get(Context, United.bytes())->getString();
  }
  return "";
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
    First = First.empty() ? Bytes : unite(First, Bytes, Access.getContext());
    if (First.empty())
      break;
  }
  return First;
}

bool namesClass(StringRef Bytes, ArrayRef<uint32_t> Hashes) {
  for (size_t At = sizeof(vptrsan_path); At < Bytes.size(); At += sizeof(vptrsan_step))
    if (is_contained(Hashes, readAt<vptrsan_step>(Bytes, At).class_hash))
      return true;
  return false;
}

unsigned flagsOfPath(StringRef Bytes) { return readAt<vptrsan_path>(Bytes, 0).flags; }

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
