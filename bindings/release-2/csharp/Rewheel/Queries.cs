#nullable enable
using System;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A shape in its place, and what it may meet.</summary>
    public unsafe ref struct Query
    {
        /// <summary>One of <c>Native.RW_SHAPE_</c>.</summary>
        public uint Shape;
        public RwPose Pose;
        /// <summary>A box's size; or a radius in x, and a capsule's length in y.</summary>
        public RwVec3 Extent;
        /// <summary>A hull's corners.</summary>
        public ReadOnlySpan<RwVec3> Points;
        public ReadOnlySpan<RwBodyId> Except;
        /// <summary>From bit 0: the level, cars, props and debris. 0 is all.</summary>
        public uint Layers;

        internal RwQuery With(RwVec3* points, RwBodyId* except) => new RwQuery
        {
            shape = Shape, pose = Pose, extent = Extent, layers = Layers,
            points = points, point_count = (nuint)Points.Length, except = except, except_count = (nuint)Except.Length,
        };
    }

    public readonly unsafe partial struct World
    {
        /// <summary>The first thing that a shape or a point meets as it moves.</summary>
        public bool Cast(Query query, RwVec3 direction, double length, out RwHit hit)
        {
            RwHit found;
            fixed (RwVec3* points = query.Points)
            fixed (RwBodyId* except = query.Except)
            {
                RwQuery given = query.With(points, except);
                Check(rw_world_cast(Pointer, Sized(&given), direction, length, Sized(&found)));
            }
            hit = found;
            return hit.hit != 0;
        }

        /// <summary>Where it first meets the level and each body, the nearest first.</summary>
        public Span<RwHit> CastAll(Query query, RwVec3 direction, double length, Span<RwHit> room)
        {
            nuint count;
            fixed (RwVec3* points = query.Points)
            fixed (RwBodyId* except = query.Except)
            fixed (RwHit* first = room)
            {
                RwQuery given = query.With(points, except);
                return Filled(rw_world_cast_all(Pointer, Sized(&given), direction, length, Sized(first), (nuint)room.Length, &count), room, &count);
            }
        }

        /// <summary>The level has generation 0.</summary>
        public Span<RwFound> Overlaps(Query query, Span<RwFound> room)
        {
            nuint count;
            fixed (RwVec3* points = query.Points)
            fixed (RwBodyId* except = query.Except)
            fixed (RwFound* first = room)
            {
                RwQuery given = query.With(points, except);
                return Filled(rw_world_overlaps(Pointer, Sized(&given), Sized(first), (nuint)room.Length, &count), room, &count);
            }
        }

        public Span<RwContact> Contacts(Span<RwContact> room)
        {
            nuint count;
            fixed (RwContact* first = room) return Filled(rw_world_contacts(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwImpact> Impacts(Span<RwImpact> room)
        {
            nuint count;
            fixed (RwImpact* first = room) return Filled(rw_world_impacts(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwJoint> Joints(Span<RwJoint> room)
        {
            nuint count;
            fixed (RwJoint* first = room) return Filled(rw_world_joints(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwTrigger> Triggers(Span<RwTrigger> room)
        {
            nuint count;
            fixed (RwTrigger* first = room) return Filled(rw_world_triggers(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwFound> BodiesIn(ushort trigger, Span<RwFound> room)
        {
            nuint count;
            fixed (RwFound* first = room) return Filled(rw_world_bodies_in(Pointer, trigger, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwSeat> Seats(Span<RwSeat> room)
        {
            nuint count;
            fixed (RwSeat* first = room) return Filled(rw_world_seats(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwLap> Laps(RwCarId car, Span<RwLap> room)
        {
            nuint count;
            fixed (RwLap* first = room) return Filled(rw_world_laps(Pointer, car, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        /// <summary>Plain triangles for the level.</summary>
        public RwVertex[] LevelStandIn()
        {
            nuint count;
            RwStatus status = rw_stand_in_level(Pointer, null, 0, &count);
            if (status != RwStatus.ShortBuffer) Check(status);
            var room = new RwVertex[(int)count];
            fixed (RwVertex* first = room) Check(rw_stand_in_level(Pointer, Sized(first), count, &count));
            return room;
        }

        /// <summary>The result with which the game has ended the round, or "null".</summary>
        public string ResultJson()
        {
            RwBuffer* made = null;
            return Text(rw_world_result(Pointer, &made), &made);
        }

        /// <summary>Why the last step refused commands, a line each.</summary>
        public string Refusals()
        {
            RwBuffer* made = null;
            return Text(rw_world_refusals(Pointer, &made), &made);
        }

        /// <summary>Its whole state, as bytes that every later release reads.</summary>
        public byte[] Snapshot()
        {
            RwBuffer* made = null;
            return Bytes(rw_world_snapshot(Pointer, &made), &made);
        }

        /// <summary>All of a car's damage, as a file.</summary>
        public byte[] Damage(RwCarId car)
        {
            RwBuffer* made = null;
            return Bytes(rw_world_damage(Pointer, car, &made), &made);
        }

        internal string ReadDamage(RwCarId car, ReadOnlySpan<byte> file)
        {
            RwBuffer* made = null;
            fixed (byte* bytes = file) return Text(rw_damage_read(Pointer, car, bytes, (nuint)file.Length, &made), &made);
        }

        /// <summary>The <c>look</c> and <c>upgrades</c> in a loadout's file as JSON, if they fit a car.</summary>
        public string ReadLoadout(RwCarId car, ReadOnlySpan<byte> file)
        {
            RwBuffer* made = null;
            fixed (byte* bytes = file) return Text(rw_loadout_read(Pointer, car, bytes, (nuint)file.Length, &made), &made);
        }

        /// <summary>It is borrowed until the world's owner is next used.</summary>
        public ReadOnlySpan<byte> MatchData()
        {
            byte* bytes;
            nuint length;
            Check(rw_world_match_data(Pointer, &bytes, &length));
            return new ReadOnlySpan<byte>(bytes, (int)length);
        }

        /// <summary>A component's settings as JSON. They may come from a stranger's file, so check them.</summary>
        public string Settings(string component)
        {
            byte* bytes;
            nuint length;
            fixed (byte* name = Utf8(component)) Check(rw_world_component_settings(Pointer, name, &bytes, &length));
            return System.Text.Encoding.UTF8.GetString(bytes, (int)length);
        }

        /// <summary>A copy of a component's state for a seat.</summary>
        public T SeatState<T>(byte component, uint seat) where T : unmanaged
        {
            byte* bytes;
            nuint length;
            Check(rw_world_component_seat_state(Pointer, component, seat, &bytes, &length));
            return System.Runtime.InteropServices.MemoryMarshal.Read<T>(new ReadOnlySpan<byte>(bytes, (int)length));
        }
    }
}
