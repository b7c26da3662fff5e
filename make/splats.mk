# Splats beside PlayCanvas's splat-transform.
.PHONY: splat-tools test-splats bench bench-splats

splat-tools: configure node-packages
	cmake --build $(BUILD) --target read_splats write_captures

test-splats: splat-tools
	IBLKIT_BUILD=$(BUILD) node --test tests/splat/*.test.js

bench: bench-splats

bench-splats: splat-tools
	node bench/splats/run.js $(BUILD)
