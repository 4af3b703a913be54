using UnityEditor;
using UnityEngine;

namespace Rewheel.Unity
{
    [CustomEditor(typeof(RewheelWorld))]
    public sealed class RewheelWorldEditor : Editor
    {
        public override void OnInspectorGUI()
        {
            DrawDefaultInspector();
            var world = (RewheelWorld)target;
            if (world.Baked == null) EditorGUILayout.HelpBox("Press Bake, and again after each change to the scene.", MessageType.Warning);
            if (GUILayout.Button("Bake")) Bake(world);
        }

        private static void Bake(RewheelWorld world)
        {
            RewheelScenario baked = world.Baked != null ? world.Baked : CreateInstance<RewheelScenario>();
            try
            {
                Baking.Bake(world, baked);
            }
            catch (RewheelException error)
            {
                Debug.LogError(error.Message, world);
                return;
            }
            if (world.Baked == null) AssetDatabase.CreateAsset(baked, AssetDatabase.GenerateUniqueAssetPath("Assets/RewheelScenario.asset"));
            world.Baked = baked;
            EditorUtility.SetDirty(baked);
            EditorUtility.SetDirty(world);
            foreach (RewheelCar car in world.GetComponentsInChildren<RewheelCar>())
            {
                EditorUtility.SetDirty(car);
                PrefabUtility.RecordPrefabInstancePropertyModifications(car);
            }
            AssetDatabase.SaveAssets();
        }
    }
}
