// Drives the scenario that is named, with rollbacks, and prints its checksum; and tests the rest of the wrapper.
using System;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Runtime.CompilerServices;
using Rewheel;

const string Flat = "seconds = 3\nplane = [{}]\ncar = [{ model = 'coupe', speed = 10 }, { model = 'sedan', position = [9, 0, 0] }]\n";

static void Expect(bool holds, [CallerLineNumber] int line = 0)
{
    if (!holds) throw new Exception($"line {line} does not hold");
}

static T Throws<T>(Action action) where T : Exception
{
    try { action(); } catch (T expected) { return expected; }
    throw new Exception($"no {typeof(T).Name} was thrown");
}

if (args[0] == "--cost")
{
    Cost.Print();
    return;
}

var (cars, parts, events) = (new RwCar[16], new RwPart[1024], new RwEvent[256]);

// A run with rollbacks, which allocates nothing once it is warm.
{
    using var scenario = Scenario.Load(args[0]);
    using var simulation = new Simulation(scenario);
    using var saved = new Saved();
    using var presenter = new Presenter();
    simulation.Record();
    simulation.SetRollbackWindow(8);
    var (warm, laps) = (0L, 0);
    for (int tick = 0; !simulation.IsOver; tick++)
    {
        if (tick == 100) warm = GC.GetAllocatedBytesForCurrentThread();
        if (tick % 50 == 0)
        {
            simulation.Save(saved);
            for (int ahead = 0; ahead < 5; ahead++) simulation.Step();
            simulation.Restore(saved);
        }
        simulation.Step();
        simulation.TakeNews();
        foreach (RwEvent it in simulation.World.Events(events)) laps += it.Is("lap") && it.stage == Native.RW_CONFIRMED ? 1 : 0;
        presenter.Update(simulation.World, 1, 1f / 60);
        Expect(presenter.Parts(parts).Length > simulation.World.Cars(cars).Length);
    }
    Expect(GC.GetAllocatedBytesForCurrentThread() == warm && laps > 0);
    byte[] recording = simulation.Recording();
    File.WriteAllBytes(args[1], recording);
    Expect(Playback.Verify(recording, out _, against: scenario));
    using var playback = new Playback(recording);
    playback.Seek(uint.MaxValue);
    Expect(playback.World.Info.checksum == simulation.World.Info.checksum);
    Console.WriteLine(simulation.World.Info.checksum.ToString("x16"));
}

// Steering right goes toward Unity's +X, turns the way its quaternions do, and keeps the left wheels on the left.
{
    using var scenario = Scenario.Parse(Flat);
    using var simulation = new Simulation(scenario);
    for (int tick = 0; tick < 60; tick++) simulation.Step(new[] { new RwInput(0.5f, 0.3f, 0) });
    RwCar car = simulation.World.Cars(cars)[0];
    Vector3 forward = Vector3.Transform(Vector3.UnitZ, car.pose.rotation.ToLeftHanded());
    Expect(car.pose.position.ToLeftHanded().X > 1 && forward.X > 0.3 && car.angular_velocity.ToLeftHandedSpin().Y > 0);
    Expect(Vector3.Dot(forward, Vector3.Normalize(car.velocity.ToLeftHanded())) > 0.98);
    Expect(simulation.World.Wheels(car.id, new RwWheel[8])[0].hub.ToLeftHanded().X < 0);

    var (axis, point) = (Quaternion.Normalize(new Quaternion(1, 2, 3, 4)), new Vector3(5, 6, 7));
    Vector3 turned = Vector3.Transform(point, axis);
    Quaternion mirrored = new RwQuat { x = axis.X, y = axis.Y, z = axis.Z, w = axis.W }.ToLeftHanded();
    Expect(Vector3.Distance(Vector3.Transform(new Vector3(-5, 6, 7), mirrored), new Vector3(-turned.X, turned.Y, turned.Z)) < 1e-4);

    Expect(Throws<RewheelException>(() => simulation.World.Car(default)).Status == RwStatus.StaleId);
    Expect(Throws<RewheelException>(() => simulation.World.Cars(new RwCar[1])).Status == RwStatus.ShortBuffer);
    World world = simulation.World;
    simulation.Dispose();
    Throws<ObjectDisposedException>(() => _ = world.Info);
    Expect(Throws<RewheelException>(() => Scenario.Parse("secods = 1")).Message.Contains("seconds"));
}

// A component keeps its state; what it throws comes out of the step, and it cannot reach what is being stepped.
{
    using var game = new Game();
    Simulation? simulation = null;
    game.AddComponent("counter", 1, sizeof(long), 0, turn =>
    {
        if (turn.Stage != Native.RW_STAGE_BEFORE) return;
        turn.Set(turn.Get<long>() + turn.Input(turn.World.Cars(cars)[0].id).Custom);
        if (turn.Get<long>() > 20) simulation!.Dispose();
    });
    using var scenario = Scenario.Parse(Flat + "[component.counter]", game);
    simulation = new Simulation(scenario);
    var inputs = new[] { new RwInput { Custom = 7 } };
    simulation.Step(inputs);
    simulation.Step(inputs);
    Expect(simulation.World.State<long>(0) == 14);
    Throws<InvalidOperationException>(() => simulation.Step(inputs));
    simulation.Dispose();
}

// A match over the engine's own packets.
{
    var queues = new[] { new Queue<byte[]>(), new Queue<byte[]>() };
    SessionOptions Options(int own) => new() { Players = new[] { $"peer {own}" }, Key = "secret", Packets = new Pipe(queues, own) };
    using var scenario = Scenario.Parse(Flat);
    using Session host = Session.Host(Options(0), scenario, 2), guest = Session.Join(Options(1), "0");
    host.SetReady(true);
    guest.SetReady(true);
    var inputs = new[] { new RwInput(0.2f, 1, 0) };
    for (int frame = 0; host.Update(frame / 60.0, inputs).races + guest.Update(frame / 60.0, inputs).races < 2; frame++) Expect(frame < 3000);
    Expect(host.Recording().AsSpan().SequenceEqual(guest.Recording()) && Playback.Verify(host.Recording(), out _));
}

Reach.Run();

sealed class Pipe : IPackets
{
    private readonly Queue<byte[]>[] queues;
    private readonly int own;

    public Pipe(Queue<byte[]>[] queues, int own) => (this.queues, this.own) = (queues, own);

    public void Send(ulong to, ReadOnlySpan<byte> packet) => queues[to].Enqueue(packet.ToArray());

    public int Receive(out ulong from, Span<byte> room)
    {
        from = (ulong)(1 - own);
        if (!queues[own].TryDequeue(out byte[]? packet)) return 0;
        packet.CopyTo(room);
        return packet.Length;
    }
}
