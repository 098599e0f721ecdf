// All of Python's syntax, so that what nz lacks can be refused by name later. Rules carry the names of the language
// reference. Once a keyword or operator has matched there is no going back: `| expected(...)` reports what is missing.
#include "frontend/syntax/layout.h"
#include "frontend/syntax/parse.h"
#include "frontend/syntax/tree_builder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace nzc::frontend {
namespace {

using x3::eps;
using x3::lexeme;
using x3::lit;
using x3::standard::char_;

struct PythonBuilder : TreeBuilder {
  const Layout* layout = nullptr;
  unsigned depth = 0;

  /// The depth of the logical line that starts at `position`; -1 at the end of the file.
  int depthAt(Iterator position) const {
    auto found = layout->depths.find(position - parsed.data());
    return found == layout->depths.end() ? -1 : int(found->second);
  }

  void report(const SyntaxError& error) const {
    diagnostics.error(inSource(error.where, error.where + 1), error.message);
  }
};

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }
llvm::StringRef wordAt(Iterator first, Iterator last) {
  return llvm::StringRef(first, last - first).take_while(isNameCharacter);
}

constexpr auto keyword(llvm::StringLiteral word) {
  return ScanParser([word](Iterator& first, Iterator last, const auto&) {
    bool matches = first != last && *first == word[0] && wordAt(first, last) == word;
    first += matches ? word.size() : 0;
    return matches;
  });
}

const auto identifier = ScanParser([](Iterator& first, Iterator last, const auto&) {
  static const llvm::StringSet<> reserved{"False",  "None",   "True",    "and",      "as",       "assert", "async",
                                          "await",  "break",  "class",   "continue", "def",      "del",    "elif",
                                          "else",   "except", "finally", "for",      "from",     "global", "if",
                                          "import", "in",     "is",      "lambda",   "nonlocal", "not",    "or",
                                          "pass",   "raise",  "return",  "try",      "while",    "with",   "yield"};
  llvm::StringRef word = wordAt(first, last);
  bool matches = !word.empty() && !llvm::isDigit(word[0]) && !reserved.contains(word);
  first += matches ? word.size() : 0;
  return matches;
});

const auto strings = ScanParser([](Iterator& first, Iterator last, const auto& context) {
  PythonBuilder& builder = builderIn(context);
  llvm::SmallVector<llvm::StringRef> literals;
  for (;; x3::skip_over(first, last, context)) {
    llvm::StringRef rest(first, last - first);
    size_t prefix = rest.find_first_not_of("rRbBfFuU");
    size_t length =
        prefix <= 2 && (rest[prefix] == '"' || rest[prefix] == '\'') ? lengthOfQuoted(rest.substr(prefix)) : 0;
    if (!length)
      break;
    literals.push_back(builder.inSource(first, first + prefix + length));
    first += prefix + length;
  }
  if (!literals.empty())
    builder.nodes.push_back(decodeStrings(literals, builder.diagnostics));
  return !literals.empty();
});

const auto atThisDepth = ScanParser([](Iterator& first, Iterator, const auto& context) {
  return builderIn(context).depthAt(first) == int(builderIn(context).depth);
});

/// Tells the statement `match` from a variable of that name.
const auto lineOpensBlock = ScanParser([](Iterator& first, Iterator last, const auto& context) {
  Iterator end = first;
  while (end != last && builderIn(context).depthAt(end) < 0)
    ++end;
  return llvm::StringRef(first, end - first).rtrim().endswith(":");
});

/// Parses the statements of one block. A statement with an error is skipped, with any block that belongs to it.
template <class Statement> constexpr auto statementsAt(unsigned indent, Statement statement) {
  return ScanParser([=](Iterator& first, Iterator last, const auto& context) {
    PythonBuilder& builder = builderIn(context);
    int depth = builder.depth + indent;
    if (builder.depthAt(first) < depth)
      return false;
    for (; builder.depthAt(first) >= depth; x3::skip_over(first, last, context)) {
      size_t nodes = builder.nodes.size();
      unsigned openNodes = builder.openNodes;
      builder.depth = depth;
      try {
        if (builder.depthAt(first) > depth)
          throw SyntaxError{first, "unexpected indentation"};
        (statement | expected("a statement")).parse(first, last, context, x3::unused, x3::unused);
      } catch (const SyntaxError& error) {
        builder.report(error);
        builder.nodes.resize(nodes);
        builder.openNodes = openNodes;
        for (first = std::min(error.where + 1, last); first != last; ++first)
          if (builder.depthAt(first) >= 0 && builder.depthAt(first) <= depth &&
              !llvm::is_contained(std::array{"elif", "else", "except", "finally"}, wordAt(first, last)))
            break;
      }
    }
    builder.depth = depth - indent;
    return true;
  });
}

