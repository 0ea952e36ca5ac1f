// ColdBlocks.cpp: finds the blocks in which short code matters more than fast code.
#include "emit/ColdBlocks.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"

namespace vptrsan {

BlockSet findColdBlocks(const Function &F) {
  df_iterator_default_set<const BasicBlock *> Seen;
  for (const BasicBlock &Block : F)
    if (Block.isEHPad())
      Seen.insert(&Block);
  BlockSet Ordinary, Cold;
  for (const BasicBlock *Block : depth_first_ext(&F, Seen))
    Ordinary.insert(Block);
  // The components come in post-order, so a block's successors have been judged before it.
  for (auto Component = scc_begin(&F); !Component.isAtEnd(); ++Component) {
    const BasicBlock *Block = Component->front();
    const auto GoesOn = [&](const BasicBlock *Next) {
      return Ordinary.contains(Next) && !Cold.contains(Next);
    };
    if (!Component.hasCycle() &&
        (!Ordinary.contains(Block) ||
         (!isa<ReturnInst>(Block->getTerminator()) && none_of(successors(Block), GoesOn))))
      Cold.insert(Block);
  }
  return Cold;
}

} // namespace vptrsan
