# Installation and packages. See docs/installing.md.
PREFIX ?= /usr/local

.PHONY: install package test-package test-ports

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"
	if [ -x $(BUILD)/iblkit-usd ]; then cmake --install $(BUILD)/usd --prefix "$(PREFIX)/bin"; fi

package: all
	@scripts/install-packages package
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/package

test-package: package
	tests/package/check-installed $(BUILD)

test-ports:
	@scripts/install-packages build ports
	tests/package/check-ports $(BUILD)
