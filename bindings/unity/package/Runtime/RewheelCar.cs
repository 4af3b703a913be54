using System;
using UnityEngine;

namespace Rewheel.Unity
{
    /// <summary>A vehicle under a <see cref="RewheelWorld"/>. Its origin is the ground under its centre of mass.</summary>
    public sealed class RewheelCar : MonoBehaviour
    {
        public enum Drivers { Player, Ai }

        [Tooltip("A built-in vehicle, or the path of a car file from the project's folder.")]
        public string Model = "coupe";
        public Drivers Driver;
        [Tooltip("Axle by axle from the front, left before right. Each turns about its X axis.")]
        public Transform[] Wheels = Array.Empty<Transform>();
        [Tooltip("More keys for its table in the scenario, as TOML."), TextArea]
        public string ExtraKeys = "";

        /// <summary>Set by baking.</summary>
        [HideInInspector] public int Slot = -1;

        /// <summary>What its player asks for. Set it in <c>Update</c>. In a match, set the session's instead.</summary>
        [NonSerialized] public RwInput Input;

        /// <summary>As the last frame showed it.</summary>
        public RwCar State { get; internal set; }
    }
}
