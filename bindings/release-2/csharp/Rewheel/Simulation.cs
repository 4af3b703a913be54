#nullable enable
using System;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A place to save into, again and again.</summary>
    public sealed unsafe class Saved : Handle
    {
        public Saved() : base(Create()) { }

        private static IntPtr Create()
        {
            RwSaved* made;
            Check(rw_saved_new(&made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_saved_free((RwSaved*)pointer);
    }

    /// <summary>A scenario being played. Stepping, saving, restoring and reading allocate no managed memory.</summary>
    public sealed unsafe class Simulation : Handle, IStage
    {
        private RwNews* news;

        public Simulation(Scenario scenario) : base(Create(scenario)) { }

        private static IntPtr Create(Scenario scenario)
        {
            RwSimulation* made = null;
            // It is made even if a component throws at the start.
            try { Check(rw_simulation_new(Scenario.Of(scenario), &made)); }
            catch { rw_simulation_free(made); throw; }
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_simulation_free((RwSimulation*)pointer);

        private RwSimulation* Own => (RwSimulation*)Pointer;
        RwWorld* IStage.World => rw_simulation_world(Own);
        RwNews* IStage.News => Own == null ? null : news;

        public World World => new World(this);
        public bool IsOver => rw_simulation_is_over(Own) != 0;

        /// <summary>Inputs are by seat, and past the seats by car slot; the scenario's scripts and AI drive their own cars.</summary>
        public void Step(ReadOnlySpan<RwInput> inputs = default)
        {
            fixed (RwInput* first = inputs) Leave(rw_simulation_step((RwSimulation*)Enter(), first, (nuint)inputs.Length));
        }

        /// <summary>Gives a command with the next step.</summary>
        public void Command(string json)
        {
            fixed (byte* text = Utf8(json)) Check(rw_simulation_command(Own, text));
        }

        public void SetRollbackWindow(uint ticks) => Check(rw_simulation_set_rollback_window(Own, ticks));

        /// <summary>Once a frame: makes what has happened since the last call the world's events.</summary>
        public void TakeNews()
        {
            RwNews* taken;
            Check(rw_simulation_take_news(Own, &taken));
            news = taken;
        }

        public void Save(Saved into) => Check(rw_simulation_save(Own, (RwSaved*)into.Pointer));

        public void Restore(Saved saved) => Check(rw_simulation_restore(Own, (RwSaved*)saved.Pointer));

        /// <summary>Goes to the state that <see cref="World.Snapshot"/> gave.</summary>
        public void LoadSnapshot(ReadOnlySpan<byte> snapshot)
        {
            fixed (byte* bytes = snapshot) Check(rw_simulation_load_snapshot(Own, bytes, (nuint)snapshot.Length));
        }

        public void Record() => Leave(rw_simulation_record((RwSimulation*)Enter()));

        /// <summary>The recording so far, as a whole file.</summary>
        public byte[] Recording(bool thin = false)
        {
            RwBuffer* bytes = null;
            return Bytes(rw_simulation_recording(Own, thin ? 1u : 0u, &bytes), &bytes);
        }
    }
}
