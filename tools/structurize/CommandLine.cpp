// Parses the command line.

#include "CommandLine.h"

#include <charconv>
#include <functional>
#include <map>
#include <string_view>

namespace tool {

namespace api = spirv_structurize;

const char *const Usage =
    R"(spirv-structurize - Give a SPIR-V module structured control flow.

USAGE: spirv-structurize [options] <input> -o <output>
       spirv-structurize [options] <input or directory>... --output-dir <dir>
       spirv-structurize --check <input or directory>...
       spirv-structurize --compare <before> <after>

An input is a binary, assembly, a list of words, LLVM IR for a SPIR-V target, or
MLIR text: a spirv.module, or what --emit=mlir wrote.
"-" is standard input or output. The exit status is 0 or 1.

Output:
  -o <file>                 Written only on success; it may be the input.
  --output-dir <dir>        For several inputs, or a directory.
  -j <n>                    Work on <n> files at once. Default: all cores.
  --emit=spv|asm|mlir|dot   Default: spv. Text goes to standard output without -o.

Structure:
  --form=early-exit|single-exit
                            Default: early-exit, with breaks and continues.
  --loop-exits=inside|after Where code on the way out of a loop without a merge
                            stands. Without it, a module whose subgroup
                            operations could tell is refused.
  --guess-lanes             Where lanes are in doubt, guess and warn.
  --max-depth=<n>           The deepest new nesting, up to 1023. Default: 64,
                            and more only to keep lanes.
  --portable                Also remove the input's own unsafe shapes.
  --force                   Ignore the input's merge blocks and rebuild.
  --repair-ssa              Accept a use that its definition does not dominate,
                            and a phi that lacks a parent. The value is
                            undefined on the other paths.
  --strict                  Make warnings errors, and so refuse to mend.

LLVM IR:
  --spirv-ext=<list>        The extensions that LLVM may use, as in llc:
                            +SPV_KHR_float_controls2,... or all.
  --code-generator=<file>   Default: the one that is installed with this tool.

Trust:
  --verify                  Prove the result before writing it.
  --compare                 Prove that <after> is a restructuring of <before>.
  --check                   List what is not structured, or needs mending.

Passes, run after structurizing in the order given:
  --normalize-loops         Merge equivalent counters; make SSA loop-closed.
  --whilify                 Turn do-while loops into for and while loops.
  --mem2reg                 Promote local variables to phis.
  --sccp                    Propagate constants, and fold decided branches.
  --thread-jumps            Undo dispatch loops and flags.
  --reg2mem                 Carry each web of phis in one local variable.

Validation, as in spirv-val:
  --target-env <env>        Such as vulkan1.3. Turns on block layout checks.
  --validate=auto|whole     Default: auto, which checks the flow of a large
                            module without SPIRV-Tools, in near-linear time.
  --skip-validation
  --relax-block-layout      --uniform-buffer-standard-layout
  --scalar-block-layout     --workgroup-scalar-block-layout
  --skip-block-layout       --relax-struct-store
  --relax-logical-pointer   --before-hlsl-legalization
  --allow-localsizeid       --allow-offset-texture-operand
  --allow-vulkan-32-bit-bitwise
  --max-struct-members <n>  --max-struct-depth <n>
  --max-local-variables <n> --max-global-variables <n>
  --max-switch-branches <n> --max-control-flow-nesting-depth <n>
  --max-function-args <n>   --max-access-chain-indexes <n>
  --max-id-bound <n>

Reports:
  --stats[=json]            Figures for each function, before and after.
  --function=<name|id>      Limit --emit=dot, --stats and --check to this
                            function. May be repeated.
  --time-report             The time of each stage, on standard error.
  --print-all               The plan and each stage's IR, on standard error.
  -h, --help                --version
)";

template <typename Choice>
static Choice
choose(const std::string &Flag, const std::string &Given,
       std::initializer_list<std::pair<std::string_view, Choice>> Choices) {
  std::string Names;
  for (auto [Name, Meaning] : Choices) {
    if (Name == Given)
      return Meaning;
    Names += (Names.empty() ? "" : ", ") + std::string(Name);
  }
  throw UserError(Flag + " takes one of " + Names + ", not '" + Given + "'");
}

static unsigned number(const std::string &Flag, const std::string &Given,
                       bool MayBeZero = false) {
  unsigned Number = 0;
  const char *End = Given.data() + Given.size();
  auto [Stop, Why] = std::from_chars(Given.data(), End, Number);
  if (Stop != End || Why != std::errc() || (Number == 0 && !MayBeZero))
    throw UserError(Flag + " takes a " + (MayBeZero ? "" : "positive ") +
                    "number, not '" + Given + "'");
  return Number;
}

