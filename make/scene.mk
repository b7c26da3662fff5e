.PHONY: test-scenes bench bench-scenes

test-scenes: configure node-packages
	cmake --build $(BUILD) --target dump_scene
	IBLKIT_DUMP_SCENE=$(abspath $(BUILD))/tests/dump_scene node --test tests/scene/*.test.js

bench: bench-scenes

# assimp must be installed before CMake looks for it.
bench-scenes:
	@scripts/install-packages bench
	@$(MAKE) --no-print-directory configure
	cmake --build $(BUILD) --target make_glb load_with_iblkit load_with_assimp
	bench/scene/run $(BUILD)
