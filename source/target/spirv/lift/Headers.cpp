// The engine takes at most one hint for each block, but broken input may start
// several constructs at one. Such a block is split, in one of two ways.
//
// If a cycle around a declared loop has the same header, it gets a new one.
// Here H declares the loop through A, and its merge block M branches back too:
//
//      .-> H <-.              .-> H' --> H <-.
//      |   | \ |       =>     |          | \ |
//      '-- M  A               '--------- M  A
//
// If a block declares both a loop and a selection, its branch moves to a new
// block, which then heads the selection.

#include "target/spirv/lift/Headers.h"

#include "target/spirv/ir/Jumps.h"
#include "target/spirv/lift/SpirvTarget.h"

#include "llvm/ADT/SetVector.h"

namespace structurize {

/// Adds a block before Header that takes over all edges into it, except those
/// from Latches. Returns that block.
static Block *addOuterHeader(Block *Header, const DenseSet<Block *> &Latches) {
  Location Added = addedLocation(Header->getParent()->getContext());
  llvm::SmallSetVector<Operation *, 8> Branches(llvm::from_range,
                                                Header->getUsers());
  OpBuilder Builder(Added.getContext());
  Block *Outer = Builder.createBlock(
      Header, Header->getArgumentTypes(),
      llvm::map_to_vector(Header->getArguments(), copyLocation));
  spirv::BranchOp::create(Builder, Added, Header, Outer->getArguments());
  for (Operation *Branch : Branches)
    if (!Latches.contains(Branch->getBlock()))
      for (mlir::BlockOperand &Target : Branch->getBlockOperands())
        if (Target.get() == Header)
          Target.set(Outer);
  return Outer;
}

static MergeInstruction hintFor(const FlatFunction &Flat,
                                const Function &Source,
                                const MergeAnalysis &InputMerges,
                                MergeIndex At) {
  const DeclaredMerge &Declared = InputMerges[At];
  MergeInstruction Hint;
  // An unreachable block was not read, so only its label can be passed on.
  auto Resolve = [&](Node Named, Block *&Live, Id &Dead) {
    Live = Named == NoNode ? nullptr : Flat.Blocks[Named];
    if (Named != NoNode && !Live)
      Dead = Source.Blocks[Named].Label;
  };
  Hint.IsLoop = Declared.IsLoop;
  // A selection whose header does not dominate its merge block needs a new one,
  // so the engine is left to choose.
  Hint.NamesBlocks =
      !Declared.isLost() && (Declared.IsLoop || Declared.Merge != NoNode);
  Hint.Control = Declared.Controls;
  Hint.Number = At;
  Resolve(Declared.Merge, Hint.Merge, Hint.DeadMerge);
  Resolve(Declared.Continue, Hint.Continue, Hint.DeadContinue);
  return Hint;
}

MergeTable separateHeaders(const FlatFunction &Flat, const Function &Source,
                           const MergeAnalysis &InputMerges,
                           HintContent Content) {
  bool NamesBlocks = Content == HintContent::BlocksAndControls;
  MergeTable Hints;
  // For each block that was split, the header at which the next construct
  // outwards starts, and the block that its branch has moved to.
  DenseMap<Node, Block *> OuterHeaders;
  DenseMap<Node, Block *> BranchBlocks;
  // In this order, the constructs of one header come from the inside out.
  for (MergeIndex At : InputMerges.all().keys().withoutFirst().backwards()) {
    const DeclaredMerge &Declared = InputMerges[At];
    MergeInstruction Hint = hintFor(Flat, Source, InputMerges, At);
    Block *Header =
        OuterHeaders.lookup_or(Declared.Header, Flat.Blocks[Declared.Header]);
    Hint.NamesBlocks &= NamesBlocks;
    if (auto Inner = Hints.find(Header); Inner != Hints.end()) {
      // Of two hints of one kind, the outer wins only if it names blocks.
      if (Inner->second.IsLoop == Hint.IsLoop) {
        if (!Hint.NamesBlocks)
          continue;
      } else if (Header->getNumSuccessors() != 0) {
        MergeInstruction Selection = std::move(Inner->second);
        OpBuilder Builder(Flat.Body->getContext());
        Block *SelectionHeader = Builder.createBlock(
            Header->getParent(), std::next(Header->getIterator()));
        SpirvTarget(Flat.Body, MergeTable())
            .moveTerminator(*Header, *SelectionHeader);
        Builder.setInsertionPointToEnd(Header);
        spirv::BranchOp::create(Builder, addedLocation(Builder.getContext()),
                                SelectionHeader);
        Hints[BranchBlocks[Declared.Header] = SelectionHeader] =
            std::move(Selection);
      }
    }
    if (Declared.SharesHeader && NamesBlocks) {
      DenseSet<Block *> Latches;
      for (Node From : Declared.Latches)
        Latches.insert(BranchBlocks.lookup_or(From, Flat.Blocks[From]));
      OuterHeaders[Declared.Header] = addOuterHeader(Header, Latches);
    } else if (Declared.SharesHeader) {
      // The loop is joined with the cycle around it, and so has more
      // iterations.
      Hint.Control = withoutAssertions(Hint.Control);
    }
    Hints[Header] = std::move(Hint);
  }

  // If a construct's merge block is a shared header, the construct ends before
  // the outermost of the loops that start there.
  for (auto &[Header, Hint] : Hints)
    if (Node Merge = InputMerges[MergeIndex(Hint.Number)].Merge;
        Merge != NoNode)
      Hint.Merge = OuterHeaders.lookup_or(Merge, Hint.Merge);
  return Hints;
}

} // namespace structurize
