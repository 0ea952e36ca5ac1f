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
constexpr char Comma = '\1'; // This character stands for a comma inside a tag.

// This tag gives the class of a member function. Its value is the symbol of the vtable, a newline,
// and then the struct vptrsan_class in base64.
constexpr llvm::StringLiteral Class = "vptrsan.class=";
// This tag's value is a Role, and then the function's name or a note's detail.
constexpr llvm::StringLiteral Method = "vptrsan.method=";
// This tag is like Class, for a class without a vptr. The symbol is empty.
constexpr llvm::StringLiteral PlainClass = "vptrsan.plain_class=";
// This tag describes a member function that is not virtual. Its value is its enum
// vptrsan_path_flag, the hash and the size of its class, and its qualified name, separated by
// spaces.
constexpr llvm::StringLiteral Callee = "vptrsan.callee=";
// This tag says that the program's own headers declare the function, and that this file does not
// define it.
constexpr llvm::StringLiteral Own = "vptrsan.own";
// This tag names a struct without a vptr that the function takes or returns. Its value is a digit
// that holds the VPTRSAN_TAKER_COPIES and VPTRSAN_TAKER_BUILDS flags, divided by the first, and
// then the struct vptrsan_class in base64.
constexpr llvm::StringLiteral Takes = "vptrsan.takes=";
// This tag marks a member function of a standard container. Its value is an Operation and
// three numbers: the vptrsan_container_type, one that is the same for all members of one class, and
// the type of the elements if they are containers that it moves with memcpy, or else 0.
constexpr llvm::StringLiteral Container = "vptrsan.container=";
// This is an annotation of a global variable, and no tag. Its value is the enum
// vptrsan_global_flag.
constexpr llvm::StringLiteral Global = "vptrsan.global=";
// This tag exempts the class from -fvptrsan-bypass-pools.
constexpr llvm::StringLiteral KeepPool = "vptrsan.keep_pool";

// The first is the name of every note's function, and the start of its symbol. In C++, that symbol
// starts with the second.
constexpr llvm::StringLiteral NoteName = "__vptrsan_note", CxxNoteName = "__vptrsan_note.cxx";

// What a container's member function does.
enum class Operation : char {
  None = 0,
  Other = 'o', // It changes no size, or only the container's own members call it.
  Changes = 'c',
  Appends = 'a', // It adds one element at the end.
  Removes = 'r',
  DestroysLast = 'd', // It removes elements of a vector, and may destroy the last one afterwards.
  // It removes the last character of a string of libc++. If there is none, the terminator lands on
  // a short string's size and makes it 0 again, so this needs a check beforehand.
  RemovesLast = 'p',
  Adopts = 'm', // It is a constructor that may leave spare capacity.
  Swaps = 's',
  Indexes = 'i', // This one and the next are set only for strings.
  GetsLast = 'l',
};

enum class Role : char {
  None = 0,
  Constructor = 'c',
  Destructor = 'd',
  VirtualDestructor = 'D',
  Virtual = 'v',
  Member = 'm',
  OperatorDelete = 'x',
  Other = 'o',

  // The roles from here on are those of notes. A note is a call that the clang plugin has added to
  // say what an expression is. It returns its one argument, and the pass removes it.
  Downcast = 'k',          // Its detail is the base's offset.
  QuietDowncast = 'q',     // The same, without -fvptrsan-check=casts.
  MemberPointerCall = 'w', // The argument is the object, and the class that of the member pointer.
  CopyTarget = 't',
  // Its detail is the object's size, and 0. For an array whose length varies, it is the size of an
  // element, and the detail of the PlacedCount note on that length.
  Placement = 'p',
  PlacedCount = 'N',
  RecordedPlacement = 'P', // The same, for a class whose constructions nothing else records.
  BitField = 'b', // Its detail is the hash and the size of the class that the argument points to.
  // These two have no class if the object is polymorphic.
  Destroyed = 'e',
  Deleted = 'E',
  // These three stand at the start of a function, and their argument means nothing.
  DestructorEntry = 'n',
  DestroyedMember = 'M', // Its detail is the member's offset, its size, and that of one element.
  UsedClass = 'u',
  // The argument of these two is an index. The detail of the first is the number of earlier indices
  // in the same expression, and then a description of the array: its enum vptrsan_array_kind, its
  // offset, its size, the size of an element, and its name.
  LastIndex = 'i',
  EarlierIndex = 'j',
  // The argument is a member array on its way to a string function. The detail is a StringUse, the
  // description of the array, the function's name, and StringArgument::LeastResult.
  StringArray = 's',
  StringLimit = 'S', // The argument is the most elements that the same function may write.
  UsedString = 'a',  // The argument is a member array that a string function reads or writes.
  // The rest are added for -fvptrsan-check=recycled. With the first two, a generation of the class
  // begins: in the storage that the argument points to, or in that of the argument's operator new.
  NewGeneration = 'g', // If it has a detail, the argument's variable gets the generation too.
  NewExpression = 'G',
  Rebuilt =
      'R', // An object is built where the argument points, and the argument goes on naming it.
  GenerationEnd = 'z', // Its detail is the hash and the size of the class that is destroyed.
  Untyped = 'r',       // The argument is about to lose its class type.
  Lent = 'l',          // Its detail is the number of bytes that a C function may rewrite.
};

enum StringUse : uint8_t { ReadsString, WritesString, PadsString };

inline bool isNote(Role R) {
  return R != Role::None &&
         llvm::StringRef("kqwtpNPbeEnMuijsSagGRzrl").contains(static_cast<char>(R));
}

} // namespace vptrsan::tag
