// Generations.h: computes the generation of a value, as a second SSA value beside it.
//
// Code is emitted only for the values that are asked about, so a pointer that never reaches a
// member, a call or memory costs nothing.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Returns the types of a value's parts: the elements of a vector or a struct, or else its own.
SmallVector<Type *, 2> partsOf(Type *Whole);
// The optimiser copies some pointers as integers.
bool mayHoldPointer(Type *Part);

class Generations {
public:
  explicit Generations(Function &F);

  // Returns the generation of a part of `V`. It is available wherever `V` is.
  Value *of(Value *V, unsigned Part = 0);
  // Adds what keeps the generation of a pointer that an instruction stores.
  void store(StoreInst &Store);
  // Completes the values that `of` has returned, and replaces those that are always 0.
  void finish();

  // Returns the index among vptrsan_transfer::arguments of a call's or a function's argument.
  static std::optional<unsigned> slotOf(const FunctionType &Signature, unsigned Argument);

private:
  Value *compute(Value *V, unsigned Part);
  Value *ofArgument(Argument &Parameter);
  Value *ofLoad(LoadInst &Load, unsigned Part);
  Value *ofCall(CallBase &Call, unsigned Part);
  AllocaInst *twinOf(Value *Address);
  void removeConstantPhis();

  Function &F;
  IntegerType *Word;
  Constant *None;
  DenseMap<std::pair<const Value *, unsigned>, WeakTrackingVH> Known;
  // A pointer variable whose address is not taken keeps its generation in a second variable.
  SmallPtrSet<const Value *, 16> Variables;
  DenseMap<const Value *, AllocaInst *> Twins;
  SmallVector<StoreInst *> PendingStores;
  struct Choice {
    PHINode *Original, *Twin;
    unsigned Part;
  };
  SmallVector<Choice> Choices;
  Instruction *IsForUs = nullptr; // Whether the caller has passed generations to this function.
};

// Returns whether the callee may be code that carries generations.
bool mayCarryGenerations(const CallBase &Call);
// Returns the frame pointer of this function, at depth 0, or of its caller.
Value *framePointer(IRBuilder<> &B, unsigned Depth);

} // namespace vptrsan
