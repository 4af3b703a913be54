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
        private Scenario(RwStatus status, RwScenario** made) : base((IntPtr)(*made)) => Check(status);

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
