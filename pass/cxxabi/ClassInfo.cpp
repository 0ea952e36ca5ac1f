// ClassInfo.cpp: what is known of a module's classes and member functions.
#include "cxxabi/ClassInfo.h"
#include "emit/Tables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vptrsan {
namespace {

constexpr StringLiteral RecordKind = "vptrsan.class";

std::string unescape(StringRef Tag) {
  std::string Text = Tag.str();
  std::replace(Text.begin(), Text.end(), tag::Comma, ',');
  return Text;
}

// The other assumptions in the attribute, which are the user's.
std::string foreignAssumptions(Attribute Tags) {
  SmallVector<StringRef> Kept;
  for (const StringRef Tag : split(Tags.getValueAsString(), ','))
    if (!Tag.starts_with(tag::Prefix))
      Kept.push_back(Tag);
  return join(Kept, ",");
}

template <class Holder> void removeTagsFrom(Holder &H) {
  const Attribute Tags = H.getAttributes().getFnAttr(tag::Attribute);
  if (!Tags.isValid())
    return;
  const std::string Kept = foreignAssumptions(Tags);
  H.removeFnAttr(tag::Attribute);
  if (!Kept.empty())
    H.addFnAttr(Attribute::get(H.getContext(), tag::Attribute, Kept));
}

template <class T> void appendBytes(std::string &Bytes, const T &Object) {
  Bytes.append(reinterpret_cast<const char *>(&Object), sizeof Object);
}

} // namespace

bool Class::hasBaseAt(const Class &Base, int64_t Offset) const {
  return !Base.Subobjects.empty() && any_of(drop_begin(Subobjects, Subobjects.empty() ? 0 : 1),
                                            [&](const vptrsan_identity &Part) {
                                              return Part.id == Base.Subobjects[0].id &&
                                                     Part.offset == Offset;
                                            });
}

GlobalVariable *vtableOf(Value *V) {
  const auto *Element = dyn_cast<GEPOperator>(V);
  auto *G =
      Element && isa<Constant>(V) ? dyn_cast<GlobalVariable>(Element->getOperand(0)) : nullptr;
  return G && (G->getName().starts_with("_ZTV") || G->getName().starts_with("_ZTC")) &&
                 !G->getName().starts_with("_ZTVN10__cxxabiv1")
             ? G
             : nullptr;
}

GlobalVariable *recordOf(const GlobalVariable &Vtable) {
  const MDNode *Node = Vtable.getMetadata(RecordKind);
  return Node ? mdconst::dyn_extract_or_null<GlobalVariable>(Node->getOperand(0)) : nullptr;
}

