# iblkit-usd, the separate program that reads OpenUSD. See docs/usd.md.
.PHONY: usd test-usd bench bench-usd

usd: all
	scripts/build-usd $(BUILD)

test-usd: usd
	cmake --build $(BUILD) --target usd_tests
	IBLKIT_USD=$(abspath $(BUILD))/iblkit-usd \
	    ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $(JOBS) -R '^usd_'

bench: bench-usd

bench-usd: usd
	@scripts/install-packages bench
	bench/usd/run $(BUILD)
