# Writes the instructions and decorations of SPIRV-Headers' JSON grammar as macro calls, which
# source/spirv/meaning/Grammar.cpp turns into tables:
#
#   INSTRUCTION(opcode, name, class, first capability, has execution scope, has type, has result)
#   DECORATION(number, name)
#
# An instruction whose required operands are all ids also gets a row in a second file, for
# source/spirv/binary/Decode.cpp. The last column is how many ids the group has that may be
# repeated after those, or zero:
#
#   {opcode, has type, has result, required operands, repeated ids},
#
# It matches patterns, because string(JSON) would parse the whole file again for each field.
function(write_grammar_rows output id_output)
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
    set(opcode ${CMAKE_MATCH_3})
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

    string(REGEX MATCHALL "{kind:[^}]*" operands "${entry}")
    set(required ${operands})
    list(FILTER required EXCLUDE REGEX quantifier)
    set(others ${required})
    list(FILTER others EXCLUDE REGEX "kind:Id(ResultType|Result|Ref)(,|$)")
    if(NOT others)
      list(LENGTH required count)
      list(REMOVE_ITEM operands ${required} "")
      set(repeated 0)
      if(operands MATCHES "^{kind:IdRef,[^;]*quantifier:\\*[^;]*$")
        set(repeated 1)
      elseif(operands MATCHES "^{kind:PairIdRefIdRef,[^;]*quantifier:\\*[^;]*$")
        set(repeated 2)
      endif()
      string(REGEX MATCH "[a-z]+, [a-z]+$" type_and_result "${row}")
      string(APPEND id_rows "{${opcode}, ${type_and_result}, ${count}, ${repeated}},\n")
    endif()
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
  file(CONFIGURE OUTPUT "${id_output}" CONTENT "@id_rows@" @ONLY)
endfunction()
