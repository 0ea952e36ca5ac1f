// ClangShapes.h: recognizes the instructions that clang emits for C++ constructs. The functions
// work only before the optimiser has run, and some rely on the names that clang gives to values.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Returns whether clang gave the value this name. LLVM appends a number to a repeated name.
bool isNamed(const Value &V, StringRef Name);
// Returns the pointer without the barriers that -fstrict-vtable-pointers puts around it.
const Value *unlaundered(const Value *Pointer);

// Returns the index of `this` among a call's arguments. It follows the address of a result.
unsigned thisIndex(const CallBase &Call);
// Returns the value through which a constructor or a destructor uses `this`.
Value *thisOf(Function &F);
// Returns the VTT argument of a base constructor or destructor, or null.
Value *vttOf(Function &F);
// Returns the constant that a constructor or a destructor leaves in its object's first vptr, or
// null if the function stores none itself.
Value *lastVptrStoredBy(Function &F);

// Returns the unqualified name of the class that clang has made this type for. It may be empty.
StringRef classNameOf(const StructType &Type);
// Returns whether a load is the first half of a store to a bit-field.
bool isPartOfBitFieldStore(const LoadInst &Load);

// Returns whether a direct call of a destructor is part of a delete or delete[] expression.
bool isPartOfDelete(const CallBase &Call);
// Returns whether the call lies in the block that a delete expression runs for a non-null pointer.
bool isInDeleteExpression(const CallBase &Call);

// Returns the store by which a new[] expression sets the array cookie in the block that
// `Allocation` has returned, or null.
StoreInst *cookieStoreOf(CallBase &Allocation);
// Returns the load by which a delete[] expression reads the array cookie, or null. `Release` is the
// call of its operator delete[].
LoadInst *cookieLoadOf(CallBase &Release);

} // namespace vptrsan
