// Evaluates the glue of the new function along a route. Pairing.h defines glue
// and cells, and Routes.h defines routes.

#ifndef STRUCTURIZE_SPIRV_PROVE_GLUEEVALUATOR_H
#define STRUCTURIZE_SPIRV_PROVE_GLUEEVALUATOR_H

#include "spirv/prove/GuardRowIndex.h"
#include "spirv/prove/SelectChain.h"

#include <map>

namespace structurize {

struct Route;

/// A value of the new function: that of an id, or the content of a cell.
struct NewTerm {
  Id Result;
  bool IsCell = false;
};

/// The moment just before an instruction of the new function runs.
struct ProgramPoint {
  const Instruction *Inst = nullptr;
  /// The route that leads here, if it is known.
  const Route *Along = nullptr;
  /// The index of Inst's block in the NewPath of that route, or else zero.
  size_t PathIndex = 0;
};

/// The claim that, at a point, a term equals a value of the old function.
struct Claim {
  NewTerm New;
  Id Old;
  ProgramPoint At;
  /// If this is not OpNop, the term is claimed to be the old value widened by a
  /// conversion with this opcode.
  Op Widening = Op::OpNop;
  /// Whether the old function, too, passes the value through a phi between this
  /// point and the use. It may then lose whatever a phi loses.
  bool PassesOldPhi = false;
  /// One such phi that has decorations, or NoId.
  Id DecoratedPhi;
};

/// Whether Type is a boolean, an integer or a float. The evaluator sees through
/// the selects of those types only.
bool isScalar(const Module &M, Id Type);

/// Finds out where a term's value comes from, by following it backwards along a
/// route: through the phi entries of the edges that the route takes, through
/// selects whose conditions the route determines, and through cells.
///
/// The public members record what evaluation came across. The caller reads and
/// clears them.
class GlueEvaluator {
public:
  GlueEvaluator(const Pairing &Pair, const GlueRules &Rules,
                GuardRowIndex Guards)
      : Guards(std::move(Guards)), Pair(Pair), Rules(Rules) {}

  /// Moves At backwards as far as it can, and rewrites T so that it keeps its
  /// value. Returns the definition of T if it stops at one that it cannot see
  /// through. Returns null if T is defined outside blocks, or before the start
  /// of the route.
  const Instruction *pullBack(NewTerm &T, ProgramPoint &At, unsigned Depth = 0);

  /// Returns the bits of a boolean or an integer, if the route determines them.
  /// This may add to Assumptions.
  std::optional<uint64_t> evaluate(Id Value, ProgramPoint At,
                                   unsigned Depth = 0) {
    return evaluate({Value}, Pair.After.typeOf(Value), At, Depth);
  }
  /// If Comparand is given, the caller will do nothing with the result but
  /// compare it with that constant.
  std::optional<uint64_t> evaluate(NewTerm T, Id Type, ProgramPoint At,
                                   unsigned Depth = 0,
                                   std::optional<uint64_t> Comparand = {});

  /// The value that a phi has at one index of a route's new path.
  struct CachedFlag {
    uint64_t Bits;
    size_t PathIndex;
  };

  const GuardRowIndex Guards;
  /// The claims that a term equals the selector of its route, on which the
  /// results of evaluate rest. They still have to be proved.
  std::vector<Claim> Assumptions;
  /// The constants with which such a term was compared.
  SmallVector<uint64_t> SelectorComparands;
  /// The flags that are known on the route that is being walked.
  DenseMap<Id, CachedFlag> CachedFlags;
  /// Whether a result depended on the selector's value, other than through a
  /// comparison with a constant.
  bool UsedSelector = false;
  /// Set once all routes are found, so that no further value of a selector can
  /// get a route of its own.
  bool RoutesAreFinal = false;
  /// The glue that pullBack has followed a value through. This leaves out what
  /// only the conditions of selects went through.
  SmallVector<Id> Carriers;

private:
  std::optional<uint64_t> evaluateInstruction(const Instruction &Glue,
                                              ProgramPoint At, unsigned Depth);
  /// Returns the value that a scalar select chooses.
  std::optional<Id> evaluateSelect(ProgramPoint Select, unsigned Depth);
  bool holdsForWholeRoute(const Route &Along,
                          std::optional<uint64_t> Comparand) const;

  const Pairing &Pair;
  const GlueRules &Rules;
  /// Whether pullBack has followed a value through relaxed precision.
  bool PassedRelaxed = false;
  /// The chains read so far, by their last select and the old switch's block.
  std::map<std::pair<Id, Node>, std::optional<SelectChain>> SelectChains;
};

} // namespace structurize

#endif
