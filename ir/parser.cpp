// Reads the text form by running the stack machine on trees: a value instruction pops its operands and pushes a
// node, and a statement takes the whole stack.
#include "ir/text.h"
#include "ir/verifier.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::ir {
namespace {

constexpr int64_t largestCount = 1 << 20;
constexpr size_t deepestNesting = 1000;

class Parser {
public:
  llvm::Expected<Module> run(llvm::StringRef text) {
    text.consume_front("\xEF\xBB\xBF");
    unsigned lineNumber = 0;
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      ++lineNumber;
      rest = line.trim();
      if (!atLineEnd())
        parseLine();
      require(atLineEnd(), "unexpected text");
      if (!problem.empty())
        return failure(lineNumber, line.size() - line.ltrim().size() + 1, problem);
    }
    if (!open.empty())
      return failure(lineNumber, 1, "expected `end`");
    if (llvm::Error error = verify(module))
      return failure(1, 1, toString(std::move(error)));
    return std::move(module);
  }

private:
  struct Tree {
    Expr expr;
    size_t depth;
  };

  static llvm::Error failure(unsigned line, size_t column, const std::string& message) {
    return llvm::createStringError(std::errc::invalid_argument, "%u:%zu: error: %s", line, column, message.c_str());
  }

  bool require(bool condition, const char* message) {
    if (!condition && problem.empty())
      problem = message;
    return condition;
  }

  bool atLineEnd() { return (rest = rest.ltrim()).empty() || rest.front() == ';'; }

  llvm::StringRef word() {
    auto [token, after] = llvm::getToken(rest);
    rest = after;
    return token;
  }

  int64_t number() {
    int64_t value = 0;
    require(!word().getAsInteger(10, value), "expected a number");
    return value;
  }

  unsigned count() {
    int64_t value = number();
    return require(value >= 0 && value <= largestCount, "the number is out of range") ? value : 0;
  }

  std::string text() {
    std::string result;
    rest = rest.ltrim();
    require(rest.consume_front("\""), "expected a quoted text");
    while (problem.empty() && !rest.consume_front("\"") && require(!rest.empty(), "the text has no closing quote")) {
      uint8_t byte = rest.front();
      rest = rest.drop_front();
      if (byte == '\\' && !rest.consume_front("\\")) {
        require(rest.size() >= 2 && llvm::tryGetHexFromNibbles(rest[0], rest[1], byte), "expected two hex digits");
        rest = rest.substr(2);
      }
      result += char(byte);
    }
    return result;
  }

  void parseLine() {
    llvm::StringRef head = word();
    if (open.empty())
      parseDeclaration(head);
    else if (head == "at")
      place = {count(), count()};
    else if (head == "end" || head == "else")
      closeBody(head == "else");
    else
      parseInstruction(head);
  }

  void parseDeclaration(llvm::StringRef head) {
    const std::pair<llvm::StringRef, unsigned*> counts[] = {{"word", &module.wordBits},
                                                            {"globals", &module.globals},
                                                            {"regions", &module.regions},
                                                            {"recursion", &module.recursionLimit},
                                                            {"reserved", &module.reservedWords}};
    for (auto [name, field] : counts)
      if (head == name)
        return void(*field = count());
    if (head == "allocator") {
      module.allocator = count();
    } else if (head == "open_lines") {
      module.mayLeaveLineOpen = true;
    } else if (head == "file") {
      module.files.push_back(text());
    } else if (head == "data") {
      while (!atLineEnd())
        module.data.push_back(number());
    } else if (require(head == "function", "expected a declaration")) {
      std::string name = text();
      unsigned parameters = count();
      open.push_back(&module.functions[module.addFunction(name, parameters, count())].body);
      place = {};
    }
  }

  void closeBody(bool isElse) {
    require(stack.empty() && !unstoredResults, "values are left on the stack");
    Body* closed = open.pop_back_val();
    if (!isElse)
      return;
    Stmt* parent = open.empty() ? nullptr : &open.back()->back();
    if (require(parent && parent->op == Op::If && closed == &parent->body, "`else` without `if`"))
      open.push_back(&parent->otherwise);
  }

  void parseInstruction(llvm::StringRef head) {
    Safety safety = head.consume_back(".checked")    ? Safety::Checked
                    : head.consume_back(".wrapping") ? Safety::Wrapping
                                                     : Safety::Proven;
    const auto* row = llvm::find_if(operations, [&](const OpInfo& row) { return row.mnemonic == head; });
    if (!require(row != operations.end() && row->kind != OpKind::Linear, "unknown instruction"))
      return;
    Op op = Op(row - operations.begin());
    require(safety == Safety::Proven || isFallible(op), "this instruction cannot fail");
    int64_t immediate = op == Op::Const                                           ? number()
                        : row->immediate == Immediate::Text                       ? module.internText(text())
                        : row->immediate != Immediate::None || op == Op::SetLocal ? count()
                                                                                  : 0;
    Function& function = module.functions.back();
    if (op == Op::Local || op == Op::SetLocal)
      function.locals = std::max<unsigned>(function.locals, immediate + 1);
    if (op == Op::Block || op == Op::Loop)
      function.labels = std::max<unsigned>(function.labels, immediate + 1);
    if (isValue(op))
      pushValue(op, safety, immediate);
    else if (op == Op::SetLocal && stack.empty())
      storeResult(immediate);
    else
      addStatement(op, immediate);
  }

  void pushValue(Op op, Safety safety, int64_t immediate) {
    size_t pops = info(op).pops;
    if (!require(stack.size() >= pops, "too few values on the stack"))
      return;
    Tree tree{op == Op::Const ? Expr(immediate) : Expr(op, immediate), 1};
    tree.expr.safety = safety;
    for (Tree& operand : llvm::MutableArrayRef(stack).take_back(pops)) {
      tree.depth = std::max(tree.depth, operand.depth + 1);
      tree.expr.operands.push_back(std::move(operand.expr));
    }
    require(tree.depth < deepestNesting, "nested too deeply");
    stack.resize(stack.size() - pops);
    stack.push_back(std::move(tree));
  }

  void storeResult(Local local) {
    Stmt* producer = open.back()->empty() ? nullptr : &open.back()->back();
    if (!require(producer && (unstoredResults || producer->op == Op::Call), "too few values on the stack"))
      return;
    producer->results.insert(producer->results.begin(), local);
    unstoredResults -= unstoredResults > 0;
  }

  void addStatement(Op op, int64_t immediate) {
    require(!unstoredResults, "values are left on the stack");
    Stmt stmt{.op = op, .immediate = op == Op::SetLocal ? 0 : immediate, .place = place};
    if (op == Op::SetLocal)
      stmt.results.push_back(immediate);
    for (Tree& tree : std::exchange(stack, {}))
      stmt.operands.push_back(std::move(tree.expr));
    unstoredResults = op == Op::Device ? count() : std::max(info(op).pushes, 0);
    open.back()->push_back(std::move(stmt));
    if (info(op).kind == OpKind::Structure && require(open.size() < deepestNesting, "nested too deeply"))
      open.push_back(&open.back()->back().body);
  }

  Module module;
  llvm::SmallVector<Body*> open;
  std::vector<Tree> stack;
  unsigned unstoredResults = 0;
  Place place;
  llvm::StringRef rest;
  std::string problem;
};

} // namespace

llvm::Expected<Module> parse(llvm::StringRef text) { return Parser().run(text); }

} // namespace nzc::ir
