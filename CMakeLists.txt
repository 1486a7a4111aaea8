cmake_minimum_required(VERSION 3.22)
project(tracelore VERSION 0.1.0 LANGUAGES CXX)

option(TRACELORE_TESTS "Build the tests and benchmarks" OFF)
option(TRACELORE_BATCHES "Compile many files as one; OFF is quicker after a small edit" ON)
option(TRACELORE_STRICT "Make compiler warnings errors" OFF)
option(TRACELORE_PORTABLE "Use only POSIX, even on Linux" OFF)
set(TRACELORE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/CommonHeaders.cmake)
include(cmake/Layers.cmake)

# Each layer, and the layers that it may include. docs/architecture.md says what they do.
add_layer(base
  LIBRARIES absl::statusor absl::strings absl::time absl::flat_hash_map absl::flat_hash_set fmt::fmt
            PkgConfig::re2
  HIDES Threads::Threads ZLIB::ZLIB PkgConfig::zstd nlohmann_json::nlohmann_json simdjson::simdjson PkgConfig::yaml_cpp
        PkgConfig::yaml PkgConfig::zip PkgConfig::uriparser PkgConfig::libmd PkgConfig::brotli OpenSSL::Crypto
        ${wslay_library}
  LEAVES_OUT system_linux.cc system_posix.cc system_test.cc)
target_compile_definitions(base PRIVATE ZLIB_CONST)
add_layer(pages USES base)
add_layer(learn USES base HIDES Boost::headers Eigen3::Eigen)
add_layer(net USES base HIDES Boost::headers Threads::Threads OpenSSL::SSL PkgConfig::nghttp2)
add_layer(traces USES learn HIDES simdjson::simdjson csv)
add_layer(store USES traces HIDES SQLite::SQLite3)
add_layer(localize USES learn traces HIDES ${cadical_library})
add_layer(traffic USES base HIDES simdjson::simdjson pugixml::pugixml PkgConfig::protobuf)
add_layer(capture USES net traffic)
add_layer(virtualize USES learn traffic TESTS_USE engines)
add_layer(evaluation USES virtualize HIDES Threads::Threads TESTS_USE engines)
add_layer(state USES virtualize TESTS_USE engines)
add_layer(state_learner USES evaluation state HIDES Threads::Threads TESTS_USE engines)
add_layer(openapi USES virtualize)
add_layer(engines USES openapi state_learner)
add_layer(standin USES pages virtualize HIDES pugixml::pugixml TESTS_USE engines)
add_layer(report USES evaluation localize pages HIDES pugixml::pugixml)
add_layer(watch USES net report store)
add_layer(workflows USES capture engines standin watch)

include(cmake/Kernels.cmake)
include(cmake/System.cmake)
include(cmake/Web.cmake)

# These loop over every cell, and gain from the vectoriser and unrolling.
if(NOT TRACELORE_SANITIZE)
  set_source_files_properties(src/learn/column.cc src/learn/search/feature.cc src/learn/search/extend.cc
    src/localize/prepare/repeats.cc src/traces/formats/csv_plain_rows.cc
    PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops")
else()
  # Eigen needs inlining: without it, a test that trains a network takes minutes.
  set_source_files_properties(src/learn/lstm/kernels.cc
    PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
add_executable(tracelore ${cli_sources})
target_link_libraries(tracelore PRIVATE workflows CLI11::CLI11)
compile_in_batches(tracelore)
if(NOT TRACELORE_SANITIZE)
  # Learning allocates many small objects.
  find_library(mimalloc_library mimalloc REQUIRED)
  target_link_libraries(tracelore PRIVATE ${mimalloc_library})
  target_compile_definitions(tracelore PRIVATE TRACELORE_MIMALLOC)
endif()
target_compile_definitions(tracelore PRIVATE TRACELORE_VERSION="${PROJECT_VERSION}")

# The demo looks for its recordings beside the program.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples SYMBOLIC)

if(NOT TRACELORE_SANITIZE)
  include(cmake/Install.cmake)
endif()

if(TRACELORE_TESTS)
  add_executable(fuzz EXCLUDE_FROM_ALL fuzz/libfuzzer.cc fuzz/targets.cc)
  target_link_libraries(fuzz PRIVATE workflows -fsanitize=fuzzer)
  add_executable(fuzz_replay fuzz/replay.cc fuzz/targets.cc)
  target_link_libraries(fuzz_replay PRIVATE workflows)
  target_compile_options(fuzz_replay PRIVATE -O0)
  add_dependencies(unit_tests fuzz_replay)
  add_test(NAME fuzz_cases COMMAND fuzz_replay ${PROJECT_SOURCE_DIR}/fuzz/cases)
  set_tests_properties(fuzz_cases PROPERTIES LABELS unit)

  add_executable(s5_rows bench/s5_rows.cc)
  add_executable(classifier_bench bench/classifier_bench.cc)
  target_link_libraries(classifier_bench PRIVATE traces)
  add_executable(lstm_bench bench/lstm_bench.cc)
  target_link_libraries(lstm_bench PRIVATE learn)
  add_executable(prior_bench bench/prior_bench.cc)
  target_link_libraries(prior_bench PRIVATE workflows ${mimalloc_library})
  add_executable(parse_only bench/parse_only.cc)
  target_link_libraries(parse_only PRIVATE simdjson::simdjson)

  file(GLOB end_to_end_tests CONFIGURE_DEPENDS tests/test_*.py)
  foreach(script IN LISTS end_to_end_tests)
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${name} COMMAND python3 -B -m unittest ${name}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT TRACELORE=$<TARGET_FILE:tracelore>)
  endforeach()
endif()
