# join_by_folder(LIST): replaces the sources in LIST by one file for each folder, which includes them all.
# A folder's headers are then parsed once, and that is most of the time of the sanitized build and of clang-tidy.
# CMake's own unity builds leave out every source that has options of its own.
function(join_by_folder list)
  set(joined "")
  foreach(source ${${list}})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    set(file ${PROJECT_BINARY_DIR}/joined/${folder}/all.cpp)
    list(APPEND joined ${file})
    string(APPEND includes_of_${file} "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES joined)
  foreach(file ${joined})
    file(CONFIGURE OUTPUT ${file} CONTENT "${includes_of_${file}}")
  endforeach()
  set(${list} ${joined} PARENT_SCOPE)
endfunction()
