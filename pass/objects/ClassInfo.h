// ClassInfo.h: gathers what is known of a module's classes and member functions. The facts come
// from the clang plugin's tags or, without that plugin, from symbol names.
#pragma once
#include "ClassRecord.h"
#include "Tags.h"
#include "cxxabi/Itanium.h"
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
  bool IsOwn = false;      // It has tag::Own.
  std::string Callee = ""; // The value of its tag::Callee.
  std::string Takes = "";  // The values of its tag::Takes, each followed by a space.
  // These four come from its tag::Container.
  tag::Operation Operation = tag::Operation::None;
  uint64_t ContainerType = 0, ContainerClass = 0, RelocatedType = 0;

  // Returns one of the numbers in a note's detail, which are separated by spaces.
  [[nodiscard]] int64_t number(unsigned Index) const;
  [[nodiscard]] StringRef word(unsigned Index) const;
  [[nodiscard]] bool isDestructor() const {
    return Role == tag::Role::Destructor || Role == tag::Role::VirtualDestructor;
  }
  [[nodiscard]] bool isConstructorOrDestructor() const {
    return Role == tag::Role::Constructor || isDestructor();
  }
};

// Returns the constant that holds a class record. The linker keeps one for all files that agree.
GlobalVariable *emitClassRecord(Module &M, StringRef Bytes, bool HasVptr);
// Returns the class record that ClassInfo attached to a vtable, or null.
GlobalVariable *recordOf(const GlobalVariable &Vtable);
// Returns a constructor or destructor that is known only by its symbol, and so has no owner.
Method methodNamed(const LifetimeFunction &Named);

class ClassInfo {
public:
  // Emits a record for each class.
  explicit ClassInfo(Module &M);

  const bool IsCxx; // The module has a mangled symbol, or a note from C++.

  // The role is None for a function that is not known to belong to a polymorphic class.
  const Method &methodOf(const Function &F);
  const Method &methodOf(const CallBase &Call);
  // Returns null for a construction vtable.
  const Class *classOf(GlobalVariable &Vtable);

  // Returns the note with this role that `V` is, or null.
  CallInst *asNote(Value *V, tag::Role Role);
  bool isNote(const Value *V);
  // Replaces each note that has one of the roles with its argument.
  void removeNotes(Function &F, ArrayRef<tag::Role> Roles);

  // Takes the tags out of the module, once every step has read them.
  void removeTags();

private:
  const Method &parseMethod(Attribute Tags);
  const Class *parseClass(StringRef Tag, bool HasVptr);
  const Class *addClass(StringRef Bytes, bool HasVptr);
  void findInternalVtables(Function &F);

  Module &M;
  std::deque<Class> Classes;
  StringMap<const Class *> ByTag, ByVtable, ByName;
  // The key is the tag attribute, or the function if it has none.
  std::map<const void *, Method> Methods;
  SmallVector<GlobalValue *> Records;
};

} // namespace vptrsan
