# Debian's MLIR targets name the shared LLVM library. Loading that takes longer
# than a whole run, and would clash with a driver's own LLVM.
foreach(target IN LISTS MLIR_EXPORTED_TARGETS)
  if(TARGET ${target})
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    if("LLVM" IN_LIST libraries)
      list(TRANSFORM libraries REPLACE "^LLVM$" LLVMSupport)
      set_target_properties(${target} PROPERTIES
                            INTERFACE_LINK_LIBRARIES "${libraries}")
    endif()
  endif()
endforeach()
# These rely on the shared library for more than LLVMSupport.
if(TARGET MLIRRemarkStreamer)
  set_property(TARGET MLIRRemarkStreamer APPEND PROPERTY INTERFACE_LINK_LIBRARIES LLVMRemarks)
endif()
set_property(TARGET MLIRLLVMDialect APPEND PROPERTY INTERFACE_LINK_LIBRARIES
             LLVMCore LLVMBinaryFormat)
