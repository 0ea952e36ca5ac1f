// Notes.h: adds notes to the AST. A note is a call that returns its argument, and whose tags tell
// the pass a fact that the IR would have no trace of. Tags.h lists the roles.
#pragma once
#include "Tags.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace vptrsan {

struct Note {
  tag::Role Role;
  clang::Attr *Tag = nullptr; // The class's tag or the callee's, if the role has one.
  std::string Detail = "";
};

// Raises the limits on constant evaluation, in which each note is a call and a step.
void allowForNotes(clang::LangOptions &Options);
// Returns whether `S` calls a built-in function that gives up on an argument with a call in it.
bool givesUpOnCalls(const clang::Stmt *S);
bool isNoteFunction(const clang::FunctionDecl *Function);
bool isNote(const clang::Stmt *S);
// Returns whether `S` is a chain of notes, one of which has the role.
bool hasNote(const clang::Stmt *S, tag::Role Role);
// Returns an expression that yields `Operand`, which is a pointer or a glvalue, by way of the note.
// If the operand has such a note already, it is returned as it is.
clang::Expr *passThroughNote(clang::ASTContext &Context, clang::Expr *Operand, const Note &What,
                             clang::SourceLocation Where);
// Puts the notes before the first statement of a function, unless it starts with notes already.
void prependNotes(clang::FunctionDecl *Function, llvm::ArrayRef<Note> Notes);

} // namespace vptrsan
