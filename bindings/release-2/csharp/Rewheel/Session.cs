#nullable enable
using System;
using System.Runtime.InteropServices;
using static Rewheel.Call;
using static Rewheel.Native;

namespace Rewheel
{
    /// <summary>An engine's own packets, which may be lost or reordered. All peers know a peer by the same number.</summary>
    public interface IPackets
    {
        void Send(ulong to, ReadOnlySpan<byte> packet);

        /// <summary>Returns a packet's length at once, or 0 if none has come.</summary>
        int Receive(out ulong from, Span<byte> room);
    }

    public sealed class SessionOptions
    {
        /// <summary>Who plays at this peer; nobody for a spectator.</summary>
        public string[] Players = Array.Empty<string>();
        /// <summary>The match's secret. A host that has none makes one, and a code has its own.</summary>
        public string Key = "";
        /// <summary>The UDP address to listen on; a free port on loopback by default.</summary>
        public string? Bind;
        /// <summary>In place of UDP.</summary>
        public IPackets? Packets;
        /// <summary>32 secret bytes that make this the same player as before.</summary>
        public byte[]? Identity;
        public uint InputDelay = 2;
        public uint SilenceMs = 2000;
        /// <summary>For a host: the relay to meet at and its operator's token, or else the address to put in the code.</summary>
        public string? Relay, RelayToken, PublicAddress;
        public bool RelayOnly, AutomaticDelay;
        /// <summary>0 is the default of each.</summary>
        public uint Window, PatienceMs, ConnectTimeoutMs;
    }

    /// <summary>One peer's part in a match.</summary>
    public sealed unsafe partial class Session : Handle, IStage
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void Sender(IntPtr user, ulong to, byte* bytes, nuint length);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate nuint Receiver(IntPtr user, ulong* from, byte* bytes, nuint capacity);

        private static readonly Sender SendEntry = Send;
        private static readonly Receiver ReceiveEntry = Receive;
        private GCHandle packets;
        private RwSessionFrame frame;

        private Session(IntPtr pointer, GCHandle packets) : base(pointer) => this.packets = packets;

        public static string NewKey()
        {
            RwBuffer* text = null;
            return Text(rw_match_key(&text), &text);
        }

        public static Session Host(SessionOptions options, Scenario scenario, uint players, Game? game = null) => Open(options, game, scenario, players, null);

        /// <summary>The address is an IP address and port, or over <see cref="IPackets"/> a peer's number.</summary>
        public static Session Join(SessionOptions options, string address, Game? game = null) => Open(options, game, null, 0, address);

        /// <summary>Joins the match that a host's code names.</summary>
        public static Session JoinCode(SessionOptions options, string code, Game? game = null) => Open(options, game, null, 0, code, isCode: true);

        private static Session Open(SessionOptions options, Game? game, Scenario? scenario, uint players, string? address, bool isCode = false)
        {
            if (options.Identity != null && options.Identity.Length != 32) throw new ArgumentException("An identity has 32 bytes.");
            IntPtr[] names = Array.ConvertAll(options.Players, Marshal.StringToCoTaskMemUTF8);
            GCHandle packets = GCHandle.Alloc(options.Packets);
            RwSession* made = null;
            try
            {
                fixed (IntPtr* firstName = names)
                fixed (byte* key = Utf8(options.Key == "" && address == null ? null : options.Key), bind = Utf8(options.Bind), host = Utf8(address), identity = options.Identity)
                fixed (byte* relay = Utf8(options.Relay), token = Utf8(options.RelayToken), publicAddress = Utf8(options.PublicAddress))
                {
                    var given = new RwSessionOptions { names = (byte**)firstName, player_count = (uint)names.Length, key = key, bind = bind };
                    (given.input_delay, given.silence_ms) = (options.InputDelay, options.SilenceMs);
                    (given.window, given.patience_ms, given.connect_timeout_ms) = (options.Window, options.PatienceMs, options.ConnectTimeoutMs);
                    (given.relay_only, given.automatic_delay) = (options.RelayOnly ? 1u : 0u, options.AutomaticDelay ? 1u : 0u);
                    given.identity = identity;
                    given.relay = relay;
                    given.relay_token = token;
                    given.public_address = publicAddress;
                    if (options.Packets != null)
                    {
                        given.send = (void*)Marshal.GetFunctionPointerForDelegate(SendEntry);
                        given.receive = (void*)Marshal.GetFunctionPointerForDelegate(ReceiveEntry);
                        given.user = (void*)(IntPtr)packets;
                    }
                    Check(address == null
                        ? rw_session_host(Game.Of(game), Sized(&given), Scenario.Of(scenario), players, &made)
                        : isCode ? rw_session_join_code(Game.Of(game), Sized(&given), host, &made)
                        : rw_session_join(Game.Of(game), Sized(&given), host, &made));
                }
                return new Session((IntPtr)made, packets);
            }
            catch
            {
                rw_session_free(made);
                packets.Free();
                throw;
            }
            finally
            {
                Array.ForEach(names, Marshal.FreeCoTaskMem);
            }
        }

