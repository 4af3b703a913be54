#nullable enable
using System.Linq;
using static Rewheel.Json;

namespace Rewheel
{
    /// <summary>
    /// Each command's JSON, for <c>Command</c> of a simulation, a session or a turn. docs/commands.md says what each does.
    /// A parameter whose name ends in <c>Json</c> is a part of it that has many forms.
    /// </summary>
    public static class Commands
    {
        private static string Bare(string name, string value) => Object((name, value));

        private static string With(string name, params (string, string)[] fields) => Bare(name, Object(fields));

        public static string SpawnCar(ushort model, RwPose pose, double speed = 0, ushort? towedBy = null) =>
            With("spawn_car", ("model", Number(model)), ("pose", Of(pose)), ("speed", Number(speed)), ("towed_by", Number(towedBy)));

        public static string DespawnCar(RwCarId car) => Bare("despawn_car", Of(car));

        public static string SpawnProp(ushort model, RwPose pose, RwVec3 velocity = default, RwVec3 angularVelocity = default) =>
            With("spawn_prop", ("model", Number(model)), ("pose", Of(pose)), ("velocity", Of(velocity)), ("angular_velocity", Of(angularVelocity)));

        public static string DespawnProp(RwBodyId body) => Bare("despawn_prop", Of(body));

        public static string Teleport(RwCarId car, RwPose pose, double speed = 0) =>
            With("teleport", ("car", Of(car)), ("pose", Of(pose)), ("speed", Number(speed)));

        public static string SetWorldPreset(byte preset) => Bare("set_world_preset", Number(preset));

        /// <summary>With no preset of its own, it follows the world's, or ignores presets.</summary>
        public static string SetBehavior(RwCarId car, byte? preset, bool ignore = false) =>
            With("set_behavior", ("car", Of(car)), ("behavior", preset != null ? Bare("own", Number(preset)) : Text(ignore ? "ignore" : "world")));

        /// <summary><paramref name="how"/> is "enable", "disable", "toggle" or "reset".</summary>
        public static string Switch(RwCarId car, string how, params string[] components) =>
            With("switch", ("car", Of(car)), ("components", List(components.Select(Text))), ("switch", Text(how)));

        /// <summary>Such as <c>{"engine": 1}</c>.</summary>
        public static string SetUpgrades(RwCarId car, string upgradesJson) => With("set_upgrades", ("car", Of(car)), ("upgrades", upgradesJson));

        public static string ChangeCar(RwCarId car, ushort model) => With("change_car", ("car", Of(car)), ("model", Number(model)));

        public static string Refuel(RwCarId car, double litres) => With("refuel", ("car", Of(car)), ("litres", Number(litres)));

        public static string Recharge(RwCarId car, double kwh) => With("recharge", ("car", Of(car)), ("kwh", Number(kwh)));

        public static string Repair(RwCarId car) => Bare("repair", Of(car));

        public static string Retire(RwCarId car) => Bare("retire", Of(car));

        /// <summary>From what <see cref="World.Damage"/> gave.</summary>
        public static string SetDamage(World world, RwCarId car, byte[] damage) => world.ReadDamage(car, damage);

        public static string Inflate(RwCarId car) => Bare("inflate", Of(car));

        public static string ChangeTyres(RwCarId car) => Bare("change_tyres", Of(car));

        /// <summary>The kind is <c>{"hinge": {"limits": null}}</c>, <c>{"ball": {"swing": null}}</c> or <c>"fixed"</c>.</summary>
        public static string Join(RwBodyId body, RwBodyId? other, string kindJson, RwVec3 anchor, RwVec3 axis, bool collide = false, double? breakForce = null, double? breakTorque = null) =>
            With("join", ("body", Of(body)), ("other", Of(other)), ("kind", kindJson), ("anchor", Of(anchor)), ("axis", Of(axis)),
                ("collide", Flag(collide)), ("break_force", Number(breakForce)), ("break_torque", Number(breakTorque)));

        public static string Unjoin(RwBodyId body, RwBodyId? other) => With("unjoin", ("body", Of(body)), ("other", Of(other)));

