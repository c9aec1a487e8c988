WEB := web/node_modules/.installed
ANGULAR := examples/angular/node_modules/.installed
TYPESCRIPT := examples/typescript/node_modules/.installed
WITH_DEMO := node web/scripts/with-demo.js $(BIN)/response-feedback
BROWSER_TESTS := $(WITH_DEMO) --test --test-concurrency=1 --test-reporter=spec
# browser.test.js runs all of fleet/ and sessions/.
WEB_TESTS ?= web/test/*.test.js
FIREFOX_TESTS := $(patsubst %,web/test/%.test.js,fleet/console-journey sessions/bad-links sessions/thumbs)

# Both files are committed, so that installing and deploying need no build. Each command prints one.
BUNDLE := layers/shared/response_feedback/pages/bundle.js
PRINT_BUNDLE := web/node_modules/.bin/esbuild web/src/console-sign-in.js --bundle --minify --target=es2023 \
	--banner:js='// Built from web/src by `make bundle`.'
API_TYPES := web/src/openapi.ts
# A reply has every field that has a default, except that a few leave out a null.
PRINT_API_TYPES := web/node_modules/.bin/openapi-typescript docs/openapi.json

.PHONY: test-web test-firefox lint-web format-web bundle api-types test-angular screenshots pack chromium firefox

test-web test-firefox: export PYTHONDONTWRITEBYTECODE :=

test-web: $(VENV) chromium
	$(BROWSER_TESTS) $(WEB_TESTS)

test-firefox: $(VENV) firefox
	TEST_BROWSER=firefox $(BROWSER_TESTS) $(FIREFOX_TESTS)

# tests/recording/test_typescript.py runs the example.
test-python: $(TYPESCRIPT)

lint-web: $(WEB) $(TYPESCRIPT)
	@$(PRINT_API_TYPES) | cmp -s - $(API_TYPES) || { echo "$(API_TYPES) is stale. Run: make api-types"; exit 1; }
	@$(PRINT_BUNDLE) | cmp -s - $(BUNDLE) || { echo "$(BUNDLE) is stale. Run: make bundle"; exit 1; }
	cd web && npx tsc --project . && npx prettier --check .
	cd web && npm run --silent types && npx tsc --project ../examples/typescript

bundle: $(WEB)
	$(PRINT_BUNDLE) --outfile=$(BUNDLE)

api-types: $(WEB)
	$(PRINT_API_TYPES) --output $(API_TYPES)

format-web: $(WEB)
	cd web && npx prettier --write .

test-angular: $(VENV) $(ANGULAR) chromium
	cd web && npm run --silent types
	cd examples/angular && npm run --silent build
	$(BROWSER_TESTS) web/test/angular.example.js

screenshots: $(VENV) chromium
	$(WITH_DEMO) web/scripts/screenshots.js docs/images

pack: $(WEB)
	cd web && npm pack --silent

chromium firefox: $(WEB)
	node web/scripts/install-browser.js $@

$(WEB): web/package-lock.json
	cd web && npm ci --silent --no-audit
	touch $@

$(TYPESCRIPT): examples/typescript/package-lock.json | $(WEB)
	cd examples/typescript && npm ci --silent --no-audit
	touch $@

$(ANGULAR): examples/angular/package-lock.json
	cd examples/angular && npm ci --silent --no-audit
	touch $@