/// Returns false if Flag is not one that takes no value.
static bool applySwitch(const std::string &Flag, Command &Into) {
  api::Options &Options = Into.Options;
  api::ValidatorOptions &Validator = Options.validator;
  const std::map<std::string_view, bool *> Switches{
      {"--force", &Options.force},
      {"--guess-lanes", &Options.guess_lanes},
      {"--portable", &Options.portable},
      {"--strict", &Options.strict},
      {"--repair-ssa", &Options.repair_ssa},
      {"--verify", &Options.verify},
      {"--time-report", &Options.time_report},
      {"--print-all", &Options.print_all},
      {"--relax-block-layout", &Validator.relax_block_layout},
      {"--uniform-buffer-standard-layout",
       &Validator.uniform_buffer_standard_layout},
      {"--scalar-block-layout", &Validator.scalar_block_layout},
      {"--workgroup-scalar-block-layout",
       &Validator.workgroup_scalar_block_layout},
      {"--skip-block-layout", &Validator.skip_block_layout},
      {"--relax-struct-store", &Validator.relax_struct_store},
      {"--relax-logical-pointer", &Validator.relax_logical_pointer},
      {"--before-hlsl-legalization", &Validator.before_hlsl_legalization},
      {"--allow-localsizeid", &Validator.allow_localsizeid},
      {"--allow-offset-texture-operand",
       &Validator.allow_offset_texture_operand},
      {"--allow-vulkan-32-bit-bitwise",
       &Validator.allow_vulkan_32_bit_bitwise}};
  const std::map<std::string_view, api::Pass> Passes{
      {"--normalize-loops", api::Pass::NormalizeLoops},
      {"--whilify", api::Pass::Whilify},
      {"--mem2reg", api::Pass::Mem2Reg},
      {"--reg2mem", api::Pass::Reg2Mem},
      {"--sccp", api::Pass::Sccp},
      {"--thread-jumps", api::Pass::ThreadJumps}};
  const std::map<std::string_view, Command::Verb> Verbs{
      {"--check", Command::Verb::Check},
      {"--compare", Command::Verb::Compare},
      {"--help", Command::Verb::Help},
      {"-h", Command::Verb::Help},
      {"--version", Command::Verb::Version}};
  if (Switches.contains(Flag))
    *Switches.at(Flag) = true;
  else if (Passes.contains(Flag))
    Options.passes.push_back(Passes.at(Flag));
  else if (Verbs.contains(Flag))
    Into.Does = Verbs.at(Flag);
  else if (Flag == "--skip-validation")
    Options.validate = false;
  else if (Flag == "--stats")
    Options.stats = api::Stats::Text;
  else
    return false;
  return true;
}

static void applyValue(const std::string &Flag,
                       const std::function<std::string()> &Value,
                       Command &Into) {
  api::Options &Options = Into.Options;
  using enum api::Limit;
  const std::map<std::string_view, api::Limit> Limits{
      {"--max-struct-members", StructMembers},
      {"--max-struct-depth", StructDepth},
      {"--max-local-variables", LocalVariables},
      {"--max-global-variables", GlobalVariables},
      {"--max-switch-branches", SwitchBranches},
      {"--max-function-args", FunctionArgs},
      {"--max-control-flow-nesting-depth", ControlFlowNestingDepth},
      {"--max-access-chain-indexes", AccessChainIndexes},
      {"--max-id-bound", IdBound}};
  if (Limits.contains(Flag))
    Options.validator.limits[Limits.at(Flag)] = number(Flag, Value(), true);
  else if (Flag == "-o")
    Into.Output = Value();
  else if (Flag == "--output-dir")
    Into.OutputDirectory = Value();
  else if (Flag == "-j")
    Into.Jobs = number(Flag, Value());
  else if (Flag == "--max-depth")
    Options.max_depth = number(Flag, Value());
  else if (Flag == "--function")
    Options.functions.push_back(Value());
  else if (Flag == "--target-env")
    Options.validator.target_env = Value();
  else if (Flag == "--spirv-ext")
    Options.spirv_ext = Value();
  else if (Flag == "--code-generator")
    Options.code_generator = Value();
  else if (Flag == "--validate")
    Options.validate_whole =
        choose<bool>(Flag, Value(), {{"auto", false}, {"whole", true}});
  else if (Flag == "--form")
    Options.form = choose<api::Form>(Flag, Value(),
                                     {{"early-exit", api::Form::EarlyExit},
                                      {"single-exit", api::Form::SingleExit}});
  else if (Flag == "--loop-exits")
    Options.loop_exits = choose<api::LoopExits>(
        Flag, Value(),
        {{"inside", api::LoopExits::Inside}, {"after", api::LoopExits::After}});
  else if (Flag == "--emit")
    Options.emit = choose<api::Emit>(Flag, Value(),
                                     {{"spv", api::Emit::Binary},
                                      {"asm", api::Emit::Assembly},
                                      {"mlir", api::Emit::Mlir},
                                      {"dot", api::Emit::Dot}});
  else if (Flag == "--stats")
    Options.stats = choose<api::Stats>(
        Flag, Value(),
        {{"text", api::Stats::Text}, {"json", api::Stats::Json}});
  else
    throw UserError("unknown option '" + Flag +
                    "', or it takes no value; see --help");
}

Command parseCommandLine(std::span<char *const> Arguments) {
  Command Parsed;
  bool OnlyFiles = false;
  for (size_t At = 1; At < Arguments.size(); ++At) {
    std::string Argument = Arguments[At];
    if (OnlyFiles || Argument == "-" || !Argument.starts_with('-')) {
      Parsed.Inputs.push_back(Argument);
    } else if (Argument == "--") {
      OnlyFiles = true;
    } else if (!applySwitch(Argument, Parsed)) {
      // A value may be attached, as in -j2 and --emit=asm, or come next.
      size_t End = Argument.starts_with("-j") ? 2 : Argument.find('=');
      std::string Flag = Argument.substr(0, End);
      auto Value = [&] {
        std::string Given;
        if (Flag != Argument)
          Given = Argument.substr(End + (Argument[End] == '=' ? 1 : 0));
        else if (++At < Arguments.size())
          Given = Arguments[At];
        if (Given.empty())
          throw UserError(Flag + " needs a value");
        return Given;
      };
      applyValue(Flag, Value, Parsed);
    }
    if (Parsed.Does == Command::Verb::Help ||
        Parsed.Does == Command::Verb::Version)
      break;
  }
  return Parsed;
}

} // namespace tool
