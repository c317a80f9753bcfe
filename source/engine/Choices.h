// The points at which a step of the engine has several options, all of which
// give a correct plan. Each step has a heuristic for them, and the search in
// Search.cpp overrides those where that makes the plan cheaper. ScopeTree.h
// defines arms, follows and wrappers.

#ifndef STRUCTURIZE_ENGINE_CHOICES_H
#define STRUCTURIZE_ENGINE_CHOICES_H

#include "engine/graph/Digraph.h"

#include <map>

namespace structurize::engine {

/// The kinds of choice, in the order in which the search tries them. Each is
/// made about one node. None changes which lanes run a convergent block
/// together.
enum class Choice : uint8_t {
  /// Whether every follow of the block may get a wrapper, and not only the last
  /// two. That nests deeper.
  WrapAll,
  /// Whether the edges inside an irreducible cycle go straight to this entry,
  /// and bypass the multiplexer.
  DirectEntry,
  /// Which way out of the loop with this header is its main exit.
  MainExit,
  /// Whether this block's switch becomes selects that set a flag.
  SwitchAsSelect,
  /// Which wrapper, if any, ends at this follow.
  Wrapper,
  /// Whether this arm or follow changes places with the sibling before it.
  Order,
  /// Whether another case falls through into this one.
  Fallthrough,
  /// Whether the lanes that are bound for this block are told apart from those
  /// bound for farther ones before they leave a construct, or after.
  EarlyTest,
  /// Which lanes, if any, take their exit before the test for this block.
  ExitFirst,
};

/// Identifies a node across plans, which number their added nodes differently.
/// The key of an input block B is (B, 0), and that of the nth node that was
/// added for B is (B, n).
using NodeKey = std::pair<Node, uint32_t>;

/// A kind of choice, and the node that it is about.
using ChoicePoint = std::pair<Choice, NodeKey>;

/// One assignment of options. Option 0 of every point is what the step's
/// heuristic would do.
struct Choices {
  /// The option to take at each point. Points that are missing take option 0.
  std::map<ChoicePoint, unsigned> Overrides;
  /// The points that planning came to, in that order, each with the number of
  /// its options.
  std::vector<std::pair<ChoicePoint, unsigned>> Offered;
};

/// Answers the steps' questions from a Choices, and records them there.
class ChoicePicker {
public:
  /// Makes a picker that always answers 0, and records nothing.
  ChoicePicker() = default;
  /// Chosen may be null, with the same effect. Keys has the key of each node as
  /// the steps number them.
  ChoicePicker(Choices *Chosen, const Table<Node, NodeKey> &Keys)
      : Chosen(Chosen), Keys(&Keys) {}

  /// Returns false if every answer will be 0, so that a step need not work out
  /// its options.
  bool isSearching() const { return Chosen != nullptr; }

  /// Returns the option to take, which is 0 or a number below Options.
  unsigned operator()(Choice Kind, Node Block, unsigned Options) const {
    if (!Chosen || Options < 2)
      return 0;
    ChoicePoint Point(Kind, (*Keys)[Block]);
    Chosen->Offered.emplace_back(Point, Options);
    auto It = Chosen->Overrides.find(Point);
    return It == Chosen->Overrides.end() ? 0 : It->second % Options;
  }

  /// For a choice between two options, returns whether to do the opposite of
  /// what the heuristic would.
  bool flips(Choice Kind, Node Block) const {
    return (*this)(Kind, Block, 2) != 0;
  }

private:
  Choices *Chosen = nullptr;
  const Table<Node, NodeKey> *Keys = nullptr;
};

} // namespace structurize::engine

#endif
