// What the tests of the whole tool share.

#ifndef STRUCTURIZE_TEST_FIXTURE_H
#define STRUCTURIZE_TEST_FIXTURE_H

#include "binary/Module.h"
#include "spirv-structurize/structurize.hpp"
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

struct Lifted {
  Words Binary;
  std::string Messages;
};

/// Structurizes and proves, and validates unless told not to. Throws on
/// failure.
inline Lifted lift(api::Input Input, api::Options Options = {}) {
  Options.verify = true;
  Lifted Done;
  api::Result Result =
      api::structurize(Input, Options, collectInto(Done.Messages));
  if (!Result)
    throw std::runtime_error(Done.Messages);
  Done.Binary = std::move(Result.words);
  return Done;
}

inline Lifted liftIr(const std::string &Ir, api::Options Options = {}) {
  Options.code_generator = STRUCTURIZE_GENERATOR_PATH;
  return lift(Ir, Options);
}

/// The error of a module that cannot be structured; empty for any other
/// outcome.
inline std::string refusal(const Words &Input,
                           const api::Options &Options = {}) {
  std::string Messages;
  api::Result Done = api::structurize(Input, Options, collectInto(Messages));
  return Done.status == api::Status::Unsupported ? Messages : "";
}

/// MLIR verifies the text when it is read back.
inline void expectTextRoundTrip(const Words &Input, api::Options Options = {}) {
  Options.emit = api::Emit::Mlir;
  Options.verify = true;
  std::string Messages;
  api::Result Done = api::structurize(Input, Options, collectInto(Messages));
  api::Result Again =
      api::structurize(Done.text, {.verify = true}, collectInto(Messages));
  ASSERT_TRUE(Again) << Messages;
  EXPECT_EQ(api::compare(Input, Again.words, {}, collectInto(Messages)),
            api::Status::Success)
      << Messages;
}

/// Printing the stages needs an op for each instruction; lifting does not.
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

/// The reachable blocks that branch several ways.
inline size_t countDecisions(const Words &Binary) {
  Module M = parsed(Binary);
  size_t Count = 0;
  for (const Function &F : M.functions())
    for (Node Block : reversePostorder(F.Graph))
      Count += F.Graph.successors(Block).size() > 1 ? 1 : 0;
  return Count;
}

/// A shader in which each lane has a number `lane` and a `key` below 8, and
/// stores `v`. VOTE stirs a ballot into that, and TURN picks the lanes that
/// agree with the first.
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
