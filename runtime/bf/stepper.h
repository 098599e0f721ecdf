#pragma once

#include "runtime/bf/program.h"
#include "runtime/stepper.h"

namespace nzc::runtime::bf {

/// Every character is a place to stop, a comment too. Cells have 8 bits, and the end of the input reads as 0.
class Stepper final : public runtime::Stepper {
public:
  Stepper(const Program& program, Streams& streams);

  llvm::Error runUntil(uint64_t limit) override;
  View view() override { return {{{"head", std::to_string(head)}}, tape, head}; }

  std::vector<uint8_t> tape = std::vector<uint8_t>(1 << 12);
  size_t head = 0;

private:
  std::string name, text;
  std::vector<uint32_t> partners; ///< Of the brackets.
  Streams& streams;
};

} // namespace nzc::runtime::bf
