// Two peers finish a match in agreement: over UDP on loopback, and over an engine's own packets that are often lost.
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "expect.h"

typedef struct {
    uint64_t number;
    size_t first, last, lengths[256];
    uint8_t packets[256][1500];
} Inbox;

static Inbox inboxes[2] = {{.number = 0}, {.number = 1}};

static void send_packet(void *user, uint64_t to, const uint8_t *bytes, size_t length) {
    static unsigned sent;
    EXPECT(to == 1 - ((Inbox *)user)->number && length <= 1500);
    Inbox *inbox = &inboxes[to];
    if (++sent % 7 == 0 || inbox->last - inbox->first == 256) return;
    memcpy(inbox->packets[inbox->last % 256], bytes, length);
    inbox->lengths[inbox->last++ % 256] = length;
}

static size_t receive_packet(void *user, uint64_t *from, uint8_t *bytes, size_t capacity) {
    Inbox *inbox = user;
    if (inbox->first == inbox->last) return 0;
    size_t at = inbox->first++ % 256;
    EXPECT(inbox->lengths[at] <= capacity);
    *from = 1 - inbox->number;
    memcpy(bytes, inbox->packets[at], inbox->lengths[at]);
    return inbox->lengths[at];
}

static void race(const RwScenario *scenario, int over_udp) {
    const char *names[] = {"red", "blue"};
    RwSession *peers[2];
    RwBuffer *key, *address, *recordings[2];
    OK(rw_match_key(&key));
    for (int peer = 0; peer < 2; peer++) {
        SIZED(RwSessionOptions, options);
        options.player_count = 1, options.names = &names[peer], options.key = (const char *)rw_buffer_data(key);
        if (!over_udp) options.send = send_packet, options.receive = receive_packet, options.user = &inboxes[peer];
        if (peer == 0) {
            OK(rw_session_host(NULL, &options, scenario, 2, &peers[0]));
            OK(rw_session_address(peers[0], &address));
        } else {
            options.relay_only = 1;
            EXPECT(rw_session_join(NULL, &options, "0", &peers[1]) == RW_STATUS_INVALID);
            options.relay_only = 0;
            OK(rw_session_join(NULL, &options, over_udp ? (const char *)rw_buffer_data(address) : "0", &peers[1]));
        }
        OK(rw_session_set_ready(peers[peer], 1));
    }

    RwSessionFrame frames[2] = {{.size = sizeof *frames}, {.size = sizeof *frames}};
    for (int frame = 0; frames[0].phase != RW_PHASE_LEFT || frames[1].phase != RW_PHASE_LEFT; frame++) {
        EXPECT(frame < 5000);
        for (int peer = 0; peer < 2; peer++) {
            RwInput input = {.steer = (int16_t)(peer ? 6000 : -6000), .throttle = (uint8_t)(150 + frame % 100)};
            OK(rw_session_update(peers[peer], frame / 60.0, &input, 1, &frames[peer]));
            if (frames[peer].races > 0) OK(rw_session_leave(peers[peer]));
        }
        if (over_udp) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }

    for (int peer = 0; peer < 2; peer++) {
        EXPECT(frames[peer].races == 1 && frames[peer].cars[0] == peer && frames[peer].confirmed_tick == 180);
        OK(rw_session_recording(peers[peer], &recordings[peer]));
    }
    size_t length = rw_buffer_length(recordings[0]);
    EXPECT(length == rw_buffer_length(recordings[1]) && verifies(NULL, NULL, recordings[0]));
    EXPECT(!memcmp(rw_buffer_data(recordings[0]), rw_buffer_data(recordings[1]), length));
    for (int peer = 0; peer < 2; peer++) rw_session_free(peers[peer]), rw_buffer_free(recordings[peer]);
    rw_buffer_free(address);
    rw_buffer_free(key);
}

int main(void) {
    const char *text = "seconds = 3\nplane = [{}]\ncar = [{ model = 'coupe' }, { model = 'sedan', position = [4, 0, 0] }]";
    RwScenario *scenario;
    OK(rw_scenario_parse(NULL, text, &scenario));
    race(scenario, 1);
    race(scenario, 0);
    rw_scenario_free(scenario);
}
