// Tables.h: emits the tables that the linker gathers, and hands them to the runtime.
#pragma once
#include "Compat.h"

namespace vptrsan {

// The distance from byte `At` of `From` to `Target`, as an integer of `Bits` bits.
Constant *distance(GlobalVariable *From, uint64_t At, Constant *Target, unsigned Bits);

// Read-only data for the runtime, which the pass never guards. Its initializer is yet to be set.
GlobalVariable *makeRecord(Module &M, Type *Contents, const Twine &Name);
bool isRecord(const GlobalVariable &G);

class TableWriter {
public:
  explicit TableWriter(Module &M) : M(M) {}

  // Adds an entry that the linker keeps just as long as `Owner`. It holds the distances to byte
  // `Offset` of this file's own copy of `Owner` and to each of `Targets`, and then `Numbers`.
  void add(StringRef Section, GlobalVariable &Owner, uint64_t Offset, ArrayRef<Constant *> Targets,
           ArrayRef<Constant *> Numbers);

  // Adds the constructors and destructors, of which the linker keeps one set for each module.
  void finish(bool Optimized);

private:
  GlobalVariable *emitModule();
  void emitHooks(GlobalVariable *Descriptor, Function *OnLoad, Function *OnUnload);

  Module &M;
  DenseMap<GlobalVariable *, Constant *> OwnCopies;
  SmallVector<GlobalValue *> Entries;
};

} // namespace vptrsan
