// Reads the text form by running the stack machine on trees: a value instruction pops its operands and pushes a
// node, and a statement takes the whole stack.
#include "ir/keywords.h"
#include "ir/text.h"
#include "ir/verifier.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::ir {
namespace {

constexpr int64_t largestCount = 1 << 20, largestColumn = 1 << 30;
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

  unsigned count(int64_t largest = largestCount) {
    int64_t value = number();
    return require(value >= 0 && value <= largest, "the number is out of range") ? value : 0;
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

  /// Takes the next word if it is this one.
  bool accept(llvm::StringRef wanted) {
    if (llvm::getToken(rest).first != wanted)
      return false;
    word();
    return true;
  }

  bool atDigit() { return !atLineEnd() && llvm::isDigit(rest.front()); }
  bool hasMore() { return problem.empty() && !atLineEnd(); }

  template <class Enumeration> Enumeration oneOf(llvm::ArrayRef<llvm::StringLiteral> names) {
    const auto* found = llvm::find(names, word());
    return Enumeration(require(found != names.end(), "unknown word") ? found - names.begin() : 0);
  }

  Place parsePlace() {
    Place parsed{count(), count()};
    if (atDigit()) {
      parsed.column = count(largestColumn);
      parsed.length = count(largestColumn);
    }
    return parsed;
  }

  /// A line has one declaration, or any number of instructions.
  void parseLine() {
    if (open.empty())
      return parseDeclaration();
    while (hasMore() && !open.empty()) {
      if (accept("at"))
        place = parsePlace();
      else if (accept("seldom"))
        isSeldom = true;
      else if (bool isElse = accept("else"); isElse || accept("end"))
        closeBody(isElse);
      else
        parseInstruction();
    }
  }

  void parseDeclaration() {
    if (accept("function"))
      parseFunctionHead();
    else if (accept("device"))
      parseDeviceOperation();
    else if (accept("text"))
      module.texts.push_back(text());
    else
      require(parseSetting() || parseMemory() || parseSources(), "expected a declaration");
  }

  bool parseSetting() {
    for (auto [name, field] : keywords::moduleCounts)
      if (accept(name))
        return module.*field = count(), true;
    for (auto [name, field] : keywords::moduleOptions)
      if (accept(name))
        return module.*field = count(), true;
    for (auto [name, field] : keywords::moduleFlags)
      if (accept(name))
        return module.*field = true;
    return false;
  }

  bool parseMemory() {
    if (accept("data")) {
      while (hasMore())
        module.data.push_back(number());
    } else if (accept("pool")) {
      Region region = count();
      module.poolOfRegion[region] = count();
    } else if (accept("table")) {
      for (Table& table = module.tables[count()]; hasMore();)
        table.push_back(accept("_") ? std::nullopt : std::optional(number()));
    } else if (accept("unset")) {
      for (char bit : word())
        if (require(bit == '0' || bit == '1', "expected a 0 or a 1 for each word"))
          module.unsetData.push_back(bit == '1');
    } else if (accept("variables_in_data")) {
      module.variablesInData = {number(), count()};
    } else {
      return false;
    }
    return true;
  }

  bool parseSources() {
    if (accept("file")) {
      module.files.push_back(text());
    } else if (accept("source")) {
      module.sources.emplace_back();
    } else if (!module.sources.empty() && accept("line")) {
      module.sources.back() += text();
    } else if (accept("reads_to_end")) {
      module.readsToEnd = parsePlace();
    } else if (accept("warning")) {
      std::string message = text();
      module.warnings.emplace_back(parsePlace(), std::move(message));
    } else {
      return false;
    }
    return true;
  }

  void parseDeviceOperation() {
    DeviceOperation& operation = module.deviceOperations.emplace_back();
    operation.name = text();
    operation.effect = oneOf<DeviceEffect>(keywords::deviceEffects);
    operation.results = count();
    while (hasMore())
      operation.operands.push_back(oneOf<DeviceOperand>(keywords::deviceOperands));
  }

  /// The counts of locals and labels may be left out, as they grow to hold those that the code names.
  void parseFunctionHead() {
    std::string name = text();
    unsigned parameters = count();
    Function& function = module.functions[module.addFunction(name, parameters, count())];
    for (auto [keyword, field] : keywords::functionCounts)
      if (accept(keyword))
        function.*field = std::max(function.*field, count());
    for (auto [keyword, field] : keywords::functionFlags)
      function.*field = accept(keyword);
    if (accept("stands_for"))
      function.standsFor = oneOf<Op>(llvm::to_vector(llvm::map_range(operations, std::mem_fn(&OpInfo::mnemonic))));
    open.push_back(&function.body);
    place = {};
  }

  /// What may follow a value: `[low high]` or `[word]`, and then `last`.
  void parseFacts(Expr& node) {
    if (accept("[word]")) {
      node.range = module.word();
    } else if (!atLineEnd() && rest.consume_front("[")) {
      node.range.low = number();
      llvm::StringRef high = word();
      require(high.consume_back("]") && !high.getAsInteger(10, node.range.high), "expected a number and `]`");
    }
    node.isLastUse = accept("last");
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

  void parseInstruction() {
    bool isAllocation = accept("allocating");
    llvm::StringRef head = word();
    Safety safety = head.consume_back(".checked")    ? Safety::Checked
                    : head.consume_back(".wrapping") ? Safety::Wrapping
                                                     : Safety::Proven;
    const auto* row = llvm::find_if(operations, [&](const OpInfo& row) { return row.mnemonic == head; });
    if (!require(row != operations.end() && row->kind != OpKind::Linear, "unknown instruction"))
      return;
    Op op = Op(row - operations.begin());
    require(safety == Safety::Proven || isFallible(op), "this instruction cannot fail");
    require(!isAllocation || op == Op::Call, "only a call can allocate");
    int64_t immediate = op == Op::Const                                           ? number()
                        : row->immediate == Immediate::Text                       ? module.internText(text())
                        : row->immediate != Immediate::None || op == Op::SetLocal ? count()
                                                                                  : 0;
    Function& function = module.functions.back();
    if (op == Op::Local || op == Op::SetLocal || op == Op::Forget)
      function.locals = std::max<unsigned>(function.locals, immediate + 1);
    if (op == Op::Block || op == Op::Loop)
      function.labels = std::max<unsigned>(function.labels, immediate + 1);
    if (isValue(op))
      pushValue(op, safety, immediate);
    else if (op == Op::SetLocal && stack.empty())
      storeResult(immediate);
    else
      addStatement(op, immediate, isAllocation);
  }

  void pushValue(Op op, Safety safety, int64_t immediate) {
    size_t pops = info(op).pops;
    if (!require(stack.size() >= pops, "too few values on the stack"))
      return;
    Tree tree{op == Op::Const ? Expr(immediate) : Expr(op, immediate), 1};
    tree.expr.safety = safety;
    parseFacts(tree.expr);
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

  void addStatement(Op op, int64_t immediate, bool isAllocation) {
    require(!unstoredResults, "values are left on the stack");
    Stmt stmt{.op = op, .immediate = op == Op::SetLocal ? 0 : immediate, .place = place, .isAllocation = isAllocation};
    stmt.isSeldom = std::exchange(isSeldom, false);
    if (op == Op::SetLocal)
      stmt.results.push_back(immediate);
    for (Tree& tree : std::exchange(stack, {}))
      stmt.operands.push_back(std::move(tree.expr));
    const DeviceOperation* device = op == Op::Device ? module.findDeviceOperation(module.texts[immediate]) : nullptr;
    require(device || op != Op::Device, "this operation is not declared");
    unstoredResults = device ? device->results : std::max(info(op).pushes, 0);
    open.back()->push_back(std::move(stmt));
    if (info(op).kind == OpKind::Structure && require(open.size() < deepestNesting, "nested too deeply"))
      open.push_back(&open.back()->back().body);
  }

  Module module;
  llvm::SmallVector<Body*> open;
  std::vector<Tree> stack;
  unsigned unstoredResults = 0;
  Place place;
  bool isSeldom = false; ///< Of the next statement.
  llvm::StringRef rest;
  std::string problem;
};

} // namespace

llvm::Expected<Module> parse(llvm::StringRef text) { return Parser().run(text); }

} // namespace nzc::ir
