using System;
using UnityEngine;

namespace Rewheel.Unity
{
    /// <summary>
    /// Simulates the cars under it, on the colliders and terrains under it, as they were when it was baked. Keep it at
    /// the origin.
    /// </summary>
    [DefaultExecutionOrder(100)]
    public sealed class RewheelWorld : MonoBehaviour
    {
        private const int MostCars = 256;

        [Tooltip("The scenario that the scene is added to, as TOML. Paths in it are from the project's folder."), TextArea(4, 20)]
        public string Scenario = "physics = 2\nseconds = 3600";
        [Tooltip("Press Bake to make it.")]
        public RewheelScenario Baked;
        [Tooltip("Turn it off for a lobby.")]
        public bool PlayOnStart = true;
        public bool Record;

        /// <summary>Each event comes once as predicted, and once more as confirmed or cancelled.</summary>
        public event Action<RwEvent> Announced;

        /// <summary>Null unless it is playing on this machine alone.</summary>
        public Simulation Simulation { get; private set; }
        public Presenter Presenter { get; private set; }
        /// <summary>With the components that the <see cref="IRewheelRules"/> under it have added.</summary>
        public Game Game { get; private set; }

        private readonly RewheelCar[] cars = new RewheelCar[MostCars];
        private readonly RwInput[] inputs = new RwInput[MostCars];
        private readonly RwCar[] states = new RwCar[MostCars];
        private RwPart[] parts = new RwPart[1024];
        private RwEvent[] events = new RwEvent[256];
        private int inputCount;

        /// <summary>The caller disposes it.</summary>
        public Game MakeGame()
        {
            var game = new Game();
            foreach (IRewheelRules rules in GetComponentsInChildren<IRewheelRules>()) rules.AddTo(game);
            return game;
        }

        /// <summary>Starts from the beginning, on this machine alone.</summary>
        public void Play()
        {
            Stop();
            using Scenario scenario = LoadBaked();
            Simulation = new Simulation(scenario);
            if (Record) Simulation.Record();
            Time.fixedDeltaTime = 1f / Simulation.World.Info.tick_rate;
            Presenter.Reset();
        }

        public void Stop()
        {
            Simulation?.Dispose();
            Simulation = null;
        }

        internal Scenario LoadBaked() =>
            Baked != null ? Baked.Load(Game) : throw new InvalidOperationException($"{name} is not baked; press Bake in its inspector.");

        /// <summary>Moves the cars to a world's, and raises its events. A session and a replay use it too.</summary>
        public void Show(World world, float tickFraction, float seconds)
        {
            Presenter.Update(world, tickFraction, seconds);
            foreach (RwCar state in world.Cars(states))
                if (cars[state.id.slot] != null) cars[state.id.slot].State = state;
            foreach (RwPart part in Parts())
            {
                RewheelCar car = part.kind == Native.RW_PART_LOOSE ? null : cars[part.slot];
                if (car == null) continue;
                if (part.kind == Native.RW_PART_BODY) car.transform.MoveTo(part.pose);
                else if (part.kind == Native.RW_PART_WHEEL && part.index < car.Wheels.Length && car.Wheels[part.index] != null)
                    car.Wheels[part.index].MoveTo(part.pose);
            }
            if (Announced == null) return;
            foreach (RwEvent it in Events(world)) Announced?.Invoke(it);
        }

        private void Awake()
        {
            Game = MakeGame();
            Presenter = new Presenter();
            foreach (RewheelCar car in GetComponentsInChildren<RewheelCar>())
            {
                if (car.Slot < 0 || car.Slot >= MostCars) continue;
                cars[car.Slot] = car;
                inputCount = Math.Max(inputCount, car.Slot + 1);
            }
        }

        private void Start()
        {
            if (PlayOnStart) Play();
        }

        private void FixedUpdate()
        {
            if (Simulation == null || Simulation.IsOver) return;
            Array.Clear(inputs, 0, inputs.Length);
            int count = inputCount;
            for (int slot = 0; slot < inputCount; slot++)
            {
                if (cars[slot] == null) continue;
                // A car that a seat has takes that seat's input. Its state is empty until it is first shown.
                RwCar state = cars[slot].State;
                int index = state.size != 0 && state.seat >= 0 ? state.seat : slot;
                inputs[index] = cars[slot].Input;
                count = Math.Max(count, index + 1);
            }
            Simulation.Step(inputs.AsSpan(0, count));
        }

        private void Update()
        {
            if (Simulation == null) return;
            Simulation.TakeNews();
            float fraction = (float)(Time.timeAsDouble - Time.fixedTimeAsDouble) / Time.fixedDeltaTime;
            Show(Simulation.World, Simulation.IsOver ? 1 : fraction, Time.deltaTime);
        }

        private void OnDestroy()
        {
            Stop();
            Presenter?.Dispose();
            Game?.Dispose();
        }

        private Span<RwPart> Parts()
        {
            while (true)
            {
                try { return Presenter.Parts(parts); }
                catch (RewheelException error) when (error.Status == RwStatus.ShortBuffer) { parts = new RwPart[2 * parts.Length]; }
            }
        }

        private Span<RwEvent> Events(World world)
        {
            while (true)
            {
                try { return world.Events(events); }
                catch (RewheelException error) when (error.Status == RwStatus.ShortBuffer) { events = new RwEvent[2 * events.Length]; }
            }
        }
    }

    /// <summary>A behaviour under the world that brings components. It is asked in the editor too, for baking.</summary>
    public interface IRewheelRules
    {
        void AddTo(Game game);
    }
}
