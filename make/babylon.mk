.PHONY: test-babylon bench-babylon

test-babylon: configure node-packages
	cmake --build $(BUILD) --target commands
	IBLKIT_COMMAND=$(abspath $(BUILD))/iblkit node --test tests/babylon/*.test.js

bench: bench-babylon

bench-babylon: configure node-packages
	cmake --build $(BUILD) --target commands
	IBLKIT_COMMAND=$(abspath $(BUILD))/iblkit node bench/babylon/run.js
