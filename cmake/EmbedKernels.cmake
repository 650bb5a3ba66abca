# Joins kernels/program.cl and what it includes into one C string. A driver that gets one source
# needs no files at run time, and its cache cannot miss an edit to an included file.
#
#   cmake -DROOT=<repository> -DOUTPUT=<file.c> -P EmbedKernels.cmake
cmake_minimum_required(VERSION 3.21)

# The text of `path`, with each of our own includes replaced by that file at its first mention.
# #line directives keep the driver's messages pointing at the real files.
function(expand path result)
  file(READ "${ROOT}/${path}" rest)
  # Every line now follows a newline, so the newlines passed so far count lines.
  set(rest "\n${rest}")
  set(line 1)
  set(text "#line 1 \"${path}\"")

  while(rest MATCHES "\n[ \t]*#[ \t]*include[ \t]*(\"([^\"\n]+)\"|<mjcl/types\\.h>)[^\n]*")
    set(directive "${CMAKE_MATCH_0}")
    if(CMAKE_MATCH_1 STREQUAL "<mjcl/types.h>")
      set(included "plugin/include/mjcl/types.h")
    else()
      set(included "kernels/${CMAKE_MATCH_2}")
    endif()
    if(NOT EXISTS "${ROOT}/${included}")
      message(FATAL_ERROR "${path} includes ${included}, which does not exist")
    endif()

    string(FIND "${rest}" "${directive}" start)
    string(LENGTH "${directive}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(REGEX MATCHALL "\n" newlines "${before}\n")
    list(LENGTH newlines passed)
    math(EXPR line "${line} + ${passed}")

    string(APPEND text "${before}\n")
    get_property(seen GLOBAL PROPERTY "seen ${included}")
    if(NOT seen)
      set_property(GLOBAL PROPERTY "seen ${included}" TRUE)
      expand("${included}" inner)
      string(APPEND text "${inner}\n#line ${line} \"${path}\"")
    endif()
  endwhile()
  set(${result} "${text}${rest}" PARENT_SCOPE)
endfunction()

expand(kernels/program.cl source)

# Characters one by one, since C promises only 4,095 in a string literal.
string(HEX "${source}" hex)
string(REPEAT "." 32 row)
string(REGEX REPLACE "(${row})" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," characters "${hex}")
file(WRITE "${OUTPUT}" "// Generated from kernels/program.cl by cmake/EmbedKernels.cmake.\n"
                       "const char mjcl_kernel_source[] = {\n${characters}0};\n")