// clang-format off
#define RULE(name) const x3::rule<struct name##Tag> name{#name}
RULE(expression); RULE(namedExpression); RULE(starExpression); RULE(expressionList); RULE(yieldOrList);
RULE(disjunction); RULE(conjunction); RULE(inversion); RULE(comparison); RULE(bitwiseOr); RULE(bitwiseXor);
RULE(bitwiseAnd); RULE(shift); RULE(sum); RULE(term); RULE(factor); RULE(primary); RULE(atom); RULE(number); RULE(name);
RULE(forClauses); RULE(targetList); RULE(argument); RULE(arguments); RULE(slice); RULE(display); RULE(lambdaParameter);
RULE(parameter); RULE(statement); RULE(simpleStatements); RULE(simpleStatement); RULE(assignment); RULE(block);
RULE(ifTail); RULE(definition); RULE(importStatement); RULE(unsupportedStatement); RULE(absent);
RULE(tryStatement); RULE(withStatement); RULE(matchStatement); RULE(pattern); RULE(closedPattern);

constexpr auto must = [](auto parser, const char* what) { return x3::as_parser(parser) | expected(what); };
constexpr auto operand = [](auto parser) { return parser | expected("an expression"); };
constexpr auto maybe = [](auto parser) { return parser | absent; };
constexpr auto commaList = [](auto element) { return element % ',' >> -lit(','); };
constexpr auto symbol = [](auto parser) { return leaf(Kind::Operator)[lexeme[parser]]; };
constexpr auto leftAssociative = [](auto next, auto operators) {
  return next >> *extend(Kind::Binary)[symbol(operators >> !lit('=')) >> operand(next)];
};
/// One element, or with a comma a tuple of them.
constexpr auto tupleOf = [](auto element) { return element >> -extend(Kind::Tuple)[',' >> -commaList(element)]; };
constexpr auto starred = [](auto element) { return node(Kind::Starred)['*' >> operand(bitwiseOr)] | element; };
const auto equals = lexeme['=' >> !lit('=')];
const auto digits = +char_('0', '9') % '_';

const auto absent_def = node(Kind::Absent)[eps];
const auto name_def = leaf(Kind::Name)[identifier];
const auto number_def = leaf(Kind::Number)[lexeme[
    ('0' >> char_("xXoObB") >> +char_("0-9a-fA-F_"))
    | (((digits >> -('.' >> -digits)) | ('.' >> digits)) >> -(char_("eE") >> -char_("+-") >> digits) >> -char_("jJ"))]];

const auto forClauses_def = +(node(Kind::ForClause)[keyword("for") >> must(targetList, "a name") >> must(keyword("in"), "`in`")
                                                    >> operand(disjunction)]
                              >> *node(Kind::IfClause)[keyword("if") >> operand(disjunction)]);
const auto element = starred(namedExpression) >> -extend(Kind::Comprehension)[forClauses];
// In brackets of its own a comprehension fills the container, as `[*(...)]` does.
const auto filling = extend(Kind::Comprehension)[forClauses] >> extend(Kind::Starred)[eps];
const auto entry = (node(Kind::DoubleStarred)["**" >> operand(bitwiseOr)]
                    | (starred(namedExpression) >> -extend(Kind::Pair)[':' >> operand(expression)]))
                   >> -filling;
const auto display_def = node(Kind::Tuple)[lit('(') >> ')']
    | parenthesised['(' >> operand((&keyword("yield") >> yieldOrList) | tupleOf(element)) >> must(')', "`,` or `)`")]
    | node(Kind::List)['[' >> -commaList(starred(namedExpression) >> -filling) >> must(']', "`,` or `]`")]
    | node(Kind::Set)['{' >> -commaList(entry) >> must('}', "`,` or `}`")];
