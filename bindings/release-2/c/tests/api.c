// The rest of the ABI: an engine's own mesh and component, reading, presenting, playing back, and every kind of error.
#include <math.h>

#include "expect.h"

static const RwCarId FIRST = {0, 1};

// Pushes the car while its first custom byte is set, with no brakes, and counts the ticks of that.
static void rocket(void *user, RwTurn *turn, uint32_t stage, uint32_t subject) {
    (void)subject;
    SIZED(RwCar, car);
    RwInput input;
    OK(rw_world_car(rw_turn_world(turn), FIRST, &car));
    OK(rw_turn_input(turn, FIRST, &input));
    LIST(RwWheelDemand, demands, 8);
    LIST(RwEvent, events, 64);
    uint8_t *state;
    size_t count;
    if (stage == RW_STAGE_BEFORE && input.custom[0]) {
        LIST(RwCar, cars, 8);
        OK(rw_turn_cars(turn, cars, 8, &count));
        EXPECT(count >= 1 && cars[0].id.slot == FIRST.slot);
        OK(rw_turn_push(turn, car.body, (RwVec3){0, 0, *(double *)user}, (RwVec3){0}));
        OK(rw_turn_state(turn, 0, &state, &count));
        EXPECT(count == 4);
        ++*(uint32_t *)state;
        EXPECT(rw_turn_set_demand(turn, FIRST, 0, demands) == RW_STATUS_INVALID);
    } else if (stage == RW_STAGE_WHEELS) {
        OK(rw_turn_demands(turn, FIRST, demands, 8, &count));
        for (size_t wheel = 0; wheel < count; wheel++) {
            demands[wheel].handbrake = 0;
            OK(rw_turn_set_demand(turn, FIRST, wheel, &demands[wheel]));
        }
    } else if (stage == RW_STAGE_AFTER) {
        OK(rw_turn_events(turn, events, 64, &count));
        for (size_t at = 0; at < count; at++)
            if (!strcmp((char *)events[at].kind, "collision")) OK(rw_turn_announce(turn, 9, 0, -5));
    }
}

static RwScenario *load(RwGame *game) {
    static double thrust = 20000;
    const float ground[] = {-50, 0, -50, 50, 0, -50, 50, 0, 90, -50, 0, 90};
    const uint32_t corners[] = {0, 1, 2, 0, 2, 3}, stray[] = {0, 1, 4};
    const char *text = "[component.rocket]\n[[car]]\nmodel = 'coupe'\n[[box]]\nsize = [9, 4, 1]\nposition = [0, 2, 20]";
    RwComponent component = {sizeof component, 1, "rocket", 0, 4, rocket, &thrust};
    RwScenario *scenario;
    OK(rw_game_add_mesh(game, ground, 4, corners, 6, "grass"));
    EXPECT(rw_game_add_mesh(game, ground, 4, stray, 3, NULL) == RW_STATUS_INVALID);
    OK(rw_game_add_component(game, &component));
    OK(rw_game_add_file(game, "wall.toml", (const uint8_t *)text, strlen(text)));
    EXPECT(rw_scenario_load(game, "wal.toml", &scenario) == RW_STATUS_INVALID && strstr(rw_error(), "wall.toml"));
    OK(rw_scenario_load(game, "wall.toml", &scenario));
    return scenario;
}

static void crash(RwSimulation *simulation) {
    const RwWorld *world = rw_simulation_world(simulation);
    RwPresenter *presenter;
    OK(rw_presenter_new((RwVec3){0}, &presenter));
    LIST(RwEvent, events, 64);
    LIST(RwCue, cues, 64);
    LIST(RwParticle, particles, 2048);
    LIST(RwSkidMark, marks, 4096);
    size_t count, announced = 0, impacts = 0, sparks = 0;
    for (int tick = 0; tick < 120; tick++) {
        const RwNews *news;
        OK(rw_simulation_step(simulation, &(RwInput){.handbrake = 255, .custom = {tick < 100}}, 1));
        OK(rw_simulation_take_news(simulation, &news));
        OK(rw_news_events(news, events, 64, &count));
        while (count--) announced += events[count].stage == RW_CONFIRMED && events[count].code == 9 && events[count].value == -5;
        OK(rw_presenter_update(presenter, world, news, 1, 1.0f / 60));
        OK(rw_presenter_cues(presenter, cues, 64, &count));
        while (count--) impacts += cues[count].sound == 7;
        OK(rw_presenter_particles(presenter, particles, 2048, &count));
        while (count--) sparks += particles[count].kind == 1;
    }
    EXPECT(announced > 0 && impacts > 0 && impacts <= announced && sparks > 0);
    OK(rw_presenter_skid_marks(presenter, marks, 4096, &count));

    LIST(RwPart, parts, 64);
    SIZED(RwDashboard, dashboard);
    SIZED(RwViewpoint, viewpoint);
    OK(rw_presenter_parts(presenter, parts, 64, &count));
    EXPECT(parts[0].kind == RW_PART_BODY && parts[1].kind == RW_PART_WHEEL && parts[0].pose.position.z > 15);
    OK(rw_presenter_dashboard(presenter, 0, &dashboard));
    EXPECT(dashboard.lamps & 8);
    OK(rw_presenter_camera(presenter, world, 0, 0, 0, &viewpoint));
    EXPECT(viewpoint.position.z < parts[0].pose.position.z - 3);
    EXPECT(rw_presenter_debug_lines(presenter, world, NULL, 0, &count) == RW_STATUS_SHORT_BUFFER && count > 24);
    EXPECT(rw_presenter_switch(presenter, 0, "sparkles", 0) == RW_STATUS_INVALID);
    rw_presenter_free(presenter);
}

