// ClassInfo.cpp: gathers what is known of a module's classes and member functions.
#include "objects/ClassInfo.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"
#include "emit/Tables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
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

// Returns the attribute's other assumptions, which are the user's own.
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

} // namespace

bool Class::hasBaseAt(const Class &Base, int64_t Offset) const {
  return !Base.Subobjects.empty() && any_of(drop_begin(Subobjects, Subobjects.empty() ? 0 : 1),
                                            [&](const vptrsan_identity &Part) {
                                              return Part.id == Base.Subobjects[0].id &&
                                                     Part.offset == Offset;
                                            });
}

StringRef Method::word(unsigned Index) const {
  SmallVector<StringRef, 8> Words;
  StringRef(Name).split(Words, ' ');
  return Index < Words.size() ? Words[Index] : "";
}

int64_t Method::number(unsigned Index) const {
  int64_t Number = 0;
  word(Index).getAsInteger(10, Number);
  return Number;
}

GlobalVariable *emitClassRecord(Module &M, StringRef Bytes, bool HasVptr) {
  const vptrsan_class Header = headerOf(Bytes);
  // Files that agree on a class share one record, although the paths in their records differ.
  const std::string Key =
      Bytes.substr(sizeof Header, Header.subobjects * sizeof(vptrsan_identity)).str() +
      (Bytes.data() + Header.name) + "." + utostr(Header.flags) + "." + utostr(Header.data_size);
  const std::string Name =
      "class." + utohexstr(xxh3_64bits(Key)) + ".v" + utostr(VPTRSAN_CLASS_VERSION);
  if (GlobalVariable *Known = M.getNamedGlobal("__vptrsan_" + Name))
    return Known;
  Constant *Contents = ConstantDataArray::getString(M.getContext(), Bytes, false);
  GlobalVariable *Record = makeRecord(M, Contents->getType(), Name);
  Record->setInitializer(Contents);
  Record->setAlignment(Align(8));
  Record->setLinkage(GlobalValue::LinkOnceODRLinkage);
  Record->setVisibility(GlobalValue::HiddenVisibility);
  Record->setComdat(M.getOrInsertComdat(Record->getName()));
  Record->setSection(HasVptr ? VPTRSAN_CLASS_SECTION : VPTRSAN_STRUCT_SECTION);
  return Record;
}

GlobalVariable *recordOf(const GlobalVariable &Vtable) {
  const MDNode *Node = Vtable.getMetadata(RecordKind);
  return Node ? mdconst::dyn_extract_or_null<GlobalVariable>(Node->getOperand(0)) : nullptr;
}

Method methodNamed(const LifetimeFunction &Named) {
  return {nullptr, Named.IsDestructor ? tag::Role::Destructor : tag::Role::Constructor, Named.Name};
}

static bool showsCxx(const Function &F) {
  return isMangled(F) || F.getName().starts_with(tag::CxxNoteName);
}

ClassInfo::ClassInfo(Module &M) : IsCxx(any_of(M, showsCxx)), M(M) {
  for (Function &F : M) {
    if (F.hasFnAttribute(tag::Attribute))
      findInternalVtables(F);
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        parseMethod(Call->getAttributes().getFnAttr(tag::Attribute));
  }
  SmallVector<GlobalVariable *> Vtables;
  for (GlobalVariable &G : M.globals())
    if (isVtable(G))
      Vtables.push_back(&G);
  for (GlobalVariable *Vtable : Vtables) {
    const Class *C = classOf(*Vtable);
    if (Vtable->isDeclarationForLinker())
      continue;
    Vtable->setMetadata(RecordKind, MDNode::get(M.getContext(), ValueAsMetadata::get(C->Record)));
    // The vtable's address identifies its class, so it must not be merged with an equal one.
    Vtable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  }
  appendToCompilerUsed(M, Records);
}

// Links an internal class to its vtable. The tag has no symbol for such a vtable, so it is found as
// the one that the class's constructor or destructor stores.
void ClassInfo::findInternalVtables(Function &F) {
  const Method &Is = parseMethod(F.getFnAttribute(tag::Attribute));
  if (!Is.isConstructorOrDestructor() || !(Is.Owner->Header.flags & VPTRSAN_CLASS_IS_INTERNAL) ||
      F.isDeclaration())
    return;
  if (Value *Vptr = lastVptrStoredBy(F))
    ByVtable[vtableOf(Vptr)->getName()] = Is.Owner;
}

