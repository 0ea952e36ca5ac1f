// RuntimeCalls.h: declares the runtime's functions in a module, typed by their prototypes in abi.h.
#pragma once
#include "Compat.h"
#include "vptrsan/abi.h"

namespace vptrsan {

template <class T> Type *irType(LLVMContext &Context) {
  if constexpr (std::is_void_v<T>)
    return Type::getVoidTy(Context);
  else if constexpr (std::is_pointer_v<T>)
    return PointerType::getUnqual(Context);
  else
    return Type::getIntNTy(Context, 8 * sizeof(T));
}

template <class Result, class... Parameters>
FunctionType *irType(LLVMContext &Context, Result (* /*Prototype*/)(Parameters...)) {
  return FunctionType::get(irType<Result>(Context), {irType<Parameters>(Context)...}, false);
}

Function *declareRuntime(Module &M, const Twine &Name, FunctionType *Type);

bool isRuntimeFunction(const Function &F);

#define RUNTIME_FUNCTION(M, NAME)                                                                  \
  declareRuntime(M, #NAME, irType((M).getContext(), static_cast<decltype(&(NAME))>(nullptr)))

// Makes calls to the most used functions that the runtime replaces, such as malloc, go through the
// GOT. That saves a jump through the PLT.
void bindReplacementsEagerly(Module &M);

// Calls a function whose calling convention keeps extra registers. The call avoids lazy binding,
// which would clobber them.
CallInst *callByConvention(IRBuilder<> &B, CallingConv::ID Convention, Function *Callee,
                           ArrayRef<Value *> Arguments);

// Calls a slow path, which follows the preserve_all convention.
void callSlowPath(IRBuilder<> &B, Function *Callee, ArrayRef<Value *> Arguments);

// Inserts a cold block at B's position, which runs if `Condition` holds. It moves B into that
// block, and returns the block's terminator.
Instruction *emitColdBlock(IRBuilder<> &B, Value *Condition);

// Returns a pointer to this thread's copy of one of the runtime's variables.
Value *threadLocalOf(IRBuilder<> &B, StringRef Name, Type *Variable);

// Returns an address in the machine code at B's position, which symbolises as a return address
// does.
Value *currentCode(IRBuilder<> &B);

// Returns a pointer to the shadow byte of `Address`, which is an integer, plus `Granules`.
Value *shadowOf(IRBuilder<> &B, Value *Address, int64_t Granules = 0);

// Does the same for a pointer that the program may never dereference. Such a pointer can have any
// value, so it is first masked to the range that has a shadow.
Value *shadowOfAny(IRBuilder<> &B, Value *Pointer);

// Does the same for an object's flags, in either mode. If there is no shadow, the byte is that
// which abi.h describes, and must not be written.
Value *flagsOf(IRBuilder<> &B, Value *Address);

// Returns the place for code that is to run only once the call has returned, or null if a
// `musttail` call leaves none.
Instruction *instructionAfter(CallBase &Call);

// Gives the builder the location of `I` or, where the optimiser dropped that, of a neighbour.
void locateAt(IRBuilder<> &B, const Instruction &I);

// A marker is a call that stands for an event on an object while the optimiser runs. Markers are
// declared to touch only the object and the runtime's state, so they hinder optimisation little.
enum class Marker : uint8_t {
  None,
  Check,
  Construct,
  ConstructMore,
  DestroyBegin,
  DestroyEnd,
  Place,
  MarkDestroyed,
  Release,
  DestructionBegins,
  AmendMark,
  Unmark,
  CheckCall,
  Downcast,
  CheckIndex,
};

// Returns whether the marker records a stack. Such a marker's last operand is `callers`, which
// emitMarker sets to 0.
inline bool walksStack(Marker Kind) {
  return Kind >= Marker::Construct && Kind <= Marker::MarkDestroyed;
}
// Returns whether the marker sets, removes or tests the shadow marks of destroyed objects.
inline bool concernsMarks(Marker Kind) {
  return Kind >= Marker::Place && Kind <= Marker::CheckCall && Kind != Marker::Release;
}

// These are the operands of a Check and of a Downcast. The runtime has no function for those two
// markers, nor for Unmark and CheckCall: each becomes an inline test.
enum CheckOperand : uint8_t { CheckedObject, CheckedVptr, CheckedSite, CheckedClassId };

// These are the operands of a CheckIndex. The last three are those of __vptrsan_leave_array.
enum IndexOperand : uint8_t { IndexIsInside, IndexedArray, IndexSite, IndexOffset };

// These are the indices of the fields of struct vptrsan_site.
enum SiteField : uint8_t { SiteExpected, SiteKey, SiteSlot, SiteUse, SiteColumn };

Function *declareMarker(Module &M, Marker Kind);
CallInst *emitMarker(IRBuilder<> &B, Marker Kind, ArrayRef<Value *> Arguments);
// Returns the kind of marker that `V` is, or Marker::None.
Marker markerOf(const Value *V);

// Tells the inliner to disregard a call that the pass has added.
void exemptFromInlineCost(CallInst &Call);

// A function is checked unless it opts out. Lifetimes are tracked in every function.
void markChecked(Function &F);
bool isChecked(const Function &F);

// An exempt access gets no shadow check, because a marker covers it, it reads a vtable, or its
// function opts out.
void exemptAccess(Instruction &I);
bool isExemptAccess(const Instruction &I);

// The check of an access that carries the generations of pointers leaves them in place.
void markCarrying(Instruction &I);
bool isCarrying(const Instruction &I);

} // namespace vptrsan
