# The public libraries, and installing. The Makefile includes this; docs/install.md explains it.

PREFIX  ?= /usr/local
LIBDIR  ?= $(PREFIX)/lib
NM      ?= $(shell $(CC) -print-prog-name=nm)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

PACKAGE := dynamic-terrain
VERSION := $(shell sed -n 's/.*DT_VERSION "\(.*\)"/\1/p' include/dt/status.h)
# It would rise only if a program that was built against an earlier release could not run.
SONAME_VERSION := 0

PUBLIC_LIBRARIES := dtdb dtclient dtmodel
PUBLIC_HEADERS   := $(wildcard include/dt/*.h)

.PHONY: install uninstall dist deb

# Each public library is one object, with its own copy of the private code that it uses. Only what
# a public header declares stays global, so no private name can clash or be relied on.
$(BUILD)/public/names: $(PUBLIC_HEADERS)
	@mkdir -p $(@D)
	$(CC) -E -Iinclude $(addprefix -include ,$^) -x c /dev/null | tr -cs 'a-z0-9_' '\n' | \
	    grep -E '^dt(db)?_' | sort -u >$@

# libdtdb owns the few public functions of src/util.
$(BUILD)/public/dtdb.o:     OWN = $(call library,dtdb) $(call objects,src/util/error.c src/util/placement.c)
$(BUILD)/public/dtclient.o: OWN = $(call library,dtclient)
$(BUILD)/public/dtclient.o: BORROWED = $(call library,dtdb)
$(BUILD)/public/dtmodel.o:  OWN = $(call library,dtmodel)
# objcopy can hide names only in machine code, so GCC must finish any link-time optimisation here.
FINISH_LTO = $(if $(filter -flto%,$(CFLAGS)),$(CFLAGS) $(shell $(CC) -dM -E -x c /dev/null | \
                 grep -q __clang__ || echo -flinker-output=nolto-rel))
$(BUILD)/public/%.o: $(BUILD)/public/names $(call library,%) $(call library,dtdb) $(call library,dtutil)
	$(NM) -g --defined-only $(OWN) | sed 's/.* //' | grep -Fxf $< | sort >$(@:.o=.exports)
	$(CC) $(FINISH_LTO) -r -nostdlib -o $@ -Wl,--whole-archive $(OWN) -Wl,--no-whole-archive \
	    $(BORROWED) $(call library,dtutil)
	$(OBJCOPY) --keep-global-symbols=$(@:.o=.exports) $@

$(BUILD)/lib/lib%.a: $(BUILD)/public/%.o
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) rcs $@ $<

# There is no plain libNAME.so here, so that -L$(BUILD)/lib links a program that runs anywhere.
shared = $(foreach name,$(1),$(BUILD)/lib/lib$(name).so.$(SONAME_VERSION))
$(call shared,dtclient): $(call shared,dtdb)
$(call shared,dtmodel):  $(call shared,dtclient dtdb)
$(call shared,%): $(BUILD)/public/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -pthread $(LDFLAGS) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' -o $@ $^ $(LDLIBS)

all: $(PUBLIC_LIBRARIES:%=$(BUILD)/lib/lib%.a) $(call shared,$(PUBLIC_LIBRARIES))

STAGE = BUILD="$(BUILD)" PREFIX="$(PREFIX)" LIBDIR="$(LIBDIR)" DESTDIR="$(DESTDIR)" \
        PACKAGE=$(PACKAGE) VERSION=$(VERSION) SONAME_VERSION=$(SONAME_VERSION) EMULATOR="$(EMULATOR)"

# The manual pages come from running the programs, so a cross build names an EMULATOR.
install: all
	$(STAGE) sh tools/package/install.sh $(notdir $(filter $(BUILD)/bin/%,$(PROGRAMS)))

uninstall:
	$(STAGE) sh tools/package/uninstall.sh

# With SOURCE_DATE_EPOCH set, the same files give the same bytes.
dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(PACKAGE)-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --mode=u+w,go=u,go-w $(if $(SOURCE_DATE_EPOCH),--mtime=@$(SOURCE_DATE_EPOCH)) \
	    --exclude=node_modules --exclude=config/state --transform='s,^,$(PACKAGE)-$(VERSION)/,S' \
	    .ci .clang-format .clang-tidy .gitignore Makefile README.md config data docs include src \
	    tests tools

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/$(PACKAGE) PREFIX=/usr \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	$(STAGE) sh tools/package/deb.sh
