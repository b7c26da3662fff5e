.PHONY: test-engines

test-engines: configure node-packages
	@scripts/install-packages browser engines
	cmake --build $(BUILD) --target iblkit_command iblkit_scene_command
	IBLKIT_COMMAND=$(abspath $(BUILD))/iblkit node --test tests/engines/*.test.js
