file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
nzc_library(driver ${sources} USES nzc::frontend nzc::backends)

add_subdirectory(ide)
add_subdirectory(player)

file(GLOB sources CONFIGURE_DEPENDS nzc/*.cpp)
nzc_embed(${CMAKE_CURRENT_BINARY_DIR}/python_module.inc ${CMAKE_CURRENT_SOURCE_DIR}/python/click4.py)
add_executable(nzc ${sources} python_module.inc)
target_include_directories(nzc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
nzc_configure(nzc)
# The trees of a large program are many small blocks, which mimalloc serves faster. The sanitizers need their own.
if(NOT NZC_SANITIZE)
  find_library(MIMALLOC mimalloc REQUIRED)
  target_link_libraries(nzc PRIVATE -Wl,--no-as-needed ${MIMALLOC} -Wl,--as-needed)
  target_compile_definitions(nzc PRIVATE NZC_USES_MIMALLOC)
endif()
target_link_libraries(nzc PRIVATE nzc::driver nzc::ide nzc::player)
target_compile_definitions(nzc PRIVATE NZC_VERSION="${PROJECT_VERSION}")

add_executable(nzc_fuzz EXCLUDE_FROM_ALL fuzz/parsers.cpp)
nzc_configure(nzc_fuzz)
target_link_libraries(nzc_fuzz PRIVATE nzc::driver -fsanitize=fuzzer)
