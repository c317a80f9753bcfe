# Writes the instructions and decorations of SPIRV-Headers' JSON grammar as macro calls, which
# source/spirv/meaning/Grammar.cpp turns into tables:
#
#   INSTRUCTION(opcode, name, class, first capability, has execution scope, has type, has result)
#   DECORATION(number, name)
#
# It matches patterns, because string(JSON) would parse the whole file again for each field.
function(write_grammar_rows output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${STRUCTURIZE_GRAMMAR}")
  file(READ "${STRUCTURIZE_GRAMMAR}" text)
  # Brackets and semicolons mean something in CMake's lists, so they have to go. Quotes and white
  # space go with them, which keeps the patterns short: {opname:OpNop,class:Miscellaneous,opcode:0}.
  string(REGEX REPLACE "[][; \t\r\n\"']+" "" text "${text}")

  string(REGEX MATCH "opname:.*operand_kinds:" instructions "${text}")
  string(REPLACE "opname:Op" ";" instructions "${instructions}")
  foreach(entry IN LISTS instructions)
    if(NOT entry MATCHES "^([^,]+),.*class:([^,]+),.*opcode:([0-9]+)")
      continue()
    endif()
    set(row "${CMAKE_MATCH_3}, \"${CMAKE_MATCH_1}\", \"${CMAKE_MATCH_2}\"")
    string(REGEX MATCH "capabilities:([A-Za-z0-9]+)" capability "${entry}")
    string(APPEND row ", \"${CMAKE_MATCH_1}\"")
    foreach(operand IN ITEMS "IdScope,name:Execution" IdResultType "IdResult[,}]")
      if(entry MATCHES "kind:${operand}")
        string(APPEND row ", true")
      else()
        string(APPEND row ", false")
      endif()
    endforeach()
    string(APPEND rows "INSTRUCTION(${row})\n")
  endforeach()

  string(REGEX MATCH "kind:Decoration,enumerants:(.*)" decorations "${text}")
  string(FIND "${decorations}" "category:" end)
  string(SUBSTRING "${decorations}" 0 ${end} decorations)
  string(REPLACE "enumerant:" ";" decorations "${decorations}")
  foreach(entry IN LISTS decorations)
    if(entry MATCHES "^([^,]+),.*value:([0-9]+)")
      string(APPEND rows "DECORATION(${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\")\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "@rows@" @ONLY)
endfunction()
