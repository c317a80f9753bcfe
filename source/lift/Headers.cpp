// Turns a reading of merges into hints, and splits the headers that are shared.
//
//      .-> H <-.              .-> H' --> H <-.
//      |   | \ |       =>     |          | \ |
//      '-- M  A               '--------- M  A
//
// H declares the loop through A, whose merge block M branches back to it too.

#include "lift/Headers.h"

#include "ir/Jumps.h"
#include "lift/SpirvTarget.h"

namespace structurize {

/// Returns a block that takes all edges into Header but those from Inner.
static Block *addOuterHeader(Block *Header, const DenseSet<Block *> &Inner) {
  Location Added = addedLocation(Header->getParent()->getContext());
  llvm::SmallPtrSet<Operation *, 8> Branches(llvm::from_range,
                                             Header->getUsers());
  OpBuilder Builder(Added.getContext());
  Block *Outer = Builder.createBlock(
      Header, Header->getArgumentTypes(),
      llvm::map_to_vector(Header->getArguments(), copyLocation));
  spirv::BranchOp::create(Builder, Added, Header, Outer->getArguments());
  for (Operation *Branch : Branches)
    if (!Inner.contains(Branch->getBlock()))
      for (mlir::BlockOperand &Target : Branch->getBlockOperands())
        if (Target.get() == Header)
          Target.set(Outer);
  return Outer;
}

static MergeInstruction hintFor(const FlatFunction &Flat,
                                const Function &Source,
                                const MergeReading &Reading, MergeIndex At) {
  const DeclaredMerge &Own = Reading[At];
  MergeInstruction Hint;
  auto Resolve = [&](Node Named, Block *&Live, Id &Dead) {
    Live = Named == NoNode ? nullptr : Flat.Blocks[Named];
    if (Named != NoNode && !Live)
      Dead = Source.Blocks[Named].Label;
  };
  Hint.IsLoop = Own.IsLoop;
  // A selection that ends beyond its reach needs a merge block of its own.
  Hint.NamesBlocks = !Own.isLost() && (Own.IsLoop || Own.Merge != NoNode);
  Hint.Control = Own.Controls;
  Hint.Number = At;
  Resolve(Own.Merge, Hint.Merge, Hint.DeadMerge);
  Resolve(Own.Continue, Hint.Continue, Hint.DeadContinue);
  return Hint;
}

MergeTable separateHeaders(const FlatFunction &Flat, const Function &Source,
                           const MergeReading &Reading, bool NamesBlocks) {
  MergeTable Hints;
  // Where the next construct outwards starts, and where the branch went.
  DenseMap<Node, Block *> Starts;
  DenseMap<Node, Block *> Ends;
  for (MergeIndex At : Reading.all().keys().withoutFirst().backwards()) {
    const DeclaredMerge &Own = Reading[At];
    MergeInstruction Hint = hintFor(Flat, Source, Reading, At);
    Block *Header = Starts.lookup_or(Own.Header, Flat.Blocks[Own.Header]);
    Hint.NamesBlocks &= NamesBlocks;
    if (auto Inner = Hints.find(Header); Inner != Hints.end()) {
      if (Inner->second.IsLoop == Hint.IsLoop) {
        if (!Hint.NamesBlocks)
          continue;
      } else if (Header->getNumSuccessors() != 0) {
        MergeInstruction Selection = std::move(Inner->second);
        OpBuilder Builder(Flat.Body->getContext());
        Block *Rest = Builder.createBlock(Header->getParent(),
                                          std::next(Header->getIterator()));
        SpirvTarget(Flat.Body, MergeTable()).moveTerminator(*Header, *Rest);
        Builder.setInsertionPointToEnd(Header);
        spirv::BranchOp::create(Builder, addedLocation(Builder.getContext()),
                                Rest);
        Hints[Ends[Own.Header] = Rest] = std::move(Selection);
      }
    }
    if (Own.SharesHeader && NamesBlocks) {
      DenseSet<Block *> Latches;
      for (Node From : Own.Latches)
        Latches.insert(Ends.lookup_or(From, Flat.Blocks[From]));
      Starts[Own.Header] = addOuterHeader(Header, Latches);
    } else if (Own.SharesHeader) {
      Hint.Control = withoutAssertions(Hint.Control);
    }
    Hints[Header] = std::move(Hint);
  }

  // A construct that ends at a shared header ends before all of its loops.
  for (auto &[Header, Hint] : Hints)
    if (Node Merge = Reading[MergeIndex(Hint.Number)].Merge; Merge != NoNode)
      Hint.Merge = Starts.lookup_or(Merge, Hint.Merge);
  return Hints;
}

} // namespace structurize
