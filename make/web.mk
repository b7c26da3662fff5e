# The npm package and the drop page, and their tests. See docs/web.md.
.PHONY: wasm test-web bench bench-web

WASM_BUILD = $(BUILD)-wasm
WEB_ENVIRONMENT = IBLKIT_BUILD=$(abspath $(BUILD)) IBLKIT_COMMAND=$(abspath $(BUILD))/iblkit

# Debian's Emscripten finds its modules through NODE_PATH under any other build of Node.js.
wasm: export NODE_PATH := /usr/share/nodejs
wasm: node-packages
	@scripts/install-packages build wasm
	@emcmake cmake -S . -B $(WASM_BUILD) -G Ninja --log-level=WARNING \
		-DIBLKIT_CORE_ONLY=ON -DIBLKIT_TESTS=OFF $(CMAKE_FLAGS)
	cmake --build $(WASM_BUILD) --target web
	cd $(WASM_BUILD) && npm pack --silent ./package

test-web: configure wasm
	cmake --build $(BUILD) --target iblkit_command make_panorama
	$(WEB_ENVIRONMENT) node --test --test-concurrency=1 tests/web/*.test.js

bench: bench-web

bench-web: configure wasm
	cmake --build $(BUILD) --target iblkit_command make_panorama time_native
	$(WEB_ENVIRONMENT) node bench/web/run.js $(PARTS)
