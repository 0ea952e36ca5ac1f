// Tags.h: how the clang plugin hands facts to the pass.
//
// Clang copies a function's `omp::assume` strings, joined by commas, to an attribute of its
// definition and of every call to it, virtual calls included. So the facts travel inside the IR and
// inside precompiled headers, and need no RTTI, LTO or debug information.
#pragma once
#include "llvm/ADT/StringRef.h"

namespace vptrsan::tag {

constexpr llvm::StringLiteral Attribute = "llvm.assume";
constexpr llvm::StringLiteral Prefix = "vptrsan.";
constexpr char Comma = '\1'; // Stands for a comma inside a tag.

// The class of a member function. The value is the symbol of its vtable, a newline, and then its
// struct vptrsan_class in base64.
constexpr llvm::StringLiteral Class = "vptrsan.class=";
// A Role, then the function's name or, for a downcast, the base's offset.
constexpr llvm::StringLiteral Method = "vptrsan.method=";
// The class is exempt from -fvptrsan-bypass-pools.
constexpr llvm::StringLiteral KeepPool = "vptrsan.keep_pool";

enum class Role : char {
  None = 0,
  Constructor = 'c',
  Destructor = 'd',
  VirtualDestructor = 'D',
  Virtual = 'v',
  Member = 'm',
  OperatorDelete = 'x',
  Other = 'o',
  Downcast = 'k',
  CopyTarget = 't',
};

} // namespace vptrsan::tag
