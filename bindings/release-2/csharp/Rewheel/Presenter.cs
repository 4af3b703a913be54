#nullable enable
using System;
using System.Numerics;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>Derives what to draw and play from a world. The C header describes each struct.</summary>
    public sealed unsafe class Presenter : Handle
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void Callback(IntPtr user, IntPtr world, RwCarId car, float seconds);

        private static readonly Callback Entry = Run;
        private readonly System.Collections.Generic.List<GCHandle> components = new System.Collections.Generic.List<GCHandle>();

        public Presenter(RwVec3 origin = default) : base(Create(origin)) { }

        private static IntPtr Create(RwVec3 origin)
        {
            RwPresenter* made;
            Check(rw_presenter_new(origin, &made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer)
        {
            rw_presenter_free((RwPresenter*)pointer);
            components.ForEach(component => component.Free());
        }

        private RwPresenter* Own => (RwPresenter*)Pointer;

        public void Update(World world, float tickFraction, float seconds)
        {
            RwWorld* shown = world.Pointer;
            RwNews* news = world.News;
            using (world.Read()) Leave(rw_presenter_update((RwPresenter*)Enter(), shown, news, tickFraction, seconds));
        }

        /// <summary>Adds a presented component, which runs once a frame for each car and is switched by its name.</summary>
        public void Add(string name, Action<World, RwCarId, float> frame, uint detailLimit = 0)
        {
            components.Add(GCHandle.Alloc(frame));
            fixed (byte* text = Utf8(name))
            {
                var given = new RwPresented { name = text, detail_limit = detailLimit, user = (void*)(IntPtr)components[components.Count - 1] };
                given.frame = (void*)Marshal.GetFunctionPointerForDelegate(Entry);
                Check(rw_presenter_add(Own, Sized(&given)));
            }
        }

        [MonoPInvokeCallback(typeof(Callback))]
        private static void Run(IntPtr user, IntPtr world, RwCarId car, float seconds)
        {
            LentWorld lent = LentWorld.Begin(world);
            try
            {
                ((Action<World, RwCarId, float>)GCHandle.FromIntPtr(user).Target!)(new World(lent), car, seconds);
                lent.End(null);
            }
            catch (Exception thrown) { lent.End(thrown); }
        }

        public void Emit(RwParticle particle) => Check(rw_presenter_emit(Own, Sized(&particle)));

        /// <summary>Such as <c>{"paint": [200, 30, 30]}</c>.</summary>
        public void SetLook(ushort slot, string json)
        {
            fixed (byte* text = Utf8(json)) Check(rw_presenter_set_look(Own, slot, text));
        }

        /// <summary>An object with <c>switches</c>, <c>detail</c> and <c>distances</c>.</summary>
        public void SetProfile(string json)
        {
            fixed (byte* text = Utf8(json)) Check(rw_presenter_set_profile(Own, text));
        }

        public void Orbit(float heading, float height, float distance) => Check(rw_presenter_orbit(Own, heading, height, distance));

        /// <summary>Plain triangles for a body: for a car, its wheel with an index, or with -1 the rest of it.</summary>
        public RwVertex[] StandIn(World world, RwBodyId body, int wheel = -1)
        {
            nuint count;
            RwStatus status = rw_stand_in_body(Own, world.Pointer, body, wheel, null, 0, &count);
            if (status != RwStatus.ShortBuffer) Check(status);
            var room = new RwVertex[(int)count];
            fixed (RwVertex* first = room) Check(rw_stand_in_body(Own, world.Pointer, body, wheel, Sized(first), count, &count));
            return room;
        }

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
            using (world.Read())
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
