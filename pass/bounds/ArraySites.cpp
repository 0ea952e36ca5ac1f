// ArraySites.cpp: emits the struct vptrsan_array_site for a use of an array.
#include "bounds/ArraySites.h"
#include "emit/Tables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace vptrsan {

ArraySite ArraySite::describedBy(const Method &Note) {
  ArraySite Site;
  Site.Numbers.kind = Note.number(1);
  Site.Numbers.offset = Note.number(2);
  Site.Numbers.size = Note.number(3);
  Site.Numbers.element_size = Note.number(4);
  Site.Owner = Note.Owner ? Note.Owner->Record : nullptr;
  Site.Name = Note.word(5);
  Site.Function = Note.word(6);
  return Site;
}

Constant *ArraySite::emit(Module &M) const {
  const std::string Rest = std::string(reinterpret_cast<const char *>(&Numbers), sizeof Numbers)
                               .substr(sizeof Numbers.owner) +
                           Name + '\0' + Function;
  const std::string Symbol =
      "array." + utohexstr(xxh3_64bits(Rest + (Owner ? Owner->getName().str() : "")));
  if (GlobalVariable *Known = M.getNamedGlobal("__vptrsan_" + Symbol))
    return Known;
  Constant *Fields[] = {ConstantInt::get(Type::getInt32Ty(M.getContext()), 0),
                        ConstantDataArray::getString(M.getContext(), Rest)};
  GlobalVariable *Site = makeRecord(M, ConstantStruct::getTypeForElements(Fields), Symbol);
  Site->setAlignment(Align(alignof(vptrsan_array_site)));
  // In a large data section, the site could be too far from its class record for a 32-bit distance.
  Site->setCodeModel(CodeModel::Small);
  if (Owner)
    Fields[0] = distance(Site, 0, Owner, 32);
  Site->setInitializer(ConstantStruct::getAnon(Fields));
  return Site;
}

} // namespace vptrsan