const Class *ClassInfo::addClass(StringRef Bytes, bool HasVptr) {
  Class C{"", headerOf(Bytes), subobjectsOf(Bytes)};
  C.Name = Bytes.data() + C.Header.name;
  C.Record = emitClassRecord(M, Bytes, HasVptr);
  // The runtime compares the layouts of polymorphic classes, whether or not any code names them.
  if (HasVptr)
    Records.push_back(C.Record);
  return &Classes.emplace_back(std::move(C));
}

const Class *ClassInfo::parseClass(StringRef Tag, bool HasVptr) {
  const Class *&Known = ByTag[Tag];
  if (Known)
    return Known;
  const auto [Vtable, Encoded] = Tag.split('\n');
  std::vector<char> Bytes;
  cantFail(decodeBase64(Encoded, Bytes));
  Known = addClass(StringRef(Bytes.data(), Bytes.size()), HasVptr);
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
      Result.Owner = parseClass(Tag, true);
    } else if (Tag.consume_front(tag::PlainClass)) {
      Result.Owner = parseClass(Tag, false);
    } else if (Tag.consume_front(tag::Callee)) {
      Result.Callee = unescape(Tag);
    } else if (Tag.consume_front(tag::Takes)) {
      Result.Takes += Tag.str() + " ";
    } else if (Tag.consume_front(tag::Container)) {
      Result.Operation = static_cast<tag::Operation>(Tag.front());
      for (uint64_t *Number :
           {&Result.ContainerType, &Result.ContainerClass, &Result.RelocatedType}) {
        Tag = Tag.drop_front();
        Tag.consumeInteger(10, *Number);
      }
    } else if (Tag == tag::Own) {
      Result.IsOwn = true;
    } else if (Tag.consume_front(tag::Method) && !Tag.empty() &&
               (Result.Owner || tag::isNote(static_cast<tag::Role>(Tag.front())))) {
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
  const auto Named = IsNew ? constructorOrDestructorNamed(F.getName()) : std::nullopt;
  if (const Class *Owner = Named ? ByName.lookup(Named->ClassName) : nullptr; Named && Owner) {
    Entry->second = methodNamed(*Named);
    Entry->second.Owner = Owner;
  }
  return Entry->second;
}

const Method &ClassInfo::methodOf(const CallBase &Call) {
  const Attribute Tags = Call.getAttributes().getFnAttr(tag::Attribute);
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases());
  // Prefer the call's tags to the callee's. Clang replaces a destructor that only calls its base's
  // with the base's, so the callee's tags may name another class than the source did.
  return Tags.isValid() || !ByTag.empty() || !Callee ? parseMethod(Tags) : methodOf(*Callee);
}

const Class *ClassInfo::classOf(GlobalVariable &Vtable) {
  if (!isVtable(Vtable))
    return nullptr;
  const Class *&Known = ByVtable[Vtable.getName()];
  if (!Known) {
    const std::string Name = classNameOf(Vtable);
    RecordBuilder OnlyName;
    OnlyName.Header.name = OnlyName.addString(Name);
    Known = ByName[Name] = addClass(OnlyName.finish(), true);
  }
  return Known;
}

CallInst *ClassInfo::asNote(Value *V, tag::Role Role) {
  auto *Call = dyn_cast<CallInst>(V);
  return Call && methodOf(*Call).Role == Role ? Call : nullptr;
}

bool ClassInfo::isNote(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  return Call && tag::isNote(methodOf(*Call).Role);
}

void ClassInfo::removeNotes(Function &F, ArrayRef<tag::Role> Roles) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && is_contained(Roles, methodOf(*Call).Role)) {
      Call->replaceAllUsesWith(Call->getArgOperand(0));
      Call->eraseFromParent();
    }
}

void ClassInfo::removeTags() {
  for (Function &F : make_early_inc_range(M))
    if (F.getName().starts_with(tag::NoteName) && F.hasExternalWeakLinkage() && F.use_empty())
      F.eraseFromParent();
  for (Function &F : M) {
    removeTagsFrom(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        removeTagsFrom(*Call);
  }
}

} // namespace vptrsan
