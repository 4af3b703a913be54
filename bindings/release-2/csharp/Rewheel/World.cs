#nullable enable
using System;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    internal unsafe interface IStage
    {
        RwWorld* World { get; }
        RwNews* News { get; }
    }

    /// <summary>
    /// Its owner's world, as it is whenever it is asked. A list is written into the room that is given, and the part
    /// that was used is returned.
    /// </summary>
    public readonly unsafe partial struct World
    {
        private readonly IStage? owner;

        internal World(IStage owner) => this.owner = owner;

        internal RwWorld* Pointer => owner == null ? null : owner.World;
        internal RwNews* News => owner == null ? null : owner.News;

        internal Handle.Reading Read() => new Handle.Reading(owner as Handle);

        public RwWorldInfo Info
        {
            get
            {
                RwWorldInfo info;
                Check(rw_world_info(Pointer, Sized(&info)));
                return info;
            }
        }

        /// <summary>What the content's indices stand for, as JSON.</summary>
        public string Names()
        {
            RwBuffer* text = null;
            return Text(rw_world_names(Pointer, &text), &text);
        }

        public RwCar Car(RwCarId id)
        {
            RwCar car;
            Check(rw_world_car(Pointer, id, Sized(&car)));
            return car;
        }

        public Span<RwCar> Cars(Span<RwCar> room)
        {
            nuint count;
            fixed (RwCar* first = room) return Filled(rw_world_cars(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwWheel> Wheels(RwCarId car, Span<RwWheel> room)
        {
            nuint count;
            fixed (RwWheel* first = room) return Filled(rw_world_wheels(Pointer, car, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public Span<RwBody> Bodies(Span<RwBody> room)
        {
            nuint count;
            fixed (RwBody* first = room) return Filled(rw_world_bodies(Pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        /// <summary>The news of the last frame.</summary>
        public Span<RwEvent> Events(Span<RwEvent> room)
        {
            nuint count;
            fixed (RwEvent* first = room) return Filled(rw_news_events(News, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        /// <summary>All fields of one of those, as JSON.</summary>
        public string EventJson(int index)
        {
            RwBuffer* text = null;
            return Text(rw_news_event_json(News, (nuint)index, &text), &text);
        }

        public bool CastRay(RwVec3 origin, RwVec3 direction, double length, out RwHit hit)
        {
            RwHit found;
            Check(rw_world_cast_ray(Pointer, origin, direction, length, Sized(&found)));
            hit = found;
            return hit.hit != 0;
        }

        /// <summary>A copy of a component's state: of the car in a slot, or of the world.</summary>
        public T State<T>(byte component, int slot = -1) where T : unmanaged
        {
            byte* bytes;
            nuint length;
            Check(rw_world_component_state(Pointer, component, slot, &bytes, &length));
            return MemoryMarshal.Read<T>(new ReadOnlySpan<byte>(bytes, (int)length));
        }
    }

    public unsafe partial struct RwEvent
    {
        /// <summary>Whether it is of a kind, such as "collision". This allocates nothing.</summary>
        public bool Is(string name)
        {
            fixed (byte* text = kind) return IsNamed(text, name);
        }
    }

    public unsafe partial struct RwInput
    {
        /// <summary>From a stick's -1 (left) to 1, and pedals from 0 to 1.</summary>
        public RwInput(float steer, float throttle, float brake, float handbrake = 0) : this()
        {
            static byte Pedal(float value) => (byte)Math.Round(Math.Clamp(value, 0, 1) * 255);
            this.steer = (short)Math.Round(Math.Clamp(steer, -1, 1) * 32767);
            (this.throttle, this.brake, this.handbrake) = (Pedal(throttle), Pedal(brake), Pedal(handbrake));
        }

        /// <summary>The game's own four bytes.</summary>
        public uint Custom
        {
            get { fixed (byte* bytes = custom) return MemoryMarshal.Read<uint>(new ReadOnlySpan<byte>(bytes, 4)); }
            set { fixed (byte* bytes = custom) Write(new Span<byte>(bytes, 4), value); }
        }
    }
}
