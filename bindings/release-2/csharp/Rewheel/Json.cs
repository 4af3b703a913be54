#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Rewheel
{
    /// <summary>Writes the few values that commands have. Unity ships no library that can.</summary>
    internal static class Json
    {
        internal static string Text(string text) =>
            "\"" + string.Concat(text.Select(it => it < ' ' || it == '"' || it == '\\' || it == '\u007f' ? $"\\u{(int)it:x4}" : it.ToString())) + "\"";

        internal static string Number(double? number) => number?.ToString("G17", CultureInfo.InvariantCulture) ?? "null";

        internal static string Flag(bool flag) => flag ? "true" : "false";

        internal static string List(IEnumerable<string> items) => "[" + string.Join(",", items) + "]";

        internal static string Numbers(params double[] numbers) => List(numbers.Select(number => Number(number)));

        internal static string Bytes(byte[] bytes) => List(bytes.Select(it => Number(it)));

        internal static string Object(params (string Key, string Value)[] fields) =>
            "{" + string.Join(",", fields.Select(field => Text(field.Key) + ":" + field.Value)) + "}";

        internal static string Of(RwVec3? vector) => vector is RwVec3 it ? Numbers(it.x, it.y, it.z) : "null";

        /// <summary>The rotation gets a length of 1, which one made of floats has only nearly.</summary>
        internal static string Of(RwPose pose)
        {
            RwQuat it = pose.rotation;
            double length = Math.Sqrt(it.x * it.x + it.y * it.y + it.z * it.z + it.w * it.w);
            string rotation = length == 0 ? Numbers(0, 0, 0, 1) : Numbers(it.x / length, it.y / length, it.z / length, it.w / length);
            return Object(("position", Of(pose.position)), ("rotation", rotation));
        }

        internal static string Of(RwCarId? car) => car is RwCarId it ? Id(it.slot, it.generation) : "null";

        internal static string Of(RwBodyId? body) => body is RwBodyId it ? Id(it.slot, it.generation) : "null";

        private static string Id(ushort slot, ushort generation) => Object(("slot", Number(slot)), ("generation", Number(generation)));
    }
}
