# Benchmarks. Each is a script in tools/bench, and leaves its figures in build/ as JSON.

.PHONY: bench bench-program bench-growth bench-listing bench-peers bench-native bench-decode

BENCH = $(PYTHON) tools/bench/$1.py $(BOARD) $(ARCH)
PEER_PACKAGES := uftrace g++ clang-$(LLVM_VERSION) libclang-rt-$(LLVM_VERSION)-dev

bench bench-program bench-growth bench-listing bench-peers: bench-packages
bench-native bench-decode: peer-packages
bench-program bench-growth bench-listing bench-peers: large-board

.PHONY: bench-packages peer-packages
bench-packages:
	@tools/need-packages $(IMAGE_PACKAGES) $(QEMU_PACKAGES) python3 duktape-dev \
		llvm-$(LLVM_VERSION)

peer-packages:
	@tools/need-packages $(HOST_PACKAGES) $(PEER_PACKAGES) python3 duktape-dev

bench:
	@+$(call BENCH,$(if $(MICROCONTROLLER),microcontroller,cost))

bench-peers: peer-packages
	@tools/need-packages cpio $(LINUX_PACKAGES)
	@+$(call BENCH,peers)

bench-program bench-growth bench-listing bench-native bench-decode: bench-%:
	@+$(call BENCH,$*)
