#nullable enable
using System;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A command that a player asks for.</summary>
    public sealed class Request
    {
        /// <summary>The command's name, such as "repair".</summary>
        public string Kind = "";
        public string Json = "";
        /// <summary>The seats of the peer that asks; in a world without seats, the slots of its cars.</summary>
        public ushort[] Seats = Array.Empty<ushort>();
        public bool IsHost;
        public bool IsForOwnCar;
    }

    /// <summary>Where a component's debug lines go. It lasts until the callback returns.</summary>
    public readonly unsafe ref struct Pen
    {
        private readonly RwPen* pointer;

        internal Pen(RwPen* pointer) => this.pointer = pointer;

        public void Line(RwVec3 from, RwVec3 to) => Check(rw_pen_line(pointer, from, to));
    }

    /// <summary>A world that a callback is given, for as long as it runs.</summary>
    internal sealed unsafe class LentWorld : IStage
    {
        [ThreadStatic] private static LentWorld? spare;
        private RwWorld* pointer;
        private Exception? earlier;

        RwWorld* IStage.World => pointer;
        RwNews* IStage.News => null;

        internal static LentWorld Begin(IntPtr world)
        {
            LentWorld lent = spare ?? new LentWorld();
            lent.pointer = (RwWorld*)world;
            lent.earlier = Thrown;
            (spare, Thrown) = (null, null);
            return lent;
        }

        /// <summary>What was thrown first comes out of the call that ran the callback.</summary>
        internal void End(Exception? thrown)
        {
            pointer = null;
            (spare, Thrown) = (this, earlier ?? thrown);
        }
    }

    /// <summary>
    /// A game's own system inside the tick. All of it must be deterministic, and keep what changes in its state.
    /// </summary>
    public abstract unsafe class GameComponent
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate int Filter(IntPtr user, IntPtr world, RwRequest* request);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate uint Bot(IntPtr user, IntPtr world, uint seat, byte* memory, RwInput* input);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void Drawer(IntPtr user, IntPtr world, IntPtr pen);

        private const int BotMemoryBytes = 32;
        private static readonly Filter FilterEntry = RunFilter;
        private static readonly Bot BotEntry = RunBot;
        private static readonly Drawer DrawerEntry = RunDrawer;

        /// <summary>A scenario uses it by a table <c>[component.NAME]</c>.</summary>
        public abstract string Name { get; }
        /// <summary>Raise it whenever the component would do something else.</summary>
        public abstract uint Version { get; }
        public virtual int WorldBytes => 0;
        public virtual int CarBytes => 0;
        public virtual int SeatBytes => 0;
        /// <summary>A JSON object with the keys of its table and their defaults. See <see cref="World.Settings"/>.</summary>
        public virtual string? Settings => null;

        public virtual void Tick(Turn turn) { }

        /// <summary>Judges a player's command, on every peer and in a verifier. Null leaves it to the rules.</summary>
        public virtual bool? Allows(World world, Request request) => null;

        /// <summary>The game's own bot, for a seat or slot with <c>driver = "game"</c>. Its memory rolls back.</summary>
        public virtual RwInput? Drive(World world, uint seat, Span<byte> memory) => null;

        public virtual void DebugLines(World world, Pen pen) { }

        internal void AddTo(Game game)
        {
            fixed (byte* name = Utf8(Name), settings = Utf8(Settings))
            {
                var given = new RwComponent { name = name, version = Version, settings = settings };
                (given.world_bytes, given.car_bytes, given.seat_bytes) = ((uint)WorldBytes, (uint)CarBytes, (uint)SeatBytes);
                given.tick = (void*)Marshal.GetFunctionPointerForDelegate(Turn.Entry);
                given.allows = (void*)Marshal.GetFunctionPointerForDelegate(FilterEntry);
                given.drive = (void*)Marshal.GetFunctionPointerForDelegate(BotEntry);
                given.debug_lines = (void*)Marshal.GetFunctionPointerForDelegate(DrawerEntry);
                given.user = (void*)(IntPtr)GCHandle.Alloc(new Action<Turn>(Tick));
                Check(rw_game_add_component(Game.Of(game), Sized(&given)));
            }
        }

        private static GameComponent Of(IntPtr user) => (GameComponent)((Action<Turn>)GCHandle.FromIntPtr(user).Target!).Target!;

        [MonoPInvokeCallback(typeof(Filter))]
        private static int RunFilter(IntPtr user, IntPtr world, RwRequest* given)
        {
            LentWorld lent = LentWorld.Begin(world);
            try
            {
                var request = new Request
                {
                    Kind = Marshal.PtrToStringUTF8((IntPtr)given->kind)!,
                    Json = Marshal.PtrToStringUTF8((IntPtr)given->json)!,
                    Seats = new ReadOnlySpan<ushort>(given->seats, (int)given->seat_count).ToArray(),
                    IsHost = given->is_host != 0,
                    IsForOwnCar = given->is_for_own_car != 0,
                };
                bool? view = Of(user).Allows(new World(lent), request);
                lent.End(null);
                return view == null ? 0 : view.Value ? 1 : -1;
            }
            catch (Exception thrown) { lent.End(thrown); }
            return -1;
        }

        [MonoPInvokeCallback(typeof(Bot))]
        private static uint RunBot(IntPtr user, IntPtr world, uint seat, byte* memory, RwInput* input)
        {
            LentWorld lent = LentWorld.Begin(world);
            try
            {
                RwInput? chosen = Of(user).Drive(new World(lent), seat, new Span<byte>(memory, BotMemoryBytes));
                lent.End(null);
                *input = chosen.GetValueOrDefault();
                return chosen.HasValue ? 1u : 0u;
            }
            catch (Exception thrown) { lent.End(thrown); }
            return 0;
        }

        [MonoPInvokeCallback(typeof(Drawer))]
        private static void RunDrawer(IntPtr user, IntPtr world, IntPtr pen)
        {
            LentWorld lent = LentWorld.Begin(world);
            try
            {
                Of(user).DebugLines(new World(lent), new Pen((RwPen*)pen));
                lent.End(null);
            }
            catch (Exception thrown) { lent.End(thrown); }
        }
    }
}
