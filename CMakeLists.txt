cmake_minimum_required(VERSION 3.26...4.0)
project(rewardsmith LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
include(UseCython)

set(KERNELS "${PROJECT_SOURCE_DIR}/src/rewardsmith/kernels")

# The same bytes everywhere: no fused multiply-add and no fast-math.
if(MSVC)
  add_compile_options(/fp:precise)
else()
  add_compile_options(-ffp-contract=off -fno-trapping-math -fno-math-errno -fno-strict-aliasing)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Left to itself, GCC moves the lane loop outwards, where it needs gathers and runs 5 times slower.
  add_compile_options(-fno-loop-interchange -fno-loop-unroll-and-jam)
  # These turn a lane's simple choices into tangles of masks.
  add_compile_options(-fno-tree-pre -fno-thread-jumps)
  add_compile_options(-funroll-loops)
  # A lane loop that became a memcpy would store half vectors, which the next load must wait for.
  add_compile_options(-fno-tree-loop-distribute-patterns)
  # A loop over 16 lanes would be unrolled before it could be vectorised.
  add_compile_options(--param=max-completely-peel-times=8)
endif()

# One source, one build for each instruction set. `scalar` is the yardstick in bench/.
# None is tuned for a processor: GCC would then use gathers, which are slower here than plain loads.
if(MSVC)
  set(FLAGS_avx2 /arch:AVX2)
  # Before Visual Studio 2022, and in clang-cl, that flag would let products fuse with sums.
  if(CMAKE_C_COMPILER_ID STREQUAL "MSVC" AND MSVC_VERSION GREATER_EQUAL 1930
     AND CMAKE_C_COMPILER_ARCHITECTURE_ID STREQUAL "x64")
    set(WIDE_BUILDS avx2)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(WIDE_BUILDS avx2 avx512)
  set(FLAGS_avx2 -mavx2 -mbmi -mbmi2)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Take constants from memory: filling a vector from a register costs a slot that the rules need.
    list(APPEND FLAGS_avx2 -mtune-ctrl=^inter_unit_moves_to_vec)
  endif()
  set(FLAGS_avx512 ${FLAGS_avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=512)
endif()
set(FLAGS_scalar ${FLAGS_avx2} -fno-tree-vectorize)
# Agents in a block. Four vectors of them give the processor enough independent work to overlap.
set(LANES_baseline 32)
set(LANES_avx2 32)
set(LANES_avx512 64)
set(LANES_scalar 1)
set(BUILDS baseline ${WIDE_BUILDS} CACHE STRING "The instruction sets to build the kernels for")

file(GLOB portable_files CONFIGURE_DEPENDS "${KERNELS}/portable/*.py")
list(FILTER portable_files EXCLUDE REGEX "/(__init__|scalars)\\.py$")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/portable")
foreach(source IN LISTS portable_files)
  cmake_path(GET source STEM name)
  set(output "${PROJECT_BINARY_DIR}/portable/${name}.pxi")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND Python::Interpreter -B "${PROJECT_SOURCE_DIR}/native/translate.py" "${source}" "${output}"
    DEPENDS ${portable_files} native/translate.py native/subset.py
    VERBATIM)
  list(APPEND translated "${output}")
endforeach()

# Compiles native/<module>.pyx to rewardsmith/kernels/<build>/<module>, for every build.
function(add_kernel module)
  cython_transpile(native/${module}.pyx LANGUAGE C OUTPUT_VARIABLE c_file
    MODULE_NAME rewardsmith.kernels.${module}
    INCLUDE_DIRECTORIES native "${PROJECT_BINARY_DIR}" DEPENDS ${translated})
  add_custom_target(${module}_source DEPENDS "${c_file}")
  foreach(build IN LISTS BUILDS)
    set(target ${module}_${build})
    python_add_library(${target} MODULE "${c_file}" WITH_SOABI)
    add_dependencies(${target} ${module}_source)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${module} LIBRARY_OUTPUT_DIRECTORY ${build})
    target_compile_options(${target} PRIVATE ${FLAGS_${build}})
    target_compile_definitions(${target} PRIVATE LANES=${LANES_${build}})
    # A lane loop vectorises only if all that it calls is inlined, whatever the size.
    if(MSVC)
      target_compile_definitions(${target} PRIVATE CYTHON_INLINE=__forceinline)
    else()
      target_compile_options(${target} PRIVATE "-DCYTHON_INLINE=inline __attribute__((always_inline))")
    endif()
    install(TARGETS ${target} DESTINATION rewardsmith/kernels/${build})
  endforeach()
endfunction()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/native" native/*.pyx)
list(TRANSFORM modules REPLACE "\\.pyx$" "")
list(REMOVE_ITEM modules _cpu)
foreach(module IN LISTS modules)
  add_kernel(${module})
endforeach()

cython_transpile(native/_cpu.pyx LANGUAGE C MODULE_NAME rewardsmith.kernels._cpu OUTPUT_VARIABLE cpu_c)
python_add_library(_cpu MODULE "${cpu_c}" WITH_SOABI)
if("avx2" IN_LIST BUILDS)
  target_compile_definitions(_cpu PRIVATE WIDE_BUILDS)
endif()
install(TARGETS _cpu DESTINATION rewardsmith/kernels)
