# callwake.cmake: for find_package(callwake), FetchContent and add_subdirectory() alike.
#
#   callwake_trace(FIRMWARE)   gives an executable sites and the library, and prepares it
#   callwake::sites            for other targets whose code is to be traceable
#   callwake::callwake         the library, built with the toolchain's own flags
#   CALLWAKE_TOOL              the host tool
#
# Set CALLWAKE_CONFIG first, to minimal or console, for a smaller library than the default, full.
# A microcontroller's default is console, and it needs callwake_trace(FIRMWARE --trace PATTERN).

include_guard(GLOBAL)
enable_language(C ASM)

# Reads a line of the arch.mk in the caller's `arch`.
function(callwake_arch_value result name)
  file(STRINGS "${arch}/arch.mk" line REGEX "^${name} ")
  string(REGEX REPLACE ".*:= *" "" line "${line}")
  set(${result} "${line}" PARENT_SCOPE)
endfunction()

# A function, so that its variables stay its own.
function(callwake_define_targets)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.." ABSOLUTE)

  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  execute_process(COMMAND "${CMAKE_C_COMPILER}" ${flags} -dumpmachine OUTPUT_VARIABLE machine)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" ${flags} -dM -E -x c /dev/null
    OUTPUT_VARIABLE macros)
  string(REGEX REPLACE "-.*" "" isa "${machine}")
  if(macros MATCHES "__ARM_ARCH_PROFILE (77|'M')")
    set(isa cortex_m)
  elseif(macros MATCHES "__riscv_xlen ([0-9]+)")
    set(isa riscv${CMAKE_MATCH_1})
  elseif(NOT macros MATCHES "__LP64__")
    set(isa "32-bit ${isa}")
  endif()
  set(arch "${root}/arch/${isa}")
  if(NOT EXISTS "${arch}/arch.mk")
    message(FATAL_ERROR "${CMAKE_C_COMPILER} with CMAKE_C_FLAGS compiles for '${isa}', which this "
      "callwake lacks")
  endif()

  callwake_arch_value(is_small MICROCONTROLLER)
  callwake_arch_value(not_with_clang NOT_WITH_CLANG)
  if(not_with_clang AND CMAKE_C_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "${not_with_clang}")
  endif()

  if(is_small AND NOT DEFINED CALLWAKE_CONFIG)
    set(CALLWAKE_CONFIG console)
  elseif(NOT DEFINED CALLWAKE_CONFIG)
    set(CALLWAKE_CONFIG full)
  endif()
  if(NOT CALLWAKE_CONFIG MATCHES "^(minimal|console|full)$")
    message(FATAL_ERROR "CALLWAKE_CONFIG=${CALLWAKE_CONFIG} is not one of: minimal console full")
  endif()
  set(optimisation -Os)
  if(CALLWAKE_CONFIG STREQUAL "full")
    set(optimisation -O2)
  endif()

  set(isa_flags "${arch}/library-gcc.flags")
  if(CMAKE_C_COMPILER_ID MATCHES "Clang")
    set(isa_flags "${arch}/library-clang.flags")
  endif()
  if(NOT EXISTS "${isa_flags}")
    set(isa_flags "${arch}/library.flags")
  endif()
  file(GLOB sources "${arch}/patch/*.c" "${arch}/trace/*.[cS]")
  file(STRINGS "${root}/core/layers" layers)
  foreach(layer ${layers})
    file(GLOB more "${root}/core/${layer}/*.c")
    list(APPEND sources ${more})
  endforeach()

  add_library(callwake STATIC ${sources})
  add_library(callwake::callwake ALIAS callwake)
  target_include_directories(callwake
    PUBLIC "${root}/core/include" "${arch}/include"
    PRIVATE "${root}/core" "${arch}/patch")
  target_compile_definitions(callwake PRIVATE "CW_CONFIG=CW_CONFIG_${CALLWAKE_CONFIG}")
  target_compile_options(callwake PRIVATE
    "$<$<CONFIG:>:${optimisation}>" -g "@${root}/glue/library.flags" "@${isa_flags}")
  if(EXISTS "${root}/glue/${CALLWAKE_CONFIG}.flags")
    target_compile_options(callwake PRIVATE "@${root}/glue/${CALLWAKE_CONFIG}.flags")
  endif()
  # --undefined takes a port's own trampolines even from an archive that comes before the library.
  if(is_small)
    target_compile_options(callwake PRIVATE -fomit-frame-pointer)
    target_compile_definitions(callwake INTERFACE "CW_CONFIG=CW_CONFIG_${CALLWAKE_CONFIG}")
    target_link_options(callwake INTERFACE
      "LINKER:--script=${root}/linker/microcontroller.ld" "LINKER:--undefined=cw_gate_trampoline")
  else()
    target_link_options(callwake INTERFACE
      "-L${root}/linker" "LINKER:--build-id" "LINKER:--undefined=cw_trampolines")
  endif()

  callwake_arch_value(nops SITE_NOPS)
  if(isa STREQUAL "riscv32" AND NOT macros MATCHES "__riscv_compressed")
    callwake_arch_value(nops SITE_NOPS_WITHOUT_C)
  endif()
  add_library(callwake_sites INTERFACE)
  add_library(callwake::sites ALIAS callwake_sites)
  target_compile_options(callwake_sites INTERFACE
    "-fpatchable-function-entry=${nops}" -ffunction-sections
    "$<$<NOT:$<BOOL:${is_small}>>:-falign-functions=8;-fno-omit-frame-pointer>"
    "$<$<C_COMPILER_ID:GNU>:-fno-ipa-ra;-fno-ipa-icf>"
    "$<$<C_COMPILER_ID:GNU>:-include${root}/core/include/callwake/first.h>")

  if(EXISTS "${root}/tools/callwake")
    set(CALLWAKE_TOOL "${root}/build/host/callwake" CACHE INTERNAL "")
    add_custom_target(callwake_tool
      COMMAND "${CMAKE_COMMAND}" -E env MAKEFLAGS=
        make -s -j2 -f tools/make/build.mk BOARD=qemu-aarch64 tool
      WORKING_DIRECTORY "${root}")
    add_dependencies(callwake callwake_tool)
  else()
    get_filename_component(tool "${root}/../../bin/callwake" ABSOLUTE)
    set(CALLWAKE_TOOL "${tool}" CACHE INTERNAL "")
  endif()
endfunction()

callwake_define_targets()

# Further arguments go to `callwake prepare`.
function(callwake_trace firmware)
  target_link_libraries(${firmware} PRIVATE callwake::sites callwake::callwake)

  # The link depends on a stamp, which is put aside until the image is prepared. After a build that
  # was killed in between, the stamp is made anew, and so the link is repeated.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${firmware}.callwake-stamp")
  add_custom_command(OUTPUT "${stamp}" VERBATIM COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}")
  target_sources(${firmware} PRIVATE "${stamp}")
  set_property(TARGET ${firmware} APPEND PROPERTY LINK_DEPENDS "${stamp}")
  add_custom_command(TARGET ${firmware} PRE_LINK VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E rename "${stamp}" "${stamp}.aside")
  add_custom_command(TARGET ${firmware} POST_BUILD VERBATIM
    COMMAND "${CALLWAKE_TOOL}" prepare "$<TARGET_FILE:${firmware}>" ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E rename "${stamp}.aside" "${stamp}")
endfunction()
