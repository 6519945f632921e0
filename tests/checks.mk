# The checks. The Makefile includes this.
#
# make test       unit, simulation and process tests; ONLY=word picks by name or file
# make sanitize   the same under AddressSanitizer and UBSan
# make fallback   the same with POSIX calls alone and no vector code
# make clang      the same with Clang
# make musl       the same on the musl C library
# make aarch64    the same for 64-bit Arm, under qemu; SKIP= runs the slow tests too
# make lint       clang-format, clang-tidy, shellcheck, ESLint, tsc
# make interop    checks against outside programs and real files; ONLY=word picks scripts
# make fuzz       libFuzzer on each parser, for FUZZ_SECONDS (300) each; ONLY=word picks targets
# make soak       three sites under loss, kills and pauses, for SOAK_SECONDS (1800)
# make promises   adds this release's interface and stored formats to tests/promises
# make bench      timings beside their baselines; ONLY=word picks programs

DT_CORPUS ?= ../shared/data

VARIANTS := sanitize fallback clang musl aarch64
.PHONY: everything test test-programs $(VARIANTS) lint format interop fuzz run-fuzz soak promises bench

$(foreach file,$(wildcard tools/bench/*.c), \
    $(eval $(call program,bench/$(basename $(notdir $(file))),$(file) \
        $(call sources,tools/bench/support))))
$(foreach file,$(wildcard tests/interop/*.c), \
    $(eval $(call program,interop/$(basename $(notdir $(file))),$(file))))
TESTS := $(call sources,tests/support tests/unit tests/sim tests/process tests/fuzz tests/promises) \
         $(patsubst %,src/clients/dtvis/%.c,guard http posts sha1 websocket) \
         $(patsubst %,src/clients/dtcigi/%.c,answer generator packets scene)
$(eval $(call program,tests/run,$(filter-out tests/fuzz/driver.c,$(TESTS))))
$(eval $(call program,tests/fuzz,$(filter-out tests/support/runner.c,$(TESTS))))
$(eval $(call program,tests/soak,$(call sources,tests/soak) \
    $(patsubst %,tests/support/%.c,check lossy_link pdus shell site)))

$(BUILD)/bench/many_sites: $(call objects,tests/sim/world.c tests/sim/fake_disk.c)
$(BUILD)/bench/viewer: $(call objects,tests/support/browser.c)
$(BUILD)/obj/tests/%.o $(BUILD)/obj/tools/bench/%.o: INCLUDES += -Itests

# All that needs no more than a C compiler.
everything: all $(filter-out $(BUILD)/tests/fuzz,$(PROGRAMS))

WITH_PROGRAMS = PATH="$(abspath $(BUILD))/bin:$$PATH" DT_SOURCE="$(CURDIR)" \
                DT_BUILD="$(abspath $(BUILD))" DT_CORPUS="$(abspath $(DT_CORPUS))" \
                CC="$(CC)" DT_CFLAGS="$(CFLAGS)"

SKIP :=
test-programs: all $(BUILD)/tests/run
test: test-programs
	@$(WITH_PROGRAMS) $(BUILD)/tests/run $(if $(SKIP),--skip $(SKIP)) $(ONLY)

# Each variant makes GOAL in a folder of its own. NEEDS pairs a program with its Debian package.
GOAL := test
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
sanitize: SETTINGS = CFLAGS="-O1 -g $(SANITIZERS)"
fallback: SETTINGS = CPPFLAGS=-DDT_PORTABLE
clang:    SETTINGS = CC=clang
clang:    NEEDS    = clang:clang
musl:     SETTINGS = CC=musl-gcc
musl:     NEEDS    = musl-gcc:musl-tools
aarch64:  SETTINGS = CC=qemu-cc.sh SKIP=$(SKIP)
aarch64:  SKIP     = tests/qemu/skipped.txt
aarch64:  NEEDS    = aarch64-linux-gnu-gcc:crossbuild-essential-arm64 qemu-aarch64:qemu-user
$(VARIANTS):
	@for pair in $(NEEDS); do \
	    command -v $${pair%:*} >/dev/null || { echo "no $${pair%:*}; install $${pair#*:}"; exit 1; }; \
	done >&2
	@PATH="$(CURDIR)/tests/qemu:$$PATH" $(MAKE) --no-print-directory $(GOAL) BUILD=$(BUILD)/$@ $(SETTINGS)

interop: all $(filter $(BUILD)/interop/%,$(PROGRAMS))
	@$(WITH_PROGRAMS) bash tests/interop/run.sh $(ONLY)

fuzz:
	@$(MAKE) --no-print-directory run-fuzz BUILD=$(BUILD)/fuzz CC=clang \
	    CFLAGS="-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link"

$(BUILD)/tests/fuzz: LDFLAGS += -fsanitize=fuzzer
run-fuzz: $(BUILD)/bin/terrainServ $(BUILD)/bin/entityServ $(BUILD)/tests/fuzz
	@$(WITH_PROGRAMS) bash tests/fuzz/run.sh $(ONLY)

SOAK_SECONDS ?= 1800
soak: all $(BUILD)/tests/soak
	@$(WITH_PROGRAMS) $(BUILD)/tests/soak $(SOAK_SECONDS)

# Lines are only ever added to the list, and a version's samples are made once.
PROMISED := tests/promises/interface.txt
SAMPLES  := tests/promises/samples/$(VERSION)
promises: test-programs
	$(WITH_PROGRAMS) bash tests/promises/interface.sh >$(BUILD)/interface.txt
	LC_ALL=C sort -u -o $(PROMISED) $(PROMISED) $(BUILD)/interface.txt
	@mkdir -p $(dir $(SAMPLES))
	[ -d $(SAMPLES) ] || DT_KEEP_SAMPLES="$(abspath $(SAMPLES))" $(MAKE) test ONLY=this_release_makes

BENCHMARKS := $(filter $(BUILD)/bench/%,$(PROGRAMS))
bench: all $(BENCHMARKS)
	@for program in $(BENCHMARKS); do \
	    case $${program##*/} in *$(ONLY)*) $(WITH_PROGRAMS) $$program || exit;; esac; \
	done

# clang-tidy is slow, so each file that passes leaves a mark.
$(BUILD)/tidy/%.ok: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) -Itests >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

HEADERS := $(wildcard $(foreach dir,include src tools tests,$(dir)/*/*.h $(dir)/*/*/*.h))
SCRIPTS := $(wildcard .ci/run tools/*.sh tools/*/*sh tests/*/*.sh tests/interop/*/*.sh)
NODE_MODULES := tests/interop/node_modules
$(NODE_MODULES): tests/interop/package-lock.json
	cd $(@D) && npm ci --no-audit --no-fund --silent
	@touch $@

lint: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(C_FILES)) $(NODE_MODULES)
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	shellcheck -x $(SCRIPTS)
	$(NODE_MODULES)/.bin/eslint --max-warnings 0 --config tests/interop/eslint.config.js .
	$(NODE_MODULES)/.bin/tsc --project tests/interop/tsconfig.json

format:
	@clang-format -i $(C_FILES) $(HEADERS)
