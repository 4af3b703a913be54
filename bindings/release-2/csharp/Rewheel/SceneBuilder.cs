#nullable enable
using System;
using System.Numerics;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A scenario to which an engine adds its nodes, each as one table. All is in Rewheel's axes.</summary>
    public sealed unsafe class SceneBuilder : Handle
    {
        /// <summary>Begins with the scenario at a path among the game's files.</summary>
        public SceneBuilder(Game game, string path) : base(Create(game, path)) { }

        private static IntPtr Create(Game game, string path)
        {
            RwScene* made;
            fixed (byte* text = Utf8(path)) Check(rw_scene_new(Game.Of(game), text, &made));
            return (IntPtr)made;
        }

        private protected override void Free(IntPtr pointer) => rw_scene_free((RwScene*)pointer);

        private RwScene* Own => (RwScene*)Pointer;

        /// <summary>Text as TOML and JSON have it.</summary>
        public static string Quoted(string text) => Json.Text(text);

        public void AddFile(string path, ReadOnlySpan<byte> bytes)
        {
            fixed (byte* name = Utf8(path), data = bytes) Check(rw_scene_add_file(Own, name, data, (nuint)bytes.Length));
        }

        /// <summary>Adds a table with these TOML keys to a list, such as "car"; with triangles, it gets a mesh's file.</summary>
        public void Add(string node, string list, RwPose pose, string keys, ReadOnlySpan<Vector3> vertices = default, ReadOnlySpan<int> indices = default)
        {
            fixed (byte* name = Utf8(node), kind = Utf8(list), toml = Utf8(keys))
            fixed (Vector3* positions = vertices)
            fixed (int* corners = indices)
                Check(rw_scene_add(Own, name, kind, pose, toml, (float*)positions, (nuint)vertices.Length, (uint*)corners, (nuint)indices.Length));
        }

        public Scenario Load(Game? game = null)
        {
            RwScenario* made = null;
            return new Scenario(rw_scene_load(Own, Game.Of(game), &made), &made);
        }
    }
}
