// DescribeClass.cpp: reads a polymorphic class's layout from the AST.
#include "frontend/DescribeClass.h"
#include "Tags.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/VTableBuilder.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace clang;
using llvm::formatv;

namespace vptrsan {
namespace {

constexpr size_t MaxNameLength = 300;

uint64_t hashOf(StringRef Text) { return llvm::xxh3_64bits(Text); }

// A field of the text: no separators, and no template name that fills a screen.
std::string field(std::string Text) {
  if (Text.size() > MaxNameLength)
    Text = Text.substr(0, MaxNameLength) + "...";
  llvm::for_each(Text, [](char &C) { C = static_cast<unsigned char>(C) < ' ' ? '?' : C; });
  return Text;
}

// The library keeps its own ABI, while its definitions vary with the language standard.
bool belongsToLibrary(const Decl *D) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *DC = D->getDeclContext(); DC; DC = DC->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(DC))
      Outermost = Namespace;
  return Outermost && (Outermost->getName() == "std" || Outermost->getName() == "__gnu_cxx");
}

// Enough of a parameter's type to tell overloads apart, and nothing that a standard may respell.
std::string sketch(QualType Type, const PrintingPolicy &Policy) {
  Type = Type.getCanonicalType();
  if (Type->isPointerType() || Type->isReferenceType()) {
    const char *Mark = Type->isPointerType() ? "*" : Type->isLValueReferenceType() ? "&" : "&&";
    const QualType Pointee = Type->getPointeeType();
    return (Pointee.isConstQualified() ? "const " : "") + sketch(Pointee, Policy) + Mark;
  }
  if (const auto *Builtin = Type->getAs<BuiltinType>())
    return Builtin->getName(Policy).str();
  if (const TagDecl *Tag = Type->getAsTagDecl(); Tag && Tag->getIdentifier())
    return Tag->getName().str();
  return "?";
}

std::string signatureOf(const CXXMethodDecl *Method, const PrintingPolicy &Policy) {
  if (isa<CXXDestructorDecl>(Method))
    return "destructor";
  std::string Text = isa<CXXConversionDecl>(Method)
                         ? "operator " + sketch(Method->getReturnType(), Policy)
                         : Method->getNameAsString();
  SmallVector<std::string> Parameters;
  for (const ParmVarDecl *Parameter : Method->parameters())
    Parameters.push_back(sketch(Parameter->getType(), Policy));
  return Text + "(" + llvm::join(Parameters, ", ") + (Method->isConst() ? ") const" : ")");
}

const CXXRecordDecl *classOf(const CXXBaseSpecifier &Base) {
  return Base.getType()->getAsCXXRecordDecl()->getDefinition();
}

// Calls `Visit` for `Class` and for each of its non-virtual bases that has a vptr.
void forEachDynamicPart(const CXXRecordDecl *Class, uint64_t Offset,
                        llvm::function_ref<void(const CXXRecordDecl *, uint64_t)> Visit) {
  if (!Class->isDynamicClass())
    return;
  Visit(Class, Offset);
  const ASTRecordLayout &Layout = Class->getASTContext().getASTRecordLayout(Class);
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (!Base.isVirtual())
      forEachDynamicPart(classOf(Base),
                         Offset + Layout.getBaseClassOffset(classOf(Base)).getQuantity(), Visit);
}

} // namespace

Attr *makeTag(ASTContext &Context, const Twine &Text) {
  std::string Escaped = Text.str();
  std::replace(Escaped.begin(), Escaped.end(), ',', tag::Comma);
  return OMPAssumeAttr::CreateImplicit(Context, Escaped, SourceRange());
}

// A definition being written: the text for people, beside what is hashed.
struct ClassDescriber::Draft {
  std::string Text, Shape, Order;
  uint32_t Names = 0;
  // The lines for the object's parts, by offset: at each, the bases, the vptr and the members.
  enum Rank : uint8_t { Base, Vptr, Member };
  std::map<std::pair<uint64_t, Rank>, std::string> Parts;
};

