using System;
using UnityEngine;

namespace Rewheel.Unity
{
    /// <summary>What a <see cref="RewheelWorld"/> was baked into. Every machine that loads it starts from the same bits.</summary>
    [PreferBinarySerialization]
    public sealed class RewheelScenario : ScriptableObject
    {
        /// <summary>What <c>rewheel bake</c> would write. A leaderboard verifies recordings against this.</summary>
        [HideInInspector] public byte[] Bytes = Array.Empty<byte>();
        [HideInInspector] public uint Ticks;

        public Scenario Load(Game game) => Scenario.FromBaked(Bytes, Ticks, game);
    }
}
