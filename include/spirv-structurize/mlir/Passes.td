// The MLIR passes and their options. docs/mlir.md describes them.

include "mlir/Pass/PassBase.td"

def LoopExitsOption : Option<"loopExits", "loop-exits", "std::string", "\"\"",
                             "Where a break path or a waterfall loop's work goes: inside or after">;
def MaxDepthOption : Option<"maxDepth", "max-depth", "unsigned", "0",
                            "The deepest new nesting; 0 for the default">;
def PortableOption : Option<"portable", "portable", "bool", "false",
                            "Also remove the input's own unsafe shapes">;
def StrictOption : Option<"strict", "strict", "bool", "false", "Make warnings errors">;
def GuessLanesOption : Option<"guessLanes", "guess-lanes", "bool", "false",
                              "Where lanes are in doubt, guess and warn instead of failing">;
def VerifyOption : Option<"verify", "verify", "bool", "false",
                          "Verify each plan, and the IR after each stage">;

// A pass that runs on every spirv.func that is nested in the op it is given.
class FunctionsPass<string name> : Pass<name> {
  let dependentDialects = ["::structurize::StructurizeDialect"];
}

def StructurizePass : FunctionsPass<"structurize"> {
  let summary = "Lift any control flow into selections and loops";
  let options = [
    Option<"form", "form", "std::string", "\"early-exit\"",
           "early-exit, or single-exit for upstream ops only">,
    LoopExitsOption, MaxDepthOption, PortableOption, StrictOption, GuessLanesOption,
    VerifyOption,
  ];
}

// An optimization of structured functions. When it changes a branch it has to
// structure the function again, so it takes the options for that too.
class TransformPass<string name, list<Option> first = []> : FunctionsPass<name> {
  let options = first # [PortableOption, LoopExitsOption, MaxDepthOption, StrictOption,
                         GuessLanesOption, VerifyOption];
}

def NormalizeLoopsPass : TransformPass<"structurize-normalize-loops"> {
  let summary = "Merge equivalent counters and put loops into loop-closed SSA";
}

def WhilifyPass : TransformPass<"structurize-whilify"> {
  let summary = "Turn do-while loops into loops that test in their header";
}

def Mem2RegPass : TransformPass<"structurize-mem2reg"> {
  let summary = "Promote local variables that are only loaded and stored whole";
}

def Reg2MemPass : TransformPass<"structurize-reg2mem"> {
  let summary = "Carry each web of phis in one local variable";
}

def SccpPass : TransformPass<"structurize-sccp", [
    Option<"report", "report", "bool", "false",
           "Emit a remark with the counts of ops, op visits and constants">]> {
  let summary = "Propagate integer and boolean constants, through short loops too";
}

def ThreadJumpsPass : TransformPass<"structurize-thread-jumps"> {
  let summary = "Send edges past the tests that their constants decide";
}

// This pass is not tied to spirv.func. It runs on every region that is nested
// in the op it is given.
def StructurizeCfPass : Pass<"structurize-cf"> {
  let summary = "Lift the branches of the cf and llvm dialects to scf";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::cf::ControlFlowDialect", "::mlir::complex::ComplexDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
                           "::mlir::ub::UBDialect"];
  let options = [
    MaxDepthOption, LoopExitsOption, GuessLanesOption,
    Option<"indexSwitch", "index-switch", "bool", "true",
           "Lift a switch to scf.index_switch; if false, to scf.if">,
    Option<"copyTensors", "copy-tensors", "bool", "true",
           "Copy a tensor that a loop replaces, so that the loop bufferizes">,
  ];
}