Method structorNamed(StringRef Symbol, std::string &ClassName) {
  Method Result;
  const bool MayDestroy = Symbol.contains("D0") || Symbol.contains("D1") || Symbol.contains("D2");
  if (!Symbol.starts_with("_Z") || Symbol.starts_with("_ZT") ||
      !(MayDestroy || Symbol.contains("C1") || Symbol.contains("C2") || Symbol.contains("CI")))
    return Result;
  ItaniumPartialDemangler Demangler;
  const std::string Terminated = Symbol.str();
  if (Demangler.partialDemangle(Terminated.c_str()) || !Demangler.isCtorOrDtor())
    return Result;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  const Text Name(Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  const Text Context(Demangler.getFunctionDeclContextName(nullptr, nullptr), std::free);
  Result.Name = Name ? Name.get() : "";
  Result.Role =
      StringRef(Result.Name).starts_with("~") ? tag::Role::Destructor : tag::Role::Constructor;
  ClassName = Context ? Context.get() : "";
  return Result;
}

bool isClassOperatorDelete(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->getName().starts_with("_ZN") && Callee->getName().contains("dlEPv") &&
         !Call.arg_empty();
}

Value *thisOf(Function &F) {
  for (User *U : F.getArg(0)->users())
    if (auto *Spill = dyn_cast<StoreInst>(U); Spill && isa<AllocaInst>(Spill->getPointerOperand()))
      for (User *Reload : Spill->getPointerOperand()->users())
        if (isa<LoadInst>(Reload))
          return Reload;
  return F.getArg(0);
}

const Value *unlaundered(const Value *Pointer) {
  const auto *Call = dyn_cast<Instruction>(Pointer);
  return Call && Call->isLaunderOrStripInvariantGroup() ? unlaundered(Call->getOperand(0))
                                                        : Pointer;
}

// A base's inherited constructor may be expanded in place, so the last store is the one.
Value *lastVptrStoredBy(Function &Structor) {
  const Value *This = thisOf(Structor);
  Value *Last = nullptr;
  for (Instruction &I : instructions(Structor))
    if (auto *Store = dyn_cast<StoreInst>(&I); Store &&
                                               unlaundered(Store->getPointerOperand()) == This &&
                                               vtableOf(Store->getValueOperand()))
      Last = Store->getValueOperand();
  return Last;
}

ClassInfo::ClassInfo(Module &M) : M(M) {
  for (Function &F : M) {
    if (F.hasFnAttribute(tag::Attribute))
      findInternalVtables(F);
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        parseMethod(Call->getAttributes().getFnAttr(tag::Attribute));
  }
  SmallVector<GlobalVariable *> Vtables;
  for (GlobalVariable &G : M.globals())
    if (G.getName().starts_with("_ZTV") && !G.getName().starts_with("_ZTVN10__cxxabiv1"))
      Vtables.push_back(&G);
  for (GlobalVariable *Vtable : Vtables) {
    const Class *C = classOf(*Vtable);
    if (Vtable->isDeclarationForLinker())
      continue;
    Vtable->setMetadata(RecordKind, MDNode::get(M.getContext(), ValueAsMetadata::get(C->Record)));
    Vtable->setUnnamedAddr(GlobalValue::UnnamedAddr::None); // Its address now names a class.
  }
  appendToCompilerUsed(M, Records);
}

// An internal class's vtable is the one that its constructor stores.
void ClassInfo::findInternalVtables(Function &F) {
  const Method &Is = parseMethod(F.getFnAttribute(tag::Attribute));
  if (!Is.isStructor() || !Is.Owner->Header.internal || F.isDeclaration())
    return;
  if (Value *Vptr = lastVptrStoredBy(F))
    ByVtable[vtableOf(Vptr)->getName()] = Is.Owner;
}

const Class *ClassInfo::addClass(Class C, StringRef Text) {
  C.Name = Text.split('\t').second.split('\n').first;
  C.Header.abi_version = VPTRSAN_CLASS_VERSION;
  C.Header.subobjects = C.Subobjects.size();
  C.Header.record_size = alignTo(
      sizeof C.Header + C.Subobjects.size() * sizeof(vptrsan_identity) + Text.size() + 1, 8);
  std::string Bytes;
  appendBytes(Bytes, C.Header);
  for (const vptrsan_identity &Part : C.Subobjects)
    appendBytes(Bytes, Part);
  // Files that agree on a class share one record, although their paths in its text differ.
  const std::string Key = Bytes.substr(offsetof(vptrsan_class, data_size)) + C.Name;
  Bytes += Text;
  Bytes.resize(C.Header.record_size);

  const std::string Name =
      "class." + utohexstr(xxh3_64bits(Key)) + ".v" + utostr(VPTRSAN_CLASS_VERSION);
  C.Record = M.getNamedGlobal("__vptrsan_" + Name);
  if (!C.Record) {
    Constant *Contents = ConstantDataArray::getString(M.getContext(), Bytes, false);
    C.Record = makeRecord(M, Contents->getType(), Name);
    C.Record->setInitializer(Contents);
    C.Record->setAlignment(Align(8));
    C.Record->setSection(VPTRSAN_CLASS_SECTION);
    C.Record->setLinkage(GlobalValue::LinkOnceODRLinkage);
    C.Record->setVisibility(GlobalValue::HiddenVisibility);
    C.Record->setComdat(M.getOrInsertComdat(C.Record->getName()));
    Records.push_back(C.Record);
  }
  return &Classes.emplace_back(std::move(C));
}

const Class *ClassInfo::parseClass(StringRef Tag) {
  const Class *&Known = ByTag[Tag];
  if (Known)
    return Known;
  const auto [Vtable, Rest] = Tag.split('\n');
  auto [Numbers, Text] = Rest.split('\n');
  const auto Next = [&Numbers = Numbers] {
    uint64_t Number = 0;
    Numbers.consumeInteger(10, Number);
    Numbers = Numbers.ltrim();
    return Number;
  };
  Class C;
  C.Header.data_size = std::min<uint64_t>(Next(), UINT32_MAX);
  C.Header.depth = Next();
  C.Header.internal = Next();
  while (!Numbers.empty() && isDigit(Numbers.front()))
    C.Subobjects.push_back({Next(), static_cast<uint32_t>(Next()), static_cast<uint32_t>(Next()),
                            static_cast<uint32_t>(Next()), static_cast<int32_t>(Next())});
  Known = addClass(std::move(C), unescape(Text));
  if (!Vtable.empty())
    ByVtable[Vtable] = Known;
  return Known;
}

const Method &ClassInfo::parseMethod(Attribute Tags) {
  auto [Entry, IsNew] = Methods.try_emplace(Tags.getRawPointer());
  Method &Result = Entry->second;
  if (!IsNew || !Tags.isValid())
    return Result;
  for (StringRef Tag : split(Tags.getValueAsString(), ',')) {
    if (Tag.consume_front(tag::Class)) {
      Result.Owner = parseClass(Tag);
    } else if (Tag.consume_front(tag::Method) && !Tag.empty() && Result.Owner) {
      Result.Role = static_cast<tag::Role>(Tag.front());
      Result.Name = unescape(Tag.drop_front());
    } else if (Tag == tag::KeepPool) {
      Result.KeepsPool = true;
    }
  }
  return Result;
}

const Method &ClassInfo::methodOf(const Function &F) {
  // With the clang plugin, a function without tags belongs to no polymorphic class.
  if (F.hasFnAttribute(tag::Attribute) || !ByTag.empty() || ByName.empty())
    return parseMethod(F.getFnAttribute(tag::Attribute));
  auto [Entry, IsNew] = Methods.try_emplace(&F);
  if (IsNew) {
    std::string ClassName;
    Method Named = structorNamed(F.getName(), ClassName);
    Named.Owner = ByName.lookup(ClassName);
    if (Named.Owner)
      Entry->second = std::move(Named);
  }
  return Entry->second;
}

const Method &ClassInfo::methodOf(const CallBase &Call) {
  const Attribute Tags = Call.getAttributes().getFnAttr(tag::Attribute);
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases());
  // Clang replaces a destructor that only calls its base's with that one, so a callee's own tags
  // may name another class than the call's, and are no substitute for them.
  return Tags.isValid() || !ByTag.empty() || !Callee ? parseMethod(Tags) : methodOf(*Callee);
}

const Class *ClassInfo::classOf(GlobalVariable &Vtable) {
  if (!Vtable.getName().starts_with("_ZTV"))
    return nullptr;
  const Class *&Known = ByVtable[Vtable.getName()];
  if (!Known) {
    const std::string Plain = demangle(Vtable.getName());
    StringRef Name = Plain;
    Name.consume_front("vtable for ");
    Known = ByName[Name] = addClass({}, ("class\t" + Name + "\n").str());
  }
  return Known;
}

void ClassInfo::removeTags() {
  for (Function &F : M) {
    removeTagsFrom(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        removeTagsFrom(*Call);
  }
}

} // namespace vptrsan
