#include "runtime/click4/raw_terminal.h"

#include "runtime/click4/terminal_keys.h"

#include <llvm/Support/Errno.h>

#include <atomic>
#include <csignal>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace nzc::runtime::click4 {
namespace {

constexpr std::array endingSignals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2,
                                   SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};

// A signal handler needs these.
termios settingsBefore;
std::array<struct sigaction, NSIG> actionsBefore;
std::atomic<bool> isRaw = false;

void writeAll(llvm::StringRef text) {
  while (!text.empty()) {
    ssize_t count = llvm::sys::RetryAfterSignal(-1, ::write, STDOUT_FILENO, text.data(), text.size());
    if (count <= 0)
      return;
    text = text.drop_front(count);
  }
}

void restore() {
  if (!isRaw.exchange(false))
    return;
  writeAll(TerminalKeys::withdrawal);
  writeAll("\33[0m\33[?25h\33[?1049l");
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &settingsBefore);
}

void restoreAndPassOn(int signal) {
  restore();
  sigaction(signal, &actionsBefore[signal], nullptr);
  raise(signal);
}

} // namespace

RawTerminal::RawTerminal() {
  assert(!isRaw);
  tcgetattr(STDIN_FILENO, &settingsBefore);
  isRaw = true;
  struct sigaction action {};
  action.sa_handler = restoreAndPassOn;
  action.sa_flags = SA_ONSTACK;
  for (int signal : endingSignals) {
    sigaction(signal, nullptr, &actionsBefore[signal]);
    if (actionsBefore[signal].sa_handler != SIG_IGN)
      sigaction(signal, &action, nullptr);
  }
  termios raw = settingsBefore;
  cfmakeraw(&raw);
  raw.c_cc[VMIN] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  // Each screen of a terminal has its own way to report keys, so ours comes first.
  write("\33[?1049h\33[?25l\33[2J" + TerminalKeys::request.str());
}

RawTerminal::~RawTerminal() {
  restore();
  for (int signal : endingSignals)
    sigaction(signal, &actionsBefore[signal], nullptr);
}

std::optional<std::string> RawTerminal::read() const {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (poll(&input, 1, 0) <= 0)
    return "";
  if (input.revents & (POLLHUP | POLLERR))
    return {};
  std::array<char, 256> buffer{};
  return std::string(buffer.data(), std::max<ssize_t>(::read(STDIN_FILENO, buffer.data(), buffer.size()), 0));
}

void RawTerminal::write(const std::string& text) const {
  if (isRaw)
    writeAll(text);
}

} // namespace nzc::runtime::click4
