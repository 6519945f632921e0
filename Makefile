# make            the libraries in build/lib and the programs in build/bin
# make install    also uninstall, dist and deb; see docs/install.md
# make demo       a short exercise on a real site, with pictures
# make test       unit, simulation and process tests; ONLY=word picks by name or file
# make sanitize   the same under AddressSanitizer and UBSan
# make fallback   the same with POSIX calls alone and no vector code
# make lint       clang-format, clang-tidy, shellcheck, ESLint, tsc
# make interop    checks against outside programs and real files; ONLY=word picks scripts
# make fuzz       libFuzzer on each parser, for FUZZ_SECONDS (300) each; ONLY=word picks targets
# make bench      timings beside their baselines; ONLY=word picks programs

BUILD     ?= build
CFLAGS    ?= -O2 -g
DT_CORPUS ?= ../shared/data

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
            -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers $(if $(CI),-Werror)
# Contraction is off so that every machine computes the same bits from the same source.
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -ffp-contract=off -fno-math-errno -pthread \
            -fPIC -fno-semantic-interposition
INCLUDES := -Iinclude -Isrc
LDLIBS   += -lm

sources = $(sort $(foreach dir,$(1),$(wildcard $(dir)/*.c $(dir)/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
library = $(BUILD)/obj/lib$(1).a

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo test sanitize fallback lint format interop fuzz run-fuzz bench clean

# Our own programs link these, in this order, with their private functions. libdtservice is the
# daemons' own, and libdtutil everyone's. package.mk makes the public libraries of them.
CLIENT_DIRS := src/services/client src/services/channel src/services/dis src/services/history
SERVICE_SOURCES := $(filter-out %/main.c $(call sources,$(CLIENT_DIRS)),$(call sources,src/services))
LIBRARIES := $(foreach name,dtservice dtmodel dtclient dtdb dtutil,$(call library,$(name)))

$(call library,dtservice): $(call objects,$(SERVICE_SOURCES))
$(call library,dtmodel):   $(call objects,$(filter-out %main.c,$(call sources,src/dtr)))
$(call library,dtclient):  $(call objects,$(call sources,$(CLIENT_DIRS)))
$(call library,dtdb):      $(call objects,$(call sources,src/dtdb))
$(call library,dtutil):    $(call objects,$(call sources,src/util)) $(BUILD)/obj/tables.o

$(LIBRARIES):
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) rcs $@ $^

# $(call program,PATH,SOURCES)
define program
$(BUILD)/$(1): $(call objects,$(2)) $(LIBRARIES)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) -pthread $$(LDFLAGS) -o $$@ $$(filter %.o,$$^) $(LIBRARIES) $$(LDLIBS)
PROGRAMS += $(BUILD)/$(1)
endef

# A program is named after its folder: src/services/terrain is terrainServ, src/dtr/crater is
# craterDTR, tools/dtctl is dtctl. A client or a benchmark of one file is named after the file.
# Of a DTR's files, those that end in main.c are the program, and the rest are libdtmodel.
folder = $(notdir $(patsubst %/,%,$(dir $(1))))
$(foreach main,$(wildcard src/services/*/main.c), \
    $(eval $(call program,bin/$(call folder,$(main))Serv,$(main))))
$(foreach main,$(wildcard src/dtr/*/main.c), \
    $(eval $(call program,bin/$(call folder,$(main))DTR,$(wildcard $(dir $(main))*main.c))))
$(foreach main,$(wildcard src/clients/*/main.c tools/*/main.c), \
    $(eval $(call program,bin/$(call folder,$(main)),$(wildcard $(dir $(main))*.c))))
$(foreach file,$(wildcard src/clients/*.c), \
    $(eval $(call program,bin/$(basename $(notdir $(file))),$(file))))
$(foreach file,$(wildcard tools/bench/*.c), \
    $(eval $(call program,bench/$(basename $(notdir $(file))),$(file) \
        $(call sources,tools/bench/support))))
$(foreach file,$(wildcard tests/interop/*.c), \
    $(eval $(call program,interop/$(basename $(notdir $(file))),$(file))))
TESTS := $(call sources,tests/support tests/unit tests/sim tests/process tests/fuzz) \
         $(patsubst %,src/clients/dtvis/%.c,guard http posts sha1 websocket) \
         $(patsubst %,src/clients/dtcigi/%.c,answer generator packets scene)
$(eval $(call program,tests/run,$(filter-out tests/fuzz/driver.c,$(TESTS))))
$(eval $(call program,tests/fuzz,$(filter-out tests/support/runner.c,$(TESTS))))

$(BUILD)/bench/many_sites: $(call objects,tests/sim/world.c tests/sim/fake_disk.c)
$(BUILD)/bench/viewer: $(call objects,tests/support/browser.c)

all: $(filter $(BUILD)/bin/%,$(PROGRAMS))

include tools/package/package.mk

$(BUILD)/obj/tests/%.o $(BUILD)/obj/tools/bench/%.o: INCLUDES += -Itests
$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The tables in data/ are built in, so that a program needs no file beside it.
$(BUILD)/obj/tables.o: tools/embed.sh data $(wildcard data/*) src/util/tables.h
	@mkdir -p $(@D)
	sh tools/embed.sh dt_tables data $(wildcard data/*) >$(@:.o=.c)
	$(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

# So is the viewer's page.
PAGE := src/clients/dtvis/page
PAGE_FILES := $(wildcard $(PAGE)/*.* $(PAGE)/*/*.*)
$(BUILD)/bin/dtvis: $(BUILD)/obj/page.o
$(BUILD)/obj/page.o: tools/embed.sh $(PAGE) $(wildcard $(PAGE)/*/) $(PAGE_FILES) src/util/tables.h
	@mkdir -p $(@D)
	sh tools/embed.sh page_files $(PAGE) $(PAGE_FILES) >$(@:.o=.c)
	$(CC) $(LANGUAGE) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

C_FILES := $(call sources,src tools tests $(wildcard src/*/ tools/*/ tests/*/))
C_FILES := $(sort $(subst //,/,$(C_FILES)))
HEADERS := $(wildcard $(foreach dir,include src tools tests,$(dir)/*/*.h $(dir)/*/*/*.h))
-include $(patsubst %.c,$(BUILD)/obj/%.d,$(C_FILES))

WITH_PROGRAMS = PATH="$(abspath $(BUILD))/bin:$$PATH" DT_SOURCE="$(CURDIR)" \
                DT_BUILD="$(abspath $(BUILD))" DT_CORPUS="$(abspath $(DT_CORPUS))" \
                CC="$(CC)" DT_CFLAGS="$(CFLAGS)"

demo: all
	$(BUILD)/bin/dtctl demo --out $(BUILD)/demo

test: all $(BUILD)/tests/run
	@$(WITH_PROGRAMS) $(BUILD)/tests/run $(ONLY)

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
sanitize:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitize CFLAGS="-O1 -g $(SANITIZERS)"

fallback:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/fallback CPPFLAGS=-DDT_PORTABLE

interop: all $(filter $(BUILD)/interop/%,$(PROGRAMS))
	@$(WITH_PROGRAMS) bash tests/interop/run.sh $(ONLY)

fuzz:
	@$(MAKE) --no-print-directory run-fuzz BUILD=$(BUILD)/fuzz CC=clang \
	    CFLAGS="-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link"

$(BUILD)/tests/fuzz: LDFLAGS += -fsanitize=fuzzer
run-fuzz: $(BUILD)/bin/terrainServ $(BUILD)/tests/fuzz
	@$(WITH_PROGRAMS) bash tests/fuzz/run.sh $(ONLY)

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

clean:
	rm -rf $(BUILD)
