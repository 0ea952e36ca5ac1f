// Options.cpp: defines the pass's command-line options, and reads the ignore lists.
#include "Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SpecialCaseList.h"

namespace vptrsan {
namespace {

enum class Mode : uint8_t { Full, Objects };

cl::opt<Mode> TheMode("vptrsan-mode", cl::desc("What VptrSanitizer checks"), cl::init(Mode::Full),
                      cl::values(clEnumValN(Mode::Full, "full", "Objects, loads and stores"),
                                 clEnumValN(Mode::Objects, "objects", "Objects alone")));
cl::opt<bool> CheckMembers("vptrsan-check-members", cl::desc("Check non-virtual member calls"));
cl::opt<bool> CheckPointerPairs("vptrsan-check-pointer-pairs",
                                cl::desc("Check comparisons and subtractions of pointers"));
cl::opt<bool> CheckRecycled("vptrsan-check-recycled",
                            cl::desc("Carry generations beside pointers"));
cl::opt<bool> BypassPools("vptrsan-bypass-pools",
                          cl::desc("Send classes' operator new to the heap"));
cl::opt<bool> AsanCompat("vptrsan-asan-compat", cl::desc("Honour AddressSanitizer's annotations"));
cl::list<std::string> IgnoreListFiles("vptrsan-ignorelist", cl::desc("What not to check"));

std::vector<std::unique_ptr<SpecialCaseList>> IgnoreLists;

// Removes a byte order mark and the blanks around each line and its colon. LLVM's parser would make
// those blanks part of the prefix or the pattern.
std::string withoutStrayBlanks(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  std::string Clean;
  // Accept lines that end in CR alone. Such a file would otherwise be read as one line, which is
  // often a comment.
  for (const StringRef Line : split(Text, Text.contains('\n') ? '\n' : '\r')) {
    const auto [Prefix, Pattern] = Line.split(':');
    Clean += Prefix.trim();
    if (Line.contains(':'))
      Clean += (":" + Pattern.trim()).str();
    Clean += '\n';
  }
  return Clean;
}

// Returns an error message for the first line of an unknown kind, or an empty string. LLVM's parser
// accepts any word as a kind, so a misspelt one would silently match nothing.
std::string findUnknownKind(StringRef Text) {
  unsigned Number = 0;
  for (const StringRef Line : split(Text, '\n')) {
    ++Number;
    const StringRef Kind = Line.split(':').first;
    if (!Line.empty() && Line[0] != '#' && Line[0] != '[' &&
        !is_contained({"fun", "src", "mainfile", "type", "global"}, Kind))
      return ("unknown kind '" + Kind + "' in line " + Twine(Number) +
              "; the kinds are fun, src, mainfile, type and global")
          .str();
  }
  return "";
}

// Returns what is wrong with the file, if anything.
std::string loadIgnoreList(const std::string &Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return File.getError().message();
  if ((*File)->getBuffer().contains('\0'))
    return "it holds a zero byte; it must be UTF-8 text";
  const auto Text = MemoryBuffer::getMemBufferCopy(withoutStrayBlanks((*File)->getBuffer()));
  std::string Error;
  auto List = SpecialCaseList::create(Text.get(), Error);
  if (!List)
    return Error;
  IgnoreLists.push_back(std::move(List));
  return findUnknownKind(Text->getBuffer());
}

// Returns a function's qualified name, without its return type or parameters. The result is empty
// if the symbol is no C++ function.
std::string qualifiedName(StringRef Symbol) {
  const std::string Mangled = Symbol.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()))
    return "";
  const std::unique_ptr<char, decltype(&std::free)> Name(
      Demangler.getFunctionName(nullptr, nullptr), std::free);
  return Name ? Name.get() : "";
}

} // namespace

bool isFullMode() { return TheMode == Mode::Full; }
bool checksMembers() { return CheckMembers; }
// Builds that come from AddressSanitizer may still pass its options for this check.
bool checksPointerPairs() {
  return CheckPointerPairs ||
         any_of(ArrayRef<StringRef>{"asan-detect-invalid-pointer-pair",
                                    "asan-detect-invalid-pointer-cmp",
                                    "asan-detect-invalid-pointer-sub"},
                [](StringRef Name) {
                  const cl::Option *Known = cl::getRegisteredOptions().lookup(Name);
                  return Known && static_cast<const cl::opt<bool> *>(Known)->getValue();
                });
}
bool checksRecycled() { return CheckRecycled && isFullMode(); }
bool bypassesPools() { return BypassPools; }
bool imitatesAsan() { return AsanCompat; }

bool loadIgnoreLists(LLVMContext &Context) {
  IgnoreLists.clear();
  for (const std::string &Path : IgnoreListFiles)
    if (const std::string Error = loadIgnoreList(Path); !Error.empty()) {
      Context.emitError("vptrsan: ignore list " + Twine(Path) + ": " + Error);
      return false;
    }
  return true;
}

bool isIgnored(StringRef Kind, StringRef Name, StringRef Category) {
  // Clang gives a header beside its source file the path ./name, so try it without the ./ too.
  const StringRef Short = sys::path::remove_leading_dotslash(Name);
  return any_of(IgnoreLists, [&](const auto &List) {
    return List->inSection("vptrsan", Kind, Name, Category) ||
           (Short != Name && List->inSection("vptrsan", Kind, Short, Category));
  });
}

bool isIgnored(StringRef Kind, const GlobalValue &Symbol, StringRef Category) {
  if (IgnoreLists.empty())
    return false;
  const StringRef Name = Symbol.getName();
  const std::string Qualified = qualifiedName(Name);
  return isIgnored(Kind, Name, Category) || isIgnored(Kind, demangle(Name), Category) ||
         (!Qualified.empty() && isIgnored(Kind, Qualified, Category)) ||
         isIgnored("mainfile", Symbol.getParent()->getSourceFileName(), Category);
}

} // namespace vptrsan
