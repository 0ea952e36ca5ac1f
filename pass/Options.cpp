// Options.cpp: what the user asked of this compilation.
#include "Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SpecialCaseList.h"

namespace vptrsan {
namespace {

enum class Mode : uint8_t { Full, Objects };

cl::opt<Mode> TheMode("vptrsan-mode", cl::desc("What VptrSanitizer checks"), cl::init(Mode::Full),
                      cl::values(clEnumValN(Mode::Full, "full", "Objects, loads and stores"),
                                 clEnumValN(Mode::Objects, "objects", "Objects alone")));
cl::opt<bool> CheckMembers("vptrsan-check-members", cl::desc("Check non-virtual member calls"));
cl::opt<bool> BypassPools("vptrsan-bypass-pools",
                          cl::desc("Send classes' operator new to the heap"));
cl::opt<bool> AsanCompat("vptrsan-asan-compat", cl::desc("Honour AddressSanitizer's annotations"));
cl::list<std::string> IgnoreListFiles("vptrsan-ignorelist", cl::desc("What not to check"));

std::vector<std::unique_ptr<SpecialCaseList>> IgnoreLists;

// LLVM's parser would make the blanks around a colon part of the prefix or the pattern.
std::string withoutStrayBlanks(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  std::string Clean;
  for (const StringRef Line : split(Text, '\n')) {
    const auto [Prefix, Pattern] = Line.split(':');
    Clean += Prefix.trim();
    if (Line.contains(':'))
      Clean += (":" + Pattern.trim()).str();
    Clean += '\n';
  }
  return Clean;
}

} // namespace

bool isFullMode() { return TheMode == Mode::Full; }
bool checksMembers() { return CheckMembers; }
bool bypassesPools() { return BypassPools; }
bool imitatesAsan() { return AsanCompat; }

bool loadIgnoreLists(LLVMContext &Context) {
  IgnoreLists.clear();
  for (const std::string &Path : IgnoreListFiles) {
    auto File = MemoryBuffer::getFile(Path);
    std::string Error = File.getError().message();
    if (File) {
      const auto Text = MemoryBuffer::getMemBufferCopy(withoutStrayBlanks((*File)->getBuffer()));
      if (auto List = SpecialCaseList::create(Text.get(), Error)) {
        IgnoreLists.push_back(std::move(List));
        continue;
      }
    }
    Context.emitError("vptrsan: ignore list " + Twine(Path) + ": " + Error);
    return false;
  }
  return true;
}

bool isIgnored(StringRef Kind, StringRef Name) {
  return any_of(IgnoreLists,
                [&](const auto &List) { return List->inSection("vptrsan", Kind, Name); });
}

bool isIgnored(StringRef Kind, const GlobalValue &Symbol) {
  if (IgnoreLists.empty())
    return false;
  const std::string Plain = demangle(Symbol.getName());
  return isIgnored(Kind, Symbol.getName()) || isIgnored(Kind, Plain) ||
         isIgnored(Kind, StringRef(Plain).rsplit('(').first);
}

} // namespace vptrsan