const auto atom_def = strings | name | number | display
    | leaf(Kind::Constant)[keyword("None") | keyword("True") | keyword("False") | "..."];

const auto argument_def = node(Kind::Keyword)[name >> equals >> operand(expression)]
    | node(Kind::DoubleStarred)["**" >> operand(expression)] | node(Kind::Starred)['*' >> operand(expression)] | element;
const auto arguments_def = '(' >> -commaList(argument) >> must(')', "`,` or `)`");
const auto sliceTail = ':' >> maybe(expression) >> maybe(':' >> maybe(expression));
const auto slice_def = node(Kind::Slice)[absent >> sliceTail] | (namedExpression >> -extend(Kind::Slice)[sliceTail]);
const auto primary_def = node(Kind::Unsupported)[symbol(keyword("await")) >> operand(primary)]
    | (atom >> *(extend(Kind::Call)[arguments]
                 | extend(Kind::Attribute)['.' >> must(name, "a name")]
                 | extend(Kind::Subscript)['[' >> operand(tupleOf(slice)) >> must(']', "`]`")]));

const auto factor_def = node(Kind::Unary)[symbol(char_("+~-")) >> operand(factor)]
    | (primary >> -extend(Kind::Binary)[symbol("**" >> !lit('=')) >> operand(factor)]);
const auto term_def = leftAssociative(factor, lit("//") | ('*' >> !lit('*')) | char_("/%@"));
const auto sum_def = leftAssociative(term, char_("+-") >> !lit('>'));
const auto shift_def = leftAssociative(sum, lit("<<") | ">>");
const auto bitwiseAnd_def = leftAssociative(shift, lit('&'));
const auto bitwiseXor_def = leftAssociative(bitwiseAnd, lit('^'));
const auto bitwiseOr_def = leftAssociative(bitwiseXor, lit('|'));
const auto comparator = symbol(lit("==") | "!=" | "<=" | ">=" | (char_("<>") >> !char_("<>")))
    | leaf(Kind::Operator)[keyword("in") | (keyword("not") >> keyword("in")) | (keyword("is") >> -keyword("not"))];
const auto comparison_def = bitwiseOr >> -extend(Kind::Compare)[+(comparator >> operand(bitwiseOr))];
const auto inversion_def = node(Kind::Not)[keyword("not") >> operand(inversion)] | comparison;
const auto conjunction_def = inversion >> *extend(Kind::And)[keyword("and") >> operand(inversion)];
const auto disjunction_def = conjunction >> *extend(Kind::Or)[keyword("or") >> operand(conjunction)];

constexpr auto parameterWith = [](auto annotation) {
  return node(Kind::Parameter)[((symbol(lit("**") | '*' | '/') >> maybe(name)) | (absent >> name)) >> annotation
                               >> maybe('=' >> operand(expression))];
};
const auto lambdaParameter_def = parameterWith(absent);
const auto parameter_def = parameterWith(maybe(':' >> operand(expression)));
const auto expression_def =
    node(Kind::Lambda)[keyword("lambda") >> node(Kind::Parameters)[-commaList(lambdaParameter)] >> must(':', "`:`")
                       >> operand(expression)]
    | (disjunction >> -extend(Kind::Conditional)[keyword("if") >> operand(disjunction) >> must(keyword("else"), "`else`")
                                                 >> operand(expression)]);
const auto namedExpression_def = node(Kind::Walrus)[name >> ":=" >> operand(expression)] | expression;
const auto starExpression_def = starred(expression);
const auto expressionList_def = tupleOf(starExpression);
const auto targetList_def = tupleOf(starred(bitwiseOr));
const auto yieldOrList_def = node(Kind::YieldFrom)[keyword("yield") >> keyword("from") >> operand(expression)]
    | node(Kind::Yield)[keyword("yield") >> maybe(expressionList)] | expressionList;

