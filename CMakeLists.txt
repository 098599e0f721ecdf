cmake_minimum_required(VERSION 3.20)
project(nzc VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions stay on in every build: a compiler that stops is better than one that goes on with a wrong belief.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Boost 1.74 REQUIRED)
find_package(LLVM REQUIRED CONFIG)
find_library(ASMJIT asmjit REQUIRED)
find_library(GIFLIB gif REQUIRED)
find_library(LODEPNG lodepng REQUIRED)

option(NZC_SANITIZE "Build with AddressSanitizer and UBSan; with Clang, the fuzzer too" OFF)
if(NZC_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all $<$<CXX_COMPILER_ID:Clang>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
endif()

include(tools/cmake/NzcLibrary.cmake)

add_subdirectory(ir)
add_subdirectory(frontend)
add_subdirectory(runtime)
add_subdirectory(backends)
add_subdirectory(tools)

include(tools/package/Package.cmake)

enable_testing()
add_subdirectory(tests)
