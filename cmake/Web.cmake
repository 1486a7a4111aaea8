# Embeds web/ in the program. Included, it sets up the step; run as a script, it is the step.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  find_program(esbuild_program esbuild REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  file(GLOB_RECURSE web_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*)
  set(assets ${PROJECT_BINARY_DIR}/web_assets.cc)
  add_custom_command(OUTPUT ${assets} DEPENDS ${web_files} ${CMAKE_CURRENT_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -Dassets=${assets} -Desbuild=${esbuild_program}
            -P ${CMAKE_CURRENT_LIST_FILE}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
  target_sources(pages PRIVATE ${assets})
  return()
endif()

function(concatenate result)
  set(text "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} part)
    string(APPEND text "${part}\n")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(bundle result entry)
  execute_process(COMMAND ${esbuild} ${entry} --bundle --format=esm --charset=utf8 --log-level=warning
                  OUTPUT_VARIABLE text ENCODING UTF-8 COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

concatenate(Libraries vendor/htm-preact.js vendor/uplot.js vendor/dagre.js)
concatenate(Styles vendor/uplot.css common/page.css findings/findings.css standin/standin.css)
file(GLOB licences vendor/licences/*)
concatenate(Licences ${licences})
bundle(FindingsScript findings/main.js)
bundle(StandInScript standin/main.js)

set(source "#include \"pages/assets.h\"\nnamespace tracelore::assets {\n")
foreach(name Libraries Styles Licences FindingsScript StandInScript)
  # Each text stands unescaped in an element of the page, and in a literal of C++.
  string(TOLOWER "${${name}}" lower)
  if(lower MATCHES "</script|</style|<!--|\\)asset\"")
    message(FATAL_ERROR "web/: '${CMAKE_MATCH_0}' would break the page's ${name}; spell it otherwise")
  endif()
  string(APPEND source "const std::string_view k${name} = R\"asset(${${name}})asset\";\n")
endforeach()
file(WRITE ${assets} "${source}}\n")
