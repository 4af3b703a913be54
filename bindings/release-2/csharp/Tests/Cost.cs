using System;
using System.Diagnostics;
using System.Linq;
using Rewheel;

/// <summary>Times what the wrapper and the C ABI add to a tick of eight cars.</summary>
internal static class Cost
{
    /// <summary>An empty world's tick is the call and a little of the library, so the ratio errs on the high side.</summary>
    public static void Print()
    {
        double full = double.MaxValue, empty = double.MaxValue;
        for (int round = 0; round < 30; round++) (full, empty) = (Math.Min(full, Tick(8)), Math.Min(empty, Tick(0)));
        Console.WriteLine($"8 cars {full:F1} µs, none {empty:F2} µs, ratio at most {full / (full - empty):F2}");
    }

    private static double Tick(int cars)
    {
        const int Ticks = 600;
        var tables = Enumerable.Range(0, cars).Select(index => $"[[car]]\nmodel = 'sedan'\nspeed = 20\nposition = [{9 * index}, 0, 0]\n");
        using var scenario = Scenario.Parse("physics = 2\n[[plane]]\n" + string.Concat(tables));
        using var simulation = new Simulation(scenario);
        var inputs = new RwInput[1];
        var watch = Stopwatch.StartNew();
        for (int tick = 0; tick < Ticks; tick++) simulation.Step(inputs);
        return watch.Elapsed.TotalMilliseconds * 1000 / Ticks;
    }
}