ClassDescriber::ClassDescriber(ASTContext &Context)
    : Context(Context), Policy(Context.getPrintingPolicy()),
      Mangler(ItaniumMangleContext::create(Context, Context.getDiagnostics())) {
  Policy.SuppressUnwrittenScope = true;
  Policy.SuppressTagKeyword = true;
}

std::string ClassDescriber::nameOf(const CXXRecordDecl *Class) const {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Class->getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Name;
}

// Empty for an internal class, whose symbol depends on the order in which names are mangled.
std::string ClassDescriber::vtableOf(const CXXRecordDecl *Class) {
  std::string Symbol;
  llvm::raw_string_ostream Out(Symbol);
  if (Class->isExternallyVisible())
    Mangler->mangleCXXVTable(Class, Out);
  return Symbol;
}

void ClassDescriber::addBase(Draft &D, const CXXRecordDecl *Base, uint64_t Offset) {
  if (Base->isEmpty())
    return;
  const int64_t Size = Context.getASTRecordLayout(Base).getNonVirtualSize().getQuantity();
  D.Parts[{Offset, Draft::Base}] +=
      formatv("base\t{0}\t{1}\t{2}\n", Offset, Size, field(nameOf(Base)));
  if (Base->isDynamicClass())
    D.Shape += formatv("b{0}:{1};", Offset, define(Base).Identity.id);
  addSubobject(D, Base, Offset);
}

void ClassDescriber::addSubobject(Draft &D, const CXXRecordDecl *Class, uint64_t Offset) {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  const std::string Name = field(Class->getNameAsString());
  if (Class->isDynamicClass())
    D.Parts.try_emplace({Offset, Draft::Vptr}, formatv("vptr\t{0}\t8\t{1}\n", Offset, Name));

  SmallVector<std::pair<int64_t, const CXXRecordDecl *>> Bases;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (!Base.isVirtual())
      Bases.emplace_back(Layout.getBaseClassOffset(classOf(Base)).getQuantity(), classOf(Base));
  llvm::sort(Bases, llvm::less_first());
  for (auto [At, Base] : Bases)
    addBase(D, Base, Offset + At);

  if (belongsToLibrary(Class))
    return;
  for (const FieldDecl *Member : Class->fields()) {
    if (Member->isZeroSize(Context) || Member->isUnnamedBitField() ||
        Member->getType()->isIncompleteArrayType())
      continue;
    const uint64_t Bit = Offset * 8 + Layout.getFieldOffset(Member->getFieldIndex());
    const uint64_t Bits = Member->isBitField()
                              ? Member->getBitWidth()->EvaluateKnownConstInt(Context).getZExtValue()
                              : Context.getTypeSize(Member->getType());
    const std::string MemberName =
        Member->getName().empty() ? "(unnamed)" : Member->getName().str();
    D.Parts[{Bit / 8, Draft::Member}] +=
        formatv("member\t{0}\t{1}\t{2}::{3}\t{4}{5}\n", Bit / 8, (Bit % 8 + Bits + 7) / 8, Name,
                MemberName, field(Member->getType().getAsString(Policy)),
                Member->isBitField() ? ":" + std::to_string(Bits) : "");
    D.Shape +=
        formatv("{0}{1}:{2};", Member->getType()->isRealFloatingType() ? 'f' : 'm', Bit, Bits);
    D.Order += MemberName + ";";
    D.Names += static_cast<uint32_t>(hashOf(MemberName));
  }
}

