// StringFunctions.cpp: knows which functions read or write a whole string.
#include "frontend/StringFunctions.h"
#include "frontend/ClassFacts.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/FormatString.h"

using namespace clang;

namespace vptrsan {
namespace {

// Returns a letter for each leading parameter: r for a string that is read, w for one that is
// written, p for one that is padded to the limit, and n for that limit.
StringRef stringParametersOf(StringRef Name) {
  const auto IsOneOf = [&](ArrayRef<StringRef> Names) { return llvm::is_contained(Names, Name); };
  if (IsOneOf({"strcpy", "stpcpy", "strcat", "wcscpy", "wcpcpy", "wcscat"}))
    return "wr";
  if (IsOneOf({"strncpy", "stpncpy", "wcsncpy", "wcpncpy"}))
    return "p-n";
  if (IsOneOf({"strlcpy", "strlcat"}))
    return "wrn";
  if (IsOneOf({"sprintf", "vsprintf", "strncat", "wcsncat", "gets"}))
    return "w";
  if (IsOneOf({"snprintf", "vsnprintf", "swprintf", "vswprintf", "fgets", "fgetws", "getcwd",
               "strftime", "wcsftime"}))
    return "wn";
  if (IsOneOf({"inet_ntop"}))
    return "--wn";
  return IsOneOf({"strlen", "wcslen", "strdup", "wcsdup", "strrchr", "puts", "fputs"}) ? "r" : "";
}

// Collects the strings that a format prints without a precision, or that it scans.
struct FormattedStrings : analyze_format_string::FormatStringHandler {
  using Conversion = analyze_format_string::ConversionSpecifier;

  FormattedStrings(unsigned Fixed, SmallVectorImpl<StringArgument> &Found)
      : Fixed(Fixed), Found(Found) {}

  bool HandlePrintfSpecifier(const analyze_printf::PrintfSpecifier &Specifier,
                             const char * /*Start*/, unsigned /*Length*/,
                             const TargetInfo & /*Target*/) override {
    if (Specifier.getConversionSpecifier().getKind() == Conversion::sArg &&
        Specifier.getPrecision().getHowSpecified() ==
            analyze_format_string::OptionalAmount::NotSpecified)
      Found.push_back({Fixed + Specifier.getArgIndex(), tag::ReadsString});
    return true;
  }

  bool HandleScanfSpecifier(const analyze_scanf::ScanfSpecifier &Specifier, const char * /*Start*/,
                            unsigned /*Length*/) override {
    const Conversion::Kind Kind = Specifier.getConversionSpecifier().getKind();
    if (!Specifier.consumesDataArgument() || Kind == Conversion::nArg)
      return true;
    ++Assigned;
    if (Kind == Conversion::sArg || Kind == Conversion::ScanListArg)
      Found.push_back({Fixed + Specifier.getArgIndex(), tag::WritesString, std::nullopt, Assigned});
    return true;
  }

  const unsigned Fixed; // The number of parameters before the variadic ones.
  SmallVectorImpl<StringArgument> &Found;
  unsigned Assigned = 0;
};

void addFormattedStrings(const FunctionDecl *Callee, StringRef Name, ArrayRef<Expr *> Arguments,
                         SmallVectorImpl<StringArgument> &Found) {
  const unsigned Fixed = Callee->getNumParams();
  const auto *Format = Fixed && Callee->isVariadic() && Arguments.size() > Fixed
                           ? dyn_cast<StringLiteral>(Arguments[Fixed - 1]->IgnoreParenImpCasts())
                           : nullptr;
  if (!Format || !Format->isOrdinary())
    return;
  const ASTContext &Context = Callee->getASTContext();
  const StringRef Text = Format->getString();
  FormattedStrings Strings(Fixed, Found);
  if (llvm::is_contained({"printf", "fprintf", "dprintf", "sprintf", "snprintf", "asprintf"}, Name))
    analyze_format_string::ParsePrintfString(Strings, Text.begin(), Text.end(),
                                             Context.getLangOpts(), Context.getTargetInfo(),
                                             /*isFreeBSDKPrintf=*/false);
  else if (llvm::is_contained({"scanf", "fscanf", "sscanf"}, Name))
    analyze_format_string::ParseScanfString(Strings, Text.begin(), Text.end(),
                                            Context.getLangOpts(), Context.getTargetInfo());
}

// Returns the index of the C string from which a standard function builds or prints text.
std::optional<unsigned> textArgumentOf(const FunctionDecl *Callee, ArrayRef<Expr *> Arguments) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Callee);
  if (Constructor && shortNameOf(Constructor->getParent()).starts_with("basic_string"))
    return llvm::all_of(Arguments.drop_front(),
                        [](const Expr *Argument) { return isa<CXXDefaultArgExpr>(Argument); })
               ? std::optional(0U)
               : std::nullopt;
  const CXXRecordDecl *Left = Arguments[0]->getType()->getAsCXXRecordDecl();
  const bool TakesText = Left && Arguments.size() == 2 && Callee->isOverloadedOperator() &&
                         Callee->getOverloadedOperator() != OO_Call &&
                         llvm::is_contained({"basic_string", "basic_ostream"}, shortNameOf(Left)) &&
                         Arguments[1]->getType()->isPointerType() &&
                         Arguments[1]->getType()->getPointeeType()->isAnyCharacterType() &&
                         llvm::is_contained({OO_LessLess, OO_Equal, OO_PlusEqual, OO_Plus},
                                            Callee->getOverloadedOperator());
  return TakesText ? std::optional(1U) : std::nullopt;
}

} // namespace

std::string plainNameOf(const FunctionDecl *Function) {
  const std::string Whole = Function->getNameAsString();
  StringRef Name = Whole;
  Name.consume_front("__builtin_");
  if (Name.consume_back("_chk"))
    Name.consume_front("__");
  return Name.str();
}

SmallVector<StringArgument, 2> stringArgumentsOf(const FunctionDecl *Callee,
                                                 ArrayRef<Expr *> Arguments) {
  SmallVector<StringArgument, 2> Found;
  if (Arguments.empty())
    return Found;
  if (Callee->isExternC()) {
    const std::string Name = plainNameOf(Callee);
    const StringRef Letters = stringParametersOf(Name);
    for (unsigned Index = 0; Index < Letters.size(); ++Index)
      if (Letters[Index] == 'n')
        Found.front().Limit = Index;
      else if (Letters[Index] != '-')
        Found.push_back(
            {Index, static_cast<tag::StringUse>(StringRef("rwp").find(Letters[Index]))});
    if (Name == "strftime" || Name == "wcsftime")
      Found.front().LeastResult = 1;
    addFormattedStrings(Callee, Name, Arguments, Found);
  } else if (isStandard(Callee)) {
    if (const std::optional<unsigned> Index = textArgumentOf(Callee, Arguments))
      Found.push_back({*Index, tag::ReadsString});
  }
  llvm::erase_if(Found, [&](const StringArgument &String) {
    return std::max(String.Index, String.Limit.value_or(0)) >= Arguments.size();
  });
  return Found;
}

} // namespace vptrsan
