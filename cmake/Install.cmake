# `cmake --install`, and the packages that `cpack` makes.
include(GNUInstallDirs)

function(install_manual kind folder name)
  set(made ${PROJECT_BINARY_DIR}/manual.${kind})
  add_custom_command(OUTPUT ${made} DEPENDS tracelore COMMAND tracelore manual ${kind} > ${made})
  add_custom_target(manual_${kind} ALL DEPENDS ${made})
  install(FILES ${made} DESTINATION ${folder} RENAME ${name})
endfunction()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS tracelore RUNTIME_DEPENDENCY_SET libraries)
install_manual(man ${CMAKE_INSTALL_MANDIR}/man1 tracelore.1)
install_manual(bash share/bash-completion/completions tracelore)
install_manual(zsh share/zsh/vendor-completions _tracelore)
install_manual(fish share/fish/vendor_completions.d tracelore.fish)
install(FILES examples/shop-traces.jsonl.gz examples/shop-access.log.gz examples/shop-api.har.gz
        DESTINATION share/tracelore/examples)
install(FILES examples/tutorial/shop.py examples/tutorial/shop.mjs DESTINATION share/tracelore/examples/tutorial)
install(DIRECTORY packaging/ DESTINATION share/tracelore/packaging USE_SOURCE_PERMISSIONS
        REGEX "/(__pycache__|python|node|launcher[.]sh)$" EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs web/vendor/licences TYPE DOC)

# The terms of each library that is compiled in or linked, as its Debian package states them.
foreach(package boost1.81 boost absl brotli cadical cli11 csv eigen3 fmt md mimalloc nghttp2 protobuf protoc
                protozero pugixml re2 simdjson sqlite3 ssl uriparser wslay yaml yaml-cpp zip zstd)
  install(FILES /usr/share/doc/lib${package}-dev/copyright OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package}.txt)
endforeach()
foreach(package nlohmann-json3 zlib1g)
  install(FILES /usr/share/doc/${package}-dev/copyright OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package}.txt)
endforeach()

# The tarball brings all libraries but those of C and C++. Unlike a RUNPATH, an RPATH holds for
# what they load in turn.
install(RUNTIME_DEPENDENCY_SET libraries
        PRE_EXCLUDE_REGEXES "^(ld-linux.*|libc|libm|libgcc_s|libstdc[+][+])[.]so"
        LIBRARY DESTINATION lib/tracelore COMPONENT libraries EXCLUDE_FROM_ALL)
# It is set at once, since the blanks that CMake would leave for it stand for the current folder.
set_target_properties(tracelore PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/tracelore"
                      BUILD_WITH_INSTALL_RPATH ON)
target_link_options(tracelore PRIVATE LINKER:--disable-new-dtags)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Localizes failures in traces, and stands in for recorded services")
set(CPACK_PACKAGE_DESCRIPTION
    "Names the combination of service versions and inputs that makes requests fail,\nand learns a stateful stand-in for a service from its HTTP traffic.")
set(CPACK_PACKAGE_CONTACT "The tracelore maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
