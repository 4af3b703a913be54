#nullable enable
using System;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>Turns a presenter's cues into stereo samples. Lock it if an audio thread renders.</summary>
    public sealed unsafe class Synth : Handle
    {
        public Synth(uint sampleRate) : base(Create(sampleRate)) { }

        private static IntPtr Create(uint sampleRate)
        {
            RwSynth* made;
            Check(rw_synth_new(sampleRate, &made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_synth_free((RwSynth*)pointer);

        /// <summary>Takes a frame's cues, as they are heard where the presenter's camera last was.</summary>
        public void Hear(Presenter presenter, World world) => Check(rw_synth_hear((RwSynth*)Pointer, (RwPresenter*)presenter.Pointer, world.Pointer));

        /// <summary>Left and right in turn.</summary>
        public void Render(Span<float> samples)
        {
            fixed (float* first = samples) Check(rw_synth_render((RwSynth*)Pointer, first, (nuint)samples.Length / 2));
        }
    }
}
