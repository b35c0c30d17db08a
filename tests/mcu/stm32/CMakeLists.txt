# The same project, for CMake.
cmake_minimum_required(VERSION 3.18)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -ffreestanding")
set(CMAKE_ASM_FLAGS "${CMAKE_C_FLAGS}")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(app C ASM)

add_executable(app.elf main.c startup.s)
target_compile_options(app.elf PRIVATE -Og -g)
target_link_options(app.elf PRIVATE -nostdlib "-T${PROJECT_SOURCE_DIR}/flash.ld")

add_subdirectory(callwake)
callwake_trace(app.elf --trace main.c:*)
target_link_libraries(app.elf PRIVATE gcc)
