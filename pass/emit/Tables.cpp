// Tables.cpp: emits the tables that the linker gathers, and hands them to the runtime.
#include "emit/Tables.h"
#include "Options.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vptrsan {
namespace {

constexpr StringLiteral RecordPrefix = "__vptrsan_";
// The hooks run before the program's constructors, and after its destructors.
constexpr int HookPriority = 1;

Constant *byteOf(Constant *Base, uint64_t Offset) {
  LLVMContext &Context = Base->getContext();
  return ConstantExpr::getGetElementPtr(Type::getInt8Ty(Context), Base,
                                        ConstantInt::get(Type::getInt64Ty(Context), Offset));
}

// Makes the linker keep one copy of `G` for each executable or library. The name includes the ABI
// version, so that a stale object file keeps its own copy and the runtime can refuse it.
void shareInModule(GlobalObject &G) {
  G.setName(G.getName() + ".v" + Twine(VPTRSAN_ABI_VERSION));
  G.setLinkage(GlobalValue::LinkOnceODRLinkage);
  G.setVisibility(GlobalValue::HiddenVisibility);
  G.setComdat(G.getParent()->getOrInsertComdat(G.getName()));
}

// Adds an empty entry, so that the section exists in every module. GNU ld lists a library's section
// bounds among its dynamic symbols even though they are hidden, and may then insist that the
// library's user has the section too. The entry has no alignment, which would put padding between
// the entries of two files.
void ensureSection(Module &M, StringRef Section) {
  ArrayType *Nothing = ArrayType::get(Type::getInt8Ty(M.getContext()), 0);
  GlobalVariable *Empty = makeRecord(M, Nothing, "empty");
  Empty->setInitializer(ConstantAggregateZero::get(Nothing));
  Empty->setSection(Section);
  appendToUsed(M, Empty);
}

// Clang sets the first flag, to 0, only for full LTO. With the second, the linker chooses the kind.
bool mayGetFullLto(const Module &M) {
  return M.getModuleFlag("ThinLTO") || M.getModuleFlag("UnifiedLTO");
}

} // namespace

Constant *distance(GlobalVariable *From, uint64_t At, Constant *Target, unsigned Bits) {
  Type *Int64 = Type::getInt64Ty(From->getContext());
  Constant *Distance = ConstantExpr::getSub(ConstantExpr::getPtrToInt(Target, Int64),
                                            ConstantExpr::getPtrToInt(byteOf(From, At), Int64));
  return ConstantExpr::getTruncOrBitCast(Distance, Type::getIntNTy(From->getContext(), Bits));
}

GlobalVariable *makeRecord(Module &M, Type *Contents, const Twine &Name) {
  auto *Record = new GlobalVariable(M, Contents, true, GlobalValue::PrivateLinkage, nullptr,
                                    RecordPrefix + Name);
  Record->setAlignment(M.getDataLayout().getABITypeAlign(Contents));
  GlobalValue::SanitizerMetadata Exempt;
  Exempt.NoAddress = true;
  Record->setSanitizerMetadata(Exempt);
  return Record;
}

Function *makeHelper(Module &M, FunctionType *Type, const Twine &Name) {
  Function *Helper = Function::createWithDefaultAttr(Type, GlobalValue::InternalLinkage, 0,
                                                     RecordPrefix + Name, &M);
  Helper->setDoesNotThrow();
  Helper->addFnAttr(Attribute::NoSanitizeCoverage);
  BasicBlock::Create(M.getContext(), "", Helper);
  return Helper;
}

bool isRecord(const GlobalVariable &G) { return G.getName().starts_with(RecordPrefix); }

// The owner's public name may bind to another file's copy, so this goes through a private alias.
// Link-time optimisation would replace an alias of the owner's first byte with the public name.
Constant *TableWriter::byteOfOwnCopy(GlobalObject &Owner, uint64_t Offset) {
  if (Owner.hasLocalLinkage())
    return byteOf(&Owner, Offset);
  Constant *&SecondByte = Aliases[&Owner];
  if (!SecondByte)
    SecondByte =
        GlobalAlias::create(Type::getInt8Ty(M.getContext()), 0, GlobalValue::PrivateLinkage,
                            RecordPrefix + "own", byteOf(&Owner, 1), &M);
  return byteOf(SecondByte, Offset - 1);
}

