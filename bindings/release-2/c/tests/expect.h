#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rewheel.h"

#define EXPECT(holds)                                                                   \
    do {                                                                                \
        if (!(holds)) {                                                                 \
            fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #holds, rw_error()); \
            exit(1);                                                                    \
        }                                                                               \
    } while (0)
#define OK(call) EXPECT((call) == RW_STATUS_OK)
#define SIZED(type, name) type name = {.size = sizeof(type)}
#define LIST(type, name, count) static type name[count] = {{.size = sizeof(type)}}

static inline RwWorldInfo info_of(const RwWorld *world) {
    SIZED(RwWorldInfo, info);
    OK(rw_world_info(world, &info));
    return info;
}

static inline int verifies(const RwGame *game, const RwScenario *against, const RwBuffer *recording) {
    uint32_t verified;
    RwBuffer *report;
    OK(rw_verify(game, against, rw_buffer_data(recording), rw_buffer_length(recording), &verified, &report));
    EXPECT(strstr((const char *)rw_buffer_data(report), "\"verdict\""));
    rw_buffer_free(report);
    return (int)verified;
}