const auto augmentedOperator = symbol((lit("**") | "//" | "<<" | ">>" | char_("+*/%@&|^-")) >> '=');
const auto assignment_def = yieldOrList
    >> (extend(Kind::Assign)[+(equals >> operand(yieldOrList))]
        | extend(Kind::AugmentedAssign)[augmentedOperator >> operand(yieldOrList)]
        | extend(Kind::AnnotatedAssign)[':' >> operand(expression) >> maybe('=' >> operand(yieldOrList))]
        | extend(Kind::Expression)[eps]);
const auto dottedName = leaf(Kind::Name)[(*lit('.') >> identifier % '.') | +lit('.') | '*'];
const auto alias = node(Kind::Alias)[dottedName >> maybe(keyword("as") >> must(name, "a name"))];
const auto importStatement_def = node(Kind::Import)[keyword("import") >> must(alias % ',', "a module")]
    | node(Kind::FromImport)[keyword("from") >> must(dottedName, "a module") >> must(keyword("import"), "`import`")
                             >> must(('(' >> commaList(alias) >> must(')', "`)`")) | (alias % ','), "a name")];
const auto simpleStatement_def = node(Kind::Return)[keyword("return") >> maybe(expressionList)]
    | node(Kind::Pass)[keyword("pass")] | node(Kind::Break)[keyword("break")] | node(Kind::Continue)[keyword("continue")]
    | node(Kind::Global)[keyword("global") >> must(name % ',', "a name")]
    | node(Kind::Nonlocal)[keyword("nonlocal") >> must(name % ',', "a name")]
    | node(Kind::Del)[keyword("del") >> operand(targetList)]
    | node(Kind::Assert)[keyword("assert") >> operand(expression) >> maybe(',' >> operand(expression))]
    | node(Kind::Raise)[keyword("raise") >> maybe(expression) >> maybe(keyword("from") >> operand(expression))]
    | importStatement | assignment;
const auto simpleStatements_def = simpleStatement % ';' >> -lit(';') >> must('\n', "the end of the statement");

const auto block_def = must(':', "`:`")
    >> node(Kind::Suite)[('\n' >> must(statementsAt(1, statement), "an indented block")) | must(simpleStatements, "a statement")];
const auto elseBlock = maybe(atThisDepth >> keyword("else") >> block);
const auto ifTail_def = operand(namedExpression) >> block
    >> (node(Kind::If)[atThisDepth >> keyword("elif") >> ifTail] | elseBlock);
const auto decorators = node(Kind::Decorators)[*('@' >> operand(namedExpression) >> must('\n', "the end of the line"))];
const auto definition_def =
    node(Kind::Def)[decorators >> keyword("def") >> must(name, "a name") >> must('(', "`(`")
                    >> node(Kind::Parameters)[-commaList(parameter)] >> must(')', "`,` or `)`")
                    >> maybe("->" >> operand(expression)) >> block]
    | node(Kind::Class)[decorators >> keyword("class") >> must(name, "a name") >> node(Kind::Tuple)[-arguments] >> block];

const auto handler = node(Kind::Handler)[atThisDepth >> keyword("except")
    >> ((expression >> maybe(keyword("as") >> must(name, "a name"))) | (absent >> absent)) >> block];
const auto finallyBlock = atThisDepth >> keyword("finally") >> block;
const auto tryStatement_def = node(Kind::Try)[keyword("try") >> block
    >> ((+handler >> elseBlock >> maybe(finallyBlock)) | (absent >> must(finallyBlock, "`except` or `finally`")))];
const auto withItem = node(Kind::WithItem)[expression >> maybe(keyword("as") >> must(bitwiseOr, "a name"))];
const auto withStatement_def = node(Kind::With)[keyword("with")
    >> (node(Kind::Tuple)['(' >> commaList(withItem) >> ')' >> &lit(':')] | node(Kind::Tuple)[operand(withItem % ',')])
    >> block];

const auto capture = node(Kind::Capture)[absent >> name >> !char_(".(")];
const auto itemPattern = node(Kind::Starred)['*' >> must(capture, "a name")] | pattern;
const auto dottedValue = name >> *extend(Kind::Attribute)['.' >> must(name, "a name")];
const auto literalValue = !identifier >> !char_("([{") >> sum;
const auto entryPattern = node(Kind::DoubleStarred)["**" >> must(capture, "a name")]
    | node(Kind::Pair)[(dottedValue | literalValue) >> must(':', "`:`") >> must(pattern, "a pattern")];
