// A target from outside the project, built against the installed package. Its programs are the IR's text.
#include "ir/text.h"
#include "tools/driver/driver.h"

using namespace nzc;

namespace {

class Listing final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{"listing", "the IR as text", {".ir"}, "bytes", 1 << 20};
    return description;
  }

  llvm::Expected<backends::Artifact> emit(const ir::Module& module, const backends::EmitOptions&) const override {
    std::string text = ir::print(backends::optimized(module, ir::Goal::Size));
    return backends::Artifact{text, text.size()};
  }

  llvm::Expected<runtime::Outcome> run(llvm::StringRef, llvm::StringRef bytes, runtime::Streams& streams,
                                       const runtime::RunOptions& options) const override {
    llvm::Expected<ir::Module> module = ir::parse(bytes);
    if (!module)
      return module.takeError();
    return runtime::interpret(*module, streams, options);
  }
};

} // namespace

int main() {
  Listing target;
  driver::Job job{{"answer.nz", "print(6 * int(input()))"}, &target};
  std::string input = "7\n";
  return llvm::cantFail(
             driver::run(
                 job, [&] { return std::exchange(input, ""); }, [](llvm::StringRef text) { llvm::outs() << text; }, {}))
      .outcome.status;
}
