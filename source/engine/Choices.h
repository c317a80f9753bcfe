// The points at which a step could choose otherwise, and still be right.

#ifndef STRUCTURIZE_ENGINE_CHOICES_H
#define STRUCTURIZE_ENGINE_CHOICES_H

#include "engine/graph/Digraph.h"

#include <map>

namespace structurize::engine {

/// In the order in which a search tries them. None changes which lanes run a
/// convergent block together.
enum class Choice : uint8_t {
  /// Whether the rule for wrappers takes in all follows of this block, and not
  /// only the last two. That nests deeper.
  WrapAll,
  /// Whether the edges inside an irreducible cycle go straight to this entry.
  DirectEntry,
  /// Which way out of the loop with this header is its main exit.
  MainExit,
  /// Whether this switch becomes selects that set a flag.
  SwitchAsSelect,
  /// What wraps the code before this follow.
  Wrapper,
  /// Whether this arm or follow goes before its elder sibling.
  Order,
  /// Whether another case falls into this one.
  Fallthrough,
  /// Whether lanes that are bound for this block and for farther ones are told
  /// apart before they leave a construct.
  EarlyTest,
  /// Which lanes, if any, take their exit before the test for this block.
  ExitFirst,
};

/// Names a node alike in every plan: a block of the input and 0, or the nth of
/// the nodes that were added for that block.
using NodeKey = std::pair<Node, uint32_t>;

/// A kind of choice, and the node that it is about.
using ChoicePoint = std::pair<Choice, NodeKey>;

/// Option 0 of each point is what the step's own rule says.
struct Choices {
  /// The points at which another option is taken.
  std::map<ChoicePoint, unsigned> Departures;
  /// The points that the latest plan came to, in that order, and how many
  /// options each had.
  std::vector<std::pair<ChoicePoint, unsigned>> Offered;
};

/// What the steps ask. They number nodes in order, and so need their keys.
class Picker {
public:
  /// Follows the rules, and notes nothing.
  Picker() = default;
  Picker(Choices *Made, const Table<Node, NodeKey> &Keys)
      : Made(Made), Keys(&Keys) {}

  /// If not, a step need not work out its options.
  bool isOpen() const { return Made != nullptr; }

  unsigned operator()(Choice Kind, Node InOrder, unsigned Options) const {
    if (!Made || Options < 2)
      return 0;
    ChoicePoint Point(Kind, (*Keys)[InOrder]);
    Made->Offered.emplace_back(Point, Options);
    auto Found = Made->Departures.find(Point);
    return Found == Made->Departures.end() ? 0 : Found->second % Options;
  }

private:
  Choices *Made = nullptr;
  const Table<Node, NodeKey> *Keys = nullptr;
};

} // namespace structurize::engine

#endif
