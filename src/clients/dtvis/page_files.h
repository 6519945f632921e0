/* The files of page/, which the Makefile builds in. */
#ifndef DTVIS_PAGE_FILES_H
#define DTVIS_PAGE_FILES_H

#include "util/bytes.h"

/* Answers a request for a file, such as "net/link.js". With a `folder`, it is read from there. */
void page_put_file(dt_buffer *out, const char *name, const char *folder, bool head_only);

#endif
