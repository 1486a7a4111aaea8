# Most of a compiler's time goes into library headers, which a batch of files reads only once.
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()
function(compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRACELORE_BATCHES})
endfunction()

# add_layer(NAME [USES layers] [LIBRARIES public libraries] [HIDES private libraries]
#           [TESTS_USE layers that only its tests include] [LEAVES_OUT files built elsewhere])
#
# Builds src/NAME as a library, and its *_test.cc files as one test program. src/ is on no include
# path: each layer is reached through a folder that holds only a link to it, so including a layer
# that USES does not lead to is a compile error.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES;HIDES;TESTS_USE;LEAVES_OUT")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${folder} ${include_root}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(TRANSFORM layer_LEAVES_OUT PREPEND ${folder}/)
  list(REMOVE_ITEM sources ${layer_LEAVES_OUT})
  set(tests ${sources})
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")

  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${include_root})
  target_link_libraries(${name} PUBLIC ${layer_USES} ${layer_LIBRARIES} PRIVATE ${layer_HIDES})
  target_precompile_headers(${name} REUSE_FROM source_headers)
  compile_in_batches(${name})

  if(TRACELORE_TESTS AND tests)
    add_executable(${name}_test ${tests})
    # Test code spends its time in the compiler, not at run time.
    target_compile_options(${name}_test PRIVATE -O0)
    target_precompile_headers(${name}_test REUSE_FROM test_headers)
    compile_in_batches(${name}_test)
    target_link_libraries(${name}_test PRIVATE ${name} ${layer_TESTS_USE} GTest::gmock_main
                                               ${rapidcheck_library})
    add_dependencies(unit_tests ${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 LABELS unit)
  endif()
endfunction()