        [MonoPInvokeCallback(typeof(Sender))]
        private static void Send(IntPtr user, ulong to, byte* bytes, nuint length)
        {
            try { ((IPackets)GCHandle.FromIntPtr(user).Target!).Send(to, new ReadOnlySpan<byte>(bytes, (int)length)); }
            catch (Exception thrown) { Thrown ??= thrown; }
        }

        [MonoPInvokeCallback(typeof(Receiver))]
        private static nuint Receive(IntPtr user, ulong* from, byte* bytes, nuint capacity)
        {
            try { return (nuint)Math.Max(0, ((IPackets)GCHandle.FromIntPtr(user).Target!).Receive(out *from, new Span<byte>(bytes, (int)capacity))); }
            catch (Exception thrown) { Thrown ??= thrown; }
            return 0;
        }

        private protected override void Free(IntPtr pointer)
        {
            rw_session_free((RwSession*)pointer);
            packets.Free();
        }

        private RwSession* Own => (RwSession*)Pointer;
        RwWorld* IStage.World => Own == null ? null : frame.world;
        RwNews* IStage.News => Own == null ? null : frame.news;

        /// <summary>Whether there is a <see cref="World"/> to draw yet.</summary>
        public bool HasWorld => frame.world != null;
        public World World => new World(this);

        /// <summary>Once a frame, with the seconds of a steady clock and an input for each local player.</summary>
        public RwSessionFrame Update(double now, ReadOnlySpan<RwInput> inputs)
        {
            frame = default;
            fixed (RwSessionFrame* next = &frame)
            fixed (RwInput* first = inputs)
                Leave(rw_session_update((RwSession*)Enter(), now, first, (nuint)inputs.Length, Sized(next)));
            return frame;
        }

        public void SetReady(bool ready) => Check(rw_session_set_ready(Own, ready ? 1u : 0u));

        public void PickCar(int player, ushort model) => Check(rw_session_pick_car(Own, (nuint)player, model));

        public void Command(string json)
        {
            fixed (byte* text = Utf8(json)) Leave(rw_session_command((RwSession*)Enter(), text));
        }

        /// <summary>Keep updating afterwards, until the phase is <c>RW_PHASE_LEFT</c>.</summary>
        public void Leave() => Check(rw_session_leave(Own));

        public string Address()
        {
            RwBuffer* text = null;
            return Text(rw_session_address(Own, &text), &text);
        }

        public string LobbyJson()
        {
            RwBuffer* text = null;
            return Text(rw_session_lobby(Own, &text), &text);
        }

        /// <summary>Of the present or the last race. It is whole once the frame's <c>races</c> has risen.</summary>
        public byte[] Recording()
        {
            RwBuffer* bytes = null;
            return Bytes(rw_session_recording(Own, &bytes), &bytes);
        }
    }
}
