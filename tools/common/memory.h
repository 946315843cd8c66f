/* Memory for sources and for the library's arenas, which is most of what a command touches. */
#ifndef TOOLS_COMMON_MEMORY_H
#define TOOLS_COMMON_MEMORY_H

#include "swizzle.h"

/* Any thread may call these, and none gives NULL. */
char *allocate_source(size_t size);
swz_context *new_context(void);

/* Takes what allocate_source() or malloc() gave. */
void release_source(char *text);

#endif
