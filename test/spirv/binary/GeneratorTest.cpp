// The generator in an assembly's header comment is read back as it was printed.

#include "support/Fixture.h"

#include <map>

namespace structurize::test {

TEST(Generators, AreFoundByTheNameThatIsPrinted) {
  std::map<std::string, uint32_t> FirstWordByName;
  for (uint32_t Tool : llvm::seq(100U)) {
    uint32_t Word = Tool << 16 | 3;
    std::string Text =
        llvm::cantFail(disassemble({spv::MagicNumber, 0x10000, Word, 1, 0}));
    StringRef Name =
        StringRef(Text).split("; Generator: ").second.split('\n').first;
    // Some vendors have two numbers, and name no tool for either.
    EXPECT_EQ(findGenerator(Name),
              FirstWordByName.try_emplace(Name.str(), Word).first->second)
        << Name.str();
  }
  EXPECT_EQ(findGenerator("Nobody's Compiler; 1"), std::nullopt);
}

} // namespace structurize::test
