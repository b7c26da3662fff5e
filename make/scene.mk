.PHONY: test-scenes

test-scenes: configure node-packages
	cmake --build $(BUILD) --target dump_scene
	IBLKIT_DUMP_SCENE=$(abspath $(BUILD))/tests/dump_scene node --test tests/scene/*.test.js
