// Joins the match with the code that is given, drives one round, and prints the checksum that it ends on.
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "expect.h"

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    EXPECT(count == 2);
    const char *name = "guest";
    SIZED(RwSessionOptions, options);
    options.player_count = 1, options.names = &name, options.silence_ms = 30000;
    RwSession *session;
    OK(rw_session_join_code(NULL, &options, arguments[1], &session));
    OK(rw_session_set_ready(session, 1));

    SIZED(RwSessionFrame, frame);
    LIST(RwNotice, notices, 32);
    for (double began = seconds(); frame.phase != RW_PHASE_LEFT; nanosleep(&(struct timespec){.tv_nsec = 8000000}, NULL)) {
        EXPECT(seconds() - began < 120);
        OK(rw_session_update(session, seconds() - began, &(RwInput){.throttle = 200, .steer = 4000}, 1, &frame));
        size_t heard;
        OK(rw_session_notices(session, notices, 32, &heard));
        for (size_t at = 0; at < heard; at++) {
            if (strcmp((const char *)notices[at].kind, "finished")) continue;
            RwBuffer *outcome;
            OK(rw_session_notice_json(session, at, &outcome));
            puts((const char *)rw_buffer_data(outcome));
            rw_buffer_free(outcome);
            OK(rw_session_leave(session));
        }
    }
    rw_session_free(session);
}
