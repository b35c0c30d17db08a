# An STM32 project that knows nothing of callwake, with the names that CubeMX gives things.
TARGET    = app
BUILD_DIR = build

CC      = arm-none-eabi-gcc
MCU     = -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard
CFLAGS  = $(MCU) -Og -g -Wall -Wextra -Werror -ffreestanding -fdata-sections -ffunction-sections
LDFLAGS = $(MCU) -nostdlib -Tflash.ld -Wl,--gc-sections
OBJECTS = $(BUILD_DIR)/main.o $(BUILD_DIR)/startup.o

$(BUILD_DIR)/$(TARGET).elf: $(OBJECTS) Makefile
	$(CC) $(OBJECTS) $(LDFLAGS) -lgcc -o $@

$(BUILD_DIR)/%.o: %.c Makefile
	mkdir -p $(@D) && $(CC) -c $(CFLAGS) $< -o $@

$(BUILD_DIR)/%.o: %.s Makefile
	mkdir -p $(@D) && $(CC) -c $(CFLAGS) -x assembler-with-cpp $< -o $@

