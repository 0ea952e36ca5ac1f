// ClassInfo.h: what is known of a module's classes and member functions, from the clang plugin's
// tags or, without them, from symbol names.
#pragma once
#include "Compat.h"
#include "Tags.h"
#include "vptrsan/abi.h"
#include "llvm/ADT/StringSet.h"
#include <deque>
#include <map>

namespace vptrsan {

struct Class {
  std::string Name;
  vptrsan_class Header{};
  SmallVector<vptrsan_identity, 2> Subobjects; // Empty if only the name is known.
  GlobalVariable *Record = nullptr;

  [[nodiscard]] bool hasBaseAt(const Class &Base, int64_t Offset) const;
};

struct Method {
  const Class *Owner = nullptr;
  tag::Role Role = tag::Role::None;
  std::string Name;
  bool KeepsPool = false;

  [[nodiscard]] bool isDestructor() const {
    return Role == tag::Role::Destructor || Role == tag::Role::VirtualDestructor;
  }
  [[nodiscard]] bool isStructor() const { return Role == tag::Role::Constructor || isDestructor(); }
};

// The vtable group that `V` points into, or null.
GlobalVariable *vtableOf(Value *V);
// The class record that ClassInfo attached to a vtable, or null.
GlobalVariable *recordOf(const GlobalVariable &Vtable);
// The constructor or destructor that a symbol names; the role is None if it is neither.
Method structorNamed(StringRef Symbol, std::string &ClassName);
bool isClassOperatorDelete(const CallBase &Call);
// A structor's `this`, as clang holds it before any optimisation.
Value *thisOf(Function &F);
// Sees through the barriers that -fstrict-vtable-pointers adds.
const Value *unlaundered(const Value *Pointer);
// The constant that a structor leaves in its object's first vptr; null if it stores none itself.
Value *lastVptrStoredBy(Function &Structor);

class ClassInfo {
public:
  // Emits a record for each class.
  explicit ClassInfo(Module &M);

  // The role is None for a function that is not known to belong to a polymorphic class.
  const Method &methodOf(const Function &F);
  const Method &methodOf(const CallBase &Call);
  // Null for a construction vtable.
  const Class *classOf(GlobalVariable &Vtable);

  void removeTags();

private:
  const Method &parseMethod(Attribute Tags);
  const Class *parseClass(StringRef Tag);
  const Class *addClass(Class C, StringRef Text);
  void findInternalVtables(Function &F);

  Module &M;
  std::deque<Class> Classes;
  StringMap<const Class *> ByTag, ByVtable, ByName;
  std::map<const void *, Method> Methods; // By tag attribute, or by function if it has none.
  SmallVector<GlobalValue *> Records;
};

} // namespace vptrsan
