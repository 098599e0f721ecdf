#include "frontend/lower/tracer.h"

#include "frontend/constants.h"
#include "frontend/generated_classes.h"
#include "frontend/lower/debug_types.h"

namespace nzc::frontend {
namespace {

constexpr const char* nameOfGenerator = "<genexpr>";

/// Code that the compiler writes has one piece of the source for all its nodes.
bool hasSameText(const Node& a, const Node& b) {
  return a.text.data() == b.text.data() && a.text.size() == b.text.size();
}

bool isComprehension(const Node& node) { return node.is(Kind::Lambda, ast::comprehensionMark); }

const Node& nameOf(const Node& definition) { return definition.children[1]; }

/// CPython loads it in one instruction.
bool isFolded(const Node& node) {
  constexpr size_t shortestFoldedList = 3;
  if (node.is(Kind::List) || node.is(Kind::Set))
    return node.children.size() >= shortestFoldedList && llvm::all_of(node.children, isLiteral);
  return isLiteral(node);
}

/// The part of a statement or an expression whose code comes first.
const Node& firstToRun(const Node& node) {
  auto firstOf = [&](const Node& part) -> const Node& { return part ? firstToRun(part) : node; };
  if (isFolded(node) || node.children.empty())
    return node;
  switch (node.kind) {
  case Kind::Assign: return firstOf(ast::Assign(node).value());
  case Kind::AnnotatedAssign: return firstOf(ast::AnnotatedAssign(node).value());
  case Kind::For: return firstOf(ast::For(node).iterable());
  case Kind::Conditional: return firstOf(ast::Conditional(node).condition());
  case Kind::Unary: return firstOf(ast::Unary(node).operand());
  case Kind::Walrus: return firstOf(ast::Walrus(node).value());
  case Kind::Def:
  case Kind::Class:
  case Kind::Lambda:
  case Kind::Generator:
  case Kind::Try:
  case Kind::Import:
  case Kind::FromImport:
  case Kind::FormatString: return node;
  default: return firstOf(node.children.front());
  }
}

/// Among those that the condition jumps on. Null if it has none.
const Node* lastComparisonIn(const Node& condition) {
  if (auto logical = ast::match<ast::Logical>(condition)) {
    const Node* later = lastComparisonIn(logical->right());
    return later ? later : lastComparisonIn(logical->left());
  }
  if (condition.is(Kind::Not))
    return lastComparisonIn(ast::Wrapper(condition).value());
  return condition.is(Kind::Compare) ? &condition : nullptr;
}

/// CPython 3.11 puts the code of a comprehension's own making on its first line, until an `if` has tested a comparison,
/// and from then on on the line of that. Gives which it is at that clause, or with none, after them all.
const Node& ownerOfLine(const Node& comprehension, const Node* wanted = nullptr) {
  const Node* owner = &comprehension;
  for (const Node* clause = &ast::Function(comprehension).body().children.front(); clause != wanted;)
    if (auto branch = ast::match<ast::If>(*clause)) {
      if (const Node* comparison = lastComparisonIn(branch->condition()))
        owner = comparison;
      clause = &branch->body().children.front();
    } else if (auto inner = ast::match<ast::For>(*clause)) {
      clause = &inner->body().children.front();
    } else {
      break;
    }
  return *owner;
}

/// Whether CPython has code for it.
bool runs(const Node& statement, const Node& definition) {
  bool isInFunction = ast::Function::accepts(definition);
  if (auto assignment = ast::match<ast::AnnotatedAssign>(statement))
    return assignment->value() || !isInFunction;
  bool isDocstring = definition.is(Kind::Def) && &statement == &definition.children.back().children.front() &&
                     statement.is(Kind::Expression) && ast::Wrapper(statement).value().is(Kind::String);
  bool isGeneratedMember = definition.is(Kind::Class) && hasSameText(statement, nameOf(definition));
  return !isDocstring && !isGeneratedMember && !statement.is(Kind::Global) && !statement.is(Kind::Nonlocal);
}

/// Where the bracket before a comprehension is, or the comment that follows that.
llvm::StringRef bracketBefore(llvm::StringRef comprehension) {
  const char* before = comprehension.data() - 1;
  while (llvm::isSpace(*before))
    --before;
  return {before, 1};
}

/// As in `co_name`.
std::string nameOfFrame(const Node& definition, const Node& around) {
  if (definition.is(Kind::Def) || definition.is(Kind::Class))
    return nameOf(definition).value;
  if (!isComprehension(definition))
    return definition.is(Kind::Lambda) ? "<lambda>" : "<module>";
  std::string name = nameOfGenerator;
  forEachNode(around, [&](const Node& display) {
    bool isFilled = ast::Display::accepts(display) && display.children.size() == 1 &&
                    display.children.front().is(Kind::Starred) &&
                    ast::Wrapper(display.children.front()).value().is(Kind::Generator);
    if (isFilled && &ast::Generator(ast::Wrapper(display.children.front()).value()).function() == &definition &&
        ast::Function(definition).body().value == ast::fillingMark)
      name = display.is(Kind::List) ? "<listcomp>" : display.is(Kind::Set) ? "<setcomp>" : "<dictcomp>";
  });
  return name;
}

/// One variable serves all runs of its scope, so its copy is in globals.
bool isShared(const Scope& scope, llvm::StringRef name) {
  return scope.sort == Scope::Sort::Module ||
         (scope.sort == Scope::Sort::Function && scope.cells.contains(name) && !scope.boxes(name));
}

} // namespace

void Tracer::startPass() {
  if (!program.options.forDebugging)
    return;
  program.debugInfo = {};
  traced.clear();
  generatedContexts.clear();
  sharedCopies.clear();
  typesAssigned.clear();
  module.deviceOperations.push_back(
      {ir::lineDevice.str(), std::vector(3, ir::DeviceOperand::Word), 0, ir::DeviceEffect::Anything});
}

void Tracer::finish() {
  if (program.options.forDebugging && !program.diagnostics.hasErrors())
    program.debugInfo.types = describeForDebugger(typesAssigned.getArrayRef());
}

Tracer::Traced* Tracer::current() {
  auto found = traced.find(&frame());
  return found == traced.end() ? nullptr : &found->second;
}

bool Tracer::isGenerated(const Node& definition) const {
  return generatedContexts.contains(frame().home->outer) || definition.is(Kind::Def, generated::methodMark) ||
         (definition.is(Kind::Class) && hasSameText(definition, nameOf(definition)));
}

void Tracer::enterFrame() {
  if (!program.options.forDebugging || inLibrary())
    return;
  Scope::Sort sort = frame().scope().sort;
  const Node& definition = sort == Scope::Sort::Function ? frame().definition->syntax.node()
                           : sort == Scope::Sort::Class  ? *frame().home->classes.begin()->first
                                                         : frame().module->tree;
  if (isGenerated(definition))
    return void(generatedContexts.insert(frame().home));
  // `makeResumable` gives the first local another number.
  code().fresh();
  std::vector<ir::DebugInfo::Frame>& frames = program.debugInfo.frames;
  Traced& own = traced[&frame()] = {unsigned(frames.size()), &definition};
  frames.push_back({.function = at.active->instance.function,
                    .name = nameOfFrame(definition, frame().module->tree),
                    .file = frame().module->fileIndex,
                    .line = code().let(0).id,
                    .isFunction = sort == Scope::Sort::Function});
  declareVariables(own);
  if (sort == Scope::Sort::Class)
    beginClause(definition);
}

/// A function also shows the variables that it shares with the functions around it.
void Tracer::declareVariables(Traced& own) {
  ir::DebugInfo& info = program.debugInfo;
  auto declare = [&](const Context& owner, llvm::StringRef name) {
    if (name.contains('.'))
      return;
    bool isLocal = !isShared(*owner.scope, name);
    if (isLocal)
      info.copies.push_back({false, {code().let(ir::DebugInfo::unbound).id}});
    own.copies[name] = isLocal ? info.copies.size() - 1 : sharedCopy(owner, name);
    info.frames[own.number].variables.emplace_back(name.str(), own.copies[name]);
  };
  Scope& scope = frame().scope();
  for (llvm::StringRef name : scope.locals)
    declare(*frame().home, name);
  if (scope.sort != Scope::Sort::Function)
    return;
  for (llvm::StringRef name : scope.freeNames) {
    const Context* owner = frame().home->outer;
    while (owner && owner->scope != scope.ownerOf(name))
      owner = owner->outer;
    if (!owner || owner->scope->sort != Scope::Sort::Function)
      continue;
    declare(*owner, name);
    if (frame().captured.count(name))
      noteAssigned(*owner, name, frame().captured[name]);
  }
}

void Tracer::leaveFrame() {
  Traced* own = current();
  if (own && own->definition->is(Kind::Class))
    code().set({program.debugInfo.frames[own->number].line}, 0);
  if (own && isComprehension(*own->definition) && program.debugInfo.frames[own->number].name != nameOfGenerator)
    announce(*own, lineOf(ownerOfLine(*own->definition)));
  traced.erase(&frame());
}

std::vector<ir::Local> Tracer::localsOf(ir::FunctionId function) const {
  std::vector<ir::Local> locals;
  for (const ir::DebugInfo::Frame& described : program.debugInfo.frames) {
    if (described.function != function)
      continue;
    locals.push_back(described.line);
    for (unsigned number : llvm::make_second_range(described.variables))
      if (const ir::DebugInfo::Copy& copy = program.debugInfo.copies[number]; !copy.isGlobal)
        llvm::append_range(locals, copy.slots);
  }
  return locals;
}

/// CPython puts an attribute, and the call of a method, on the line of its name.
unsigned Tracer::lineOf(const Node& node) const {
  llvm::StringRef where = node.text;
  if (std::optional<ast::Attribute> method = ast::methodCalledBy(node))
    where = method->node().children.back().text;
  else if (node.is(Kind::Attribute))
    where = node.children.back().text;
  else if (isComprehension(node) || node.is(Kind::Generator))
    where = bracketBefore(where);
  return program.diagnostics.lineOf(where);
}

void Tracer::announce(Traced& own, unsigned line, bool hasJumpedBack) {
  if (flow().isReachable())
    code().useDevice(ir::lineDevice, {own.number, line, hasJumpedBack});
}

void Tracer::beginStatement(const Node& statement) {
  Traced* own = current();
  if (!own)
    return;
  own->firstLine.reset();
  own->whole = isComprehension(*own->definition) ? &ownerOfLine(*own->definition, &statement) : &statement;
  if (!runs(statement, *own->definition))
    return;
  // A comprehension has its first iterable from outside.
  const Node& first = firstToRun(statement);
  beginClause(first.is(Kind::Name, ast::iterableParameter) ? *own->definition : first);
}

void Tracer::beginClause(const Node& clause) {
  if (Traced* own = current())
    announce(*own, own->firstLine.emplace(lineOf(clause)));
}

ir::Expr Tracer::saveLine() {
  Traced* own = current();
  return own ? ir::Expr(code().let(ir::Variable{program.debugInfo.frames[own->number].line})) : ir::Expr();
}

void Tracer::returnTo(const ir::Expr& savedLine) {
  if (Traced* own = current())
    code().set({program.debugInfo.frames[own->number].line}, savedLine);
}

void Tracer::repeat(const Node& loop) {
  Traced* own = current();
  if (!own)
    return;
  const Node* head = loop.is(Kind::While) ? &firstToRun(loop) : &loop;
  if (isComprehension(*own->definition)) {
    // The jump back comes after all the clauses.
    announce(*own, lineOf(ownerOfLine(*own->definition)));
    head = &ownerOfLine(*own->definition, &loop);
  }
  announce(*own, own->firstLine.emplace(lineOf(*head)), true);
}

void Tracer::reach(const Node& part) {
  Traced* own = current();
  if (!own || own->isSilent || !own->firstLine || part.is(Kind::Name, ast::iterableParameter))
    return;
  bool isOfComprehension = isComprehension(*own->definition) && (part.is(Kind::Yield) || part.is(Kind::For));
  unsigned line = lineOf(!isOfComprehension ? part : ownerOfLine(*own->definition, &part));
  if (line == own->firstLine)
    return;
  own->firstLine = 0;
  announce(*own, line);
}

void Tracer::reachWhole() {
  if (Traced* own = current(); own && own->whole)
    reach(*own->whole);
}

void Tracer::branchOn(const Node& test) {
  if (Traced* own = current(); own && test.is(Kind::Compare))
    own->whole = &test;
  reachWhole();
}

Value Tracer::within(const Node& expression, Producer lower) {
  Traced* own = current();
  if (!own)
    return lower();
  llvm::SaveAndRestore asWhole(own->whole, &expression);
  if (&firstToRun(expression) == &expression)
    reach(expression);
  Value value = isFolded(expression) ? silently(lower) : lower();
  // These have no code of their own after their last operand.
  if (!expression.is(Kind::Conditional) && !ast::Logical::accepts(expression))
    reach(expression);
  return value;
}

Value Tracer::silently(Producer lower) {
  Traced* own = current();
  if (!own)
    return lower();
  llvm::SaveAndRestore silence(own->isSilent, true);
  return lower();
}

void Tracer::reachName(const Node& statement) { reach(nameOf(statement)); }

/// The tree has lost a decorator such as `dataclass`, which CPython would call here.
void Tracer::finishDefinition(const Node& statement) {
  if (statement.children.front().children.empty())
    reach(statement);
  reachName(statement);
}

unsigned Tracer::sharedCopy(const Context& owner, llvm::StringRef name) {
  std::vector<ir::DebugInfo::Copy>& copies = program.debugInfo.copies;
  auto [entry, isNew] = sharedCopies.try_emplace({&owner, name.str()}, copies.size());
  if (isNew)
    copies.push_back({true, {globals++}});
  return entry->second;
}

void Tracer::writeCopy(const Context& owner, llvm::StringRef name, TypeId type, llvm::ArrayRef<ir::Expr> words) {
  Traced* own = current();
  if (!own || (!isShared(*owner.scope, name) && !own->copies.count(name)))
    return;
  unsigned number = isShared(*owner.scope, name) ? sharedCopy(owner, name) : own->copies[name];
  ir::DebugInfo::Copy& copy = program.debugInfo.copies[number];
  for (size_t index = 0; index <= words.size(); ++index) {
    if (index == copy.slots.size())
      copy.slots.push_back(copy.isGlobal ? globals++ : code().fresh().id);
    ir::Expr word = index ? words[index - 1] : ir::Expr(type);
    copy.isGlobal ? code().setGlobal(copy.slots[index], word) : code().set({copy.slots[index]}, word);
  }
}

void Tracer::noteAssigned(const Context& owner, llvm::StringRef name, const Value& value) {
  if (!current())
    return;
  typesAssigned.insert(value.type);
  writeCopy(owner, name, llvm::find(typesAssigned, value.type) - typesAssigned.begin() + 1, value.words);
}

void Tracer::noteDeleted(const Context& owner, llvm::StringRef name) {
  writeCopy(owner, name, ir::DebugInfo::unbound, {});
}

} // namespace nzc::frontend
