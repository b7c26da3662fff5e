.PHONY: bench bench-gpu

bench: bench-gpu

# IN names a panorama; the default is a generated one.
bench-gpu: configure
	@scripts/install-packages test
	cmake --build $(BUILD) --target bench_gpu make_panorama
	$(if $(IN),,$(BUILD)/bench/cmgen/make_panorama 1024 >$(BUILD)/sample.hdr)
	$(BUILD)/bench_gpu "$${IN:-$(BUILD)/sample.hdr}"
