# The library headers that most files include are compiled once. Lint runs without them, and so
# notices a missing include.
function(add_common_headers name)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE absl::statusor fmt::fmt)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <chrono> <cmath> <deque> <functional> <map> <memory> <numeric> <optional> <set>
    <span> <string> <vector> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
    <absl/status/statusor.h> <fmt/core.h> <re2/re2.h> ${ARGN})
endfunction()

add_common_headers(source_headers)
if(TRACELORE_TESTS)
  add_common_headers(test_headers <gmock/gmock.h> <rapidcheck/gtest.h>)
  target_link_libraries(test_headers PRIVATE GTest::gmock)
  target_compile_options(test_headers PRIVATE -O0)
endif()
