file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
nzc_library(backends ${sources} USES nzc::ir nzc::runtime)
