# Each test_*.c is a cmocka program, linked with support/ and the other C files of its folder, and
# labelled with that folder: `ctest -L engine`. tests/jobs/knn/test_search.c is the test
# jobs/knn/search, the target test_jobs_knn_search and the program build/tests/test_jobs_knn_search.
find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(STATUS "Building without tests: install libcmocka-dev to have them")
  return()
endif()

get_filename_component(shared_data ${PROJECT_SOURCE_DIR}/../shared/data ABSOLUTE)
set(YOKE_SHARED_DATA ${shared_data} CACHE PATH "Real data for the tests that need it")

include(${PROJECT_SOURCE_DIR}/cmake/test_devices.cmake)
add_subdirectory(support)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
add_custom_target(test_programs)
foreach(source ${test_sources})
  get_filename_component(folder ${source} DIRECTORY)
  string(REGEX REPLACE "/test_([^/]*)\\.c$" "/\\1" test ${source})
  string(REPLACE "/" "_" name test_${test})
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  add_executable(${name} EXCLUDE_FROM_ALL ${source} ${helpers})
  add_dependencies(test_programs ${name})
  target_compile_definitions(${name} PRIVATE YK_SHARED_DATA="${YOKE_SHARED_DATA}")
  target_compile_options(${name} PRIVATE -Wno-unused-parameter)
  target_link_libraries(${name} PRIVATE test_environment test_support)
  add_test(NAME ${test} COMMAND ${name})
  set_tests_properties(${test} PROPERTIES LABELS ${folder} TIMEOUT 300)
endforeach()
