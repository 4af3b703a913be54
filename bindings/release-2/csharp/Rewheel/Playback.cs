#nullable enable
using System;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A recording in a world of its own: a replay, or a ghost.</summary>
    public sealed unsafe class Playback : Handle, IStage
    {
        private RwPlaybackFrame frame;

        public Playback(ReadOnlySpan<byte> recording, Game? game = null, Scenario? content = null) : base(Create(recording, game, content)) => Advance(0);

        private static IntPtr Create(ReadOnlySpan<byte> recording, Game? game, Scenario? content)
        {
            RwPlayback* made = null;
            try { fixed (byte* bytes = recording) Check(rw_playback_new(Game.Of(game), Scenario.Of(content), bytes, (nuint)recording.Length, &made)); }
            catch { rw_playback_free(made); throw; }
            return (IntPtr)made;
        }

        /// <summary>Resimulates a recording. The report is a line of <c>rewheel verify --json</c>.</summary>
        public static bool Verify(ReadOnlySpan<byte> recording, out string report, Game? game = null, Scenario? against = null)
        {
            uint verified = 0;
            RwBuffer* text = null;
            fixed (byte* bytes = recording)
                report = Text(rw_verify(Game.Of(game), Scenario.Of(against), bytes, (nuint)recording.Length, &verified, &text), &text);
            return verified != 0;
        }

        /// <summary>The same against baked content, unless that is empty. <paramref name="trusted"/> has 32 bytes for each signer.</summary>
        public static bool VerifyAgainst(ReadOnlySpan<byte> recording, ReadOnlySpan<byte> baked, out string report, Game? game = null, RwVerifyOptions limits = default, ReadOnlySpan<byte> trusted = default)
        {
            uint verified = 0;
            RwBuffer* text = null;
            fixed (byte* bytes = recording, content = baked, keys = trusted)
            {
                limits.baked = content;
                limits.trusted = keys;
                (limits.baked_length, limits.trusted_count) = ((nuint)baked.Length, (nuint)trusted.Length / 32);
                report = Text(rw_verify_with(Game.Of(game), Sized(&limits), bytes, (nuint)recording.Length, &verified, &text), &text);
            }
            return verified != 0;
        }

        private protected override void Free(IntPtr pointer) => rw_playback_free((RwPlayback*)pointer);

        RwWorld* IStage.World => Pointer == IntPtr.Zero ? null : frame.world;
        RwNews* IStage.News => Pointer == IntPtr.Zero ? null : frame.news;

        public World World => new World(this);

        public void Seek(uint tick) => Leave(rw_playback_seek((RwPlayback*)Enter(), tick));

        public RwPlaybackFrame Advance(double seconds)
        {
            fixed (RwPlaybackFrame* next = &frame) Leave(rw_playback_advance((RwPlayback*)Enter(), seconds, Sized(next)));
            return frame;
        }
    }
}
