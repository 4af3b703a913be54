#nullable enable
using System;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>A component's turn at one stage of a tick. It can be used only until its callback returns.</summary>
    public sealed unsafe class Turn : IStage
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        internal delegate void Callback(IntPtr user, IntPtr turn, uint stage, uint subject);

        internal static readonly Callback Entry = Run;
        [ThreadStatic] private static Turn? spare;
        private RwTurn* pointer;

        /// <summary>One of <c>Native.RW_STAGE_</c>, and what it is about.</summary>
        public uint Stage { get; private set; }
        public uint Subject { get; private set; }
        public World World => new World(this);

        RwWorld* IStage.World => rw_turn_world(pointer);
        RwNews* IStage.News => null;

        private Turn() { }

        [MonoPInvokeCallback(typeof(Callback))]
        private static void Run(IntPtr user, IntPtr pointer, uint stage, uint subject)
        {
            Turn turn = spare ?? new Turn();
            Exception? first = Thrown;
            (spare, Thrown) = (null, null);
            (turn.Stage, turn.Subject) = (stage, subject);
            turn.pointer = (RwTurn*)pointer;
            try
            {
                ((Action<Turn>)GCHandle.FromIntPtr(user).Target!)(turn);
            }
            catch (Exception thrown)
            {
                first ??= thrown;
            }
            turn.pointer = null;
            (spare, Thrown) = (turn, first);
        }

        private Span<byte> Bytes(int slot)
        {
            byte* bytes;
            nuint length;
            Check(rw_turn_state(pointer, slot, &bytes, &length));
            return new Span<byte>(bytes, (int)length);
        }

        /// <summary>The component's state: of the car in a slot, or of the world. Give it no padding.</summary>
        public T Get<T>(int slot = -1) where T : unmanaged => MemoryMarshal.Read<T>(Bytes(slot));

        public void Set<T>(T state, int slot = -1) where T : unmanaged => Write(Bytes(slot), state);

        private Span<byte> SeatBytes(uint seat)
        {
            byte* bytes;
            nuint length;
            Check(rw_turn_seat_state(pointer, seat, &bytes, &length));
            return new Span<byte>(bytes, (int)length);
        }

        public T GetSeat<T>(uint seat) where T : unmanaged => MemoryMarshal.Read<T>(SeatBytes(seat));

        public void SetSeat<T>(T state, uint seat) where T : unmanaged => Write(SeatBytes(seat), state);

        public RwInput SeatInput(uint seat)
        {
            RwInput input;
            Check(rw_turn_seat_input(pointer, seat, &input));
            return input;
        }

        public void SetSeatInput(uint seat, RwInput input) => Check(rw_turn_set_seat_input(pointer, seat, &input));

        public void PushAt(RwBodyId body, RwVec3 force, RwVec3 point) => Check(rw_turn_push_at(pointer, body, force, point));

        public RwInput Input(RwCarId car)
        {
            RwInput input;
            Check(rw_turn_input(pointer, car, &input));
            return input;
        }

        public void SetInput(RwCarId car, RwInput input) => Check(rw_turn_set_input(pointer, car, &input));

        public void Push(RwBodyId body, RwVec3 force, RwVec3 torque = default) => Check(rw_turn_push(pointer, body, force, torque));

        public Span<RwWheelDemand> Demands(RwCarId car, Span<RwWheelDemand> room)
        {
            nuint count;
            fixed (RwWheelDemand* first = room) return Filled(rw_turn_demands(pointer, car, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public void SetDemand(RwCarId car, int wheel, RwWheelDemand demand) => Check(rw_turn_set_demand(pointer, car, (nuint)wheel, Sized(&demand)));

        /// <summary>The cars that the component is on for.</summary>
        public Span<RwCar> Cars(Span<RwCar> room)
        {
            nuint count;
            fixed (RwCar* first = room) return Filled(rw_turn_cars(pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        /// <summary>What has happened in this tick so far.</summary>
        public Span<RwEvent> Events(Span<RwEvent> room)
        {
            nuint count;
            fixed (RwEvent* first = room) return Filled(rw_turn_events(pointer, Sized(first), (nuint)room.Length, &count), room, &count);
        }

        public void Command(string json)
        {
            fixed (byte* text = Utf8(json)) Check(rw_turn_command(pointer, text));
        }

        public void Announce(ushort code, int slot = -1, long value = 0) => Check(rw_turn_announce(pointer, code, slot, value));

        public ulong Random()
        {
            ulong bits;
            Check(rw_turn_random(pointer, &bits));
            return bits;
        }
    }
}