void ClassDescriber::addSlots(Draft &D, const CXXRecordDecl *Class) {
  const VTableLayout &Layout =
      cast<ItaniumVTableContext>(Context.getVTableContext())->getVTableLayout(Class);
  const auto First = Layout.getAddressPoint(BaseSubobject(Class, CharUnits::Zero()));
  for (auto [Index, Component] : llvm::enumerate(Layout.vtable_components())) {
    if (!Component.isFunctionPointerKind())
      continue;
    const size_t Slot = Index - First.AddressPointIndex;
    const std::string Signature = field(signatureOf(Component.getFunctionDecl(), Policy));
    D.Text += formatv("slot\t{0}\t{1}\n", Slot, Signature);
    D.Shape += formatv("s{0}:{1};", Slot, Signature);
  }
}

ClassDescriber::Definition &ClassDescriber::define(const CXXRecordDecl *Class) {
  auto [Entry, IsNew] = Definitions.try_emplace(Class);
  Definition &Result = Entry->second;
  if (!IsNew)
    return Result;

  const SourceManager &Sources = Context.getSourceManager();
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  const std::string Name = nameOf(Class);
  Draft D;
  D.Text = formatv("class\t{0}\n", field(Name));
  if (!belongsToLibrary(Class)) {
    const PresumedLoc Main =
        Sources.getPresumedLoc(Sources.getLocForStartOfFile(Sources.getMainFileID()));
    const PresumedLoc Where = Sources.getPresumedLoc(Class->getLocation());
    if (Main.isValid() && Where.isValid())
      D.Text += formatv("file\t{0}\ndefined\t{1}:{2}\n", field(Main.getFilename()),
                        field(Where.getFilename()), Where.getLine());
    D.Text += formatv("size\t{0}\n", Layout.getSize().getQuantity());
    D.Shape = std::to_string(Layout.getSize().getQuantity());
    addSubobject(D, Class, 0);
    for (const CXXBaseSpecifier &Base : Class->vbases())
      addBase(D, classOf(Base), Layout.getVBaseClassOffset(classOf(Base)).getQuantity());
    for (const auto &[Position, Lines] : D.Parts)
      D.Text += Lines;
    addSlots(D, Class);
  }
  Result.Text = std::move(D.Text);
  // Internal classes of one name are different classes as soon as they differ at all.
  const std::string Vtable = vtableOf(Class);
  Result.Identity = {hashOf(Vtable.empty() ? Name + D.Shape : Vtable),
                     static_cast<uint32_t>(hashOf(D.Shape)), D.Names,
                     static_cast<uint32_t>(hashOf(D.Order)), 0};
  return Result;
}

Attr *ClassDescriber::tagOf(const CXXRecordDecl *Class) {
  // Laying a class out can warn (-Wpadded) about one that the plain compiler never lays out.
  DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
  const bool WereSuppressed = Diagnostics.getSuppressAllDiagnostics();
  Diagnostics.setSuppressAllDiagnostics(true);
  Definition &Defined = define(Class);
  Diagnostics.setSuppressAllDiagnostics(WereSuppressed);
  if (Defined.Tag)
    return Defined.Tag;

  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  unsigned Depth = 0;
  for (const CXXRecordDecl *Base = Layout.getPrimaryBase(); Base; ++Depth)
    Base = Context.getASTRecordLayout(Base).getPrimaryBase();
  std::string Numbers = formatv("{0} {1} {2}", Layout.getDataSize().getQuantity(), Depth,
                                Class->isExternallyVisible() ? 0 : 1);
  const auto AddIdentity = [&](const CXXRecordDecl *Part, uint64_t Offset) {
    const vptrsan_identity &Is = define(Part).Identity;
    Numbers += formatv(" {0} {1} {2} {3} {4}", Is.id, Is.shape, Is.names, Is.order, Offset);
  };
  forEachDynamicPart(Class, 0, AddIdentity);
  for (const CXXBaseSpecifier &Base : Class->vbases())
    forEachDynamicPart(classOf(Base), Layout.getVBaseClassOffset(classOf(Base)).getQuantity(),
                       AddIdentity);
  Defined.Tag =
      makeTag(Context, tag::Class + vtableOf(Class) + "\n" + Numbers + "\n" + Defined.Text);
  return Defined.Tag;
}

} // namespace vptrsan
