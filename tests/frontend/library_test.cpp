// The interface between the compiler and the library is declared in tables, and docs/library.md describes all of it.
#include "frontend/lower/primitives.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

BOOST_AUTO_TEST_SUITE(frontend_library)

BOOST_AUTO_TEST_CASE(has_every_hook) {
  Diagnostics diagnostics;
  frontend::Program program({"empty.nz", ""}, {}, diagnostics);
  for (auto [module, name] : frontend::hookRows) {
    frontend::SourceModule* source = program.findLibrary(module);
    BOOST_CHECK_MESSAGE(source && source->scope().binds(name), module.str() << '.' << name.str());
  }
}

BOOST_AUTO_TEST_CASE(is_documented) {
  std::string page = readSource("docs/library.md");
  std::vector<llvm::StringRef> names = frontend::Primitives::names();
  llvm::append_range(names, llvm::ArrayRef(frontend::markNames));
  for (const frontend::HookRow& row : frontend::hookRows)
    names.push_back(row.name);
  for (llvm::StringRef name : names)
    BOOST_CHECK_MESSAGE(mentions(page, "`" + name.str() + "`") || mentions(page, "`" + name.str() + "("), name.str());
}

BOOST_AUTO_TEST_CASE(keys_that_come_and_go_take_no_more_memory) {
  for (const char* round :
       {"d[i] = 1; d.clear()", "d[i] = 1; d.pop(i - 3, 0)", "s.add(i); s.discard(i - 3)", "s.add(i); s.clear()"}) {
    // With 16 bits there are 16,384 words in all.
    driver::Job job =
        jobFor("d, s = {}, set()\nfor i in range(30000): " + std::string(round) + "\nprint(len(d) + len(s) < 4)");
    job.language.intBits = 16;
    BOOST_CHECK_EQUAL(run(job).output, "True\n");
  }
}

BOOST_AUTO_TEST_SUITE_END()
