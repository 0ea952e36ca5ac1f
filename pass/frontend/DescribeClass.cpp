// DescribeClass.cpp: reads a class's layout from the AST.
#include "frontend/DescribeClass.h"
#include "Tags.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/VTableBuilder.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace clang;
using llvm::formatv;

namespace vptrsan {
namespace {

constexpr size_t MaxNameLength = 300;

uint64_t hashOf(StringRef Text) { return llvm::xxh3_64bits(Text); }

// Shortens a template name that would fill a screen, and replaces control characters. The middle
// gives way to a hash, because structs are matched by their names.
std::string printable(std::string Text) {
  if (Text.size() > MaxNameLength)
    Text = Text.substr(0, MaxNameLength / 2) + "...#" + llvm::utohexstr(hashOf(Text), true) +
           "..." + Text.substr(Text.size() - MaxNameLength / 3);
  llvm::for_each(Text, [](char &C) { C = static_cast<unsigned char>(C) < ' ' ? '?' : C; });
  return Text;
}

// Returns enough of a parameter's type to tell overloads apart. It leaves out template arguments
// and scopes, whose spelling may depend on the language standard.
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

uint32_t narrow(uint64_t Number) { return std::min<uint64_t>(Number, UINT32_MAX); }

// Returns whether the type is, or holds, an array of bytes.
bool holdsStorage(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  if (Type->isArrayType() && (Element->isCharType() || Element->isStdByteType()))
    return true;
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() &&
         (llvm::any_of(Class->bases(), [](const auto &B) { return holdsStorage(B.getType()); }) ||
          llvm::any_of(Class->fields(), [](const auto *F) { return holdsStorage(F->getType()); }));
}

bool isArray(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Type->isArrayType() || (Class && Class->getIdentifier() && Class->getName() == "array");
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
  return TagAttr::CreateImplicit(Context, Escaped, SourceRange());
}

bool hasTag(const Decl *D, StringRef Prefix) {
  return llvm::any_of(D->specific_attrs<TagAttr>(), [&](const TagAttr *Assumption) {
    return Assumption->getAssumption().starts_with(Prefix);
  });
}

// A draft is a definition that is being described. It holds the record, and the texts from which
// the identity's hashes are made.
struct ClassDescriber::Draft {
  RecordBuilder &Record;
  std::string Shape, Order;
  uint32_t Names = 0;
};

ClassDescriber::ClassDescriber(ASTContext &Context)
    : Context(Context), Policy(Context.getPrintingPolicy()),
      Mangler(ItaniumMangleContext::create(Context, Context.getDiagnostics())) {
  Policy.SuppressUnwrittenScope = true;
  Policy.SuppressTagKeyword = true;
}

std::string ClassDescriber::nameOf(const RecordDecl *Class) const {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  const NamedDecl *Alias = Class->getIdentifier() ? nullptr : Class->getTypedefNameForAnonDecl();
  (Alias ? Alias : Class)->getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
  return Name;
}

// Returns the symbol of the vtable. It is empty for an internal class, whose symbol depends on the
// order in which names are mangled.
std::string ClassDescriber::vtableOf(const RecordDecl *Class) {
  std::string Symbol;
  llvm::raw_string_ostream Out(Symbol);
  if (hasVptr(Class) && Class->isExternallyVisible())
    Mangler->mangleCXXVTable(cast<CXXRecordDecl>(Class), Out);
  return Symbol;
}

void ClassDescriber::addBase(Draft &D, const CXXRecordDecl *Base, uint64_t Offset) {
  if (Base->isEmpty())
    return;
  const int64_t Size = Context.getASTRecordLayout(Base).getNonVirtualSize().getQuantity();
  D.Record.Members.push_back(
      {narrow(Offset), narrow(Size), D.Record.addString(printable(nameOf(Base))), 0,
       hashOfName(shortNameOf(Base)), VPTRSAN_MEMBER_BASE,
       static_cast<uint16_t>(isMadeByStores(Base) ? VPTRSAN_MEMBER_IS_AGGREGATE : 0)});
  if (Base->isDynamicClass())
    D.Shape += formatv("b{0}:{1};", Offset, define(Base).Identity.id);
  addSubobject(D, Base, Offset);
}

void ClassDescriber::addField(Draft &D, const FieldDecl *Field, uint64_t Bit) {
  const QualType Type = Field->getType();
  const uint64_t Bits = Field->isBitField()
                            ? Field->getBitWidth()->EvaluateKnownConstInt(Context).getZExtValue()
                            : Context.getTypeSize(Type);
  const std::string Name = Field->getName().empty() ? "(unnamed)" : Field->getName().str();
  const std::string Width = Field->isBitField() ? ":" + std::to_string(Bits) : "";
  D.Record.Members.push_back(
      {narrow(Bit / 8), narrow((Bit % 8 + Bits + 7) / 8),
       D.Record.addString(printable(shortNameOf(Field->getParent()).str()) + "::" + Name),
       D.Record.addString(printable(Type.getAsString(Policy)) + Width), hashOfName(Name),
       VPTRSAN_MEMBER_FIELD,
       static_cast<uint16_t>((isArray(Type) ? VPTRSAN_MEMBER_IS_ARRAY : 0) |
                             (holdsStorage(Type) ? VPTRSAN_MEMBER_IS_STORAGE : 0))});
  if (D.Record.Members.back().flags & VPTRSAN_MEMBER_IS_STORAGE)
    D.Record.Header.flags |= VPTRSAN_CLASS_HOLDS_STORAGE;
  D.Shape += formatv("{0}{1}:{2};", Type->isRealFloatingType() ? 'f' : 'm', Bit, Bits);
  D.Order += Name + ";";
  D.Names += static_cast<uint32_t>(hashOf(Name));
}

void ClassDescriber::addSubobject(Draft &D, const CXXRecordDecl *Class, uint64_t Offset) {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  // A class shares its vptr with its primary base.
  const auto IsSameVptr = [&](const vptrsan_member &Member) {
    return Member.kind == VPTRSAN_MEMBER_VPTR && Member.offset == Offset;
  };
  if (Class->isDynamicClass() && llvm::none_of(D.Record.Members, IsSameVptr))
    D.Record.Members.push_back({narrow(Offset), sizeof(void *),
                                D.Record.addString(printable(Class->getNameAsString())), 0, 0,
                                VPTRSAN_MEMBER_VPTR, 0});

  SmallVector<std::pair<int64_t, const CXXRecordDecl *>> Bases;
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (!Base.isVirtual())
      Bases.emplace_back(Layout.getBaseClassOffset(classOf(Base)).getQuantity(), classOf(Base));
  llvm::sort(Bases, llvm::less_first());
  for (auto [At, Base] : Bases)
    addBase(D, Base, Offset + At);
  addFields(D, Class, Offset);
}

void ClassDescriber::addFields(Draft &D, const RecordDecl *Class, uint64_t Offset) {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  for (const FieldDecl *Field : Class->fields()) {
    if (Field->isZeroSize(Context) || (Field->isBitField() && !Field->getDeclName()) ||
        Field->getType()->isIncompleteArrayType())
      continue;
    const uint64_t Bit = Offset * 8 + Layout.getFieldOffset(Field->getFieldIndex());
    // The standard library's layouts are not compared. It keeps its own ABI stable, although its
    // definitions vary with the language standard.
    if (!isStandard(Class))
      addField(D, Field, Bit);
    for (const uint32_t Hash : Facts.nestedIn(Field->getType()))
      D.Record.Members.push_back({narrow(Bit / 8),
                                  narrow(Context.getTypeSize(Field->getType()) / 8), 0, 0, Hash,
                                  VPTRSAN_MEMBER_NESTED, 0});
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
    const std::string Signature = printable(signatureOf(Component.getFunctionDecl(), Policy));
    D.Record.Members.push_back(
        {narrow(Slot), 0, D.Record.addString(Signature), 0, 0, VPTRSAN_MEMBER_SLOT, 0});
    D.Shape += formatv("s{0}:{1};", Slot, Signature);
  }
}

ClassDescriber::Definition &ClassDescriber::define(const RecordDecl *Class) {
  auto [Entry, IsNew] = Definitions.try_emplace(Class);
  Definition &Result = Entry->second;
  if (!IsNew)
    return Result;

  const SourceManager &Sources = Context.getSourceManager();
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  const std::string Name = nameOf(Class);
  RecordBuilder &Record = Result.Record;
  Draft D{Record, "", ""};
  Record.Header.name = Record.addString(printable(Name));
  Record.Header.hash = hashOfName(shortNameOf(Class));
  if (!isStandard(Class) || !hasVptr(Class)) {
    const PresumedLoc Main =
        Sources.getPresumedLoc(Sources.getLocForStartOfFile(Sources.getMainFileID()));
    const PresumedLoc Where = Sources.getPresumedLoc(Class->getLocation());
    if (Main.isValid() && Where.isValid()) {
      Record.Header.source = Record.addString(printable(Main.getFilename()));
      Record.Header.definition =
          Record.addString(printable(Where.getFilename()) + ":" + std::to_string(Where.getLine()));
    }
    Record.Header.size = narrow(Layout.getSize().getQuantity());
    D.Shape = std::to_string(Layout.getSize().getQuantity());
    if (const auto *Cxx = dyn_cast<CXXRecordDecl>(Class)) {
      addSubobject(D, Cxx, 0);
      for (const CXXBaseSpecifier &Base : Cxx->vbases())
        addBase(D, classOf(Base), Layout.getVBaseClassOffset(classOf(Base)).getQuantity());
    } else {
      addFields(D, Class, 0);
    }
    // Strings are numbered in the order of declaration, so `name` breaks ties in that order.
    llvm::sort(Record.Members, [](const vptrsan_member &A, const vptrsan_member &B) {
      return std::tie(A.offset, A.kind, A.name, A.hash) <
             std::tie(B.offset, B.kind, B.name, B.hash);
    });
    if (hasVptr(Class))
      addSlots(D, cast<CXXRecordDecl>(Class));
  }
  // Two internal classes may share a name, so their layout and their file are part of their id.
  const std::string Vtable = vtableOf(Class);
  const std::string File =
      hasVptr(Class) ? llvm::sys::path::filename(
                           Sources.getFilename(Sources.getExpansionLoc(Class->getLocation())))
                           .str()
                     : "";
  Result.Identity = {hashOf(Vtable.empty() ? Name + D.Shape + File : Vtable),
                     static_cast<uint32_t>(hashOf(D.Shape)), D.Names,
                     static_cast<uint32_t>(hashOf(D.Order)), 0};
  return Result;
}

Attr *ClassDescriber::tagOf(const RecordDecl *Class) {
  // Computing a layout can warn (-Wpadded) about a class that a plain build never lays out.
  DiagnosticsEngine &Diagnostics = Context.getDiagnostics();
  const bool WereSuppressed = Diagnostics.getSuppressAllDiagnostics();
  Diagnostics.setSuppressAllDiagnostics(true);
  Definition &Defined = define(Class);
  Diagnostics.setSuppressAllDiagnostics(WereSuppressed);
  if (Defined.Tag)
    return Defined.Tag;

  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
  RecordBuilder Record = std::move(Defined.Record);
  Record.Header.data_size = narrow(Layout.getDataSize().getQuantity());
  const auto AddIdentity = [&](const RecordDecl *Part, uint64_t Offset) {
    Record.Subobjects.push_back(define(Part).Identity);
    Record.Subobjects.back().offset = static_cast<int32_t>(Offset);
  };
  if (!hasVptr(Class))
    AddIdentity(Class, 0);
  if (const auto *Cxx = dyn_cast<CXXRecordDecl>(Class)) {
    for (const CXXRecordDecl *Base = Layout.getPrimaryBase(); Base; ++Record.Header.depth)
      Base = Context.getASTRecordLayout(Base).getPrimaryBase();
    Record.Header.flags |= Facts.flagsOf(Cxx);
    forEachDynamicPart(Cxx, 0, AddIdentity);
    for (const CXXBaseSpecifier &Base : Cxx->vbases())
      forEachDynamicPart(classOf(Base), Layout.getVBaseClassOffset(classOf(Base)).getQuantity(),
                         AddIdentity);
  }
  Defined.Tag = makeTag(Context, (hasVptr(Class) ? tag::Class : tag::PlainClass) + vtableOf(Class) +
                                     "\n" + llvm::encodeBase64(Record.finish()));
  return Defined.Tag;
}

Attr *ClassDescriber::takesTagOf(const RecordDecl *Class, unsigned TakerFlags) {
  Attr *&Tag = TakesTags[{Class, TakerFlags}];
  if (!Tag)
    Tag = makeTag(Context, tag::Takes + Twine(TakerFlags / VPTRSAN_TAKER_COPIES) +
                               cast<TagAttr>(tagOf(Class))->getAssumption().split('\n').second);
  return Tag;
}

} // namespace vptrsan
