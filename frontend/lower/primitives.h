// The functions that cannot be written in nz: a few built-ins that look at types, and what the library is built on.
// Each is one row of the table in primitives.cpp, and docs/library.md describes those of the library.
#pragma once

#include "frontend/lower/exceptions.h"
#include "frontend/lower/integers.h"
#include "frontend/lower/text/printer.h"

namespace nzc::frontend {

class Primitives : Part {
public:
  Primitives(Shared& shared, Walk& walk, Library& library, Heap& heap, Exceptions& exceptions, Integers& integers,
             Formatter& formatter, Printer& printer)
      : Part(shared), walk(walk), library(library), heap(heap), exceptions(exceptions), integers(integers),
        formatter(formatter), printer(printer) {}

  static std::vector<llvm::StringRef> names();
  static bool exists(llvm::StringRef name) { return find(name); }
  /// Whether the library uses it to choose its code by the type of its first argument.
  static bool testsType(llvm::StringRef name);

  /// Makes the call if it needs the text of its arguments. Otherwise does nothing.
  std::optional<Value> lowerIfSyntactic(llvm::StringRef name, ast::Nodes arguments);
  Value call(llvm::StringRef name, const Arguments& arguments);
  /// Ends the program as `exit(status)` does if nothing catches that.
  Value exit(const Value& status);

private:
  struct Row;
  struct Operands;

  static llvm::ArrayRef<Row> table();
  static const Row* find(llvm::StringRef name);
  bool addOperand(char letter, const Value& argument, Operands& operands);
  Value run(const Row& row, Operands operands);

  Value lowerFormat(const Node& value, const Node& spec);
  Value lowerRaise(ast::Nodes classAndArguments);
  Value lowerRaiseIf(const Node& condition, ast::Nodes classAndArguments);
  Value leave(const Operands& operands);
  void raiseRecursionLimit();
  Value hasField(const Value& object, llvm::StringRef name);
  void mapFields(const Value& object, const Value& function);
  Value operate(ir::Op op, ir::Region region, std::vector<ir::Expr> words);
  Value useDevice(const Operands& operands);
  Value asOneValue(llvm::ArrayRef<Value> results);

  Walk& walk;
  Library& library;
  Heap& heap;
  Exceptions& exceptions;
  Integers& integers;
  Formatter& formatter;
  Printer& printer;
};

} // namespace nzc::frontend
