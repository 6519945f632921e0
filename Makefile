# make            the libraries in build/lib and the programs in build/bin
# make install    also uninstall, dist and deb; see docs/install.md
# make demo       a short exercise on a real site, with pictures
# make test       and the other checks, which tests/checks.mk lists

BUILD  ?= build
CFLAGS ?= -O2 -g

ifneq ($(words $(BUILD)),1)
$(error BUILD is "$(BUILD)", and make cannot name files with spaces; give a relative path or a link)
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
            -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers $(if $(CI),-Werror)
# Contraction is off so that every machine computes the same bits from the same source.
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -ffp-contract=off -fno-math-errno -pthread \
            -fPIC -fno-semantic-interposition
INCLUDES := -Iinclude -Isrc
override LDLIBS += -lm

sources = $(sort $(foreach dir,$(1),$(wildcard $(dir)/*.c $(dir)/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
library = $(BUILD)/obj/lib$(1).a

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo clean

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

all: $(filter $(BUILD)/bin/%,$(PROGRAMS))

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
-include $(patsubst %.c,$(BUILD)/obj/%.d,$(C_FILES))

demo: all
	$(BUILD)/bin/dtctl demo --out $(BUILD)/demo

clean:
	rm -rf $(BUILD)

include tools/package/package.mk tests/checks.mk
