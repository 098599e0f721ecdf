// How an exception gets from where it is raised to its handler.
//
// Each function knows the classes that some handler around its calls waits for. An error of any other class stops the
// program on the spot, so a program pays only for the errors that it catches, and only in the code that a `try`
// reaches.
//
// An exception that is awaited is put in a cell, and control jumps to the nearest handler of the IR function. If there
// is none, the function sets a flag and returns, and each of its callers tests the flag. So the IR has only plain
// branches, and a trap still ends the program: nz's own errors are traps, and no handler sees them.
#pragma once

#include "frontend/lower/library.h"

namespace nzc::frontend {

class Exceptions : Part {
public:
  using Code = ir::Builder::Code;

  Exceptions(Shared& shared, Walk& walk, Library& library) : Part(shared), walk(walk), library(library) {}

  /// Whether a handler may catch such an exception, if it is raised where the walk is.
  bool awaits(const Class& raised) const;
  bool awaits(Hook raised);
  /// Whether one of the running generator's own handlers would run when CPython closes it.
  bool awaitsClosing();

  /// Takes an exception, or a class of them.
  void raise(const Value& raised);
  /// Raises one of Python's own errors. The arguments, a tuple, are made only if the program reads those of some error.
  /// Without them, reading this one's stops the program.
  void raiseBuiltin(const Class& raised, Producer arguments = {});
  /// Writes no code unless the error is awaited, so what follows must stop the program in the same case.
  void raiseIf(Hook raised, llvm::function_ref<ir::Expr()> condition, Producer message = {});

  /// For an error of type that CPython is sure to raise too. It is raised if a handler awaits it, and refused if none
  /// does.
  Value mistake(const llvm::Twine& message, const llvm::Twine& advice = "", Hook raised = Hook::TypeError);

  /// Runs `body`, and then `otherwise`; or `handler` on an exception that leaves `body`. That also gets those which
  /// only an outer handler awaits.
  void guard(Classes awaited, Code body, Code otherwise, Consumer handler);
  /// Writes to standard error the message of an exception that leaves `body`, and then stops with it.
  void guardForMessage(Code body);
  /// In Python, no `StopIteration` gets out of a generator.
  void guardGenerator(Code body);
  /// The exception in a narrower type, if it is known to be of one of these classes.
  Value among(const Value& exception, const Classes& classes);
  static Classes classesOf(const Value& exception);

  /// Before the callee is lowered.
  void prepareCall(Instance& callee);
  /// After the call. `onRaise` runs before the exception goes on.
  void finishCall(const Instance& callee, Code onRaise = {});

private:
  Classes awaited() const;
  Value asException(const Value& raised);
  void passOn(Classes classes, bool isFlagSet);
  void stopAtEdgeOfGenerator(Classes& classes);
  void returnWith(const Classes& classes);
  void stopWith(const Value& exception);
  void stopWithMessage(const Value& exception);

  Walk& walk;
  Library& library;
  Cell current, flag;
};

} // namespace nzc::frontend