        /// <summary>With no torque, the hinges swing freely.</summary>
        public static string SetMotor(RwBodyId body, RwBodyId? other, double speed, double? torque, double? angle = null) =>
            With("set_motor", ("body", Of(body)), ("other", Of(other)),
                ("motor", torque == null ? "null" : Object(("speed", Number(speed)), ("torque", Number(torque)), ("angle", Number(angle)))));

        public static string SetMotion(RwBodyId body, RwVec3 velocity, RwVec3 angularVelocity = default) =>
            With("set_motion", ("body", Of(body)), ("velocity", Of(velocity)), ("angular_velocity", Of(angularVelocity)));

        public static string SwitchComponent(byte component, RwCarId? car, string how) =>
            With("switch_component", ("component", Number(component)), ("car", Of(car)), ("switch", Text(how)));

        public static string SetGravity(RwVec3 gravity) => Bare("set_gravity", Of(gravity));

        /// <summary>Such as "gravity_scale" and "0.5".</summary>
        public static string SetBody(RwBodyId body, string setting, string valueJson) => With("set_body", ("body", Of(body)), ("setting", Bare(setting, valueJson)));

        public static string ApplyImpulse(RwBodyId body, RwVec3 impulse, RwVec3? point = null) =>
            With("apply_impulse", ("body", Of(body)), ("impulse", Of(impulse)), ("point", Of(point)));

        public static string ApplyAngularImpulse(RwBodyId body, RwVec3 impulse) => With("apply_angular_impulse", ("body", Of(body)), ("impulse", Of(impulse)));

        public static string TeleportBody(RwBodyId body, RwPose pose) => With("teleport_body", ("body", Of(body)), ("pose", Of(pose)));

        public static string MoveTo(RwBodyId body, RwPose pose, double seconds) => With("move_to", ("body", Of(body)), ("pose", Of(pose)), ("seconds", Number(seconds)));

        public static string TakeOut(RwCarId car) => Bare("take_out", Of(car));

        public static string PutBack(RwCarId car) => Bare("put_back", Of(car));

        /// <summary>The shape is such as <c>{"sphere": {"radius": 2}}</c>. It notices cars unless the mask says otherwise.</summary>
        public static string SpawnTrigger(ushort trigger, string shapeJson, RwPose pose, ushort mask = 2, RwBodyId? body = null) =>
            With("spawn_trigger", ("trigger", Number(trigger)), ("part", Object(("shape", shapeJson), ("pose", Of(pose)))), ("mask", Number(mask)), ("body", Of(body)));

        public static string MoveTrigger(ushort trigger, RwPose pose, RwBodyId? body = null) =>
            With("move_trigger", ("trigger", Number(trigger)), ("pose", Of(pose)), ("body", Of(body)));

        public static string RemoveTrigger(ushort trigger) => Bare("remove_trigger", Number(trigger));

        /// <summary>"nobody", "bot" or "person".</summary>
        public static string SetHolder(ushort seat, string holder) => With("set_holder", ("seat", Number(seat)), ("holder", Text(holder)));

        public static string SetSeatCar(ushort seat, RwCarId? car) => With("set_seat_car", ("seat", Number(seat)), ("car", Of(car)));

        public static string SetSeatData(ushort seat, byte[] data) => With("set_seat_data", ("seat", Number(seat)), ("data", Bytes(data)));

        public static string SetMatchData(byte[] data) => Bare("set_match_data", Bytes(data));

        /// <summary>Sides with equal scores share a place.</summary>
        public static string EndRound(bool lowestWins, params (string Name, ushort[] Seats, double Score)[] sides)
        {
            int Place(double score) => 1 + sides.Count(other => lowestWins ? other.Score < score : other.Score > score);
            var written = sides.Select(side => Object(
                ("name", Text(side.Name)), ("seats", List(side.Seats.OrderBy(seat => seat).Select(seat => Number(seat)))),
                ("score", Number(side.Score)), ("place", Number(Place(side.Score)))));
            return With("end_round", ("lowest_wins", Flag(lowestWins)), ("sides", List(written)));
        }
    }
}
