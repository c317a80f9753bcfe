// The options of a run. Each has a flag of the same name in
// docs/command-line.md.

#ifndef SPIRV_STRUCTURIZE_OPTIONS_HPP
#define SPIRV_STRUCTURIZE_OPTIONS_HPP

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace spirv_structurize {

enum class Form { EarlyExit, SingleExit };
/// Where a break path, or the work of a waterfall loop, stands.
enum class LoopExits { Unspecified, Inside, After };
enum class Emit { Binary, Assembly, Mlir, Dot };
enum class Stats { None, Text, Json };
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

/// As spirv-val's flags.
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
  /// Those that differ from SPIR-V's universal limits.
  std::map<Limit, std::uint32_t> limits = {};
};

/// Is told of each stage as it starts, such as "validating", on the calling
/// thread. The name lives as long as the library.
struct Progress {
  void (*callback)(const char *stage, void *user_data) = nullptr;
  void *user_data = nullptr;
};

struct Options {
  Form form = Form::EarlyExit;
  LoopExits loop_exits = LoopExits::Unspecified;
  /// From 1 to 1023. Zero is the default depth, which gives way to lanes.
  unsigned max_depth = 0;
  /// Ignores the input's merge blocks, and rebuilds every function.
  bool force = false;
  bool portable = false;
  /// Makes warnings errors.
  bool strict = false;
  /// Proves the result of structurizing against the input.
  bool verify = false;
  bool validate = true;
  ValidatorOptions validator;
  /// Run after structurizing, in this order.
  std::vector<Pass> passes;
  Emit emit = Emit::Binary;
  Stats stats = Stats::None;
  /// What the statistics call the input.
  std::string input_name;
  /// These two report through diagnostics of severity Note.
  bool time_report = false;
  bool print_all = false;
  bool repair_ssa = false;
  /// Names or ids. If there are any, pictures, statistics and check cover only
  /// those functions.
  std::vector<std::string> functions = {};
  /// Shows the validator the module as it is, however long that takes.
  bool validate_whole = false;
  Progress progress = {};
  /// Where lanes are in doubt, guesses and warns instead of failing.
  bool guess_lanes = false;
  /// The path of the program that compiles LLVM IR, which is installed with the
  /// tool. Without it such an input is refused, and no process is started.
  std::string code_generator = {};
  /// The extensions that it may use, such as "+SPV_KHR_float_controls2".
  std::string spirv_ext = {};
};

} // namespace spirv_structurize

#endif
