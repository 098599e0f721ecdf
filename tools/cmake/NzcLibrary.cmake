# Settings that all of our targets share.
function(nzc_configure target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers) # We rely on defaults.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 reports these inside the standard library, where they cannot happen.
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
endfunction()

# nzc_library(NAME sources... [USES libraries...]) makes nzc_NAME, also known as nzc::NAME.
function(nzc_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" USES)
  add_library(nzc_${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(nzc::${name} ALIAS nzc_${name})
  set_target_properties(nzc_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(nzc_${name} PUBLIC ${ARG_USES})
  nzc_configure(nzc_${name})
  if(name STREQUAL ir)
    target_precompile_headers(nzc_ir PRIVATE <algorithm> <deque> <map> <optional> <string> <vector>
      <llvm/ADT/BitVector.h> <llvm/ADT/DenseMap.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h>
      <llvm/Support/Error.h> <llvm/Support/FormatVariadic.h> <llvm/Support/SourceMgr.h>)
  else()
    target_precompile_headers(nzc_${name} REUSE_FROM nzc_ir)
  endif()
endfunction()

add_custom_target(nzc_embedded)

# Writes `output`, a list of `{"name", "contents"},` for an array's initialiser, from the files that follow.
function(nzc_embed output)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${PROJECT_SOURCE_DIR}/tools/cmake/Embed.cmake
    DEPENDS ${ARGN} VERBATIM)
  get_filename_component(name ${output} NAME_WE)
  add_custom_target(nzc_embed_${name} DEPENDS ${output})
  add_dependencies(nzc_embedded nzc_embed_${name})
endfunction()
