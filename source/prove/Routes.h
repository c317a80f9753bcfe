// The control half of the proof: for each way out of an anchor, the one path
// through glue that the new function takes.

#ifndef STRUCTURIZE_PROVE_ROUTES_H
#define STRUCTURIZE_PROVE_ROUTES_H

#include "prove/Guards.h"
#include "prove/Renumbering.h"

#include <deque>

namespace structurize {

struct Route {
  /// The blocks that each function passes, from an anchor or the first block to
  /// the next anchor or the end. Only the first and the last may be equal. The
  /// new path may leap over guards.
  SmallVector<Node, 2> OldPath;
  SmallVector<Node, 2> NewPath;
  bool StartsFunction = false;
  bool EndsFunction = false;
  /// The value that the old branch tests, if it tests one, and what it is here.
  Id Subject;
  uint64_t Choice = 0;
  /// Choice stands for all values that no branch singles out.
  bool IsRepresentative = false;
};

/// The value of an id of the new function, or the content of a cell.
struct NewTerm {
  Id Of;
  bool IsCell = false;
};

/// A point of the new function: just before an instruction.
struct Point {
  const Instruction *Before = nullptr;
  /// The route that leads here, if it is known, and the index in its NewPath.
  const Route *Along = nullptr;
  size_t PathIndex = 0;
};

/// That a term equals a value of the old function at a point.
struct Claim {
  NewTerm New;
  Id Old;
  Point At;
  /// If not OpNop, the term is claimed to be the value widened by this.
  Op Widening = Op::OpNop;
  /// Whether the old function, too, passes the value through a phi from here to
  /// its use; and one such phi that has decorations.
  bool IsMerged = false;
  Id Via;
};

/// Whether a select of this type is one that the evaluator sees through.
bool isScalar(const Module &M, Id Type);

/// Evaluates glue, backwards along a route.
class GlueEvaluator {
public:
  GlueEvaluator(const Pairing &Both, const GlueRules &Rules, GuardRows Guards)
      : Guards(std::move(Guards)), Both(Both), Rules(Rules) {}

  /// Moves the point back, and rewrites the term so that its value stays the
  /// same. Returns the term's definition if it stops at one that it cannot see
  /// through; otherwise it stops at a global or at the start of the route.
  const Instruction *pullBack(NewTerm &T, Point &At, unsigned Depth = 0);

  /// The bits of a boolean or integer, if the route decides them.
  std::optional<uint64_t> decide(Id Value, Point At, unsigned Depth = 0) {
    return decide({Value}, Both.After.typeOf(Value), At, Depth);
  }
  /// Comparand is the constant that they are only to be compared with, if any.
  std::optional<uint64_t> decide(NewTerm T, Id Type, Point At,
                                 unsigned Depth = 0,
                                 std::optional<uint64_t> Comparand = {});

  const GuardRows Guards;
  /// Terms that decide took for the route's subject; these have to be proved.
  std::vector<Claim> Assumed;
  /// The constants that it compared such a term with.
  SmallVector<uint64_t> ComparedWith;
  /// The results of decide that hold for the rest of the route being walked.
  DenseMap<Id, std::pair<uint64_t, size_t>> Decided;
  /// Whether a term was taken for the subject, other than to compare it, since
  /// this was last cleared.
  bool UsedSubject = false;
  /// Set once the routes are found, and no more values will be singled out.
  bool RoutesAreFinal = false;
  /// The glue that pullBack has seen through since this was last
  /// cleared.
  SmallVector<Id> Passed;

private:
  std::optional<uint64_t> compute(const Instruction &Glue, Point At,
                                  unsigned Depth);
  /// The operand that a select of scalars takes.
  std::optional<Id> choose(Point Select, unsigned Depth);
  bool answersAlike(const Route &Along,
                    std::optional<uint64_t> Comparand) const;

  const Pairing &Both;
  const GlueRules &Rules;
  /// Whether pullBack has seen through a value with relaxed precision.
  bool PassedRelaxed = false;
  /// By a row's last select, and the old block with the switch.
  std::map<std::pair<Id, Node>, std::optional<Renumbering>> Renumberings;
};

/// Fails if the two functions part on some way out of an anchor.
Expected<std::deque<Route>> findRoutes(const Pairing &Both,
                                       GlueEvaluator &Glue);

/// For reports, and no proof: visits the routes that can be found in so many
/// steps, in functions that may differ. Returns whether those were all.
bool visitDecidedRoutes(const Pairing &Both, GlueEvaluator &Glue,
                        size_t MaxSteps,
                        function_ref<void(const Route &)> Visit);

} // namespace structurize

#endif
