set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Optimised unless told otherwise" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# The compiler reads these from a file, so that changing the option rebuilds nothing.
set(strict_flags "")
if(TRACELORE_STRICT)
  set(strict_flags "-Werror -Wno-error=deprecated-declarations -Wno-error=invalid-pch")
endif()
file(CONFIGURE OUTPUT strict.flags CONTENT "${strict_flags}\n")
add_compile_options(@${PROJECT_BINARY_DIR}/strict.flags)

# Fusing a multiplication with an addition, as on ARM, rounds differently and could change a result.
add_compile_options(-ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # These misfire inside the standard library, differently in each release of GCC.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds
                      -Wno-stringop-overflow -Wno-stringop-overread -Wno-dangling-reference)
  # A source in a batch looks like a header.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mpopcnt)
endif()

if(TRACELORE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -D_GLIBCXX_ASSERTIONS")
  if(TRACELORE_SANITIZE MATCHES fuzzer)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS")
  endif()
  add_compile_options(-fsanitize=${TRACELORE_SANITIZE} -fno-sanitize-recover=all)
  # Asio has fences, which ThreadSanitizer warns of.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=${TRACELORE_SANITIZE})
endif()
