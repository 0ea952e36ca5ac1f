// DescribeVtables.cpp: tells the runtime of this file's vtables, and of the vptrs in its data.
#include "objects/DescribeVtables.h"
#include "cxxabi/Itanium.h"
#include "emit/Tables.h"
#include "objects/ClassInfo.h"

namespace vptrsan {
namespace {

// At most this many objects of one variable are listed. The registry adopts any others when they
// are first used.
constexpr size_t MaxStaticObjects = 256;

int64_t destructorOffset(const Constant &Table, uint64_t Entries) {
  for (unsigned Index = 0; Index < Entries; ++Index)
    if (isDestructorSymbol(*Table.getAggregateElement(Index)))
      return Index * int64_t{sizeof(void *)};
  return -1;
}

void findVptrs(Constant *Data, uint64_t Offset, const DataLayout &DL,
               SmallVectorImpl<uint64_t> &Found) {
  if (vtableOf(Data))
    return Found.push_back(Offset);
  if (!isa<ConstantAggregate>(Data))
    return;
  auto *Struct = dyn_cast<StructType>(Data->getType());
  for (unsigned Index = 0; Index < Data->getNumOperands() && Found.size() < MaxStaticObjects;
       ++Index) {
    Constant *Part = Data->getAggregateElement(Index);
    const uint64_t At = Struct ? DL.getStructLayout(Struct)->getElementOffset(Index).getFixedValue()
                               : Index * DL.getTypeAllocSize(Part->getType()).getFixedValue();
    findVptrs(Part, Offset + At, DL, Found);
  }
}

} // namespace

void describeVtables(Module &M, TableWriter &Tables) {
  Type *Int32 = Type::getInt32Ty(M.getContext());
  for (GlobalVariable &Vtable : M.globals()) {
    GlobalVariable *Record = Vtable.isDeclarationForLinker() ? nullptr : recordOf(Vtable);
    auto *Group = dyn_cast<StructType>(Vtable.getValueType());
    if (!Record || !Group)
      continue;
    for (unsigned Index = 0; Index < Group->getNumElements(); ++Index) {
      const auto *Table = dyn_cast<ArrayType>(Group->getElementType(Index));
      if (!Table || !Table->getElementType()->isPointerTy())
        continue;
      const uint64_t Entries = Table->getNumElements();
      const int64_t Destructor =
          destructorOffset(*Vtable.getInitializer()->getAggregateElement(Index), Entries);
      Tables.add(VPTRSAN_VTABLE_SECTION, Vtable,
                 M.getDataLayout().getStructLayout(Group)->getElementOffset(Index), Record,
                 {ConstantInt::get(Int32, Entries * sizeof(void *)),
                  ConstantInt::getSigned(Int32, Destructor)});
    }
  }
}

void describeStaticObjects(Module &M, TableWriter &Tables) {
  for (GlobalVariable &G : M.globals()) {
    if (G.isDeclarationForLinker() || G.isConstant() || G.isThreadLocal() ||
        G.getAddressSpace() != 0 || G.hasAppendingLinkage() || G.isInterposable())
      continue;
    SmallVector<uint64_t> Offsets;
    findVptrs(G.getInitializer(), 0, M.getDataLayout(), Offsets);
    for (const uint64_t Offset : Offsets)
      Tables.add(VPTRSAN_STATIC_OBJECT_SECTION, G, Offset, {}, {});
  }
}

} // namespace vptrsan
