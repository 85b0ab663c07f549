# Embeds the device kernels in the library: src/a/b/c.cl becomes `const char yk_cl_a_b_c[]`.
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*.cl)
foreach(source ${device_sources})
  string(REGEX REPLACE "\\.cl$" "" name ${source})
  string(MAKE_C_IDENTIFIER yk_cl_${name} name)
  set(output ${PROJECT_BINARY_DIR}/embedded/${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${PROJECT_SOURCE_DIR}/src/${source} -DOUTPUT=${output}
            -DNAME=${name} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS src/${source} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    VERBATIM)
  list(APPEND library_sources ${output})
endforeach()
