find_package(Boost REQUIRED COMPONENTS unit_test_framework)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ir/*.cpp frontend/*.cpp backends/*.cpp runtime/*.cpp tools/*.cpp support/*.cpp)
add_executable(nzc_tests EXCLUDE_FROM_ALL ${sources})
nzc_configure(nzc_tests)
target_compile_options(nzc_tests PRIVATE -O0)
target_compile_definitions(nzc_tests PRIVATE NZC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(nzc_tests PRIVATE support/testing.h)
target_link_libraries(nzc_tests PRIVATE nzc::driver Boost::unit_test_framework)

foreach(suite ir frontend backends runtime tools)
  add_test(NAME ${suite} COMMAND nzc_tests --run_test=${suite}_*)
endforeach()
