// The part of Unity's API that the package uses, declared from its scripting reference. It lets the package be compiled
// where there is no Unity. Nothing here runs.
#pragma warning disable CS0626, CS0824, CS0660, CS0661 // Members without a body, and == without Equals.
using System;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 Scale(Vector3 a, Vector3 b);
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public extern Quaternion(float x, float y, float z, float w);
    }

    public class Object
    {
        public extern string name { get; set; }
        public static extern bool operator ==(Object x, Object y);
        public static extern bool operator !=(Object x, Object y);
    }

    public class ScriptableObject : Object
    {
        public static extern T CreateInstance<T>() where T : ScriptableObject;
    }

    public class Component : Object
    {
        public extern Transform transform { get; }
        public extern T GetComponent<T>();
        public extern T GetComponentInParent<T>();
        public extern T[] GetComponentsInChildren<T>();
    }

    public class Transform : Component
    {
        public extern Vector3 position { get; set; }
        public extern Quaternion rotation { get; set; }
        public extern Vector3 lossyScale { get; }
        public extern void SetPositionAndRotation(Vector3 position, Quaternion rotation);
        public extern Vector3 TransformPoint(Vector3 position);
    }

    public class Behaviour : Component { }

    public class MonoBehaviour : Behaviour { }

    public class Collider : Component
    {
        public extern bool enabled { get; set; }
        public extern bool isTrigger { get; set; }
    }

    public class BoxCollider : Collider
    {
        public extern Vector3 center { get; set; }
        public extern Vector3 size { get; set; }
    }

    public class SphereCollider : Collider
    {
        public extern Vector3 center { get; set; }
        public extern float radius { get; set; }
    }

    public class MeshCollider : Collider
    {
        public extern Mesh sharedMesh { get; set; }
        public extern bool convex { get; set; }
    }

    public sealed class Mesh : Object
    {
        public extern Vector3[] vertices { get; set; }
        public extern int[] triangles { get; set; }
    }

    public sealed class Terrain : Behaviour
    {
        public extern TerrainData terrainData { get; set; }
    }

    public sealed class TerrainData : Object
    {
        public extern int heightmapResolution { get; set; }
        public extern Vector3 size { get; set; }
        public extern float[,] GetHeights(int xBase, int yBase, int width, int height);
    }

    public class Time
    {
        public static extern float deltaTime { get; }
        public static extern float unscaledDeltaTime { get; }
        public static extern float fixedDeltaTime { get; set; }
        public static extern double timeAsDouble { get; }
        public static extern double fixedTimeAsDouble { get; }
        public static extern double realtimeSinceStartupAsDouble { get; }
    }

    public class Application
    {
        public static extern bool runInBackground { get; set; }
    }

    public class Debug
    {
        public static extern void LogWarning(object message, Object context);
        public static extern void LogError(object message, Object context);
    }

    public sealed class GUILayoutOption { }

    public class GUILayout
    {
        public static extern bool Button(string text, params GUILayoutOption[] options);
    }

    public sealed class HideInInspector : Attribute { }

    public sealed class PreferBinarySerialization : Attribute { }

    public class DefaultExecutionOrder : Attribute
    {
        public extern DefaultExecutionOrder(int order);
    }

    public sealed class RequireComponent : Attribute
    {
        public extern RequireComponent(Type requiredComponent);
    }

    public class TooltipAttribute : Attribute
    {
        public extern TooltipAttribute(string tooltip);
    }

    public sealed class RangeAttribute : Attribute
    {
        public extern RangeAttribute(float min, float max);
    }

    public sealed class TextAreaAttribute : Attribute
    {
        public extern TextAreaAttribute();
        public extern TextAreaAttribute(int minLines, int maxLines);
    }
}

namespace UnityEditor
{
    using Object = UnityEngine.Object;

    public enum MessageType { None, Info, Warning, Error }

    public class CustomEditor : Attribute
    {
        public extern CustomEditor(Type inspectedType);
    }

    public class Editor : UnityEngine.ScriptableObject
    {
        public extern Object target { get; set; }
        public virtual extern void OnInspectorGUI();
        public extern bool DrawDefaultInspector();
    }

    public sealed class EditorGUILayout
    {
        public static extern void HelpBox(string message, MessageType type);
    }

    public class EditorUtility
    {
        public static extern void SetDirty(Object target);
    }

    public sealed class PrefabUtility
    {
        public static extern void RecordPrefabInstancePropertyModifications(Object targetObject);
    }

    public sealed class AssetDatabase
    {
        public static extern void CreateAsset(Object asset, string path);
        public static extern string GenerateUniqueAssetPath(string path);
        public static extern void SaveAssets();
    }
}
