cmake_minimum_required(VERSION 3.20)
project(outside CXX)

find_package(nzc REQUIRED)
add_executable(outside outside.cpp)
target_link_libraries(outside PRIVATE nzc::driver)
