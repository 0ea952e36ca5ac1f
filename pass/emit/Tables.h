// Tables.h: emits the tables that the linker gathers, and hands them to the runtime.
#pragma once
#include "Compat.h"
#include "llvm/ADT/SetVector.h"

namespace vptrsan {

// Returns the distance from byte `At` of `From` to `Target`, as an integer of `Bits` bits.
Constant *distance(GlobalVariable *From, uint64_t At, Constant *Target, unsigned Bits);

// Creates a constant for the runtime, which gets no redzone. The caller must set its initializer.
GlobalVariable *makeRecord(Module &M, Type *Contents, const Twine &Name);
// Creates a function for the runtime to call. It has one empty block.
Function *makeHelper(Module &M, FunctionType *Type, const Twine &Name);
bool isRecord(const GlobalVariable &G);

class TableWriter {
public:
  explicit TableWriter(Module &M) : M(M) {}

  // Adds an entry to `Section`, which the linker keeps only if it keeps `Owner`. The entry holds
  // the distance to byte `Offset` of this file's own copy of `Owner`, the distance to each of
  // `Targets` or 0 for a null one, and then `Numbers`.
  void add(StringRef Section, GlobalObject &Owner, uint64_t Offset, ArrayRef<Constant *> Targets,
           ArrayRef<Constant *> Numbers);

  // Adds the constructors and destructors that register the tables with the runtime. The linker
  // keeps one set for each executable or library. Call this once, after the last `add`.
  void finish(bool Optimized);

private:
  Constant *byteOfOwnCopy(GlobalObject &Owner, uint64_t Offset);
  Function *emitCallFromModule();
  GlobalVariable *emitModule();
  void emitHooks(GlobalVariable *Descriptor, Function *OnLoad, Function *OnUnload);

  Module &M;
  DenseMap<GlobalObject *, Constant *> Aliases;
  SetVector<GlobalValue *> Kept; // These go into llvm.compiler.used.
};

} // namespace vptrsan
