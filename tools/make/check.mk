# Tests and linters.

# The tests call these compilers and tools by Debian's names, whatever builds the images.
TEST_PACKAGES = $(HOST_PACKAGES) python3-pytest python3-pytest-xdist libcmocka-dev duktape-dev \
	clang-19 lld-19 llvm-19
LINT_PACKAGES = clang-format-$(LLVM_VERSION) clang-tidy-$(LLVM_VERSION) shellcheck flake8 mypy \
	libcmocka-dev duktape-dev $(HOST_PACKAGES)

FOLDERS   := arch boards core firmware linker tests tools
C_FILES    = $(shell find $(FOLDERS) -name '*.[ch]' -o -name '*.cpp')
SCRIPTS    = .ci/run glue/callwake.bash $(shell grep -rlI '^.!/bin/sh' tools tests)
FOR_BOARDS = for board in $(CHOSEN_BOARDS); do $1 BOARD=$$board || exit; done

.PHONY: board-packages
board-packages:
	@tools/need-packages $(IMAGE_PACKAGES) $(QEMU_PACKAGES)

test test-full:
	@tools/need-packages $(TEST_PACKAGES)
	@$(call FOR_BOARDS,$(MAKE) --no-print-directory board-packages)
	@+$(BUILD_MK) tool
	@$(PYTHON) -m pytest tests --boards='$(CHOSEN_BOARDS)' $(if $(ONLY),-k '$(ONLY)') \
		-n auto --dist loadgroup $(if $(filter test-full,$@),--full) $(PYTEST_FLAGS)

fuzz:
	@tools/need-packages $(TEST_PACKAGES) newlib-source xz-utils qemu-system-x86
	@+$(BUILD_MK) tool
	@$(PYTHON) -m pytest tests/fuzz --boards=qemu-x86_64 --full --fuzz-seconds=$(or $(DURATION),60) \
		-rP $(if $(ONLY),-k '$(ONLY)')

lint:
	@tools/need-packages $(LINT_PACKAGES) $(LLVM_PACKAGES)
	@$(call FOR_BOARDS,$(MAKE) --no-print-directory board-packages)
	@clang-format-$(LLVM_VERSION) --dry-run -Werror $(C_FILES)
	@shellcheck $(SCRIPTS)
	@$(PYTHON) -m flake8 glue tests tools
	@$(PYTHON) -m mypy --strict --no-error-summary --cache-dir build/mypy glue tools/bench
	@+$(BUILD_MK) tidy-host
	@+$(call FOR_BOARDS,$(BUILD_MK) tidy-board)

format:
	@tools/need-packages clang-format-$(LLVM_VERSION)
	@clang-format-$(LLVM_VERSION) -i $(C_FILES)
