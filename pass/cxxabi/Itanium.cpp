// Itanium.cpp: recognizes the symbols of the Itanium C++ ABI by their mangled names.
#include "cxxabi/Itanium.h"
#include "llvm/Demangle/Demangle.h"

namespace vptrsan {
namespace {

bool startsWithAny(const Value &V, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef Prefix) { return V.getName().starts_with(Prefix); });
}

bool containsAny(StringRef Symbol, ArrayRef<StringRef> Codes) {
  return any_of(Codes, [&](StringRef Code) { return Symbol.contains(Code); });
}

} // namespace

bool isVtable(const GlobalVariable &G) {
  return G.getName().starts_with("_ZTV") && !G.getName().starts_with("_ZTVN10__cxxabiv1");
}

GlobalVariable *vtableOf(Value *V) {
  const auto *Element = dyn_cast<GEPOperator>(V);
  auto *G =
      Element && isa<Constant>(V) ? dyn_cast<GlobalVariable>(Element->getOperand(0)) : nullptr;
  return G && (isVtable(*G) || G->getName().starts_with("_ZTC")) ? G : nullptr;
}

std::string classNameOf(const GlobalVariable &Vtable) {
  const std::string Plain = demangle(Vtable.getName());
  StringRef Name = Plain;
  Name.consume_front("vtable for ");
  return Name.str();
}

bool isAbiData(const GlobalVariable &G) { return startsWithAny(G, {"_ZT", "_ZGV"}); }

bool isThunk(const Function &F) { return startsWithAny(F, {"_ZTh", "_ZTv", "_ZTc"}); }

bool isAbiFunction(const Function &F) { return F.getName().starts_with("_ZT"); }

bool isDestructorSymbol(const Value &Entry) {
  const StringRef Name = Entry.getName();
  return Name.ends_with("D0Ev") || Name.ends_with("D1Ev") || Name.ends_with("D2Ev");
}

bool isDeletingDestructor(const Function &F) {
  const StringRef Name = F.getName();
  const size_t Last = Name.rfind("D0");
  return Last != StringRef::npos && none_of(ArrayRef<StringRef>{"D1", "D2"}, [&](StringRef Other) {
           const size_t At = Name.rfind(Other);
           return At != StringRef::npos && At > Last;
         });
}

