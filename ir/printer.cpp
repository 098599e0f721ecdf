#include "ir/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace nzc::ir {
namespace {

std::string quoted(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printEscapedString(text, out << '"');
  return result + '"';
}

class Printer {
public:
  Printer(const Module& module, llvm::raw_ostream& out) : module(module), out(out) {}

  void print(const Body& body, unsigned depth) {
    for (const Stmt& stmt : body) {
      auto line = [&]() -> llvm::raw_ostream& { return out.indent(2 * depth); };
      if (std::exchange(place, stmt.place) != stmt.place)
        line() << "at " << place.file << ' ' << place.line << '\n';
      forEachOperandNode(stmt, [&](const Expr& node) {
        line() << printInstruction(module, node.op, node.safety, node.immediate) << '\n';
      });
      if (stmt.op != Op::SetLocal) {
        line() << printInstruction(module, stmt.op, Safety::Proven, stmt.immediate);
        if (stmt.op == Op::Device)
          out << ' ' << stmt.results.size();
        out << '\n';
      }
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
  out << "word " << module.wordBits << "\nglobals " << module.globals << "\nregions " << module.regions
      << "\nrecursion " << module.recursionLimit << "\nreserved " << module.reservedWords << '\n';
  if (module.mayLeaveLineOpen)
    out << "open_lines\n";
  if (module.allocator)
    out << "allocator " << *module.allocator << '\n';
  for (const std::string& file : module.files)
    out << "file " << quoted(file) << '\n';
  if (!module.data.empty()) {
    llvm::interleave(module.data, out << "data ", " ");
    out << '\n';
  }
  for (const Function& function : module.functions) {
    out << "\nfunction " << quoted(function.name) << ' ' << function.parameters << ' ' << function.results << '\n';
    out << print(module, function.body) << "end\n";
  }
  return text;
}

} // namespace nzc::ir
