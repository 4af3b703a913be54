// What a game needs beyond driving: every command, baking, queries, stores, and a match's lobby.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using Rewheel;

static class Reach
{
    const string Yard = @"physics = 2
seconds = 3
rules = { seats = 2, cars = ['coupe', 'sedan'] }
[[plane]]
[[car]]
model = { base = 'coupe', fuel = {} }
[[car]]
model = 'sedan'
position = [9, 0, 0]
[[box]]
size = [1, 1, 1]
mass = 20
position = [0, 0.5, 20]
[[box]]
size = [1, 1, 1]
velocity = [0, 0, 0]
position = [30, 3, 0]
";

    public static void Run()
    {
        EveryCommandHasAMethodWhoseJsonIsCarriedOut();
        ASceneIsBakedOnceOnAnyThreadAndVerifiedAgainst();
        QueriesFindWhatIsThere();
        AComponentHasSeatsSettingsAndABot();
        StoresGhostsAndSoundWork();
        AGuestJoinsByCodeAndHearsOfTheMatch();
    }

    static void Expect(bool holds, object? about = null, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"Reach.cs:{line} does not hold: {about}");
    }

    static string Refusal(Action action)
    {
        try { action(); } catch (RewheelException expected) { return expected.Message; }
        throw new Exception("nothing was refused");
    }

    static RwVec3 At(double x, double y, double z) => new RwVec3 { x = x, y = y, z = z };

    static RwPose PoseAt(double x, double y, double z) => new RwPose { position = At(x, y, z) };

    sealed class Referee : GameComponent
    {
        public override string Name => "referee";
        public override uint Version => 1;
        public override int SeatBytes => sizeof(long);
        public override string Settings => "{\"bonus\": 1}";

        public override void Tick(Turn turn)
        {
            if (turn.Stage == Native.RW_STAGE_BEFORE) turn.SetSeat(turn.GetSeat<long>(1) + turn.SeatInput(1).throttle, 1);
        }

        public override bool? Allows(World world, Request request) => request.Kind == "repair" ? request.IsForOwnCar : (bool?)null;

        public override RwInput? Drive(World world, uint seat, Span<byte> memory) => new RwInput { throttle = ++memory[0] };

        public override void DebugLines(World world, Pen pen) => pen.Line(At(1, 2, 3), At(4, 5, 6));
    }

    static void EveryCommandHasAMethodWhoseJsonIsCarriedOut()
    {
        using var game = new Game();
        game.AddComponent(new Referee());
        using var scenario = Scenario.Parse(Yard + "[[car]]\nmodel = 'ev'\nposition = [-9, 0, 0]\n[component.referee]", game);
        using var simulation = new Simulation(scenario);
        RwCar[] cars = simulation.World.Cars(new RwCar[3]).ToArray();
        RwBody[] props = simulation.World.Bodies(new RwBody[5]).ToArray().Where(body => body.model >= 0).ToArray();
        (RwCarId car, RwBodyId crate, RwBodyId lift) = (cars[0].id, props[0].id, props[1].id);
        string[] commands =
        {
            Commands.SpawnCar(0, PoseAt(50, 0, 0), 3), Commands.SpawnProp(0, PoseAt(60, 1, 0)), Commands.Teleport(car, PoseAt(0, 0, -9)),
            Commands.SetWorldPreset(1), Commands.SetBehavior(car, 2), Commands.SetBehavior(car, null), Commands.Switch(car, "disable", "abs", "esp"),
            Commands.SetUpgrades(car, "{\"engine\": 1}"), Commands.Refuel(car, -1), Commands.Recharge(cars[2].id, -1), Commands.Repair(car),
            Commands.SetDamage(simulation.World, car, simulation.World.Damage(car)), Commands.ChangeCar(car, 1), Commands.Inflate(car), Commands.ChangeTyres(car),
            Commands.Join(crate, null, "{\"hinge\": {\"limits\": null}}", At(0, 0.5, 20), At(0, 1, 0)), Commands.SetMotor(crate, null, 1, 50), Commands.Unjoin(crate, null),
            Commands.SetMotion(crate, At(0, 1, 0)), Commands.SwitchComponent(0, car, "toggle"), Commands.SetGravity(At(0, -5, 0)),
            Commands.SetBody(crate, "gravity_scale", "0.5"), Commands.ApplyImpulse(crate, At(0, 9, 0)), Commands.ApplyAngularImpulse(crate, At(1, 0, 0)),
            Commands.TeleportBody(crate, PoseAt(0, 4, 40)), Commands.MoveTo(lift, PoseAt(30, 5, 0), 1), Commands.TakeOut(car), Commands.PutBack(car),
            Commands.SpawnTrigger(0, "{\"sphere\": {\"radius\": 2}}", PoseAt(9, 0, 0)), Commands.MoveTrigger(0, PoseAt(99, 0, 0)), Commands.RemoveTrigger(0),
            Commands.SetHolder(0, "person"), Commands.SetSeatCar(0, null), Commands.SetSeatData(0, new byte[] { 7 }), Commands.SetMatchData(new byte[] { 8, 9 }),
            Commands.Retire(car), Commands.DespawnProp(crate), Commands.DespawnCar(car),
            Commands.EndRound(false, ("r\"ed", new ushort[] { 0 }, 1), ("blue", new ushort[] { 1 }, 2.5)),
        };
        var events = new RwEvent[64];
        foreach (string command in commands)
        {
            simulation.Command(command);
            simulation.Step();
            Expect(simulation.World.Refusals() == "", command + simulation.World.Refusals());
            simulation.TakeNews();
            int count = simulation.World.Events(events).Length;
            for (int at = 0; at < count; at++) Expect(events[at].Is(Regex.Match(simulation.World.EventJson(at), "\"kind\":\"(\\w+)").Groups[1].Value));
        }
        Expect(simulation.World.MatchData().SequenceEqual(new byte[] { 8, 9 }) && simulation.World.Seats(new RwSeat[2])[0].holder == Native.RW_HOLDER_PERSON);
        Expect(simulation.World.Info.is_over == 1 && simulation.World.ResultJson().Contains("\"name\":\"blue\",\"place\":1"), simulation.World.ResultJson());

        // The library's error lists every command that it knows.
        string known = Refusal(() => simulation.Command("{\"unheard of\": 0}")).Split(new[] { "expected one of" }, StringSplitOptions.None)[1];
        IEnumerable<string> given = commands.Select(command => command.Split('"')[1]).Append("tagged");
        string[] missing = Regex.Matches(known, "`(\\w+)`").Cast<Match>().Select(name => name.Groups[1].Value).Except(given).ToArray();
        Expect(missing.Length == 0, "Commands lacks " + string.Join(", ", missing));
    }

    static void ASceneIsBakedOnceOnAnyThreadAndVerifiedAgainst()
    {
        using var game = new Game();
        game.AddFile("levels/yard.toml", Encoding.UTF8.GetBytes("physics = 2\nseconds = 1\n[[car]]\nmodel = '../heavy.toml'\nposition = [0, 0]\ndriver = 'player'"));
        Expect(game.MissingFiles("levels/yard.toml").SequenceEqual(new[] { "heavy.toml" }));
        game.AddFile("heavy.toml", Encoding.UTF8.GetBytes("base = 'sedan'\nchassis.mass = 1900"));
        using var scene = new SceneBuilder(game, "levels/yard.toml");
        scene.Add("Ground", "mesh", PoseAt(0, 2, 0), "", new[] { new Vector3(-90, 0, -90), new Vector3(90, 0, -90), new Vector3(0, 0, 90) }, new[] { 0, 1, 2 });
        (byte[] baked, uint ticks) = (Array.Empty<byte>(), 0);
        var loader = new Thread(() => { using Scenario loaded = scene.Load(); baked = loaded.Bake(out ticks); });
        loader.Start();
        loader.Join();

        using var scenario = Scenario.FromBaked(baked, ticks);
        using var simulation = new Simulation(scenario);
        simulation.Record();
        while (!simulation.IsOver) simulation.Step(new[] { new RwInput(0, 1, 0) });
        RwWheel wheel = simulation.World.Wheels(simulation.World.Cars(new RwCar[1])[0].id, new RwWheel[4])[0];
        Expect(simulation.World.Info.tick == 60 && Math.Abs(wheel.point.y - 2) < 0.02, wheel.point.y);
        Expect(Playback.VerifyAgainst(simulation.Recording(), baked, out string report), report);
        Expect(!Playback.VerifyAgainst(simulation.Recording(), baked, out report, limits: new RwVerifyOptions { most_work = 9 }) && report.Contains("\"limit\":\"work\""));
        using var other = Scenario.Parse(Yard);
        Expect(!Playback.VerifyAgainst(simulation.Recording(), other.Bake(out _), out _));

        scene.Add("Crate", "box", PoseAt(0, 9, 0), "size = [1, 1, 1]\nmass = -5");
        Expect(Refusal(() => scene.Load()).StartsWith("Crate: "));
    }

    static void QueriesFindWhatIsThere()
    {
        using var scenario = Scenario.Parse(Yard + "[[trigger]]\nradius = 2\nposition = [9, 0, 0]\n[[joint]]\nbody = 1\nposition = [9, 1, 0]");
        using var simulation = new Simulation(scenario);
        byte[] start = simulation.World.Snapshot();
        simulation.Step();
        World world = simulation.World;
        RwCar[] cars = world.Cars(new RwCar[2]).ToArray();
        var ball = new Query { Shape = Native.RW_SHAPE_SPHERE, Pose = PoseAt(0, 0.5, -9), Extent = At(0.25, 0, 0) };
        Expect(world.CastAll(ball, At(0, 0, 1), 50, new RwHit[4]).Length == 2);
        ball.Except = new[] { cars[0].body };
        Expect(world.Cast(ball, At(0, 0, 1), 50, out RwHit hit) && Math.Abs(hit.distance - 28.25) < 0.01, hit.distance);
        ball.Pose = PoseAt(0, 0.1, 20);
        Expect(world.Overlaps(ball, new RwFound[4]).Length == 2);
        Expect(world.BodiesIn(0, new RwFound[2])[0].body.slot == cars[1].body.slot && world.Triggers(new RwTrigger[1])[0].pose.position.x == 9);
        Expect(world.Joints(new RwJoint[1])[0].anchor.y > 0.99 && world.Contacts(new RwContact[16]).Length > 0);
        Expect(world.LevelStandIn().Length > 0);
        simulation.LoadSnapshot(start);
        Expect(world.Info.tick == 0);
    }

    static void AComponentHasSeatsSettingsAndABot()
    {
        using var game = new Game();
        game.AddComponent(new Referee());
        string text = Yard.Replace("[9, 0, 0]", "[9, 0, 0]\ndriver = 'game'") + "[component.referee]\n";
        Expect(Refusal(() => Scenario.Parse(text + "bonus = 'big'", game)).Contains("same type"));
        using var scenario = Scenario.Parse(text + "bonus = 5", game);
        using var simulation = new Simulation(scenario);
        using var presenter = new Presenter();
        for (int tick = 0; tick < 4; tick++) simulation.Step();
        Expect(simulation.World.SeatState<long>(0, 1) == 1 + 2 + 3 + 4 && simulation.World.Settings("referee") == "{\"bonus\":5}");
        Expect(presenter.DebugLines(simulation.World, new RwLine[4096]).ToArray().Any(line => line.kind == 4 && line.to.z == 6));
    }

    static void StoresGhostsAndSoundWork()
    {
        string folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
        using var scenario = Scenario.Parse(Yard);
        using var simulation = new Simulation(scenario);
        using var presenter = new Presenter();
        using var synth = new Synth(44100);
        int frames = 0;
        presenter.Add("horn", (world, car, seconds) => frames += world.Car(car).speed > 1 ? 1 : 0);
        simulation.Record();
        for (int tick = 0; tick < 60; tick++) simulation.Step(new[] { new RwInput(0, 1, 0) });
        RwCar first = simulation.World.Cars(new RwCar[2])[0];
        presenter.SetLook(0, "{\"paint\": [1, 2, 3]}");
        presenter.Update(simulation.World, 1, 0.02f);
        presenter.Camera(simulation.World, 0, 0, 0.02f);
        synth.Hear(presenter, simulation.World);
        var samples = new float[4096];
        synth.Render(samples);
        Expect(frames == 1 && samples.Max() > 0.001 && presenter.StandIn(simulation.World, first.body, 0).Length > 0, (frames, samples.Max()));

        var clips = new Store(Native.RW_STORE_CLIPS, folder);
        clips.Save("lap", simulation.Recording());
        clips.Rename("lap", "best");
        Expect(clips.List().SequenceEqual(new[] { "best" }) && Refusal(() => clips.Save("../out", simulation.Recording())) != "");
        using var ghost = new Ghost(clips.Load("best"), 0);
        ghost.Follow(simulation.World);
        Expect(ghost.World.Info.checksum == simulation.World.Info.checksum);
        clips.Delete("best");

        var loadouts = new Store(Native.RW_STORE_LOADOUTS, folder, scenario);
        loadouts.Save("red", Store.WriteLoadout("{\"look\": {\"paint\": [200, 0, 0]}}"));
        Expect(simulation.World.ReadLoadout(first.id, loadouts.Load("red")).Contains("[200,0,0]"));
        Directory.Delete(folder, true);
    }

    static void AGuestJoinsByCodeAndHearsOfTheMatch()
    {
        using var game = new Game();
        game.AddComponent(new Referee());
        using var scenario = Scenario.Parse(Yard + "[component.referee]", game);
        using var host = Session.Host(new SessionOptions { Players = new[] { "red" } }, scenario, 2, game);
        using var guest = Session.JoinCode(new SessionOptions { Players = new[] { "blue" } }, host.Code(), game);
        var (notices, heard, frame) = (new RwNotice[16], new List<string>(), 0);
        void RunUntil(Func<RwSessionFrame, bool> isDone, [CallerLineNumber] int line = 0)
        {
            for (RwSessionFrame last = default; !isDone(last); Thread.Sleep(1))
            {
                Expect(++frame < 5000, null, line);
                host.Update(frame / 60.0, default);
                last = guest.Update(frame / 60.0, default);
                int count = guest.Notices(notices).Length;
                for (int at = 0; at < count; at++) heard.Add(notices[at].Is("chat") ? notices[at].Text : guest.NoticeJson(at));
            }
        }
        RunUntil(it => it.phase == Native.RW_PHASE_LOBBY);
        guest.SetPlayers(new PlayerOptions { Name = "blue", Data = new byte[] { 4 } });
        Refusal(() => guest.PickCar(0, 99));
        Refusal(() => guest.StartNow());
        host.SetRound(scenario, new RoundOptions { Description = "the yard" });
        host.Chat("héllo");
        RunUntil(_ => heard.Contains("héllo") && guest.LobbyJson().Contains("the yard"));
        Expect(!guest.LobbyJson().Contains("99,\"name") && guest.LobbyJson().Contains("\"data\":[4]"), guest.LobbyJson());
        host.SetReady(true);
        guest.SetReady(true);
        RunUntil(it => it.phase == Native.RW_PHASE_PLAYING && it.confirmed_tick > 5);
        RwCar[] cars = guest.World.Cars(new RwCar[2]).ToArray();
        guest.Command(Commands.Repair(cars[1].id));
        Refusal(() => guest.Command(Commands.Repair(cars[0].id)));
        host.EndRound();
        RunUntil(it => it.races == 1);
        Expect(heard.Any(json => json.Contains("\"kind\":\"roster\"") && json.Contains("blue")) && heard.Any(json => json.Contains("\"stopped\":true")), string.Join("\n", heard));
    }
}
