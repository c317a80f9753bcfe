// The options of the C++ API. Most are named after the options of the command
// line, which docs/command-line.md describes in full.

#ifndef SPIRV_STRUCTURIZE_OPTIONS_HPP
#define SPIRV_STRUCTURIZE_OPTIONS_HPP

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace spirv_structurize {

/// EarlyExit uses breaks, continues and early returns. SingleExit gives each
/// construct one way out.
enum class Form { EarlyExit, SingleExit };
/// For a loop without a merge instruction: whether the code on its way out runs
/// inside the loop or after it. That decides which lanes (invocations) run a
/// subgroup operation there together. It also places the work of a waterfall
/// loop. With Unspecified, a module that could tell the difference is refused.
enum class LoopExits { Unspecified, Inside, After };
/// What Result::text holds. With Binary it is empty.
enum class Emit { Binary, Assembly, Mlir, Dot };
/// The format of Result::stats.
enum class Stats { None, Text, Json };
/// The optional passes, which docs/passes.md describes.
enum class Pass {
  NormalizeLoops,
  Whilify,
  Mem2Reg,
  Sccp,
  ThreadJumps,
  Reg2Mem
};

/// What spirv-val's flags --max-struct-members and so on set.
enum class Limit {
  StructMembers,
  StructDepth,
  LocalVariables,
  GlobalVariables,
  SwitchBranches,
  FunctionArgs,
  ControlFlowNestingDepth,
  AccessChainIndexes,
  IdBound,
};

/// These mean the same as the flags of spirv-val.
struct ValidatorOptions {
  /// Such as "vulkan1.3". Block layout is checked only if this is set.
  std::string target_env;
  bool relax_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool scalar_block_layout = false;
  bool workgroup_scalar_block_layout = false;
  bool skip_block_layout = false;
  bool relax_struct_store = false;
  bool relax_logical_pointer = false;
  bool before_hlsl_legalization = false;
  bool allow_localsizeid = false;
  bool allow_offset_texture_operand = false;
  bool allow_vulkan_32_bit_bitwise = false;
  /// The limits that are to differ from SPIR-V's universal ones.
  std::map<Limit, std::uint32_t> limits = {};
};

/// The callback is told of each stage as it starts, such as "validating", on
/// the calling thread. The name stays valid as long as the library is loaded.
struct Progress {
  void (*callback)(const char *stage, void *user_data) = nullptr;
  void *user_data = nullptr;
};

struct Options {
  Form form = Form::EarlyExit;
  LoopExits loop_exits = LoopExits::Unspecified;
  /// The deepest nesting that may be added, from 1 to 1023. Zero means 64, and
  /// more only where that keeps lanes together.
  unsigned max_depth = 0;
  /// Ignores the input's merge blocks, and rebuilds every function.
  bool force = false;
  /// Also removes the input's own shapes that later compilers get wrong.
  bool portable = false;
  /// Makes warnings errors.
  bool strict = false;
  /// Proves the result of structurizing against the input.
  bool verify = false;
  /// Runs SPIRV-Tools' validator on the result.
  bool validate = true;
  ValidatorOptions validator;
  /// The passes to run after structurizing, in this order.
  std::vector<Pass> passes;
  Emit emit = Emit::Binary;
  Stats stats = Stats::None;
  /// What the statistics call the input.
  std::string input_name;
  /// Reports the time of each stage, in a diagnostic of severity Note.
  bool time_report = false;
  /// Reports the plan, and the IR after each stage, in the same way.
  bool print_all = false;
  /// Also mends a use that its definition does not dominate, and a phi that
  /// lacks a parent. The value is undefined on the other paths.
  bool repair_ssa = false;
  /// The names or ids of functions. If there are any, pictures, statistics and
  /// check cover only those.
  std::vector<std::string> functions = {};
  /// Shows the validator the module as it is, however long that takes. By
  /// default this library checks the control flow of a large module itself.
  bool validate_whole = false;
  Progress progress = {};
  /// Where the input leaves open which lanes run an operation together, guesses
  /// and warns instead of failing.
  bool guess_lanes = false;
  /// The path of the program that compiles LLVM IR, which is installed with the
  /// tool. Without it such an input is refused, and no process is started.
  std::string code_generator = {};
  /// The SPIR-V extensions that the code generator may use, such as
  /// "+SPV_KHR_float_controls2".
  std::string spirv_ext = {};
  /// How many threads a call may use for a large module, counting the caller's.
  /// With 0 or 1 it starts none. The result does not depend on this, and all
  /// threads end before the call returns.
  unsigned threads = 1;
};

} // namespace spirv_structurize

#endif