static void read_the_wreck(const RwWorld *world) {
    SIZED(RwCar, car);
    SIZED(RwHit, hit);
    LIST(RwWheel, wheels, 8);
    LIST(RwBody, bodies, 16);
    const uint8_t *state;
    size_t count;
    OK(rw_world_car(world, FIRST, &car));
    EXPECT(car.damage > 0 && car.input.handbrake == 255 && car.fuel == -1);
    OK(rw_world_wheels(world, FIRST, wheels, 8, &count));
    EXPECT(count == 4 && wheels[0].hub.x > 0 && wheels[3].hub.z < 0);
    OK(rw_world_bodies(world, bodies, 16, &count));
    EXPECT(bodies[0].kind == 1);
    OK(rw_world_cast_ray(world, (RwVec3){30, 5, 0}, (RwVec3){0, -1, 0}, 10, &hit));
    EXPECT(hit.hit && hit.distance == 5 && hit.surface == 1 && hit.body.generation == 0);
    OK(rw_world_component_state(world, 0, 0, &state, &count));
    EXPECT(*(const uint32_t *)state == 100);

    float nose[] = {0, 0.5f, 2.1f, 0.7f, 0.3f, 2.1f};
    RwDentedMesh *mesh;
    uint32_t changed;
    OK(rw_dented_mesh_new(nose, 2, &mesh));
    EXPECT(rw_dented_mesh_update(mesh, world, FIRST, nose, 1, &changed) == RW_STATUS_SHORT_BUFFER);
    OK(rw_dented_mesh_update(mesh, world, FIRST, nose, 2, &changed));
    EXPECT(changed && nose[2] + nose[5] < 4.19f);
    rw_dented_mesh_free(mesh);
}

static void make_mistakes(RwSimulation *simulation) {
    const RwWorld *world = rw_simulation_world(simulation);
    SIZED(RwCar, car);
    SIZED(RwHit, hit);
    RwWheel wheels[2] = {{.size = sizeof *wheels}};
    RwSaved *empty;
    size_t count;
    EXPECT(rw_simulation_step(NULL, NULL, 0) == RW_STATUS_NULL && strstr(rw_error(), "RwSimulation"));
    EXPECT(rw_simulation_step(simulation, NULL, 1) == RW_STATUS_NULL);
    EXPECT(rw_simulation_command(simulation, NULL) == RW_STATUS_NULL);
    EXPECT(rw_world_car(NULL, FIRST, &car) == RW_STATUS_NULL && rw_world_car(world, FIRST, NULL) == RW_STATUS_NULL);
    EXPECT(rw_world_car(world, (RwCarId){0, 2}, &car) == RW_STATUS_STALE_ID);
    EXPECT(rw_simulation_command(simulation, "{\"repair\": {\"slot\": 7, \"generation\": 1}}") == RW_STATUS_STALE_ID);
    EXPECT(rw_simulation_command(simulation, "{\"repear\": 1}") == RW_STATUS_INVALID && strstr(rw_error(), "repair"));
    EXPECT(rw_simulation_command(simulation, "\xff") == RW_STATUS_INVALID);
    EXPECT(rw_world_wheels(world, FIRST, wheels, 2, &count) == RW_STATUS_SHORT_BUFFER && count == 4);
    EXPECT(rw_world_car(world, FIRST, &(RwCar){0}) == RW_STATUS_SHORT_BUFFER);
    EXPECT(rw_world_cast_ray(world, (RwVec3){NAN, 0, 0}, (RwVec3){0, 1, 0}, 1, &hit) == RW_STATUS_INVALID);
    OK(rw_saved_new(&empty));
    EXPECT(rw_simulation_restore(simulation, empty) == RW_STATUS_INVALID);
    rw_saved_free(empty);
    rw_saved_free(NULL);
}

int main(void) {
    RwGame *game;
    RwSimulation *simulation;
    OK(rw_game_new(&game));
    RwScenario *scenario = load(game);
    OK(rw_simulation_new(scenario, &simulation));
    OK(rw_simulation_record(simulation));
    crash(simulation);
    read_the_wreck(rw_simulation_world(simulation));
    make_mistakes(simulation);

    RwBuffer *thin;
    RwPlayback *playback;
    SIZED(RwPlaybackFrame, frame);
    OK(rw_simulation_recording(simulation, 1, &thin));
    EXPECT(verifies(game, scenario, thin) && !verifies(NULL, NULL, thin));
    EXPECT(rw_playback_new(game, scenario, rw_buffer_data(thin), 20, &playback) == RW_STATUS_INVALID);
    OK(rw_playback_new(game, scenario, rw_buffer_data(thin), rw_buffer_length(thin), &playback));
    OK(rw_playback_seek(playback, 60));
    OK(rw_playback_advance(playback, 5, &frame));
    EXPECT(frame.tick == 120 && info_of(frame.world).checksum == info_of(rw_simulation_world(simulation)).checksum);

    rw_playback_free(playback);
    rw_buffer_free(thin);
    rw_simulation_free(simulation);
    rw_scenario_free(scenario);
    rw_game_free(game);
}
