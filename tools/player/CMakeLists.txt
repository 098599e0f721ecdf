# The IDE's page has fetched the tools.
set(esbuild ${PROJECT_SOURCE_DIR}/tools/ide/page/node_modules/.bin/esbuild)
if(EXISTS ${esbuild})
  file(GLOB scripts CONFIGURE_DEPENDS src/*.ts)
  set(bundle ${CMAKE_CURRENT_BINARY_DIR}/player.js)
  add_custom_command(OUTPUT ${bundle} DEPENDS ${scripts} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${esbuild} src/main.ts --bundle --minify --target=es2020 --log-level=warning --outfile=${bundle})
else()
  message(WARNING "npm could not fetch esbuild, so this build has no --emit=html")
endif()

nzc_embed(${CMAKE_CURRENT_BINARY_DIR}/player.inc ${CMAKE_CURRENT_SOURCE_DIR}/page.html ${bundle})
nzc_library(player page.cpp player.inc USES nzc::runtime)
target_include_directories(nzc_player PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
