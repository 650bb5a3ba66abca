# Runs PROGRAM at LANES under OCLGRIND, which reports faults in its log and not in its exit status.

set(log "${CMAKE_CURRENT_BINARY_DIR}/oclgrind-lanes${LANES}.log")
file(REMOVE "${log}")

# oclgrind 21.10 cannot interpret the LLVM intrinsics that inlining and clang's vector builtins leave
# behind. This turns inlining off and makes the kernels take their portable branches.
set(build_options "-cl-opt-disable -Dalways_inline=unused -U__has_builtin")

# A forked test would start the log afresh.
set(ENV{CK_FORK} no)
execute_process(COMMAND "${OCLGRIND}" --data-races --log "${log}"
                        --build-options "${build_options}" "${PROGRAM}" ${LANES}
                COMMAND_ERROR_IS_FATAL ANY)

if(NOT EXISTS "${log}")
  message(FATAL_ERROR "oclgrind wrote no log, so the program did not run on its device")
endif()
file(READ "${log}" faults LIMIT 8000)
if(NOT faults STREQUAL "")
  message(FATAL_ERROR "${log} begins:\n${faults}")
endif()
