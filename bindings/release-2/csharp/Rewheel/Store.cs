#nullable enable
using System;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A folder of recordings, damage or loadouts. A file is written whole or not at all.</summary>
    public sealed unsafe class Store
    {
        private readonly uint kind, model;
        private readonly byte[]? folder;
        private readonly Scenario? content;

        /// <summary>The kind is one of <c>Native.RW_STORE_</c>. Damage and loadouts must fit the content's car <paramref name="model"/>.</summary>
        public Store(uint kind, string folder, Scenario? content = null, ushort model = 0) =>
            (this.kind, this.folder, this.content, this.model) = (kind, Utf8(folder), content, model);

        /// <summary>A loadout's file, from JSON with a <c>look</c> and <c>upgrades</c>.</summary>
        public static byte[] WriteLoadout(string json)
        {
            RwBuffer* made = null;
            fixed (byte* text = Utf8(json)) return Bytes(rw_loadout_write(text, &made), &made);
        }

        private RwStore At(byte* path) => new RwStore { size = (uint)sizeof(RwStore), kind = kind, folder = path, content = Scenario.Of(content), model = model };

        public void Save(string name, ReadOnlySpan<byte> file)
        {
            fixed (byte* path = folder, text = Utf8(name), bytes = file)
            {
                RwStore store = At(path);
                Check(rw_store_save(&store, text, bytes, (nuint)file.Length));
            }
        }

        public byte[] Load(string name)
        {
            RwBuffer* made = null;
            fixed (byte* path = folder, text = Utf8(name))
            {
                RwStore store = At(path);
                return Bytes(rw_store_load(&store, text, &made), &made);
            }
        }

        public string[] List()
        {
            RwBuffer* made = null;
            fixed (byte* path = folder)
            {
                RwStore store = At(path);
                return Lines(Text(rw_store_list(&store, &made), &made));
            }
        }

        public void Delete(string name)
        {
            fixed (byte* path = folder, text = Utf8(name))
            {
                RwStore store = At(path);
                Check(rw_store_delete(&store, text));
            }
        }

        public void Rename(string name, string newName)
        {
            fixed (byte* path = folder, text = Utf8(name), newText = Utf8(newName))
            {
                RwStore store = At(path);
                Check(rw_store_rename(&store, text, newText));
            }
        }
    }
}
