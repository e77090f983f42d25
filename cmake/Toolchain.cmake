# Compiler settings shared by every target of ours.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
include(GNUInstallDirs)

find_program(TILECHECK_CCACHE ccache)
if(TILECHECK_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout share one cache. ccache's depend mode would undo that, because a unity file names
  # its sources by their whole paths, and only the preprocessor's output has those made relative.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${TILECHECK_CCACHE}")
endif()

# Designated initialisers leave members out on purpose. Contraction is off so that simulated figures are the same
# bytes on every processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional code that is correct.
  add_compile_options(-fno-semantic-interposition -Wno-restrict -Wno-maybe-uninitialized)
  # GCC takes the files of a unity build for headers, where a private struct may not hold a file-local type.
  add_compile_options(-Wno-subobject-linkage)
  # GCC spends a twelfth of a large unit's time collecting garbage. This trades that for up to 400 MB more.
  add_compile_options(--param=ggc-min-heapsize=1048576)
else()
  # Clang reports GCC 12's own std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(TILECHECK_WERROR)
  add_compile_options(-Werror)
endif()
if(TILECHECK_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold TILECHECK_HAS_MOLD)
if(TILECHECK_HAS_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# For code in which little time is spent: -Og compiles in about half the time that -O2 takes.
function(tilecheck_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endfunction()
