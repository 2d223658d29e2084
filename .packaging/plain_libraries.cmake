# These have no CMake package of their own.
foreach(name csv utf8proc)
  if(NOT TARGET mallownet::${name})
    find_library(MALLOWNET_${name}_LIBRARY ${name} REQUIRED)
    find_path(MALLOWNET_${name}_INCLUDE_DIR ${name}.h REQUIRED)
    add_library(mallownet::${name} UNKNOWN IMPORTED)
    set_target_properties(mallownet::${name} PROPERTIES IMPORTED_LOCATION ${MALLOWNET_${name}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${MALLOWNET_${name}_INCLUDE_DIR})
  endif()
endforeach()