std::optional<LifetimeFunction> constructorOrDestructorNamed(StringRef Symbol) {
  // Most symbols can be ruled out without the demangler, which is slow.
  if (!Symbol.starts_with("_Z") || Symbol.starts_with("_ZT") ||
      !containsAny(Symbol, {"D0", "D1", "D2", "C1", "C2", "CI"}))
    return std::nullopt;
  ItaniumPartialDemangler Demangler;
  const std::string Terminated = Symbol.str();
  if (Demangler.partialDemangle(Terminated.c_str()) || !Demangler.isCtorOrDtor())
    return std::nullopt;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  const Text Name(Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  const Text Context(Demangler.getFunctionDeclContextName(nullptr, nullptr), std::free);
  return LifetimeFunction{Name && *Name == '~', Name ? Name.get() : "",
                          Context ? Context.get() : ""};
}

bool isGlobalOperatorNew(const Function &F) { return startsWithAny(F, {"_Znw", "_Zna"}); }

bool isGlobalOperatorDelete(const Function &F) { return startsWithAny(F, {"_Zdl", "_Zda"}); }

bool isClassOperatorDelete(const Function &F) {
  return startsWithAny(F, {"_ZN", "_ZZ"}) && F.getName().contains("dlEPv") && !F.arg_empty() &&
         StringRef(demangle(F.getName())).contains("::operator delete(");
}

bool isClassOperatorDelete(const CallBase &Call) {
  return Call.getCalledFunction() && isClassOperatorDelete(*Call.getCalledFunction());
}

ArrayRef<const char *> commonOperatorSymbols() {
  static const char *const Symbols[] = {"_Znwm", "_Znam", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm"};
  return Symbols;
}

ClassOperator classOperatorOf(const Function *F) {
  if (!F || !F->getName().starts_with("_ZN") ||
      !containsAny(F->getName(), {"nw", "na", "dl", "da"}))
    return {};
  const std::string Plain = demangle(F->getName());
  const auto [Owner, Rest] = StringRef(Plain).rsplit("::operator ");
  StringRef Signature = Rest;
  const bool IsDelete =
      Signature.consume_front("delete(void*") || Signature.consume_front("delete[](void*");
  if (IsDelete)
    Signature.consume_front(", unsigned long");
  else if (!Signature.consume_front("new(unsigned long") &&
           !Signature.consume_front("new[](unsigned long"))
    return {};
  const bool IsAligned = Signature.consume_front(", std::align_val_t");
  Signature.consume_front(", std::nothrow_t const&");
  if (Signature != ")")
    return {};
  return {IsDelete    ? ClassOperator::Delete
          : IsAligned ? ClassOperator::AlignedNew
                      : ClassOperator::New,
          Owner.str()};
}

bool isCustomOperatorNew(const Function &F) {
  StringRef Name = F.getName();
  if (!isGlobalOperatorNew(F))
    return startsWithAny(F, {"_ZN", "_ZZ"}) && containsAny(Name, {"nwEm", "naEm", "nwI", "naI"}) &&
           F.getReturnType()->isPointerTy() && !F.arg_empty() &&
           F.getArg(0)->getType()->isIntegerTy(64) &&
           StringRef(demangle(Name)).contains("::operator new");
  Name = Name.drop_front(std::strlen("_Znwm"));
  Name.consume_front("St11align_val_t");
  Name.consume_front("RKSt9nothrow_t");
  return !Name.empty();
}

bool isArrayOperatorNew(const Function &F) { return F.getName().starts_with("_Zna"); }

bool isMangled(const Function &F) { return F.getName().starts_with("_Z"); }

bool isStandardFunction(const Function &F) {
  StringRef Name = F.getName();
  if (!Name.consume_front("_Z"))
    return false;
  Name = Name.ltrim("ZNKRO"); // These start a local or a nested name, and qualify `this`.
  return Name.starts_with("S") || Name.starts_with("9__gnu_cxx");
}

bool isContainerMember(const Function &F) {
  return startsWithAny(F, {"_ZNSt6vectorI", "_ZNSt7__cxx1112basic_stringI", "_ZNSt3__16vectorI",
                           "_ZNSt3__112basic_stringI", "_ZNSt3__15dequeI"});
}

bool isGrowingMember(const Function &F) {
  return isContainerMember(F) &&
         containsAny(F.getName(), {"E9push_back", "E10push_front", "E7emplace", "E12emplace_back",
                                   "E13emplace_front", "E6insert", "E6resize", "E6assign",
                                   "E6append", "E7replace", "EaS", "EpL"});
}

bool isGlobalInitializer(const Function &F) {
  return F.getName().starts_with("__cxx_global_var_init");
}

GlobalVariable *guardVariableOf(const GlobalObject &G) {
  if (G.hasComdat())
    for (GlobalObject *Member : G.getComdat()->getUsers())
      if (Member != &G && Member->getName().starts_with("_ZGV"))
        return dyn_cast<GlobalVariable>(Member);
  return nullptr;
}

bool isArrayOperatorDelete(const Function &F) {
  return F.getName().starts_with("_Zda") ||
         (startsWithAny(F, {"_ZN", "_ZZ"}) && F.getName().contains("daE"));
}

bool takesTypeInfo(const Function &F) {
  return F.getName().contains("St9type_info") &&
         (F.getName().starts_with("_ZNKSt9type_info") || F.getName().contains("type_index"));
}

bool stepsFromTreeNode(const CallBase &Call) {
  return Call.arg_size() == 1 &&
         startsWithAny(*Call.getCalledOperand(),
                       {"_ZSt18_Rb_tree_incrementP", "_ZSt18_Rb_tree_decrementP"});
}

bool isDynamicCast(const CallBase &Call) {
  return Call.getCalledOperand()->getName() == "__dynamic_cast";
}

bool throwsOrCatches(const CallBase &Call) {
  return is_contained({"__cxa_throw", "__cxa_begin_catch"}, Call.getCalledOperand()->getName());
}

} // namespace vptrsan
