// The few values that an expression can have, such as the addresses of the strings that reach a call. Unlike a range,
// it has no values between them. It takes no notice of the order of statements.
#pragma once

#include "ir/module.h"

#include <set>

namespace nzc::click4 {

class PossibleValues {
public:
  struct Set {
    std::set<int64_t> values = {};
    bool isAny = false;   ///< There are too many to list.
    bool isLoose = false; ///< They include words of the module's data that may never come here.

    /// True if that adds anything.
    bool include(const Set& other);
  };

  explicit PossibleValues(const ir::Module& module);

  Set of(ir::FunctionId function, const ir::Expr& expr) const;

private:
  bool follow(ir::FunctionId function, const ir::Stmt& stmt);
  Set compute(ir::FunctionId function, const ir::Expr& expr) const;
  Set charactersAt(const Set& addresses, ir::Range range) const;
  Set combine(const ir::Expr& expr, const Set& left, const Set& right) const;

  const ir::Module& module;
  std::vector<std::vector<Set>> locals, results; ///< Of each function.
  std::vector<Set> globals, regions;
  bool makesTexts = false;
};

} // namespace nzc::click4
