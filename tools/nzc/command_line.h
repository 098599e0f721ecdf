#pragma once

#include "backends/backend.h"

namespace nzc::cli {

enum class Command : uint8_t { Compile, Run, Test, Check, Disassemble, Ide, Targets, Module, Help, Version };

struct CommandLine {
  Command command = Command::Compile;
  std::string file;
  std::string samples; ///< The folder, if `test` is given one.
  /// Every option that was given, the targets' own included, with its value checked.
  runtime::Settings options;
  std::vector<std::string> importFolders;

  bool has(llvm::StringRef name) const { return options.count(name); }
  bool makesPage() const { return options.lookup("emit") == "html"; }
  std::optional<uint64_t> count(llvm::StringRef name) const;
  std::optional<double> amount(llvm::StringRef name) const;
  /// What the program is compiled for or run on. Null for the IR interpreter.
  const backends::Backend* target() const;
};

llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<const char*> arguments);
std::string helpText();

} // namespace nzc::cli
