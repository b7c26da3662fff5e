.PHONY: test-threads bench-live bench-resample

THREAD_TESTS = contexts filter live parallel radiance_files streams

test-threads:
	@scripts/install-packages build test
	cmake -S . -B build-tsan -G Ninja --log-level=WARNING -DIBLKIT_SANITIZE=thread \
	    -DIBLKIT_SCENES=OFF -DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_CXX_FLAGS_RELEASE=-O1
	cmake --build build-tsan --target $(addprefix test_,$(THREAD_TESTS)) test_gpu_live
	for name in $(THREAD_TESTS); do build-tsan/tests/test_$$name || exit; done
	TSAN_OPTIONS=suppressions=tests/gpu/tsan.supp build-tsan/tests/test_gpu_live 'threads*'

bench: bench-live bench-resample

bench-live: configure
	@scripts/install-packages bench
	cmake --build $(BUILD) --target iblkit_command make_panorama time_live_update
	bench/light/run-live $(BUILD)

bench-resample: configure
	cmake --build $(BUILD) --target time_resample
	$(BUILD)/bench/light/time_resample 16 16 16 1024 256 300 1024 256 1024 2048 4096 16
