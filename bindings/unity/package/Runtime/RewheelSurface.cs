using UnityEngine;

namespace Rewheel.Unity
{
    /// <summary>Names the surface of the colliders and terrains on this object and under it. Without one they are asphalt.</summary>
    public sealed class RewheelSurface : MonoBehaviour
    {
        public string Surface = "grass";
    }
}
