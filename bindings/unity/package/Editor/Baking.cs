using System;
using System.IO;
using System.Text;
using UnityEngine;
using static System.FormattableString;

namespace Rewheel.Unity
{
    /// <summary>Writes the colliders, terrains and cars under a world as the tables of its scenario.</summary>
    public static class Baking
    {
        private const string ScenarioPath = "scene.toml";

        /// <summary>It sets each car's slot. What is wrong is thrown, and warnings go to the console.</summary>
        public static void Bake(RewheelWorld world, RewheelScenario into)
        {
            RewheelCar[] cars = world.GetComponentsInChildren<RewheelCar>();
            using Game game = world.MakeGame();
            game.AddFile(ScenarioPath, Encoding.UTF8.GetBytes(world.Scenario));
            AddFilesNamedIn(ScenarioPath, game);
            foreach (RewheelCar car in cars) AddFile(car.Model, game);

            using var scene = new SceneBuilder(game, ScenarioPath);
            foreach (Collider collider in world.GetComponentsInChildren<Collider>())
                if (collider.enabled && !collider.isTrigger && collider.GetComponentInParent<RewheelCar>() == null) AddCollider(scene, collider);
            Terrain[] terrains = world.GetComponentsInChildren<Terrain>();
            for (int index = 0; index < terrains.Length; index++) AddTerrain(scene, terrains[index], $"terrain-{index}.raw");
            foreach (RewheelCar car in cars)
            {
                string keys = $"model = {SceneBuilder.Quoted(car.Model)}\ndriver = '{car.Driver.ToString().ToLowerInvariant()}'\n{car.ExtraKeys}";
                scene.Add(car.name, "car", Axes.Pose(car.transform.position, car.transform.rotation), keys);
            }

            using Scenario scenario = scene.Load(game);
            if (scenario.Warnings() != "") Debug.LogWarning(scenario.Warnings(), world);
            using var start = new Simulation(scenario);
            int first = (int)start.World.Info.car_slots - cars.Length;
            for (int index = 0; index < cars.Length; index++) cars[index].Slot = first + index;
            into.Bytes = scenario.Bake(out into.Ticks);
        }

        /// <summary>Loading says which file is missing, and where it is named.</summary>
        private static void AddFile(string path, Game game)
        {
            if (!File.Exists(path)) return;
            game.AddFile(path, File.ReadAllBytes(path));
            AddFilesNamedIn(path, game);
        }

        private static void AddFilesNamedIn(string path, Game game) => Array.ForEach(game.MissingFiles(path), named => AddFile(named, game));

        private static string SurfaceOf(Component component)
        {
            RewheelSurface named = component.GetComponentInParent<RewheelSurface>();
            return named != null ? $"surface = {SceneBuilder.Quoted(named.Surface)}\n" : "";
        }

        private static void AddCollider(SceneBuilder scene, Collider collider)
        {
            Transform place = collider.transform;
            RwPose At(Vector3 centre) => Axes.Pose(place.TransformPoint(centre), place.rotation);
            var scale = new Vector3(Math.Abs(place.lossyScale.x), Math.Abs(place.lossyScale.y), Math.Abs(place.lossyScale.z));
            string keys = SurfaceOf(collider);
            switch (collider)
            {
                case BoxCollider box:
                    Vector3 size = Vector3.Scale(box.size, scale);
                    scene.Add(box.name, "box", At(box.center), keys + Invariant($"size = [{size.x}, {size.y}, {size.z}]"));
                    break;
                case SphereCollider sphere:
                    float radius = sphere.radius * Math.Max(scale.x, Math.Max(scale.y, scale.z));
                    scene.Add(sphere.name, "sphere", At(sphere.center), keys + Invariant($"radius = {radius}"));
                    break;
                case MeshCollider mesh when mesh.sharedMesh != null:
                    var vertices = Array.ConvertAll(mesh.sharedMesh.vertices, vertex =>
                    {
                        RwVec3 at = place.TransformPoint(vertex).ToRewheel();
                        return new System.Numerics.Vector3((float)at.x, (float)at.y, (float)at.z);
                    });
                    scene.Add(mesh.name, mesh.convex ? "hull" : "mesh", default, keys, vertices, mesh.sharedMesh.triangles);
                    break;
                default:
                    if (collider.GetComponent<Terrain>() == null) Debug.LogWarning($"{collider.name} is not baked; give it a box, sphere or mesh collider.", collider);
                    break;
            }
        }

        /// <summary>A terrain stands by its corner, and Rewheel's by its middle, with the columns the other way.</summary>
        private static void AddTerrain(SceneBuilder scene, Terrain terrain, string file)
        {
            TerrainData data = terrain.terrainData;
            int side = data.heightmapResolution;
            float[,] heights = data.GetHeights(0, 0, side, side);
            using var raw = new MemoryStream();
            using var writer = new BinaryWriter(raw);
            for (int row = 0; row < side; row++)
                for (int column = side - 1; column >= 0; column--) writer.Write((ushort)Math.Round(heights[row, column] * ushort.MaxValue));
            scene.AddFile(file, raw.ToArray());
            Vector3 size = data.size;
            var pose = new RwPose { position = (terrain.transform.position + new Vector3(size.x / 2, 0, size.z / 2)).ToRewheel() };
            scene.Add(terrain.name, "terrain", pose, SurfaceOf(terrain) + Invariant($"heights = '{file}'\nsize = [{size.x}, {size.y}, {size.z}]"));
        }
    }
}
