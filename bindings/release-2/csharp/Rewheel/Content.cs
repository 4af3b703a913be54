#nullable enable
using System;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>All that a game brings to its scenarios: files, meshes and components.</summary>
    public sealed unsafe class Game : Handle
    {
        public Game() : base(Create()) { }

        private static IntPtr Create()
        {
            RwGame* made;
            Check(rw_game_new(&made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_game_free((RwGame*)pointer);

        internal static RwGame* Of(Game? game) => game == null ? null : (RwGame*)game.Pointer;

        /// <summary>Once there is a file in memory, scenarios read only those.</summary>
        public void AddFile(string path, ReadOnlySpan<byte> bytes)
        {
            fixed (byte* name = Utf8(path), data = bytes) Check(rw_game_add_file(Of(this), name, data, (nuint)bytes.Length));
        }

        /// <summary>The files that one in memory names and that have not been added. Add those that exist, and ask about each.</summary>
        public string[] MissingFiles(string path)
        {
            RwBuffer* made = null;
            fixed (byte* name = Utf8(path)) return Lines(Text(rw_game_missing_files(Of(this), name, &made), &made));
        }

        /// <summary>It is kept for good.</summary>
        public void AddComponent(GameComponent component) => component.AddTo(this);

        /// <summary>Adds triangles, in Rewheel's axes, to the level of each scenario that is loaded afterwards.</summary>
        public void AddMesh(ReadOnlySpan<System.Numerics.Vector3> vertices, ReadOnlySpan<int> indices, string? surface = null)
        {
            fixed (void* positions = vertices)
            fixed (int* corners = indices)
            fixed (byte* name = Utf8(surface))
                Check(rw_game_add_mesh(Of(this), (float*)positions, (nuint)vertices.Length, (uint*)corners, (nuint)indices.Length, name));
        }

        /// <summary>Adds a component, which a scenario uses by a table <c>[component.NAME]</c>. It is kept for good.</summary>
        public void AddComponent(string name, uint version, int worldBytes, int carBytes, Action<Turn> tick)
        {
            fixed (byte* text = Utf8(name))
            {
                var component = new RwComponent { name = text, version = version, world_bytes = (uint)worldBytes, car_bytes = (uint)carBytes };
                component.tick = (void*)Marshal.GetFunctionPointerForDelegate(Turn.Entry);
                component.user = (void*)(IntPtr)GCHandle.Alloc(tick);
                Check(rw_game_add_component(Of(this), Sized(&component)));
            }
        }
    }

    /// <summary>A level with its cars, rules and drivers, baked.</summary>
    public sealed unsafe class Scenario : Handle
    {
        internal Scenario(RwStatus status, RwScenario** made) : base((IntPtr)(*made)) => Check(status);

        public static Scenario Load(string path, Game? game = null)
        {
            RwScenario* made = null;
            fixed (byte* text = Utf8(path)) return new Scenario(rw_scenario_load(Game.Of(game), text, &made), &made);
        }

        public static Scenario Parse(string toml, Game? game = null)
        {
            RwScenario* made = null;
            fixed (byte* text = Utf8(toml)) return new Scenario(rw_scenario_parse(Game.Of(game), text, &made), &made);
        }

        /// <summary>From what <see cref="Bake"/> or <c>rewheel bake</c> wrote. The bytes must be the game's own.</summary>
        public static Scenario FromBaked(ReadOnlySpan<byte> baked, uint ticks, Game? game = null)
        {
            RwScenario* made = null;
            fixed (byte* bytes = baked) return new Scenario(rw_scenario_from_baked(Game.Of(game), bytes, (nuint)baked.Length, ticks, &made), &made);
        }

        /// <summary>Freezes it, and tells for how many ticks it runs.</summary>
        public byte[] Bake(out uint ticks)
        {
            RwBuffer* made = null;
            ticks = 0;
            fixed (uint* count = &ticks) return Bytes(rw_scenario_bake(Of(this), count, &made), &made);
        }

        /// <summary>What looked like a slip, a line each.</summary>
        public string Warnings()
        {
            RwBuffer* text = null;
            return Text(rw_scenario_warnings(Of(this), &text), &text);
        }

        private protected override void Free(IntPtr pointer) => rw_scenario_free((RwScenario*)pointer);

        internal static RwScenario* Of(Scenario? scenario) => scenario == null ? null : (RwScenario*)scenario.Pointer;
    }
}
