#include "ir/keywords.h"
#include "ir/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace nzc::ir {
namespace {

std::string quoted(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printEscapedString(text, out << '"');
  return result + '"';
}

llvm::raw_ostream& operator<<(llvm::raw_ostream& out, Place place) {
  out << place.file << ' ' << place.line;
  return place.column || place.length ? out << ' ' << place.column << ' ' << place.length : out;
}

class Printer {
public:
  Printer(const Module& module, llvm::raw_ostream& out) : module(module), out(out) {}

  void printModule() {
    printSettings();
    printMemory();
    for (const std::string& text : module.texts)
      out << "text " << quoted(text) << '\n';
    for (const DeviceOperation& operation : module.deviceOperations)
      print(operation);
    printSources();
    for (const Function& function : module.functions)
      print(function);
  }

  void print(const Body& body, unsigned depth) {
    for (const Stmt& stmt : body) {
      auto line = [&]() -> llvm::raw_ostream& { return out.indent(2 * depth); };
      if (std::exchange(place, stmt.place) != stmt.place)
        line() << "at " << place << '\n';
      if (stmt.isSeldom)
        line() << "seldom\n";
      forEachOperandNode(stmt, [&](const Expr& node) { line() << spell(node) << '\n'; });
      if (stmt.op != Op::SetLocal)
        line() << (stmt.isAllocation ? "allocating " : "")
               << printInstruction(module, stmt.op, Safety::Proven, stmt.immediate) << '\n';
      for (Local result : llvm::reverse(stmt.results))
        line() << info(Op::SetLocal).mnemonic << ' ' << result << '\n';
      print(stmt.body, depth + 1);
      if (!stmt.otherwise.empty())
        line() << "else\n";
      print(stmt.otherwise, depth + 1);
      if (info(stmt.op).kind == OpKind::Structure)
        line() << "end\n";
    }
  }

private:
  /// A range that goes without saying is left out.
  std::string spell(const Expr& node) const {
    std::string text = printInstruction(module, node.op, node.safety, node.immediate);
    if (node.range != (node.isConstant() ? Range::exactly(node.immediate) : Range()))
      text +=
          node.range == module.word() ? " [word]" : llvm::formatv(" [{0} {1}]", node.range.low, node.range.high).str();
    return node.isLastUse ? text + " last" : text;
  }

  void printSettings() {
    for (auto [name, field] : keywords::moduleCounts)
      out << name << ' ' << module.*field << '\n';
    for (auto [name, field] : keywords::moduleOptions)
      if (module.*field)
        out << name << ' ' << *(module.*field) << '\n';
    for (auto [name, field] : keywords::moduleFlags)
      if (module.*field)
        out << name << '\n';
  }

  void printMemory() {
    for (auto [region, pool] : module.poolOfRegion)
      out << "pool " << region << ' ' << pool << '\n';
    for (const auto& [region, table] : module.tables) {
      out << "table " << region;
      for (std::optional<int64_t> word : table)
        out << ' ' << (word ? std::to_string(*word) : "_");
      out << '\n';
    }
    if (!module.data.empty()) {
      llvm::interleave(module.data, out << "data ", " ");
      out << '\n';
    }
    if (!module.unsetData.empty()) {
      out << "unset ";
      for (size_t address = 0; address < module.unsetData.size(); ++address)
        out << (module.unsetData[address] ? '1' : '0');
      out << '\n';
    }
    if (auto [address, count] = module.variablesInData; address || count)
      out << "variables_in_data " << address << ' ' << count << '\n';
  }

  void printSources() {
    for (const std::string& file : module.files)
      out << "file " << quoted(file) << '\n';
    for (llvm::StringRef source : module.sources) {
      out << "source\n";
      for (size_t length = 0; !source.empty(); source = source.drop_front(length)) {
        length = std::min(source.find('\n'), source.size() - 1) + 1;
        out << "  line " << quoted(source.take_front(length)) << '\n';
      }
    }
    if (module.readsToEnd)
      out << "reads_to_end " << *module.readsToEnd << '\n';
    for (const auto& [where, message] : module.warnings)
      out << "warning " << quoted(message) << ' ' << where << '\n';
  }

  void print(const DeviceOperation& operation) {
    out << "device " << quoted(operation.name) << ' ' << keywords::deviceEffects[size_t(operation.effect)] << ' '
        << operation.results;
    for (DeviceOperand operand : operation.operands)
      out << ' ' << keywords::deviceOperands[size_t(operand)];
    out << '\n';
  }

  void print(const Function& function) {
    out << "\nfunction " << quoted(function.name) << ' ' << function.parameters << ' ' << function.results;
    for (auto [name, field] : keywords::functionCounts)
      out << ' ' << name << ' ' << function.*field;
    for (auto [name, field] : keywords::functionFlags)
      if (function.*field)
        out << ' ' << name;
    if (function.standsFor)
      out << " stands_for " << info(*function.standsFor).mnemonic;
    out << '\n';
    place = {};
    print(function.body, 1);
    out << "end\n";
  }

  const Module& module;
  llvm::raw_ostream& out;
  Place place;
};

} // namespace

std::string printInstruction(const Module& module, Op op, Safety safety, int64_t immediate) {
  std::string text = info(op).mnemonic.str();
  if (safety != Safety::Proven)
    text += safety == Safety::Checked ? ".checked" : ".wrapping";
  switch (info(op).immediate) {
  case Immediate::None: return text;
  case Immediate::Number: return text + ' ' + std::to_string(immediate);
  case Immediate::Text:
    return text + ' ' + quoted(size_t(immediate) < module.texts.size() ? module.texts[immediate] : "");
  default: return text + ' ' + std::to_string(immediate) + " ; " + module.functions[immediate].name;
  }
}

std::string print(const Module& module, const Body& body) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(module, out).print(body, 1);
  return text;
}

std::string print(const Module& module) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(module, out).printModule();
  return text;
}

} // namespace nzc::ir