void TableWriter::add(StringRef Section, GlobalObject &Owner, uint64_t Offset,
                      ArrayRef<Constant *> Targets, ArrayRef<Constant *> Numbers) {
  SmallVector<Type *> Types(1 + Targets.size(), Type::getInt64Ty(M.getContext()));
  for (const Constant *Number : Numbers)
    Types.push_back(Number->getType());
  StructType *Contents = StructType::get(M.getContext(), Types);
  GlobalVariable *Entry = makeRecord(M, Contents, "entry");
  SmallVector<Constant *> Fields = {distance(Entry, 0, byteOfOwnCopy(Owner, Offset), 64)};
  for (Constant *Target : Targets)
    Fields.push_back(Target ? distance(Entry, Fields.size() * sizeof(vptrsan_offset), Target, 64)
                            : Constant::getNullValue(Types[0]));
  append_range(Fields, Numbers);
  Entry->setInitializer(ConstantStruct::get(Contents, Fields));
  Entry->setSection(Section);
  Entry->setComdat(Owner.getComdat());
  // An owner with a guard variable has an initializer, so the linker keeps it if it keeps its
  // group. If a file without LTO supplies that group, full LTO would leave this metadata dangling.
  if (!guardVariableOf(Owner) || !mayGetFullLto(M))
    Entry->setMetadata(LLVMContext::MD_associated,
                       MDNode::get(M.getContext(), ValueAsMetadata::get(&Owner)));
  Kept.insert(Entry);
  // Under full LTO, the metadata may come to name another file's copy, which must stay declared.
  if (!Owner.hasLocalLinkage())
    Kept.insert(&Owner);
}

// dlsym chooses the scope of its search by its return address, so the call must not be a tail call.
Function *TableWriter::emitCallFromModule() {
  IRBuilder<> B(M.getContext());
  FunctionType *Type = FunctionType::get(B.getPtrTy(), {B.getPtrTy(), B.getPtrTy()}, false);
  Function *F = makeHelper(M, Type, "call_from_module");
  shareInModule(*F);
  B.SetInsertPoint(&F->getEntryBlock());
  CallInst *Call =
      B.CreateCall(Type, F->getArg(0), {ConstantPointerNull::get(B.getPtrTy()), F->getArg(1)});
  Call->setTailCallKind(CallInst::TCK_NoTail);
  B.CreateRet(Call);
  return F;
}

GlobalVariable *TableWriter::emitModule() {
  IRBuilder<> B(M.getContext());
  SmallVector<Constant *> Fields = {B.getInt64(VPTRSAN_ABI_VERSION)};
  for (const char *Section :
       {VPTRSAN_CLASS_SECTION, VPTRSAN_VTABLE_SECTION, VPTRSAN_STATIC_OBJECT_SECTION,
        VPTRSAN_GLOBAL_SECTION, VPTRSAN_FUNCTION_SECTION, VPTRSAN_SYMBOL_SECTION,
        VPTRSAN_SHARED_STRUCT_SECTION}) {
    ensureSection(M, Section);
    for (const char *Edge : {"__start_", "__stop_"}) {
      auto *Bound = new GlobalVariable(M, B.getInt8Ty(), true, GlobalValue::ExternalWeakLinkage,
                                       nullptr, Twine(Edge) + Section);
      Bound->setVisibility(GlobalValue::HiddenVisibility);
      Fields.push_back(Bound);
    }
  }
  Fields.push_back(emitCallFromModule());
  // The remaining fields belong to the runtime.
  Fields.push_back(Constant::getNullValue(ArrayType::get(
      Type::getInt8Ty(M.getContext()), sizeof(vptrsan_module) - offsetof(vptrsan_module, next))));
  Constant *Contents = ConstantStruct::getAnon(Fields);
  GlobalVariable *Descriptor = makeRecord(M, Contents->getType(), "module");
  Descriptor->setInitializer(Contents);
  Descriptor->setConstant(false);
  shareInModule(*Descriptor);
  return Descriptor;
}

void TableWriter::emitHooks(GlobalVariable *Descriptor, Function *OnLoad, Function *OnUnload) {
  const auto MakeHook = [&](Function *Callee) {
    Function *Hook = makeHelper(M, FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                Callee->getName().drop_front(RecordPrefix.size()) + ".hook");
    shareInModule(*Hook);
    IRBuilder<> B(&Hook->getEntryBlock());
    B.CreateCall(Callee, Descriptor);
    B.CreateRetVoid();
    return Hook;
  };
  Function *Load = MakeHook(OnLoad);
  appendToGlobalCtors(M, Load, HookPriority, Load);
  if (OnUnload) {
    Function *Unload = MakeHook(OnUnload);
    appendToGlobalDtors(M, Unload, HookPriority, Unload);
  }
}

void TableWriter::finish(bool Optimized) {
  appendToCompilerUsed(M, Kept.getArrayRef());
  GlobalVariable *Descriptor = emitModule();
  emitHooks(Descriptor, RUNTIME_FUNCTION(M, __vptrsan_add_module),
            RUNTIME_FUNCTION(M, __vptrsan_remove_module));
  if (isFullMode())
    emitHooks(Descriptor, RUNTIME_FUNCTION(M, __vptrsan_add_full_mode),
              RUNTIME_FUNCTION(M, __vptrsan_remove_full_mode));
  if (!Optimized)
    emitHooks(Descriptor, RUNTIME_FUNCTION(M, __vptrsan_add_unoptimized), nullptr);
}

} // namespace vptrsan
