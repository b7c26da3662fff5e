# iblkit-usd, the separate program that reads OpenUSD. See docs/usd.md.
.PHONY: usd

usd: all
	scripts/build-usd $(BUILD)