const auto argumentPattern = node(Kind::Keyword)[name >> equals >> must(pattern, "a pattern")] | pattern;
const auto openPattern = node(Kind::SequencePattern)[&lit('*') >> commaList(itemPattern)]
    | (pattern >> -extend(Kind::SequencePattern)[',' >> -commaList(itemPattern)]);
const auto closedPattern_def = strings | capture
    | (dottedValue >> -extend(Kind::ClassPattern)['(' >> -commaList(argumentPattern) >> must(')', "`,` or `)`")])
    | node(Kind::SequencePattern)[(lit('(') >> ')') | ('[' >> -commaList(itemPattern) >> must(']', "`,` or `]`"))]
    | ('(' >> must(openPattern, "a pattern") >> must(')', "`,` or `)`"))
    | node(Kind::MappingPattern)['{' >> -commaList(entryPattern) >> must('}', "`,` or `}`")]
    | literalValue;
const auto pattern_def = closedPattern >> -extend(Kind::OrPattern)[+('|' >> must(closedPattern, "a pattern"))]
    >> -extend(Kind::Capture)[keyword("as") >> must(name, "a name")];
const auto caseClause = node(Kind::Case)[must(keyword("case"), "`case`") >> must(openPattern, "a pattern")
                                         >> maybe(keyword("if") >> operand(namedExpression)) >> block];
const auto matchStatement_def = node(Kind::Match)[keyword("match") >> lineOpensBlock
    >> operand(tupleOf(starred(namedExpression))) >> must(':', "`:`") >> '\n' >> must(statementsAt(1, caseClause), "an indented block")];

const auto header = *(strings | (char_ - char_(":\n")) | (':' >> !lit('\n') >> &(*(char_ - char_(":\n")) >> ':')));
const auto unsupportedStatement_def = node(Kind::Unsupported)[symbol(keyword("async")) >> header >> block];
const auto statement_def = node(Kind::If)[keyword("if") >> ifTail]
    | node(Kind::While)[keyword("while") >> operand(namedExpression) >> block >> elseBlock]
    | node(Kind::For)[keyword("for") >> must(targetList, "a name") >> must(keyword("in"), "`in`") >> operand(expressionList)
                      >> block >> elseBlock]
    | definition | tryStatement | withStatement | matchStatement | unsupportedStatement | simpleStatements;

BOOST_SPIRIT_DEFINE(expression, namedExpression, starExpression, expressionList, yieldOrList, disjunction, conjunction,
                    inversion, comparison, bitwiseOr, bitwiseXor, bitwiseAnd, shift, sum, term, factor, primary, atom,
                    number, name, forClauses, targetList, argument, arguments, slice, display, lambdaParameter,
                    parameter, statement, simpleStatements, simpleStatement, assignment, block, ifTail, definition,
                    importStatement, unsupportedStatement, absent, tryStatement, withStatement, matchStatement, pattern,
                    closedPattern)
// clang-format on

template <class Parser> Node parseAll(PythonBuilder& builder, const Parser& parser) {
  Iterator first = builder.parsed.begin();
  try {
    x3::phrase_parse(first, builder.parsed.end(), x3::with<BuilderTag>(std::ref(builder))[parser], lit(' '));
  } catch (const SyntaxError& error) {
    builder.report(error);
    return {Kind::Constant, builder.source, {}, "None"};
  }
  return std::move(builder.nodes.back());
}

} // namespace

Node parsePython(llvm::StringRef source, Diagnostics& diagnostics) {
  std::optional<Layout> layout = analyseLayout(source, diagnostics);
  if (!layout || source.empty())
    return {Kind::Suite, source};
  PythonBuilder builder{{source, layout->text, diagnostics}, &*layout};
  return parseAll(builder, node(Kind::Suite)[-statementsAt(0, statement)]);
}

Node parseEmbeddedExpression(llvm::StringRef source, Diagnostics& diagnostics) {
  std::string oneLine = source.str();
  std::ranges::replace(oneLine, '\n', ' ');
  PythonBuilder builder{{source, oneLine, diagnostics}};
  return parseAll(builder, operand(expressionList) >> must(x3::eoi, "`}`"));
}

} // namespace nzc::frontend
