#nullable enable
using System;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A recorded car in a world of its own, which keeps to a live world's time.</summary>
    public sealed unsafe class Ghost : Handle, IStage
    {
        public Ghost(ReadOnlySpan<byte> recording, uint slot, Game? game = null, Scenario? content = null) : base(Create(recording, slot, game, content)) { }

        private static IntPtr Create(ReadOnlySpan<byte> recording, uint slot, Game? game, Scenario? content)
        {
            RwGhost* made = null;
            try { fixed (byte* bytes = recording) Check(rw_ghost_new(Game.Of(game), Scenario.Of(content), bytes, (nuint)recording.Length, slot, &made)); }
            catch { rw_ghost_free(made); throw; }
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_ghost_free((RwGhost*)pointer);

        RwWorld* IStage.World => rw_ghost_world((RwGhost*)Pointer);
        RwNews* IStage.News => null;

        public World World => new World(this);

        /// <summary>Moves to the live world's time. With <paramref name="restart"/>, it first begins again from there.</summary>
        public void Follow(World live, bool restart = false)
        {
            RwWorld* world = live.Pointer;
            using (live.Read()) Leave(rw_ghost_follow((RwGhost*)Enter(), world, restart ? 1u : 0u));
        }

        /// <summary>Times it to cross the start line in a tick of the live world.</summary>
        public void AlignAtStartLine(uint liveTick) => Leave(rw_ghost_align((RwGhost*)Enter(), liveTick));
    }
}
