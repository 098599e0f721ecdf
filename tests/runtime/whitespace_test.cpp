#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;

namespace {

/// The commands are spelled as in the language's tutorial; `.` only separates them.
llvm::Expected<std::string> runLetters(std::string letters, const std::string& input = "", bool isOurs = false) {
  for (char& letter : letters)
    letter = letter == 'S' ? ' ' : letter == 'T' ? '\t' : letter == 'L' ? '\n' : letter;
  std::string output;
  runtime::Streams streams(input, output);
  if (llvm::Error error = backends::findBackend("whitespace")
                              ->run("a.ws", letters, streams, {.maxSteps = 1000, .isOurs = isOurs})
                              .takeError())
    return error;
  streams.flush();
  return output;
}

} // namespace

BOOST_AUTO_TEST_SUITE(runtime_whitespace)

BOOST_AUTO_TEST_CASE(counts_down_from_a_number_that_it_reads) {
  BOOST_CHECK_EQUAL(take(runLetters("SSSL.TLTT.SSSL.TTT.LSSTL.SLS.TLST.SSSTL.TSST.SLS.LTSSL.LSLTL.LSSSL.LLL", "3\n")),
                    "321");
}

BOOST_AUTO_TEST_CASE(division_rounds_down) {
  BOOST_CHECK_EQUAL(take(runLetters("SSTTTTL.SSSTSL.TSTS.TLST.SSTTTTL.SSSTSL.TSTT.TLST.LLL")), "-41");
}

// Every other test of the target relies on this to find a number that would not fit.
BOOST_AUTO_TEST_CASE(our_own_code_is_held_to_64_bits) {
  std::string largest = "SSS" + std::string(63, 'T') + "L.", smallest = "SSTT" + std::string(63, 'S') + "L.";
  BOOST_CHECK_EQUAL(take(runLetters(largest + "TLST", "", true)), "9223372036854775807");
  BOOST_CHECK_EQUAL(take(runLetters(largest + "SSSTL.TSSS.TLST")), "9223372036854775808");
  BOOST_CHECK(mentions(errorOf(runLetters(largest + "SSSTL.TSSS", "", true)), "more than 64 bits"));
  BOOST_CHECK(mentions(errorOf(runLetters(smallest, "", true)), "more than 64 bits"));
}

BOOST_AUTO_TEST_CASE(errors_have_their_place) {
  BOOST_CHECK_EQUAL(errorOf(runLetters("SSSTL.TSSS")), "a.ws:2:2: error: the stack is too short");
  BOOST_CHECK(mentions(errorOf(runLetters("SSSTL.TTT")), "nothing was stored"));
  BOOST_CHECK(mentions(errorOf(runLetters("LSLTL")), "not defined"));
  BOOST_CHECK(mentions(errorOf(runLetters("SSST")), "no complete command"));
}

BOOST_AUTO_TEST_SUITE_END()
