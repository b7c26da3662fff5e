.PHONY: demo bench bench-cmgen

# Bakes IN, or a generated panorama, for every engine.
demo: configure
	cmake --build $(BUILD) --target iblkit_command make_panorama
	$(if $(IN),,$(BUILD)/bench/cmgen/make_panorama 1024 >$(BUILD)/sample.hdr)
	$(BUILD)/iblkit bake "$${IN:-$(BUILD)/sample.hdr}" -o $(BUILD)/demo --for all
	@echo "The files are in $(abspath $(BUILD))/demo; docs/engines.md shows how to load them:"
	@ls $(BUILD)/demo

bench: bench-cmgen

bench-cmgen: configure
	@scripts/install-packages bench
	cmake --build $(BUILD) --target iblkit_command make_panorama read_and_write decode_with_stb
	bench/cmgen/run $(BUILD)
