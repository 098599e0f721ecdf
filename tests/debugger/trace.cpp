// Steps through a program as the IDE does, and prints what the debugger shows at each line. compare.py runs it.
//
//   nzc_trace FILE TARGET INT-BITS MOST-LINES LINES-WITH-VALUES < input
#include "tools/ide/debugger/source_debugger.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace nzc;
using ide::SourceDebugger;

namespace {

/// A frame is `@ FILE LINE FUNCTION`, a variable `NAME=VALUE`, and an empty line ends each stack.
void print(llvm::ArrayRef<ide::CallFrame> stack, const ir::Module& module) {
  for (const ide::CallFrame& frame : stack) {
    llvm::outs() << "@ " << llvm::sys::path::filename(module.files[frame.file]) << ' ' << frame.line << ' '
                 << frame.function << '\n';
    for (const auto& [name, value] : frame.variables)
      llvm::outs() << name << '=' << value << '\n';
  }
  llvm::outs() << '\n';
}

/// After the first lines, only every so many has its values, as they take most of the time.
llvm::Error trace(SourceDebugger& debugger, size_t mostLines, size_t linesWithValues) {
  constexpr size_t detailedFrames = 2, longestValue = 1000, laterInterval = 97;
  constexpr uint64_t slice = uint64_t(1) << 30;
  for (size_t count = 0; count < mostLines && !debugger.outcome();) {
    llvm::Expected<SourceDebugger::Phase> phase = debugger.run(ide::Until::Line, {}, slice);
    if (!phase)
      return phase.takeError();
    if (*phase != SourceDebugger::Phase::Paused)
      continue;
    bool hasValues = count < linesWithValues || count % laterInterval == 0;
    print(debugger.stack(hasValues ? detailedFrames : 0, longestValue), debugger.module());
    ++count;
  }
  return llvm::Error::success();
}

} // namespace

int main(int argc, const char** argv) {
  constexpr int argumentCount = 6;
  if (argc != argumentCount)
    return 2;
  driver::onLargeStack([&] {
    llvm::ExitOnError check;
    driver::Job job = check(driver::jobForFile(argv[1]));
    job.backend = backends::findBackend(argv[2]);
    check(driver::chooseIntegers(job, argv[3]));
    std::string output;
    runtime::Streams streams(check(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()))->getBuffer().str(), output);
    check(trace(*check(SourceDebugger::load(job, streams)), std::stoul(argv[4]), std::stoul(argv[5])));
  });
}
