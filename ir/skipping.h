// Structured code has no way into the middle of a loop, so going on after a *pause* walks down from the top: while
// `skipping` holds the number of a pause, every statement that does not hold that pause is passed over.
#pragma once

#include "ir/builder.h"

namespace nzc::ir {

class Skipper {
protected:
  explicit Skipper(Builder code) : code(code) {}
  ~Skipper() = default;

  /// Emits the body in that form.
  void rewrite(Body& body);

  virtual bool isPause(const Stmt& stmt) const = 0;
  /// Emits what leaves the function at this pause. Pauses count from 1.
  virtual void suspend(Stmt& pause, int64_t number) = 0;
  /// Emits what follows when it goes on from there.
  virtual void resume(const Stmt&) {}
  /// Emits what takes the place of a `Return`.
  virtual void finish(std::vector<Expr> results) = 0;

  Builder code;
  Variable skipping{};

private:
  bool holdsPause(const Stmt& stmt) const;
  Body withoutReturns(Body body);
  void rewriteHolder(Stmt& stmt);

  int64_t pauses = 0;
};

} // namespace nzc::ir
