#include "tools/nzc/process.h"

#include "tools/nzc/commands.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#ifdef NZC_USES_MIMALLOC
#include <mimalloc.h>
#endif

namespace nzc::cli {
namespace {

/// Allocates nothing and runs no destructor, as memory may be gone and other threads may be at work.
[[noreturn]] void stop(const llvm::Twine& message) {
  llvm::errs() << "nzc: error: " << message << '\n';
  std::_Exit(ProgramFailed);
}

/// A file that is opened later would take the number of a closed stream. These stand-ins fail just as it does.
void holdClosedStreams() {
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
      stop("a standard stream is closed");
}

uintptr_t stackEnd = 0;

/// Any other fault happens again once this returns, and is then fatal as usual.
void stopIfPastStackEnd(int, siginfo_t* fault, void*) {
  constexpr uintptr_t largestFrame = 1 << 20;
  if (stackEnd - reinterpret_cast<uintptr_t>(fault->si_addr) <= largestFrame)
    stop("out of memory for the stack");
}

} // namespace

std::atomic<bool> mustStop = false;

void stopOnInterrupt() {
  for (int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { mustStop = true; });
}

void prepareProcess() {
  holdClosedStreams();
  // The write that caused the signal then fails, like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef NZC_USES_MIMALLOC
  // Its `new` never calls the handler of the standard library.
  mi_register_error([](int cause, void*) { stop(cause == ENOMEM ? "out of memory" : std::strerror(cause)); }, nullptr);
#endif
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { stop("out of memory"); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { stop(reason); });
}

void withStackWatched(llvm::function_ref<void()> work) {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stackEnd = reinterpret_cast<uintptr_t>(lowest);

  static std::array<char, 1 << 16> spare;
  stack_t spareStack{.ss_sp = spare.data(), .ss_size = spare.size()};
  stack_t before{};
  sigaltstack(&spareStack, &before);
  struct sigaction action {};
  action.sa_sigaction = stopIfPastStackEnd;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
  work();
  sigaltstack(&before, nullptr);
}

std::string readStandardInput() {
  // Another thread may get the signal, so the wait is cut into short ones.
  constexpr int millisecondsOfWait = 100;
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; poll(&input, 1, millisecondsOfWait) <= 0;)
    if (mustStop)
      return "";
  std::string chunk(1 << 16, 0);
  llvm::Expected<size_t> count =
      llvm::sys::fs::readNativeFile(llvm::sys::fs::getStdinHandle(), {chunk.data(), chunk.size()});
  if (!count)
    stop("cannot read standard input: " + toString(count.takeError()));
  chunk.resize(*count);
  return chunk;
}

void writeStandardOutput(llvm::StringRef text) {
  (llvm::outs() << text).flush();
  if (llvm::outs().has_error())
    stop("cannot write to standard output: " + llvm::outs().error().message());
}

void finishOutput() {
  writeStandardOutput("");
  llvm::errs().clear_error(); // There is nowhere left to report it.
}

} // namespace nzc::cli
