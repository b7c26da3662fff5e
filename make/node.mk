# The npm packages and the browser that tests and linters use. Depend on `node-packages`.
.PHONY: node-packages lint-web

node-packages: node_modules/.package-lock.json

node_modules/.package-lock.json: package-lock.json
	@scripts/install-packages browser
	npm ci

# Each folder of typed source has a tsconfig.json.
lint-web: node-packages
	npx eslint .
	git ls-files '*/tsconfig.json' | xargs -r -n 1 npx tsc --noEmit -p
