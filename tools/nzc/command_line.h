#pragma once

#include "backends/backend.h"

namespace nzc::cli {

enum class Command : uint8_t { Compile, Run, Check, Disassemble, Ide, Targets, Help, Version };

struct CommandLine {
  Command command = Command::Compile;
  std::string file;
  /// Every option that was given, the targets' own included, with its value checked.
  runtime::Settings options;
  std::vector<std::string> importFolders;

  bool has(llvm::StringRef name) const { return options.count(name); }
  std::optional<uint64_t> count(llvm::StringRef name) const;
};

llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<const char*> arguments);
std::string helpText();

} // namespace nzc::cli
