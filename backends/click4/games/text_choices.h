// A text is a picture that is made while compiling. Where a call may get any of several strings or colours, each has
// its own picture, and the game tests which one it has.
#pragma once

#include "backends/click4/games/possible_values.h"

#include <llvm/Support/Error.h>

namespace nzc::click4 {

/// A string is two words. In place of an address, one that is written in the call of a device has the complement of its
/// number among the texts, and one of a single byte has that byte.
struct ConstantString {
  int64_t address, size;
  std::string text;
};

struct TextChoices {
  std::vector<ConstantString> strings;
  std::vector<int64_t> colours;
};

class TextChooser {
public:
  /// The module must not change while this is in use. `data` is that of the module as lowered.
  TextChooser(const ir::Module& module, llvm::ArrayRef<int64_t> data) : module(module), data(data) {}

  /// Nothing if there is no such string.
  std::optional<std::string> stringAt(int64_t address, int64_t size) const;
  /// The operands are those of the device `text`.
  llvm::Expected<TextChoices> choicesOf(ir::FunctionId function, llvm::ArrayRef<ir::Expr> operands);

private:
  PossibleValues::Set valuesOf(ir::FunctionId function, const ir::Expr& expr);
  std::vector<ConstantString> findStrings(const PossibleValues::Set& addresses, const PossibleValues::Set& sizes) const;

  const ir::Module& module;
  llvm::ArrayRef<int64_t> data;
  std::optional<PossibleValues> possible; ///< Found when first needed.
};

} // namespace nzc::click4
