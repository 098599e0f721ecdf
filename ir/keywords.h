// The words of the text form that stand for a field or a value, for the printer and the parser alike.
#pragma once

#include "ir/module.h"

namespace nzc::ir::keywords {

inline constexpr std::pair<llvm::StringLiteral, unsigned Module::*> moduleCounts[] = {
    {"word", &Module::wordBits},   {"address", &Module::addressBits},      {"globals", &Module::globals},
    {"regions", &Module::regions}, {"recursion", &Module::recursionLimit}, {"reserved", &Module::reservedWords}};
inline constexpr std::pair<llvm::StringLiteral, std::optional<unsigned> Module::*> moduleOptions[] = {
    {"allocator", &Module::allocator}};
inline constexpr std::pair<llvm::StringLiteral, bool Module::*> moduleFlags[] = {
    {"open_lines", &Module::mayLeaveLineOpen},
    {"may_do_with_words", &Module::mayDoWithWords},
    {"tracks", &Module::hasTracks},
    {"pools", &Module::hasPools},
    {"verify_each_pass", &Module::verifiesEachPass}};
inline constexpr std::pair<llvm::StringLiteral, unsigned Function::*> functionCounts[] = {
    {"locals", &Function::locals}, {"labels", &Function::labels}};
inline constexpr std::pair<llvm::StringLiteral, bool Function::*> functionFlags[] = {
    {"large", &Function::isLarge},
    {"for_device", &Function::isForDevice},
    {"native", &Function::isNative},
    {"cold", &Function::isCold}};
/// In the order of their enumerations.
inline constexpr llvm::StringLiteral deviceOperands[] = {"word", "text"},
                                     deviceEffects[] = {"reads", "writes", "waits", "anything"};

} // namespace nzc::ir::keywords
