// Itanium.h: recognizes the symbols of the Itanium C++ ABI by their mangled names. No other file of
// the pass knows a mangled name.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Returns whether the variable is a class's vtable group. Those of the ABI's own type_info classes
// do not count, and neither do construction vtables.
bool isVtable(const GlobalVariable &G);
// Returns the vtable group or construction vtable that `V` points into, or null.
GlobalVariable *vtableOf(Value *V);
// Returns the name of the class whose vtable group this is.
std::string classNameOf(const GlobalVariable &Vtable);
// Returns whether the variable is a vtable, a VTT, a type_info or a guard variable.
bool isAbiData(const GlobalVariable &G);

// Returns whether the function adjusts `this` or its result, and otherwise only calls another.
bool isThunk(const Function &F);
// The same, but thread_local wrappers and the ABI's other special functions count too.
bool isAbiFunction(const Function &F);
// Returns whether a vtable's entry is a destructor.
bool isDestructorSymbol(const Value &Entry);
// Returns whether a destructor is the deleting one (D0), which calls operator delete at its end.
bool isDeletingDestructor(const Function &F);

struct LifetimeFunction {
  bool IsDestructor;
  std::string Name, ClassName;
};
// Describes the constructor or destructor that a symbol names, if it names one.
std::optional<LifetimeFunction> constructorOrDestructorNamed(StringRef Symbol);

// These cover the array forms too.
bool isGlobalOperatorNew(const Function &F);
bool isGlobalOperatorDelete(const Function &F);
// Returns whether the call is to a class's own operator delete for a single object.
bool isClassOperatorDelete(const CallBase &Call);
bool isClassOperatorDelete(const Function &F);
// The symbols of the global operators that programs call most.
ArrayRef<const char *> commonOperatorSymbols();

struct ClassOperator {
  enum Form : uint8_t { None, New, AlignedNew, Delete } Form = None;
  std::string ClassName;
};
// Describes a class's own operator new or delete. A placement form counts as None.
ClassOperator classOperatorOf(const Function *F);

// Returns whether the function is an operator new of a class, or a global one with further
// parameters than the standard forms have. Such an operator may hand out a pool's storage.
bool isCustomOperatorNew(const Function &F);
bool isArrayOperatorNew(const Function &F);
bool isMangled(const Function &F);
bool isStandardFunction(const Function &F);

// Returns whether the function is a non-const member of a standard vector, string or deque.
bool isContainerMember(const Function &F);
// Returns whether it is one of those that add elements.
bool isGrowingMember(const Function &F);
// Returns whether clang has made the function to initialize one global variable.
bool isGlobalInitializer(const Function &F);
// Returns the guard variable of an inline variable or a template's, or null if it has none.
GlobalVariable *guardVariableOf(const GlobalObject &G);
bool isArrayOperatorDelete(const Function &F);

bool takesTypeInfo(const Function &F);
bool isDynamicCast(const CallBase &Call);
// Returns whether the call moves an iterator of std::map or std::set, inside libstdc++.
bool stepsFromTreeNode(const CallBase &Call);
// Returns whether the call throws an exception or begins to handle one.
bool throwsOrCatches(const CallBase &Call);

} // namespace vptrsan
