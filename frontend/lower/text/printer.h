// `print` writes its fragments one by one, so that a literal or a number never becomes a string in memory.
#pragma once

#include "frontend/lower/text/formatter.h"

namespace nzc::frontend {

class Printer : Part {
public:
  Printer(Shared& shared, Walk& walk, Library& library, Heap& heap, Formatter& formatter)
      : Part(shared), walk(walk), library(library), heap(heap), formatter(formatter) {}

  Value lowerPrint(ast::Nodes arguments);
  /// For a `print` that was handed to another function.
  Value print(llvm::ArrayRef<Value> values);
  /// For a statement: `sys.stderr.write(text)`, where the text need not be made. Otherwise does nothing.
  bool lowerIfUnseenWrite(const Node& expression);
  /// The user asks for the output to be seen now.
  void noteFlush();

private:
  /// One argument: its fragments, or for `*items` the items.
  struct Item {
    Fragments fragments = {};
    std::optional<Value> spread = {};
  };

  struct Line {
    std::vector<Item> items;
    Fragments separator, end;
  };

  struct Destination {
    Value file, flushes;
  };

  Line emptyLine() const;
  std::vector<Value> lowerBounds(const Node& slice);
  Item lowerItem(const Node& node);
  Value lowerSpread(const Node& items, bool runsLast);
  Fragment lowerSteppedSlice(ast::Subscript subscript);
  Fragments lowerSeparator(const Node& node, llvm::StringRef usual);
  Fragments asSeparator(const Value& given, llvm::StringRef usual);
  void takeOptions(const Value& table, llvm::ArrayRef<llvm::StringRef> given, Line& line, Destination& destination);
  void copySpread(Item& item);
  Value printTo(const Value& file, const Line& line);
  void write(const Line& line, Hook writer);
  void write(llvm::ArrayRef<Fragment> fragments, Hook writer);

  // unseen_text.cpp
  bool isUnseenStream(const Node& file);
  bool printsUnseen(ast::Nodes arguments);
  bool isSpelling(const Node& node);
  bool isText(const Node& node);
  void skipText(const Node& node);
  Item lowerUnseenItem(const Node& node);
  void spellWithoutWriting(const Line& line);

  Walk& walk;
  Library& library;
  Heap& heap;
  Formatter& formatter;
};

} // namespace nzc::frontend
