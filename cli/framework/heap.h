/* The memory of a short-lived process. */
#ifndef CLI_HEAP_H
#define CLI_HEAP_H

/* Call before any thread starts. */
void cli_prepare_heap(void);

#endif
