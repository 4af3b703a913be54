#nullable enable
using System;
using System.Numerics;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>Derives what to draw and play from a world. The C header describes each struct.</summary>
    public sealed unsafe class Presenter : Handle
    {
        public Presenter(RwVec3 origin = default) : base(Create(origin)) { }

        private static IntPtr Create(RwVec3 origin)
        {
            RwPresenter* made;
            Check(rw_presenter_new(origin, &made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_presenter_free((RwPresenter*)pointer);

        private RwPresenter* Own => (RwPresenter*)Pointer;

        public void Update(World world, float tickFraction, float seconds) => Check(rw_presenter_update(Own, world.Pointer, world.News, tickFraction, seconds));

        public void Reset() => Check(rw_presenter_reset(Own));

        public void Switch(ushort slot, string name, bool on)
        {
            fixed (byte* text = Utf8(name)) Check(rw_presenter_switch(Own, slot, text, on ? 1u : 0u));
        }

        public Span<RwPart> Parts(Span<RwPart> room)
        {
            nuint count;
            fixed (RwPart* first = room) return Filled(rw_presenter_parts(Own, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwParticle> Particles(Span<RwParticle> room)
        {
            nuint count;
            fixed (RwParticle* first = room) return Filled(rw_presenter_particles(Own, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwSkidMark> SkidMarks(Span<RwSkidMark> room)
        {
            nuint count;
            fixed (RwSkidMark* first = room) return Filled(rw_presenter_skid_marks(Own, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwCue> Cues(Span<RwCue> room)
        {
            nuint count;
            fixed (RwCue* first = room) return Filled(rw_presenter_cues(Own, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwLine> DebugLines(World world, Span<RwLine> room)
        {
            nuint count;
            fixed (RwLine* first = room) return Filled(rw_presenter_debug_lines(Own, world.Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public RwDashboard Dashboard(uint slot)
        {
            RwDashboard dashboard;
            Check(rw_presenter_dashboard(Own, slot, Sized(&dashboard)));
            return dashboard;
        }

        public RwViewpoint Camera(World world, uint slot, uint mode, float seconds)
        {
            RwViewpoint viewpoint;
            Check(rw_presenter_camera(Own, world.Pointer, slot, mode, seconds, Sized(&viewpoint)));
            return viewpoint;
        }
    }

    /// <summary>A game's own mesh of a car's body, in Rewheel's axes, which takes on its dents.</summary>
    public sealed unsafe class DentedMesh : Handle
    {
        public DentedMesh(ReadOnlySpan<Vector3> vertices) : base(Create(vertices)) { }

        private static IntPtr Create(ReadOnlySpan<Vector3> vertices)
        {
            RwDentedMesh* made;
            fixed (Vector3* first = vertices) Check(rw_dented_mesh_new((float*)first, (nuint)vertices.Length, &made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_dented_mesh_free((RwDentedMesh*)pointer);

        /// <summary>Writes the vertices only if the dents have changed, and says whether they have.</summary>
        public bool Update(World world, RwCarId car, Span<Vector3> vertices)
        {
            uint changed;
            fixed (Vector3* first = vertices)
                Check(rw_dented_mesh_update((RwDentedMesh*)Pointer, world.Pointer, car, (float*)first, (nuint)vertices.Length, &changed));
            return changed != 0;
        }
    }
}
