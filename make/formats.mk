.PHONY: bench bench-formats

bench: bench-formats

bench-formats: configure
	@scripts/install-packages bench
	cmake --build $(BUILD) --target iblkit_command make_panorama resave decode_exr
	bench/formats/run $(BUILD)
