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

// Spares the calls of the runtime's busiest replacements a jump through the PLT.
void bindReplacementsEagerly(Module &M);

// Calls a function that keeps more registers than the lazy binder would.
CallInst *callByConvention(IRBuilder<> &B, CallingConv::ID Convention, Function *Callee,
                           ArrayRef<Value *> Arguments);

// Calls a function that keeps every register.
void callSlowPath(IRBuilder<> &B, Function *Callee, ArrayRef<Value *> Arguments);

// Branches on `Condition` at B's position, to a cold block that rejoins there. Returns its end.
Instruction *emitColdBlock(IRBuilder<> &B, Value *Condition);

// Where the shadow of `Address` (an integer) is, `Granules` further on.
Value *shadowOf(IRBuilder<> &B, Value *Address, int64_t Granules = 0);

// The same for a pointer that the program need never follow, and that may therefore have any value.
Value *shadowOfAny(IRBuilder<> &B, Value *Pointer);

// Returns the place for code that is to run only once the call has returned, or null if a
// `musttail` call leaves none.
Instruction *instructionAfter(CallBase &Call);

// Gives the builder the location of `I` or, where the optimiser dropped that, of a neighbour.
void locateAt(IRBuilder<> &B, const Instruction &I);

// Markers are calls that stand for object events from before the optimiser until after it. They
// touch only the object and the runtime's state, so they hinder it little.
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
};

// These take `callers` last, which emitMarker leaves at 0.
inline bool walksStack(Marker Kind) {
  return Kind >= Marker::Construct && Kind <= Marker::MarkDestroyed;
}
// These set, remove or test the marks on destroyed objects.
inline bool concernsMarks(Marker Kind) {
  return Kind >= Marker::Place && Kind <= Marker::CheckCall && Kind != Marker::Release;
}

// The operands of a Check and of a Downcast. Those two, like Unmark and CheckCall, are no functions
// of the runtime: each becomes an inline test.
enum CheckOperand : uint8_t { CheckedObject, CheckedVptr, CheckedSite, CheckedClassId };

// The fields of struct vptrsan_site.
enum SiteField : uint8_t { SiteExpected, SiteKey, SiteSlot, SiteUse, SiteColumn };

Function *declareMarker(Module &M, Marker Kind);
CallInst *emitMarker(IRBuilder<> &B, Marker Kind, ArrayRef<Value *> Arguments);
Marker markerOf(const Value *V);

// A function is checked unless it opts out. Lifetimes are tracked in every function.
void markChecked(Function &F);
bool isChecked(const Function &F);

// An access that needs no shadow check: a marker covers it, or it reads a vtable.
void exemptAccess(Instruction &I);
bool isExemptAccess(const Instruction &I);

} // namespace vptrsan
