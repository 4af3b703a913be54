using UnityEngine;

namespace Rewheel.Unity
{
    /// <summary>Between Unity's types and Rewheel's, whose +X is the other way.</summary>
    public static class Axes
    {
        public static Vector3 ToUnity(this RwVec3 vector)
        {
            System.Numerics.Vector3 mirrored = vector.ToLeftHanded();
            return new Vector3(mirrored.X, mirrored.Y, mirrored.Z);
        }

        public static Quaternion ToUnity(this RwQuat rotation)
        {
            System.Numerics.Quaternion mirrored = rotation.ToLeftHanded();
            return new Quaternion(mirrored.X, mirrored.Y, mirrored.Z, mirrored.W);
        }

        public static RwVec3 ToRewheel(this Vector3 vector) => LeftHanded.FromLeftHanded(vector.x, vector.y, vector.z);

        public static RwPose Pose(Vector3 position, Quaternion rotation) => LeftHanded.FromLeftHanded(
            new System.Numerics.Vector3(position.x, position.y, position.z),
            new System.Numerics.Quaternion(rotation.x, rotation.y, rotation.z, rotation.w));

        public static void MoveTo(this Transform transform, RwPose pose) =>
            transform.SetPositionAndRotation(pose.position.ToUnity(), pose.rotation.ToUnity());
    }
}
