#pragma once

#include "frontend/syntax/tree.h"
#include "ir/source/diagnostics.h"

namespace nzc::frontend {

/// Parses a file from `Diagnostics::addSource` into a `Suite`. Statements with errors are reported and left out.
Node parsePython(llvm::StringRef source, Diagnostics& diagnostics);

/// Parses the part of a source that is between the braces of an f-string.
Node parseEmbeddedExpression(llvm::StringRef source, Diagnostics& diagnostics);

/// The value of adjacent string literals, each with its prefix and quotes.
Node decodeStrings(llvm::ArrayRef<llvm::StringRef> literals, Diagnostics& diagnostics);

/// Reports what the grammar lets through and Python does not, such as a parameter that is named twice.
void checkSyntaxRules(const Node& tree, Diagnostics& diagnostics);

/// Rewrites comprehensions as generator functions, gives lambdas a body of statements, and puts a class's name before
/// the private names in it.
void desugar(Node& tree);

} // namespace nzc::frontend
