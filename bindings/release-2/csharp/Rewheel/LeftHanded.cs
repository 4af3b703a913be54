using System.Numerics;

namespace Rewheel
{
    /// <summary>
    /// To and from Unity's axes. Both have +Y up and +Z forward, but Unity's +X is to the right and Rewheel's to the left.
    /// </summary>
    public static class LeftHanded
    {
        /// <summary>A place, a direction, a velocity or a force.</summary>
        public static Vector3 ToLeftHanded(this RwVec3 vector) => new Vector3((float)-vector.x, (float)vector.y, (float)vector.z);

        public static RwVec3 FromLeftHanded(float x, float y, float z) => new RwVec3 { x = -x, y = y, z = z };

        /// <summary>A pose from Unity's position and rotation.</summary>
        public static RwPose FromLeftHanded(Vector3 position, Quaternion rotation) => new RwPose
        {
            position = FromLeftHanded(position.X, position.Y, position.Z),
            rotation = new RwQuat { x = rotation.X, y = -rotation.Y, z = -rotation.Z, w = rotation.W },
        };

        /// <summary>An angular velocity or a torque, which a mirror reverses.</summary>
        public static Vector3 ToLeftHandedSpin(this RwVec3 spin) => -spin.ToLeftHanded();

        public static Quaternion ToLeftHanded(this RwQuat rotation) =>
            new Quaternion((float)rotation.x, (float)-rotation.y, (float)-rotation.z, (float)rotation.w);

        /// <summary>Mirrors a mesh's vertices in place, either way. Their winding does not matter to Rewheel.</summary>
        public static void Mirror(System.Span<Vector3> vertices)
        {
            foreach (ref Vector3 vertex in vertices) vertex.X = -vertex.X;
        }
    }
}
