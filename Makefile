# The everyday commands. CMake does the building; pass it options through CMAKE_FLAGS.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: all configure everything test clean

all: configure
	cmake --build $(BUILD) --target commands libraries

configure:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

everything: configure
	cmake --build $(BUILD)

test: everything
	@scripts/install-packages test
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $(JOBS)

clean:
	rm -rf $(BUILD)

include $(wildcard make/*.mk)
