// What the tests of the whole tool share.

#ifndef STRUCTURIZE_TEST_FIXTURE_H
#define STRUCTURIZE_TEST_FIXTURE_H

#include "spirv-structurize/structurize.hpp"
#include "spirv/binary/Module.h"
#include "support/Compilers.h"
#include "support/Program.h"

#include <gmock/gmock.h>

namespace structurize::test {

namespace api = spirv_structurize;

inline api::Diagnostics collectInto(std::string &Messages) {
  return {[](api::Severity, const char *Message, void *Into) {
            *static_cast<std::string *>(Into) += std::string(Message) + "\n";
          },
          &Messages};
}

struct LiftOutput {
  Words Binary;
  std::string Messages;
};

/// Runs the tool with --verify, which proves the result equivalent to the
/// input. Throws the tool's messages if it fails.
inline LiftOutput lift(api::Input Input, api::Options Options = {}) {
  Options.verify = true;
  LiftOutput Output;
  api::Result Result =
      api::structurize(Input, Options, collectInto(Output.Messages));
  if (!Result)
    throw std::runtime_error(Output.Messages);
  Output.Binary = std::move(Result.words);
  return Output;
}

inline LiftOutput liftIr(const std::string &Ir, api::Options Options = {}) {
  Options.code_generator = STRUCTURIZE_GENERATOR_PATH;
  return lift(Ir, Options);
}

/// Returns the messages if the tool refuses the module as unsupported. For any
/// other outcome the text is empty, so that no matcher of a message accepts it.
inline std::string refusal(const Words &Input,
                           const api::Options &Options = {}) {
  std::string Messages;
  api::Result Result = api::structurize(Input, Options, collectInto(Messages));
  return Result.status == api::Status::Unsupported ? Messages : "";
}

/// Emits MLIR text and reads it back, which also runs MLIR's verifier. The
/// result must be equivalent to the input.
inline void expectTextRoundTrip(const Words &Input, api::Options Options = {}) {
  Options.emit = api::Emit::Mlir;
  Options.verify = true;
  std::string Messages;
  api::Result Result = api::structurize(Input, Options, collectInto(Messages));
  api::Result ReadBack =
      api::structurize(Result.text, {.verify = true}, collectInto(Messages));
  ASSERT_TRUE(ReadBack) << Messages;
  EXPECT_EQ(api::compare(Input, ReadBack.words, {}, collectInto(Messages)),
            api::Status::Success)
      << Messages;
}

/// With --print-all the tool reads each instruction into an op, while plain
/// lifting keeps straight-line code as words. Both must give the same binary.
inline void expectSameWordsInFullDetail(const Words &Input,
                                        api::Options Options = {}) {
  Options.validate = false;
  Words Plain = lift(Input, Options).Binary;
  Options.print_all = true;
  EXPECT_EQ(lift(Input, Options).Binary, Plain);
}

inline Module parsed(const Words &Binary) {
  return llvm::cantFail(Module::parse(Binary));
}

inline size_t count(const Words &Binary, Op Opcode) {
  Module M = parsed(Binary);
  return llvm::count_if(M.instructions(),
                        [&](const Instruction &I) { return I.is(Opcode); });
}

/// Counts the reachable blocks that have more than one successor.
inline size_t countDecisions(const Words &Binary) {
  Module M = parsed(Binary);
  size_t Count = 0;
  for (const Function &F : M.functions())
    for (Node Block : reversePostorder(F.Graph))
      Count += F.Graph.successors(Block).size() > 1 ? 1 : 0;
  return Count;
}

/// Compiles GLSL statements into a compute shader. They can read `lane` and
/// `key`, a number below 8 that varies between lanes, and they compute `v`,
/// which is stored. VOTE mixes a ballot into `v`, so the buffer shows which
/// lanes ran it together. TURN(k) is true for the lanes whose k equals the
/// first lane's.
inline Words voting(StringRef Body, StringRef Globals = "") {
  return compileGlsl((R"(#version 460
    #extension GL_KHR_shader_subgroup_ballot : require
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer Out { uint words[]; };
    #define TURN(k) (subgroupBroadcastFirst(k) == (k))
    #define VOTE v = v * 257u + subgroupBallot(true).x
    )" + Globals + R"(
    void main() {
      uint lane = gl_GlobalInvocationID.x, key = lane * 2654435761u >> 29, v = 0u;
      )" + Body + " words[lane] = v; }")
                         .str());
}

inline const api::Options SingleExit{.form = api::Form::SingleExit};
inline const api::Options ExitsInside{.loop_exits = api::LoopExits::Inside};
inline const api::Options ExitsAfter{.loop_exits = api::LoopExits::After};
inline const api::Options Guessing{.guess_lanes = true};
inline const api::Options Portable{.portable = true};
inline const api::Options AllPasses{
    .passes = {api::Pass::Mem2Reg, api::Pass::ThreadJumps,
               api::Pass::NormalizeLoops, api::Pass::Whilify, api::Pass::Sccp}};

inline std::string nameOf(const testing::TestParamInfo<Path> &Info) {
  return Info.param.stem();
}

} // namespace structurize::test

#endif
