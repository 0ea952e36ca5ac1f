// ClassRecord.h: builds and reads the bytes of a struct vptrsan_class. Both plugins use it.
#pragma once
#include "vptrsan/abi.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"

namespace vptrsan {

// RecordBuilder assembles a class record. addString gives each string a number, and finish turns
// those numbers into offsets in the record.
class RecordBuilder {
public:
  vptrsan_class Header{};
  llvm::SmallVector<vptrsan_identity, 2> Subobjects;
  llvm::SmallVector<vptrsan_member, 0> Members;

  // Returns the string's number. Equal strings are stored once.
  uint32_t addString(llvm::StringRef Text) {
    const auto [Entry, IsNew] = Offsets.try_emplace(Text, Strings.size());
    if (IsNew)
      Strings += Text.str() + '\0';
    return Entry->second;
  }

  [[nodiscard]] std::string finish() const {
    const size_t Start = sizeof Header + Subobjects.size() * sizeof(vptrsan_identity) +
                         Members.size() * sizeof(vptrsan_member);
    const auto Relocate = [&](uint32_t &String) { String += String ? Start : 0; };
    vptrsan_class Whole = Header;
    Whole.version = VPTRSAN_CLASS_VERSION;
    Whole.record_size = llvm::alignTo(Start + Strings.size(), sizeof(uint64_t));
    Whole.subobjects = Subobjects.size();
    Whole.members = Members.size();
    for (uint32_t *String : {&Whole.name, &Whole.source, &Whole.definition})
      Relocate(*String);
    std::string Bytes;
    append(Bytes, Whole);
    for (const vptrsan_identity &Part : Subobjects)
      append(Bytes, Part);
    for (vptrsan_member Member : Members) {
      Relocate(Member.name);
      Relocate(Member.type);
      append(Bytes, Member);
    }
    Bytes += Strings;
    Bytes.resize(Whole.record_size);
    return Bytes;
  }

private:
  template <class T> static void append(std::string &Bytes, const T &Object) {
    Bytes.append(reinterpret_cast<const char *>(&Object), sizeof Object);
  }

  std::string Strings = std::string(1, '\0'); // The number 0 stands for no string.
  llvm::StringMap<uint32_t> Offsets;
};

// These read a finished record, whose bytes need not be aligned.
inline vptrsan_class headerOf(llvm::StringRef Record) {
  vptrsan_class Header;
  std::memcpy(&Header, Record.data(), sizeof Header);
  return Header;
}

// Returns the hashes of the names of the class and its bases.
inline llvm::SmallVector<uint32_t> namesInHierarchy(llvm::StringRef Record) {
  const vptrsan_class Header = headerOf(Record);
  llvm::SmallVector<vptrsan_member, 0> Members(Header.members);
  std::memcpy(Members.data(),
              Record.data() + sizeof Header + Header.subobjects * sizeof(vptrsan_identity),
              Members.size_in_bytes());
  llvm::SmallVector<uint32_t> Hashes = {Header.hash};
  for (const vptrsan_member &Member : Members)
    if (Member.kind == VPTRSAN_MEMBER_BASE)
      Hashes.push_back(Member.hash);
  return Hashes;
}

inline llvm::SmallVector<vptrsan_identity, 2> subobjectsOf(llvm::StringRef Record) {
  llvm::SmallVector<vptrsan_identity, 2> Subobjects(headerOf(Record).subobjects);
  std::memcpy(Subobjects.data(), Record.data() + sizeof(vptrsan_class), Subobjects.size_in_bytes());
  return Subobjects;
}

inline uint32_t hashOfName(llvm::StringRef Name) { return vptrsan_hash(Name.data(), Name.size()); }

} // namespace vptrsan
