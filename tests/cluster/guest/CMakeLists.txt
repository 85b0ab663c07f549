# A user's MPI program, and one that calls the module itself, built for each MPI that Yoke has a module for.
foreach(abi openmpi mpich)
  if(TARGET yoke-${abi})
    add_executable(guest_${abi} EXCLUDE_FROM_ALL guest.c)
    target_link_libraries(guest_${abi} PRIVATE yoke::yoke PkgConfig::YOKE_${abi})
    add_executable(carrier_${abi} EXCLUDE_FROM_ALL carrier.c)
    target_include_directories(carrier_${abi} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(carrier_${abi} PRIVATE PkgConfig::YOKE_${abi} ${CMAKE_DL_LIBS})
    set_target_properties(guest_${abi} carrier_${abi} PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(test_programs guest_${abi} carrier_${abi})
  endif()
endforeach()
