file(GLOB gpu_check_sources CONFIGURE_DEPENDS gpu_check/*.c)
add_executable(gpu_check ${gpu_check_sources})
target_compile_definitions(gpu_check
                           PRIVATE PYTORCH_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/gpu_check/pytorch.py")
target_link_libraries(gpu_check PRIVATE yoke_static)

foreach(name overlap tiles)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE yoke_static)
endforeach()

# The cost of an empty task in Yoke, and in StarPU where that is installed.
add_executable(engine_yoke engine_yoke.c)
target_link_libraries(engine_yoke PRIVATE yoke_static)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_search_module(STARPU QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
endif()
if(STARPU_FOUND)
  add_executable(engine_starpu engine_starpu.c)
  target_include_directories(engine_starpu PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(engine_starpu PRIVATE PkgConfig::STARPU)
else()
  message(STATUS "Building without the StarPU benchmark: install libstarpu-dev to have it")
endif()

add_executable(flow flow.c flow_dimacs.c flow_rounds.c)
target_link_libraries(flow PRIVATE yoke_static)

# The same solver beside LEMON's, which is the only use of C++.
find_path(LEMON_INCLUDE_DIR lemon/network_simplex.h)
find_library(LEMON_LIBRARY lemon)
if(LEMON_INCLUDE_DIR AND LEMON_LIBRARY AND NOT CMAKE_CROSSCOMPILING AND NOT YOKE_SANITIZE)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_executable(flow_lemon flow_lemon.cpp flow_dimacs.c)
    target_include_directories(flow_lemon SYSTEM PRIVATE ${LEMON_INCLUDE_DIR})
    target_link_libraries(flow_lemon PRIVATE yoke_static ${LEMON_LIBRARY})
    # The project's warnings and clang-tidy's checks are for C.
    set_target_properties(flow_lemon PROPERTIES COMPILE_OPTIONS "" EXPORT_COMPILE_COMMANDS OFF)
  endif()
endif()
if(NOT TARGET flow_lemon)
  message(STATUS "Building without the LEMON benchmark: install liblemon-dev and g++ to have it")
endif()
