# libcsv has no CMake package of its own.
if(NOT TARGET mallownet::libcsv)
  find_library(CSV_LIBRARY csv REQUIRED)
  add_library(mallownet::libcsv UNKNOWN IMPORTED)
  set_target_properties(mallownet::libcsv PROPERTIES IMPORTED_LOCATION ${CSV_LIBRARY})
endif()
