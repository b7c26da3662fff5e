.PHONY: demo bench bench-cmgen

# Bakes IN, or the procedural sky, for every engine.
demo: configure
	cmake --build $(BUILD) --target iblkit_command
	$(BUILD)/iblkit bake "$${IN:-sky}" -o $(BUILD)/demo --for all
	$(BUILD)/iblkit view "$${IN:-sky}" -o $(BUILD)/demo/view.html
	@ls $(BUILD)/demo
	@echo "These files are in $(abspath $(BUILD))/demo."
	@echo "Open view.html to see the lighting; docs/engines.md shows how to load the rest."

bench: bench-cmgen

bench-cmgen: configure
	@scripts/install-packages bench
	cmake --build $(BUILD) --target iblkit_command make_panorama read_and_write decode_with_stb
	bench/cmgen/run $(BUILD)
