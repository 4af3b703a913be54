// Usage: drive SCENARIO RECORDING. Drives the scenario with rollbacks, records it, and prints its checksum.
#include "expect.h"

int main(int argc, char **argv) {
    EXPECT(argc == 3 && rw_abi_version() >= RW_ABI_VERSION);
    RwScenario *scenario;
    RwSimulation *simulation;
    RwSaved *saved;
    OK(rw_scenario_load(NULL, argv[1], &scenario));
    OK(rw_simulation_new(scenario, &simulation));
    OK(rw_saved_new(&saved));
    OK(rw_simulation_record(simulation));
    const RwWorld *world = rw_simulation_world(simulation);

    while (!rw_simulation_is_over(simulation)) {
        if (info_of(world).tick % 100 == 0) {
            OK(rw_simulation_save(simulation, saved));
            OK(rw_simulation_command(simulation, "{\"despawn_car\": {\"slot\": 0, \"generation\": 1}}"));
            for (int ahead = 0; ahead < 5; ahead++) OK(rw_simulation_step(simulation, NULL, 0));
            OK(rw_simulation_restore(simulation, saved));
        }
        OK(rw_simulation_step(simulation, NULL, 0));
    }
    printf("%016" PRIx64 "\n", info_of(world).checksum);

    RwBuffer *recording;
    OK(rw_simulation_recording(simulation, 0, &recording));
    FILE *file = fopen(argv[2], "wb");
    EXPECT(file && fwrite(rw_buffer_data(recording), rw_buffer_length(recording), 1, file) == 1 && fclose(file) == 0);

    rw_buffer_free(recording);
    rw_saved_free(saved);
    rw_simulation_free(simulation);
    rw_scenario_free(scenario);
}
