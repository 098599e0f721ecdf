// The compiler's side of the library: its names, its hooks and the traits of the program. See docs/library.md.
//
// A library module never runs. Each of its names is read from the tree when something asks for it, so a program pays
// only for what it uses. A variable that its functions declare `global` starts as zero words.
#pragma once

#include "frontend/lower/part.h"
#include "frontend/lower/walk.h"

namespace nzc::frontend {

class Library : Part {
public:
  Library(Shared& shared, Walk& walk) : Part(shared), walk(walk) {}

  Context& contextOf(SourceModule& source);
  std::optional<Value> find(SourceModule& source, llvm::StringRef name);
  std::optional<Value> findMember(const Class& owner, llvm::StringRef name);
  /// Whether `_name = True` stands at the top of the module.
  bool isMarked(SourceModule& source, Mark mark) const { return source.scope().binds(markNames[size_t(mark)]); }

  Value get(Hook hook);
  const Class& getClass(Hook hook) { return *get(hook).type->namedClass(); }
  Value call(Hook hook, std::vector<Value> arguments = {}) { return walk.call(get(hook), {std::move(arguments)}); }
  /// The class whose methods a value of this type has.
  const Class& classOf(TypeRef type);

  /// As the last pass found.
  bool hasTrait(llvm::StringRef name) const { return traits.contains(name); }
  void noteTrait(llvm::StringRef name) { traitsNoted.insert(name); }
  bool wasNoted(llvm::StringRef name) const { return traitsNoted.contains(name); }
  void startPass() { traitsNoted.clear(); }
  /// Makes what this pass noted hold from now on. True if any of it is new.
  bool adoptTraits();

private:
  Role readRole(SourceModule& source, llvm::StringRef name, ast::Nodes decorators) const;
  Value defineFunction(SourceModule& source, ast::Function syntax, const Class* methodOf);
  const Class& defineClass(SourceModule& source, ast::Class syntax);

  Walk& walk;
  std::map<const SourceModule*, Context> contexts;
  /// Those that are functions or classes, and so need no code to get.
  std::array<TypeRef, std::size(hookRows)> knownHooks{};
  llvm::StringSet<> traits, traitsNoted;
};

} // namespace nzc::frontend
