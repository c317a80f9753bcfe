// Each pass runs on every spirv.func that is nested in the op it is given.

include "mlir/Pass/PassBase.td"

class FunctionsPass<string name> : Pass<name> {
  let dependentDialects = ["::structurize::StructurizeDialect"];
}

def PortableOption : Option<"portable", "portable", "bool", "false",
                            "Avoid shapes that are disliked downstream">;

def StructurizePass : FunctionsPass<"structurize"> {
  let summary = "Lift any control flow into selections and loops";
  let options = [
    Option<"form", "form", "std::string", "\"early-exit\"",
           "early-exit, or single-exit for upstream ops only">,
    Option<"loopExits", "loop-exits", "std::string", "\"inside\"",
           "Where an ambiguous break path goes: inside or after">,
    Option<"maxDepth", "max-depth", "unsigned", "127", "The deepest new nesting">,
    PortableOption,
    Option<"strict", "strict", "bool", "false", "Make warnings errors">,
  ];
}

def NormalizeLoopsPass : FunctionsPass<"structurize-normalize-loops"> {
  let summary = "Merge equivalent counters and put loops into loop-closed SSA";
}

def WhilifyPass : FunctionsPass<"structurize-whilify"> {
  let summary = "Turn do-while loops into loops that test in their header";
  let options = [PortableOption];
}

def Mem2RegPass : FunctionsPass<"structurize-mem2reg"> {
  let summary = "Promote local variables that are only loaded and stored whole";
}

def SccpPass : FunctionsPass<"structurize-sccp"> {
  let summary = "Propagate integer and boolean constants, through short loops too";
  let options = [
    Option<"report", "report", "bool", "false",
           "Emit a remark with the counts of ops, op visits and constants">,
    PortableOption,
  ];
}

def ThreadJumpsPass : FunctionsPass<"structurize-thread-jumps"> {
  let summary = "Send edges past the tests that their constants decide";
}

// This one runs on every region that is nested in the op it is given.
def StructurizeCfPass : Pass<"structurize-cf"> {
  let summary = "Lift the branches of the cf dialect to scf";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"];
  let options = [
    Option<"maxDepth", "max-depth", "unsigned", "64", "The deepest new nesting">,
  ];
}
