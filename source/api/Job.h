// One module on its way through the stages that Pipeline.cpp lists.

#ifndef STRUCTURIZE_API_JOB_H
#define STRUCTURIZE_API_JOB_H

#include "api/Workspace.h"

namespace structurize {

class Job {
public:
  Job(const Module &Input, Run &Own, ContextCache &Contexts, api::Result &Done)
      : Input(Input), Own(Own), Options(Own.Options), Contexts(Contexts),
        Done(Done), Calls(Input) {}

  Error chooseFunctions();
  Error lift();
  Error prove();
  Error runPasses();
  Error write();
  Error printMlir();
  Error countTrips();
  Error stopMlir();
  Error validate();
  /// Makes the assembly, the picture and the statistics.
  Error describe();

private:
  Workspace &startMlir();
  std::optional<Complaint> judge(ArrayRef<uint32_t> Binary) const;
  Error dropInvalidUnreachableCode(std::optional<Complaint> &Said);

  const Module &Input;
  Run &Own;
  const api::Options &Options;
  ContextCache &Contexts;
  api::Result &Done;
  CallGraph Calls;
  /// Empty while no function needs MLIR.
  std::optional<Workspace> Space;
  /// Whether a function is written from MLIR, and whether Done has the latest.
  bool Rewrites = false;
  bool IsWritten = false;
  /// Whether a function was rebuilt whose merges say something of lanes.
  bool ChecksLanes = false;
  Findings Found;
};

} // namespace structurize

#endif
