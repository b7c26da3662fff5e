.PHONY: test-render bench bench-render

test-render: configure node-packages
	@scripts/install-packages browser
	cmake --build $(BUILD) --target iblkit_command iblkit_scene_command
	IBLKIT_COMMAND=$(abspath $(BUILD))/iblkit node --test tests/render/*.test.js

bench: bench-render

bench-render: configure
	@scripts/install-packages bench
	cmake --build $(BUILD) --target iblkit_command iblkit_scene_command make_panorama make_glb
	bench/render/run $(BUILD)
