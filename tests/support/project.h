#pragma once

#include "tests/support/testing.h"

namespace nzc::testing {

/// A folder with `p.nz`, which triples a number.
struct Project : Folder {
  Project() { write("p.nz", "print(int(input()) * 3)\n"); }

  void check(const std::string& command, int status, llvm::StringRef part, const std::string& input = "14\n") const {
    Transcript transcript = shell(command, input);
    BOOST_CHECK_MESSAGE(transcript.status == status && mentions(transcript.output, part),
                        command << " exits with " << transcript.status << " and prints " << transcript.output);
  }
};

} // namespace nzc::testing
